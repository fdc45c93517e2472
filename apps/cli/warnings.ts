import { AppError } from '#protocol/errors';
import { api } from './connection.ts';
import { sanitizeText } from './output.ts';

/** Prints workspace-level warnings to stderr, because no Task's state includes them. */
export async function printWarnings(): Promise<void> {
  const { host, stalled, orphans, unreadable } = await api('serverGet', {});
  const warnings = [
    host.state === 'incompatible' && new AppError('HOST_INCOMPATIBLE'),
    host.state === 'unresponsive' && new AppError('HOST_UNRESPONSIVE'),
    stalled && new AppError('STORAGE_FAILED', "The data folder can't be written, so Tasks may be shown out of date."),
    ...[...new Set(orphans.map(({ cwd }) => cwd))].map(
      (cwd) => new AppError('SESSION_ORPHANED', `A terminal that no Task explains is running in ${cwd}.`),
    ),
    ...unreadable.map(({ id }) => new AppError('TASK_UNREADABLE', `The record of Task ${id} can't be read.`)),
  ];
  for (const warning of warnings) if (warning) console.error(sanitizeText(warning.message));
}
