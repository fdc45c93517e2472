/** Runs a Project's check or setup command to completion, then kills any processes left in its group. */
import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { closeSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import type { CommandRun } from '#protocol/review';
import { openOutputPipe } from './output-pipe.ts';

/** Fits a test runner's summary and its last few failures, and leaves room for the diff in a model's context. */
const MAX_OUTPUT_LENGTH = 8 * 1024;

/** The delay between SIGTERM and SIGKILL, and between the command's exit and the closing of its output pipe. */
const GRACE_PERIOD_MS = 2000;

/**
 * Kills the process group when stdin closes: after the command exits, after `GRACE_PERIOD_MS` following SIGTERM, or
 * when the server process terminates for any reason.
 */
const WATCHDOG_SCRIPT = `exec 3<&0 </dev/null 2>&1
{ trap '' TERM; read -r _ <&3; kill -KILL 0; } >/dev/null 2>&1 &
exec "$@" 3<&-`;

/** Printed just before the command starts. It distinguishes a sandbox startup failure from a failing command. */
const START_MARKER = '[tandem: started]';

export interface Command {
  /** A command line for `sh -c`. */
  command: string;
  /** The sandbox program and its arguments, or empty for no sandbox. */
  sandbox: string[];
  cwd: string;
  env: Record<string, string>;
  timeoutSeconds: number;
  signal: AbortSignal;
}

export type CommandResult = Pick<CommandRun, 'exitCode' | 'output'> & {
  outcome: Exclude<CommandRun['outcome'], 'running'>;
};

/** Spawns the command in a process group of its own, and closes this process's copy of `outputFd`. */
function spawnCommand({ command, sandbox, cwd, env }: Command, outputFd: number) {
  const shell = ['/bin/sh', '-c', `printf '${START_MARKER}'; exec /bin/sh -c "$0"`, command];
  try {
    return spawn('/bin/sh', ['-c', WATCHDOG_SCRIPT, 'sh', ...sandbox, ...shell], {
      cwd,
      env: { ...env, TERM: 'dumb' },
      detached: true,
      stdio: ['pipe', outputFd, 'ignore'],
    }) as ChildProcessByStdio<Writable, null, null>;
  } finally {
    closeSync(outputFd);
  }
}

export async function runCommand(options: Command): Promise<CommandResult> {
  const { cwd, timeoutSeconds, signal } = options;
  const { reader, writeFd } = await openOutputPipe();
  const outputClosed = new Promise((resolve) => reader.on('close', resolve));
  const child = spawnCommand(options, writeFd);

  let output = '';
  let hasStarted = false;
  reader.setEncoding('utf8').on('data', (text: string) => {
    output += text;
    if (!hasStarted && output.includes(START_MARKER)) {
      hasStarted = true;
      output = output.slice(output.indexOf(START_MARKER) + START_MARKER.length);
    }
    // Buffers twice the limit, because `formatOutputTail` then removes escape sequences and overwritten lines.
    output = output.slice(-2 * MAX_OUTPUT_LENGTH);
  });

  let forcedOutcome: 'timedOut' | 'notRun' | undefined;
  const terminateCommand = (outcome: 'timedOut' | 'notRun') => {
    if (forcedOutcome || !child.pid || child.stdin.destroyed) return;
    forcedOutcome = outcome;
    process.kill(-child.pid, 'SIGTERM');
    setTimeout(() => child.stdin.destroy(), GRACE_PERIOD_MS).unref();
  };
  const timeoutTimer = setTimeout(() => terminateCommand('timedOut'), timeoutSeconds * 1000);
  const handleAbort = () => terminateCommand('notRun');
  signal.addEventListener('abort', handleAbort);
  if (signal.aborted) handleAbort();

  child.on('error', (error) => (output = `It could not be started in ${cwd}: ${error.message}`));
  // A process that has left the group can keep the pipe open indefinitely.
  child.on('exit', () => setTimeout(() => reader.destroy(), GRACE_PERIOD_MS).unref());

  const code = await new Promise<number | null>((resolve) => child.on('close', resolve));
  clearTimeout(timeoutTimer);
  signal.removeEventListener('abort', handleAbort);
  await outputClosed;

  const outcome = forcedOutcome ?? (!hasStarted ? 'notRun' : code === 0 ? 'passed' : 'failed');
  const suffix = forcedOutcome === 'notRun' ? '\nIt was stopped before it ended.' : '';
  return { outcome, exitCode: hasStarted && !forcedOutcome ? code : null, output: formatOutputTail(output + suffix) };
}

/** Returns the last `MAX_OUTPUT_LENGTH` characters of `output`, without control characters and overwritten lines. */
function formatOutputTail(output: string): string {
  const text = stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .trimEnd();
  return text.length > MAX_OUTPUT_LENGTH ? `…${text.slice(-MAX_OUTPUT_LENGTH)}` : text;
}
