import { dirname } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { getInode, keepFile } from './keep-file.ts';

const SQLITE_BUSY = 5;

/**
 * Acquires a lock that the OS releases when this process exits, or returns undefined if another process holds it. Node
 * has no file locks, and SQLite's are portable. Keep a reference to the result: garbage collection releases the lock.
 */
export function acquireLock(path: string): { release(): void } | undefined {
  const database = new DatabaseSync(path);
  try {
    // Only one process can hold a RESERVED lock. An EXCLUSIVE lock takes two steps, so two racing processes could both
    // fail.
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
    return { release: () => database.close() };
  } catch (error) {
    database.close();
    if (error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}

/** Whether a live process holds the lock at `path`. It creates the file if that is missing. */
export function isLockHeld(path: string): boolean {
  const lock = acquireLock(path);
  lock?.release();
  return !lock;
}

/** Keeps each lock from being garbage-collected. */
const heldLocks = new Map<string, { release(): void }>();

interface LockListener {
  /** The directory of the lock file was deleted, so the lock is not taken again. */
  onDirectoryRemoved?: () => void;
  /** Another process locked a new file at the path first. If this returns, the attempt is repeated. */
  onConflict?: () => void;
}

/**
 * Holds the lock at `path` until this process exits, and reacquires it if its file is removed. Returns false if another
 * process holds it.
 */
export function holdLock(path: string, { onDirectoryRemoved, onConflict }: LockListener): boolean {
  const lock = acquireLock(path);
  if (!lock) return false;
  heldLocks.set(path, lock);

  const directoryInode = getInode(dirname(path));
  keepFile(path, () => {
    if (getInode(dirname(path)) !== directoryInode) {
      onDirectoryRemoved?.();
      return false;
    }
    const newLock = acquireLock(path);
    if (!newLock) {
      onConflict?.();
      throw new Error(`Another process holds the lock ${path}.`);
    }
    heldLocks.get(path)?.release();
    heldLocks.set(path, newLock);
    return true;
  });
  return true;
}
