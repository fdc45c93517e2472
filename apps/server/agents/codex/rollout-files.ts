import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** `rollout-<local time>-<id>.jsonl`. A rewind adds `_<its own id>`, and compression `.zst`. */
const rolloutNamePattern = /^rollout-.*?-([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})(?:_[^.]+)?\.jsonl(?:\.zst)?$/;

/** Rollout files are nested at most in `year/month/day`. The limit also ends symbolic link cycles. */
const MAX_DEPTH = 3;

export interface RolloutFile {
  id: string;
  path: string;
}

export const isAbsent = (error: unknown): boolean =>
  error instanceof Error && 'code' in error && (error.code === 'ENOENT' || error.code === 'ENOTDIR');

/** Returns the Conversation's id. */
export const parseRolloutName = (name: string): string | undefined => rolloutNamePattern.exec(name)?.[1];

/** `depth` is that of the directory that has the entry `name`. */
export const isDateDirectory = (name: string, depth: number): boolean =>
  depth < MAX_DEPTH && name.length <= 4 && /^\d+$/.test(name);

async function searchDirectory(directory: string, prefix: string, depth: number): Promise<RolloutFile[]> {
  const names = await readdir(directory).catch((error: unknown) => {
    if (isAbsent(error)) return [];
    throw error;
  });

  const files = names
    .filter((name) => name.includes(prefix))
    .flatMap((name) => {
      const id = parseRolloutName(name);
      return id?.startsWith(prefix) ? { id, path: join(directory, name) } : [];
    });

  const dateDirectories = names.filter((name) => isDateDirectory(name, depth));
  const nestedFiles = await Promise.all(
    dateDirectories.map((date) => searchDirectory(join(directory, date), prefix, depth + 1)),
  );
  return [...files, ...nestedFiles.flat()];
}

/**
 * The rollout files of every Conversation whose id starts with `prefix`. Reads only file names, but in every directory:
 * a file is stored under its local creation date, and a rewind under the date of the rewind.
 */
export async function findRolloutFiles(codexHomeDirectory: string, prefix: string): Promise<RolloutFile[]> {
  const filesByRoot = await Promise.all(
    ['sessions', 'archived_sessions'].map((name) => searchDirectory(join(codexHomeDirectory, name), prefix, 0)),
  );
  return filesByRoot.flat();
}

const DAY_MS = 24 * 60 * 60 * 1000;

/** The rollout files in the directories that are the local date of `time` in some time zone. */
export async function findRecentRolloutFiles(codexHomeDirectory: string, time: number): Promise<RolloutFile[]> {
  const filesByDate = await Promise.all(
    [time - DAY_MS, time, time + DAY_MS].map((dayTime) => {
      const dateParts = new Date(dayTime).toISOString().slice(0, 10).split('-');
      return searchDirectory(join(codexHomeDirectory, 'sessions', ...dateParts), '', MAX_DEPTH);
    }),
  );
  return filesByDate.flat();
}
