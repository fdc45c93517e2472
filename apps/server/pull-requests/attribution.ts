/** Tells a Task's uncommitted changes from the user's, in a directory that they share. */
import { lstat } from 'node:fs/promises';
import { posix } from 'node:path';
import type { ExactChanges } from '../git/exact-changes.ts';
import { listParents } from '../git/file-versions.ts';
import { resolveRawPath, toDisplayPath, type RawPath } from '../git/working-tree.ts';

export interface Attribution {
  /** The paths that the Task did not change. */
  unrelatedPaths: Set<RawPath>;
  /** The paths that were already uncommitted when a round first changed them. */
  mixedPaths: Set<RawPath>;
}

export interface RoundChanges {
  /** Undefined if the round's capture failed, or its record has expired. */
  record: ExactChanges | undefined;
  /** The display paths that changed between the round's report and its verdict. */
  laterPaths: string[];
}

/** The ctime of `path`, or of its nearest ancestor if it is deleted. */
async function readChangeTime(root: string, path: RawPath): Promise<number> {
  const stats = await lstat(resolveRawPath(root, path)).catch(() => null);
  return stats?.ctimeMs ?? (path === '.' ? Infinity : readChangeTime(root, posix.dirname(path)));
}

/** For each path that `rounds` changed: whether it holds changes that predate them. */
function indexChangedPaths(rounds: RoundChanges[]): Map<RawPath, boolean> {
  const isMixedByPath = new Map<RawPath, boolean>();
  for (const { changes, unstored, uncommittedPaths } of rounds.flatMap(({ record }) => record ?? [])) {
    const uncommitted = new Set(uncommittedPaths);
    for (const path of [...unstored, ...changes.map((change) => change.path)])
      isMixedByPath.getOrInsert(path, uncommitted.has(path));
    for (const { path, oldPath } of changes) if (oldPath && isMixedByPath.get(oldPath)) isMixedByPath.set(path, true);
  }
  return isMixedByPath;
}

/**
 * `rounds` are those that are not undone, oldest first. If it is null or lacks a record, every path that changed after
 * `createdAt` is the Task's.
 */
export async function attributePaths(
  { cwd, createdAt }: { cwd: string; createdAt: number },
  rounds: RoundChanges[] | null,
  paths: RawPath[],
): Promise<Attribution> {
  const isMixedByPath = indexChangedPaths(rounds ?? []);
  // A submodule is recorded by the files in it.
  const changedPaths = new Set(isMixedByPath.keys().flatMap((path) => [path, ...listParents(path)]));
  const laterPaths = new Set(rounds?.flatMap((round) => round.laterPaths));
  const isComplete = rounds?.every(({ record }) => record) ?? false;
  const unrelatedPaths = new Set<RawPath>();
  for (const path of paths) {
    const isChanged =
      changedPaths.has(path) ||
      laterPaths.has(toDisplayPath(path)) ||
      (!isComplete && (await readChangeTime(cwd, path)) >= createdAt);
    if (!isChanged) unrelatedPaths.add(path);
  }
  return { unrelatedPaths, mixedPaths: new Set(paths.filter((path) => isMixedByPath.get(path))) };
}
