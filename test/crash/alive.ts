import { readFileSync } from 'node:fs';
import { isRunning } from '../support/host.ts';

/** Also checks the process's environment, because a long run reuses every pid several times. */
export function isAlive({ pid, session }: { pid: number; session: string }) {
  if (process.platform !== 'linux') return isRunning(pid);
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`TANDEM_SESSION=${session}\0`) && isAgent(pid);
  } catch {
    return false;
  }
}

/** The clients' own tool calls carry a Session's claims too. */
const isAgent = (pid: number) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('scripted-');
