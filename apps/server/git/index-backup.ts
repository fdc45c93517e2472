/** Keeps a copy of the index during a Git action, so that a failure can leave it as it was. */
import { existsSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { WorkingTree } from './working-tree.ts';

const getIndexPath = (tree: WorkingTree) => join(tree.gitDirectory, 'index');
const getBackupPath = (tree: WorkingTree, name: string) => `${getIndexPath(tree)}.tandem-${name}`;

/** Git compares the content of files that are as new as the index, so its timestamp matters. */
export const backUpIndex = (tree: WorkingTree, name: string): Promise<void> =>
  cp(getIndexPath(tree), getBackupPath(tree, name), { preserveTimestamps: true });

/** Does nothing if there is no such backup. */
export async function restoreIndex(tree: WorkingTree, name: string): Promise<void> {
  if (existsSync(getBackupPath(tree, name))) await rename(getBackupPath(tree, name), getIndexPath(tree));
}

export const deleteIndexBackup = (tree: WorkingTree, name: string): Promise<void> =>
  rm(getBackupPath(tree, name), { force: true });
