import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessEntry, type ProcessIdentity, listProcesses } from '#shared/node/process-table';

/** The time before SIGKILL. A planner can take three seconds after SIGTERM to release its Conversation. */
const TERMINATION_TIMEOUT_MS = 5000;

/**
 * The poll interval doubles from the minimum to the maximum: most programs exit at once, and a listing is expensive.
 */
const MIN_POLL_INTERVAL_MS = 5;
const MAX_POLL_INTERVAL_MS = 100;

/** Shells ignore SIGTERM, some servers ignore SIGHUP, and a stopped process handles neither before SIGCONT. */
const TERMINATION_SIGNALS: NodeJS.Signals[] =
  process.platform === 'win32' ? ['SIGTERM'] : ['SIGTERM', 'SIGHUP', 'SIGCONT'];

export interface ProcessTree {
  sessionId: string;
  root?: ProcessIdentity;
  /** The root's pid. Set it only while the pid can't have been reused: the root is running, or has just exited. */
  leader?: number;
}

const getProcessKey = ({ pid, start }: ProcessIdentity): string => `${pid}@${start}`;

/** Returns false on EPERM, as for a process under `sudo`. */
function sendSignal(pid: number, name: NodeJS.Signals): boolean {
  try {
    process.kill(pid, name);
    return true;
  } catch (error) {
    return !(error instanceof Error && 'code' in error && error.code === 'EPERM');
  }
}

/**
 * Returns the entries that satisfy `isMember`, their descendants, and the members of process sessions that they lead.
 */
function selectWithDescendants(table: ProcessEntry[], isMember: (entry: ProcessEntry) => boolean): ProcessEntry[] {
  const members = new Set(table.filter(isMember));
  for (const { pid } of members) {
    for (const entry of table) if (entry.parent === pid || entry.leader === pid) members.add(entry);
  }
  return [...members];
}

/**
 * Terminates a Session's processes, and resolves when none is left. An orphan in its own process session is identified
 * by the TANDEM_SESSION variable that it inherited.
 */
export async function terminateProcessTree({ sessionId, root, leader }: ProcessTree): Promise<void> {
  const deadline = performance.now() + TERMINATION_TIMEOUT_MS;
  const signalledKeys = new Set<string>();
  const forbiddenKeys = new Set<string>();
  const unrelatedKeys = new Set<string>();

  function isMember(entry: ProcessEntry): boolean {
    if (signalledKeys.has(getProcessKey(entry)) || (root && getProcessKey(entry) === getProcessKey(root))) return true;
    if (leader !== undefined && entry.leader === leader) return true;
    if (unrelatedKeys.has(getProcessKey(entry))) return false;
    if (entry.hasVariable(`TANDEM_SESSION=${sessionId}`)) return true;
    unrelatedKeys.add(getProcessKey(entry));
    return false;
  }

  for (let intervalMs = MIN_POLL_INTERVAL_MS; ; intervalMs = Math.min(2 * intervalMs, MAX_POLL_INTERVAL_MS)) {
    // On Windows, pid 0 is the idle process and the parent of system processes. To `kill`, it means the caller.
    const table = (await listProcesses()).filter((entry) => entry.pid > 0 && entry.pid !== process.pid);
    const members = selectWithDescendants(table, isMember).filter((entry) => !forbiddenKeys.has(getProcessKey(entry)));
    if (members.length === 0) return;

    for (const member of members) {
      const isTimedOut = performance.now() > deadline;
      const signals: NodeJS.Signals[] = isTimedOut
        ? ['SIGKILL']
        : signalledKeys.has(getProcessKey(member))
          ? []
          : TERMINATION_SIGNALS;
      if (!signals.every((name) => sendSignal(member.pid, name))) forbiddenKeys.add(getProcessKey(member));
      signalledKeys.add(getProcessKey(member));
    }
    await sleep(intervalMs);
  }
}
