/** Diffs the current working tree against a commit or a capture. */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Diff } from '#protocol/review';
import { findStartingCommit } from './base.ts';
import { captureWorkingTree, captureCommit, type Capture } from './capture.ts';
import { diffCaptures } from './diff.ts';
import { addAlternate, createStore } from './object-store.ts';
import { openWorkingTree, type WorkingTree } from './working-tree.ts';

/** Diffs against HEAD, or against the fork point from `base`. `tempDirectory` is deleted afterwards. */
export async function diffWorkingTree(root: string, tempDirectory: string, base?: string): Promise<Diff> {
  const tree = await openWorkingTree(root);
  const baseCapture = await captureCommit(tree, await findStartingCommit(tree, base));
  // A worktree starts without any nested repository.
  return captureAndDiff(tree, tempDirectory, { ...baseCapture, isComplete: base !== undefined });
}

/** Diffs against `baseCapture`, whose objects are in `store`. Does not write to `store`. */
export async function diffSinceCapture(
  root: string,
  tempDirectory: string,
  store: string,
  baseCapture: Capture,
): Promise<Diff> {
  const tree = await openWorkingTree(root);
  return captureAndDiff(tree, tempDirectory, baseCapture, store);
}

async function captureAndDiff(
  tree: WorkingTree,
  tempDirectory: string,
  baseCapture: Capture,
  store?: string,
): Promise<Diff> {
  try {
    if (store) await createStore(tempDirectory, tree).then(() => addAlternate(tempDirectory, join(store, 'objects')));
    return await diffCaptures(tempDirectory, baseCapture, await captureWorkingTree(tree, tempDirectory, baseCapture));
  } finally {
    await rm(tempDirectory, { recursive: true, force: true });
  }
}
