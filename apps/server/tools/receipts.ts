/**
 * A receipt decides whether a waiting call returned a notice, even if the server or the helper dies meanwhile. The
 * helper creates it as a file before it returns the notice, and the server as a directory before it queues the notice
 * again. Only the first of the two succeeds.
 */
import { mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const getReceiptPath = (sessionDirectory: string, callId: string): string =>
  join(sessionDirectory, `receipt-${callId}`);

/** Returns true if the helper has the notice. Otherwise it can no longer return it. */
export function resolveReceipt(path: string): boolean {
  try {
    mkdirSync(path);
    return false;
  } catch {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  }
}
