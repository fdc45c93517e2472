/** The files that Tandem keeps beside a worktree, outside the directory that agents write to. */
import { readdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

const recordNames = ['hooks', 'confirmed-files'] as const;

export const getRecordPath = (worktreePath: string, name: (typeof recordNames)[number]): string =>
  `${worktreePath}.${name}.json`;

/** Also deletes the temporary file of an atomic write that a crash interrupted, whose name has a suffix. */
export async function deleteRecords(worktreePath: string): Promise<void> {
  const parentDirectory = dirname(worktreePath);
  const prefixes = recordNames.map((name) => basename(getRecordPath(worktreePath, name)));
  const fileNames = await readdir(parentDirectory).catch(() => []);
  for (const fileName of fileNames) {
    if (prefixes.some((prefix) => fileName.startsWith(prefix)))
      await rm(join(parentDirectory, fileName), { force: true });
  }
}
