import type { Shell } from '#protocol/shell';
import type { Task } from '#protocol/task';
import { sanitizeText } from './output.ts';

function formatShell({ state, pid, exit, failure }: Shell, url?: string | null): string {
  const exitStatus = exit?.signal ?? (typeof exit?.code === 'number' && `code ${exit.code}`);
  return sanitizeText([state, pid && `pid ${pid}`, url, exitStatus, failure].filter(Boolean).join(' · '));
}

/** A row of a name and a description for the run command and for each shell. */
export const listShellRows = ({ run, shells }: Task): string[][] => [
  ...(run ? [[run.name, formatShell(run, run.url)]] : []),
  ...shells.map((shell) => [shell.name, formatShell(shell)]),
];
