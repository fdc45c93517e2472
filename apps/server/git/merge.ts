/** Merges a Task's branch into its base. Every precondition is checked before anything is modified. */
import { lstat } from 'node:fs/promises';
import { AppError } from '#protocol/errors';
import { describeExcluded, isCommitId, type CommitResult, type MergeOptions } from '#protocol/worktree';
import { createCommit, mergeIntoCheckout, mergeIntoRef, recoverMerge, type MergeCheckpoint } from './apply-merge.ts';
import { findStartingCommit } from './base.ts';
import { formatEntries, readBranchStatus } from './branch-status.ts';
import { hasRef, isAncestor } from './branches.ts';
import { isNestedRepository, listDanglingGitlinks } from './gitlinks.ts';
import { requireTrustedHooks } from './hooks.ts';
import { requireConfirmedAdditions } from './ignored-additions.ts';
import { formatPathList } from './paths.ts';
import { splitNulFields } from './run.ts';
import { listUncheckedEdits } from './unchecked-files.ts';
import { openUserTree, type Journal, type ProjectContext } from './user-git.ts';
import {
  readStatus,
  resolveCommit,
  toDisplayPath,
  type RawPath,
  type StatusEntry,
  type WorkingTree,
} from './working-tree.ts';
import type { Worktree } from './worktree.ts';

function requireNoChanges(location: string, entries: StatusEntry[]): void {
  if (entries.length === 0) return;
  throw new AppError('UNCOMMITTED_WORK', `${location} has uncommitted changes in ${formatEntries(entries)}.`);
}

async function requireNoDanglingGitlink(project: ProjectContext, source: WorkingTree, base: string): Promise<void> {
  const dangling = await listDanglingGitlinks(project, source, (await findStartingCommit(source, base)) ?? 'HEAD');
  if (dangling.length === 0) return;
  const detail = `The branch has a gitlink to a commit that exists only in the worktree: ${formatEntries(dangling)}.`;
  throw new AppError('GITLINK_DANGLING', detail);
}

/** Merges `commit` into `baseCommit` in memory, and returns the resulting tree. */
async function computeMergedTree(target: WorkingTree, baseCommit: string, commit: string): Promise<string> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', baseCommit, commit];
  const { code, text } = await target.git(args, { allowedExitCodes: [1] });
  const [mergedTree = '', ...conflicts] = splitNulFields(text);
  if (code === 1) {
    throw new AppError('MERGE_CONFLICT', `The merge would conflict in ${formatPathList(conflicts) || 'a directory'}.`);
  }
  return mergedTree;
}

/** Untracked and ignored files that `mergedTree` would replace. `--no-overwrite-ignore` covers only a fast-forward. */
async function listOverwrittenFiles(target: WorkingTree, mergedTree: string): Promise<string[]> {
  const listPaths = async (filter: 'A' | 'D'): Promise<RawPath[]> => {
    const args = ['diff-tree', '-r', '-z', '--name-only', `--diff-filter=${filter}`, 'HEAD', mergedTree];
    return splitNulFields((await target.git(args)).bytes.toString('latin1'));
  };
  const added = new Set(await listPaths('A'));
  // On a case-insensitive file system, a file that is renamed to another case is found under its new name.
  const deleted = new Set((await listPaths('D')).map((path) => path.toLowerCase()));
  const parents = [...added].flatMap((path) => Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index)));

  const overwritten: string[] = [];
  for (const path of new Set([...parents, ...added])) {
    const absolutePath = Buffer.concat([Buffer.from(`${target.root}/`), Buffer.from(path, 'latin1')]);
    const stats = await lstat(absolutePath).catch(() => null);
    if (!stats || deleted.has(path.toLowerCase())) continue;
    if (!stats.isDirectory()) overwritten.push(toDisplayPath(path));
    else if (added.has(path)) {
      overwritten.push(
        ...splitNulFields((await target.git(['ls-files', '-z', '--others', '--', toDisplayPath(path)])).text),
      );
    }
  }
  return overwritten;
}

export interface MergeRequest extends Omit<MergeOptions, 'base'> {
  /** If true, a base that is checked out nowhere is moved without a checkout. If false, that is refused. */
  isBaseExplicit?: boolean;
  /** A commit of the branch whose changes the base already has, through a squash. */
  squashedCommit?: string;
}

export type MergeResult = CommitResult & { sourceCommit: string };

/** Throws unless `base` can receive a merge. `isCheckedOut` says whether the Project's directory is on it. */
async function inspectBase(target: WorkingTree, base: string, isExplicit = false) {
  if (isCommitId(base)) throw new AppError('BASE_REQUIRED');
  const ref = `refs/heads/${base}`;
  if (!(await hasRef(target, ref))) throw new AppError('BASE_NOT_FOUND', `There is no branch ${JSON.stringify(base)}.`);

  const { text } = await target.git(['for-each-ref', '--count=1', '--format=%(objectname)%00%(worktreepath)', ref]);
  const [baseCommit = '', checkoutPath] = text.split('\0');
  if (isExplicit && !checkoutPath) return { baseCommit, isCheckedOut: false };

  const { branch, entries } = await readStatus(target, ['--untracked-files=no']);
  if (branch !== base) {
    const remedy = checkoutPath
      ? `It is checked out in ${checkoutPath}.`
      : `Pass --base ${base} to merge into it anyway.`;
    throw new AppError(
      'WRONG_BRANCH',
      `${target.root} is on ${branch ?? 'a detached HEAD'}, not on ${base}. ${remedy}`,
    );
  }
  requireNoChanges(target.root, entries);
  if (await resolveCommit(target, 'MERGE_HEAD')) {
    throw new AppError('UNCOMMITTED_WORK', `Another merge is in progress in ${target.root}.`);
  }
  return { baseCommit, isCheckedOut: true };
}

export async function mergeWorktree(
  project: ProjectContext,
  { path, branch, base }: Worktree,
  request: MergeRequest = {},
  { checkpoint, saveCheckpoint }: Partial<Journal<MergeCheckpoint>> = {},
): Promise<MergeResult> {
  const { squash, squashedCommit, message = `Merge branch '${branch}'` } = request;
  const [source, target] = await Promise.all([openUserTree(project, path), openUserTree(project)]);
  const recovered = checkpoint && (await recoverMerge(target, base, checkpoint, { message, squash }));
  if (recovered) return recovered;

  const { head: sourceCommit, entries } = await readBranchStatus(source, branch, 'all');
  const nested = entries
    .filter(isNestedRepository)
    .map((entry) => ({ path: toDisplayPath(entry.path.slice(0, -1)), reason: 'nested' as const }));
  const excluded = [...nested, ...(await listUncheckedEdits(source))];
  requireNoChanges(
    'The worktree',
    entries.filter((entry) => !isNestedRepository(entry)),
  );
  const { baseCommit, isCheckedOut } = await inspectBase(target, base, request.isBaseExplicit);

  const nothingToMerge = new AppError('NOTHING_TO_MERGE', excluded.length > 0 ? describeExcluded(excluded) : undefined);
  if (sourceCommit === squashedCommit || (await isAncestor(target, sourceCommit, baseCommit))) throw nothingToMerge;
  await requireNoDanglingGitlink(project, source, base);
  // With `squashedCommit` as a parent, the changes that were squashed do not conflict with later edits of their lines.
  const baseTree = (await target.git(['rev-parse', `${baseCommit}^{tree}`])).text;
  const ours =
    squash && squashedCommit ? await createCommit(target, baseTree, [baseCommit, squashedCommit], message) : baseCommit;
  const mergedTree = await computeMergedTree(target, ours, sourceCommit);
  if (squash && mergedTree === baseTree) throw nothingToMerge;

  const overwritten = isCheckedOut ? await listOverwrittenFiles(target, mergedTree) : [];
  if (overwritten.length > 0) {
    const detail = `The merge would overwrite ${formatPathList(overwritten)} in ${project.path}.`;
    throw new AppError('UNCOMMITTED_WORK', detail);
  }
  await requireConfirmedAdditions(source, base, 'merge', request.ignoredToken);
  await requireTrustedHooks(project, path, request);

  const merge = { baseCommit, sourceCommit, mergedTree };
  saveCheckpoint?.(merge);
  const output = await (isCheckedOut
    ? mergeIntoCheckout(project, target, merge, { ...request, message })
    : mergeIntoRef(target, base, merge, { ...request, message }));
  return { commit: (await target.git(['rev-parse', `refs/heads/${base}`])).text, sourceCommit, output, excluded };
}
