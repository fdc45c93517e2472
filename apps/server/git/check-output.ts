/**
 * Tells what the Project's check writes in a subtask's worktree from an edit that is made while it runs. A path that
 * changed during a round's check is presumed to be output. The integration's check confirms that by writing it again.
 */
import { lstat } from 'node:fs/promises';
import { getRepositoryRoot, listSnapshotChanges, type Trees } from './snapshot.ts';
import type { RoundCheck } from './subtask-state.ts';
import { copyTreeEntries, type MergeContext } from './tree-merge.ts';
import { resolveRawPath, type RawPath } from './working-tree.ts';

export const listChangedPaths = async (store: string, from: Trees, to: Trees): Promise<Set<RawPath>> =>
  new Set((await listSnapshotChanges(store, from, to)).map(({ path }) => path));

/** `work` is `parent` with everything that differs from the baseline, after the check. */
export async function endRoundCheck(store: string, check: RoundCheck, parent: Trees, work: Trees): Promise<RoundCheck> {
  if (!check.start) return check;
  const [workPaths, changedPaths] = await Promise.all([
    listChangedPaths(store, parent, check.start),
    listChangedPaths(store, check.start, work),
  ]);
  return {
    round: check.round,
    output: [...changedPaths.union(new Set(check.output)).difference(workPaths)],
    rewrittenWork: [...changedPaths.intersection(workPaths)],
  };
}

/** Returns `target` with the entries that `source` has at `paths`. */
export async function copySnapshotEntries(
  { store, root }: MergeContext,
  source: Trees,
  target: Trees,
  paths: RawPath[],
): Promise<Trees> {
  const result = { ...target };
  for (const [prefix, tree] of Object.entries(target)) {
    const relativePaths = paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    const context = { store, root: getRepositoryRoot(root, prefix) };
    result[prefix] = await copyTreeEntries(context, source[prefix] ?? tree, tree, relativePaths);
  }
  return result;
}

/** The ctime of each of `paths`, or undefined if it is absent. Unlike the content, it changes with every write. */
export async function readChangeTimes(root: string, paths: RawPath[]): Promise<Map<RawPath, number | undefined>> {
  const times = new Map<RawPath, number | undefined>();
  for (const path of paths) times.set(path, (await lstat(resolveRawPath(root, path)).catch(() => null))?.ctimeMs);
  return times;
}
