/**
 * Creates and removes a Task's worktree. These are user actions, so Git gets the Project's environment and applies the
 * repository's filters, which files under Git LFS or git-crypt require. No hook runs.
 */
import { existsSync } from 'node:fs';
import { cp, lstat, mkdir, realpath, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AppError, getErrorMessage } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { getBaseRevision } from './base.ts';
import {
  createBranchName,
  getCurrentBranch,
  requireUnusedBranchName,
  resolveBase,
  type ResolvedBase,
} from './branches.ts';
import { saveHookBaseline } from './hooks.ts';
import { openUserTree, runUserGit, type ProjectContext } from './user-git.ts';
import { resolveCommit, type WorkingTree } from './working-tree.ts';
import { deleteRecords } from './worktree-records.ts';

export type Worktree = NonNullable<Task['worktree']>;

/** The id and the title name the branch, unless `branch` does. `base` defaults to the Project's HEAD. */
export interface WorktreeRequest {
  id: string;
  title: string;
  base?: string;
  branch?: string;
}

/** The first entry in the reflog of a Task's branch, by which a rollback knows that the branch is not the user's. */
export const getCreationMessage = (taskId: string): string => `branch: Created for the Tandem Task ${taskId}`;

/** The directory under `parent` and the branch for the worktree of `task`. Creates `parent`. */
export async function resolveWorktreeNames(
  project: ProjectContext,
  parent: string,
  task: WorktreeRequest,
): Promise<Pick<Worktree, 'path' | 'branch'>> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  return {
    path: join(await realpath(parent), `${basename(project.path)}-${task.id.slice(0, 8)}`),
    branch: task.branch ?? createBranchName(task),
  };
}

async function resolveHead(tree: WorkingTree): Promise<ResolvedBase> {
  const commit = await resolveCommit(tree, 'HEAD');
  if (!commit) throw new AppError('WORKTREE_NO_COMMIT');
  return { base: (await getCurrentBranch(tree)) ?? commit, commit };
}

/**
 * Checks the base out into a new directory under `parent`, on a new branch. A failure leaves neither. A caller that does
 * not hold the Project's lock passes `withLock`, and its checkout runs concurrently with others.
 */
export async function addWorktree(
  project: ProjectContext,
  parent: string,
  task: WorktreeRequest,
  withLock = (action: () => Promise<unknown>) => action(),
): Promise<Worktree> {
  const tree = await openUserTree(project);
  const { base, commit, missingFrom } = await (task.base === undefined
    ? resolveHead(tree)
    : resolveBase(tree, task.base));
  if (task.branch !== undefined) await requireUnusedBranchName(tree, task.branch);

  const worktree = { ...(await resolveWorktreeNames(project, parent, task)), base };
  const ref = `refs/heads/${worktree.branch}`;
  await using rollback = new AsyncDisposableStack();
  // The empty old value requires that the ref does not exist.
  await tree.git(['update-ref', '--create-reflog', '-m', getCreationMessage(task.id), ref, commit, '']);
  rollback.defer(async () => {
    await tree.git(['update-ref', '-d', ref]);
  });
  await withLock(() => tree.git(['worktree', 'add', '--quiet', '--no-checkout', worktree.path, worktree.branch]));
  rollback.defer(async () => {
    await withLock(() => removeWorktree(project, worktree));
  });

  const newTree = await openUserTree(project, worktree.path);
  await copyGitCryptKeys(tree, newTree);
  await newTree.git(['reset', '--quiet', '--hard']).catch((error: unknown) => {
    const cause = (error instanceof AppError && error.detail) || getErrorMessage(error);
    throw new AppError('GIT_FAILED', `No worktree was created, because its checkout failed: ${cause}`);
  });
  await saveHookBaseline(project, worktree.path);
  await refreshFilteredIndex(newTree);
  if (missingFrom) await tree.git(['branch', '--', base, missingFrom]);
  rollback.move();
  return worktree;
}

/** git-crypt reads its keys from each worktree's own Git directory. Through a link, `git-crypt lock` would delete the originals. */
async function copyGitCryptKeys(source: WorkingTree, target: WorkingTree): Promise<void> {
  const keysPath = join(source.gitDirectory, 'git-crypt');
  if (existsSync(keysPath))
    await cp(keysPath, join(target.gitDirectory, 'git-crypt'), { recursive: true, dereference: true });
}

/**
 * Git compares a file's content while its mtime is in the same second as the index's. Background Git does that without
 * filters, and would report every Git LFS file as modified, so the index is rewritten a second later.
 */
async function refreshFilteredIndex(tree: WorkingTree): Promise<void> {
  const listing = ['ls-files', '--', ':(exclude,attr:!filter)'];
  const { isTruncated: hasAny } = await tree.git(listing, { env: { GIT_LITERAL_PATHSPECS: '0' }, maxOutputBytes: 0 });
  if (!hasAny) return;
  await sleep(1000);
  await tree.git(['update-index', '-q', '--refresh', '--force-write-index']);
}

export const isDirectory = async (path: string) => (await lstat(path).catch(() => null))?.isDirectory() === true;

/** Deletes the directory recursively. Deletes the branch only if the base contains all of its commits. */
export async function removeWorktree(project: ProjectContext, { path, branch, base }: Worktree): Promise<void> {
  const present = await isDirectory(path);
  // If a link has replaced the directory, Git would empty the directory that it points to.
  if (!present) await rm(path, { force: true });
  await deleteRecords(path);
  if (!(await isDirectory(project.path))) return rm(path, { recursive: true, force: true });

  // Git no longer knows the worktree if the Project's repository was deleted, or replaced by a new clone.
  const isLinked =
    present &&
    (await runUserGit({ ...project, path }, ['rev-parse', '--git-dir'], { allowedExitCodes: [128] })).code === 0;
  if (!isLinked) await rm(path, { recursive: true, force: true });
  // Git exits with 128 when it has already pruned a worktree whose directory is gone.
  await runUserGit(project, ['worktree', 'remove', '--force', path], { allowedExitCodes: isLinked ? [] : [128] });

  const merged = ['merge-base', '--is-ancestor', `refs/heads/${branch}`, getBaseRevision(base)];
  if ((await runUserGit(project, merged, { allowedExitCodes: [1, 128] })).code === 0) {
    // Git exits with 1, and keeps the branch, when the user has checked it out elsewhere.
    await runUserGit(project, ['branch', '--delete', '--force', branch], { allowedExitCodes: [1] });
  }
}
