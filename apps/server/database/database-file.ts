/** Creates the database file, and validates an existing one without modifying it. */
import { existsSync, lstatSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { AppError } from '#protocol/errors';
import { toStorageError } from './storage-errors.ts';
import { migrations } from './migrations.ts';

export const getDatabasePath = (dataDirectory: string): string => join(dataDirectory, 'tandem.db');

const createDamageError = (path: string, cause: string) =>
  new AppError('DATABASE_DAMAGED', `${path} ${cause}. It was left untouched.`);

/** Renames the file to `path` only after its header is written, so a crash never leaves a `path` of 0 bytes. */
export function createDatabaseFile(path: string): void {
  const partialPath = `${path}.partial`;
  // SQLite creates the -wal and -shm files with the mode of the database file.
  writeFileSync(partialPath, '', { mode: 0o600 });
  {
    using connection = new DatabaseSync(partialPath);
    connection.exec('PRAGMA journal_mode = WAL');
  }
  renameSync(partialPath, path);
}

/**
 * Returns the database's format, or undefined if `path` does not exist yet. Throws if the file is damaged, is missing
 * while its WAL or symbolic link remains, or has a format above `latestFormat`.
 */
export function checkDatabaseFile(path: string, latestFormat = migrations.length): number | undefined {
  const walPath = `${path}-wal`;
  if (!existsSync(path)) {
    if (lstatSync(path, { throwIfNoEntry: false }))
      throw createDamageError(path, 'is a symbolic link whose target does not exist');
    if (statSync(walPath, { throwIfNoEntry: false })?.size)
      throw createDamageError(walPath, 'is the write-ahead log of a database that is missing');
    return undefined;
  }
  if (statSync(path).size === 0) throw createDamageError(path, 'has 0 bytes');

  try {
    // A writable connection would checkpoint a killed server's WAL. `immutable` also creates no -wal or -shm file.
    const location = existsSync(walPath) ? path : `${pathToFileURL(path).href}?immutable=1`;
    using connection = new DatabaseSync(location, { readOnly: true });
    const format = Number(connection.prepare('PRAGMA user_version').get()?.user_version);
    if (format > latestFormat) {
      throw new AppError(
        'DATABASE_TOO_NEW',
        `${path} has format ${format}, and this Tandem reads up to ${latestFormat}. It was left untouched.`,
      );
    }
    if (format === 0 && connection.prepare('SELECT 1 FROM sqlite_schema').get())
      throw createDamageError(path, 'is not a Tandem database');

    const result = String(connection.prepare('PRAGMA quick_check(1)').get()?.quick_check);
    if (result !== 'ok') throw createDamageError(path, `is damaged (${result.split('\n').at(-1)})`);
    return format;
  } catch (error) {
    throw toStorageError(error);
  }
}
