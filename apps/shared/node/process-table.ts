import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';

/** Identifies a process by its pid and its start time, because pids are reused. */
export interface ProcessIdentity {
  pid: number;
  start: string;
}

export interface ProcessEntry extends ProcessIdentity {
  parent: number;
  /** The pid of its session leader, or of its process group leader where `ps` reports no session. */
  leader?: number;
  /** Whether it was started with this `NAME=value` in its environment. */
  hasVariable(assignment: string): boolean;
}

/** Enough for a few thousand processes with their environments. */
const MAX_LISTING_BYTES = 256 * 1024 * 1024;

async function readCommandLines(command: string, args: string[]): Promise<string[]> {
  const { stdout } = await promisify(execFile)(command, args, { maxBuffer: MAX_LISTING_BYTES, windowsHide: true });
  return stdout.split(/\r?\n/);
}

/** Returns an empty string if the process has exited or belongs to another user. */
function readProcFile(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

/** Linux measures start times from boot, so they are unique only together with the boot id. */
const bootId = readProcFile('sys/kernel/random/boot_id').trim();

function readLinuxProcess(pid: number): ProcessEntry[] {
  const stat = readProcFile(`${pid}/stat`);
  // The fields follow the program's name, which may contain any character. See proc_pid_stat(5).
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, , session] = fields;
  const [threadCount, , start] = fields.slice(17);
  // The state is `Z` once the main thread has exited, although other threads may still hold files and locks.
  if (!start || (state === 'Z' && threadCount === '1')) return [];

  const hasVariable = (assignment: string) => `\0${readProcFile(`${pid}/environ`)}`.includes(`\0${assignment}\0`);
  return [{ pid, start: `${bootId}:${start}`, parent: Number(parent), leader: Number(session), hasVariable }];
}

const listLinuxProcesses = (): ProcessEntry[] =>
  readdirSync('/proc').map(Number).filter(Boolean).flatMap(readLinuxProcess);

/** `ps -E` prints each process's environment after its arguments. */
async function listMacProcesses(): Promise<ProcessEntry[]> {
  const lines = await readCommandLines('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,pgid=,state=,lstart=,command=']);
  return lines.flatMap((line) => {
    const [, pid, parent, leader, state, start] = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(.+?:\d\d \d{4}) /.exec(line) ?? [];
    if (!start || state?.startsWith('Z')) return [];

    const hasVariable = (assignment: string) => `${line} `.includes(` ${assignment} `);
    return [{ pid: Number(pid), start, parent: Number(parent), leader: Number(leader), hasVariable }];
  });
}

/** Windows exposes no other process's environment, and never reparents an orphan. */
async function listWindowsProcesses(): Promise<ProcessEntry[]> {
  const script = `Get-CimInstance Win32_Process | % { $_.ProcessId, $_.ParentProcessId, $_.CreationDate.Ticks -join ' ' }`;
  const lines = await readCommandLines('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script]);
  const rows = lines.map((line) => line.split(' '));
  const startTimeByPid = new Map(rows.map(([pid, , start]) => [pid, BigInt(start ?? 0)]));

  return rows.flatMap(([pid, parent, start]) => {
    // If the parent started after its child, the real parent has exited and its pid was reused.
    const isParentPidReused = (startTimeByPid.get(parent) ?? 0n) > BigInt(start ?? 0);
    return start
      ? [{ pid: Number(pid), start, parent: isParentPidReused ? 0 : Number(parent), hasVariable: () => false }]
      : [];
  });
}

async function readProcessTable(): Promise<ProcessEntry[]> {
  if (process.platform === 'linux') return listLinuxProcesses();
  return process.platform === 'win32' ? listWindowsProcesses() : listMacProcesses();
}

let pendingListing: Promise<ProcessEntry[]> | undefined;

/** Lists every live process. Calls in one event loop iteration share a listing, which speeds up closing many Tasks. */
export function listProcesses(): Promise<ProcessEntry[]> {
  pendingListing ??= new Promise(setImmediate).then(() => {
    pendingListing = undefined;
    return readProcessTable();
  });
  return pendingListing;
}

/** The identity of this process's child `pid`. Undefined if no child has that pid, as after its reuse by another process. */
export async function identifyChild(pid: number): Promise<ProcessIdentity | undefined> {
  const entries = process.platform === 'linux' ? readLinuxProcess(pid) : await listProcesses();
  const entry = entries.find((entry) => entry.pid === pid && entry.parent === process.pid);
  return entry && { pid, start: entry.start };
}
