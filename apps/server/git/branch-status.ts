/** The state of a worktree's branch, and of its base. */
import { AppError } from '#protocol/errors';
import { getBaseRevision } from './base.ts';
import { hasRef } from './branches.ts';
import { formatPathList } from './paths.ts';
import { openWorkingTree, readStatus, toDisplayPath, type RawPath, type WorkingTree } from './working-tree.ts';
import type { Worktree } from './worktree.ts';

export const formatEntries = (entries: { path: RawPath }[]): string =>
  formatPathList(entries.map(({ path }) => toDisplayPath(path)));

/** Throws WRONG_BRANCH unless `branch` is checked out. */
export async function readBranchStatus(tree: WorkingTree, branch: string, untracked: 'no' | 'all') {
  const status = await readStatus(tree, [`--untracked-files=${untracked}`]);
  if (status.branch !== branch || status.head === null) {
    const position = `${tree.root} is on ${status.branch ?? 'a detached HEAD'}`;
    if (await hasRef(tree, `refs/heads/${branch}`))
      throw new AppError('WRONG_BRANCH', `${position}, not on ${branch}.`);
    throw new AppError('BRANCH_MISSING', `${position}, and its branch is gone: run \`git switch -c ${branch}\` there.`);
  }
  return { ...status, head: status.head };
}

/** `squashedCommit` and its ancestors do not count as ahead. */
export async function readWorktreeProgress(
  { path, base }: Worktree,
  squashedCommit?: string,
): Promise<{ ahead: number; uncommitted: number }> {
  const tree = await openWorkingTree(path);
  const mergedCommits = [getBaseRevision(base), ...(squashedCommit ? [squashedCommit] : [])];
  const [status, ahead] = await Promise.all([
    readStatus(tree, ['--untracked-files=all']),
    tree.git(['rev-list', '--count', '--ignore-missing', 'HEAD', '--not', ...mergedCommits]),
  ]);
  return { ahead: Number(ahead.text), uncommitted: status.entries.length };
}
