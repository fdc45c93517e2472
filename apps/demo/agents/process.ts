import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { behaviour, appendJournalEntry } from './launch.ts';

/** Longer than any test, so that it only ends a process leaked by a failed test. */
const CHILD_TIMEOUT_MS = 5 * 60_000;

/** Journals the launch and the exit, and handles signals according to `behaviour`. */
export function initializeProcess(resume: string | undefined): void {
  appendJournalEntry({ type: 'launch', argv: process.argv.slice(2), cwd: process.cwd(), env: process.env, resume });
  process.on('exit', (code) => appendJournalEntry({ type: 'exit', code }));

  // An agent that ignores SIGHUP can outlive its terminal.
  for (const stream of [process.stdin, process.stdout]) stream.on('error', () => {});
  setInterval(() => {}, CHILD_TIMEOUT_MS);

  for (const signal of ['SIGHUP', 'SIGTERM'] as const) {
    process.on(signal, () => {
      appendJournalEntry({ type: 'signal', signal });
      if (!behaviour.ignoreSignals?.includes(signal)) setTimeout(() => process.exit(0), behaviour.lingerMs ?? 0);
    });
  }

  if (behaviour.crash) exitWithError(behaviour.crash.output ?? 'The scripted agent crashed.', behaviour.crash.code);
}

export function exitWithError(message: string, code: number): never {
  process.stdout.write(`${message}\n`);
  process.exit(code);
}

export async function spawnSignalIgnoringChild(): Promise<number> {
  const program = `
    for (const signal of ['SIGHUP', 'SIGTERM']) process.on(signal, () => {});
    setTimeout(() => {}, ${CHILD_TIMEOUT_MS});
    console.log(process.pid);`;
  const child = spawn(process.execPath, ['-e', program], { detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const [pid] = await once(child.stdout, 'data');
  return Number.parseInt(String(pid));
}
