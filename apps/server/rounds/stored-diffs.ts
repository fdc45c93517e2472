/** Stores the finished diffs of a Task's rounds as gzip files in the Task's directory. */
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { Diff, type DiffScope } from '#protocol/review';
import type { TaskPaths } from '../storage/task-paths.ts';

/** The quota per Task, after compression: thousands of typical diffs, or dozens of the maximum size. */
const MAX_STORED_BYTES = 64 * 2 ** 20;

/** Where a subtask keeps the diff that was integrated, which outlives its worktree. */
export const INTEGRATED_SCOPE = { round: 'integrated', part: 'round' } as const;

type TaskDirectory = Pick<TaskPaths, 'directory'>;

const getDiffsDirectory = (task: TaskDirectory) => join(task.directory, 'diffs');
const getDiffPath = (task: TaskDirectory, { round, part }: Required<DiffScope>) =>
  join(getDiffsDirectory(task), `${round}.${part}.json.gz`);

/** Writes `diff` atomically, and returns its compressed size in bytes. */
export async function saveDiff(task: TaskDirectory, scope: Required<DiffScope>, diff: Diff): Promise<number> {
  const bytes = await promisify(gzip)(JSON.stringify(diff));
  await mkdir(getDiffsDirectory(task), { recursive: true });
  await writeFileAtomic(getDiffPath(task, scope), bytes);
  return bytes.length;
}

export async function readDiff(task: TaskDirectory, scope: Required<DiffScope>): Promise<Diff> {
  const json = await promisify(gunzip)(await readFile(getDiffPath(task, scope)));
  return Diff.parse(JSON.parse(json.toString()));
}

/** Deletes the oldest diffs beyond `limit` bytes. Returns their round ids, and the remaining quota. */
export async function expireOldDiffs(task: TaskDirectory, limit = MAX_STORED_BYTES) {
  const newestFirst = (await readdir(getDiffsDirectory(task))).sort((a, b) =>
    b.localeCompare(a, 'en', { numeric: true }),
  );
  const expired = new Set<string>();
  let bytes = 0;

  for (const name of newestFirst) {
    const file = join(getDiffsDirectory(task), name);
    bytes += (await stat(file)).size;
    if (bytes <= limit) continue;
    await rm(file);
    expired.add(name.replace(/\.\w+\.json\.gz.*$/, ''));
  }
  return { expired, remainingBytes: limit - bytes };
}
