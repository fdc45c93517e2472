import { closeSync, fsyncSync, openSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { getSpoolDirectory } from '#protocol/agent-call';
import { toInvalidInputError } from '#protocol/fields';
import { AppError } from '#protocol/errors';
import { tools } from '#protocol/tools';
import type { Call } from './call.ts';

/** Each executor has at most two reports and a question to send without a server. Only one that loops gets near this. */
const MAX_SAVED_REPORTS = 1000;

/** Writes `call` to the spool and fsyncs the file and its directory, before the report is acknowledged as queued. */
export function saveReport(dataDirectory: string, call: Call): void {
  const input = tools[call.tool === 'ask' ? 'ask' : 'report'].input.safeParse(call.input);
  if (!input.success) throw toInvalidInputError(input.error);

  const spoolDirectory = getSpoolDirectory(dataDirectory);
  try {
    if (readdirSync(spoolDirectory).length >= MAX_SAVED_REPORTS)
      throw new AppError('SERVER_DOWN', 'No server runs, and too many reports wait for one.');
    writeFileAtomic.sync(
      join(spoolDirectory, `${Date.now()}-${process.hrtime.bigint()}-${process.pid}.json`),
      JSON.stringify(call),
      { mode: 0o600 },
    );
    if (process.platform === 'win32') return;
    const descriptor = openSync(spoolDirectory, 'r');
    fsyncSync(descriptor);
    closeSync(descriptor);
  } catch (error) {
    if (error instanceof AppError) throw error;
    // The server created `spoolDirectory`. If it is inaccessible, a sandbox hides both it and the socket.
    const isDiskFull = ['ENOSPC', 'EDQUOT'].includes((error as NodeJS.ErrnoException).code ?? '');
    throw isDiskFull
      ? new AppError('STORAGE_FAILED', 'No server runs, and the disk is too full to save the report.')
      : new AppError('SOCKET_DENIED');
  }
}
