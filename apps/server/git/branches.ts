/** Lists, validates and resolves branch names. */
import { AppError } from '#protocol/errors';
import { isCommitId } from '#protocol/worktree';
import { resolveCommit, type WorkingTree } from './working-tree.ts';

/** The limit of the branches that are offered as a base, the most recently committed first. */
const MAX_LISTED_BRANCHES = 200;

/** The number of characters of a title that a branch name keeps. */
const MAX_SLUG_LENGTH = 40;

export function createBranchName({ id, title }: { id: string; title: string }): string {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const slug = Array.from(words.join('-')).slice(0, MAX_SLUG_LENGTH).join('').replace(/-$/, '') || 'task';
  return `tandem/${slug}-${id.slice(0, 8)}`;
}

/** The names of the refs below `prefix`, without it. */
async function listRefNames(tree: WorkingTree, prefix: string, flags: string[] = []): Promise<string[]> {
  const { text } = await tree.git(['for-each-ref', '--format=%(refname)', ...flags, prefix]);
  return text ? text.split('\n').map((ref) => ref.slice(prefix.length)) : [];
}

export const listBranches = (tree: WorkingTree): Promise<string[]> =>
  listRefNames(tree, 'refs/heads/', ['--sort=-committerdate', `--count=${MAX_LISTED_BRANCHES}`]);

/** Null on a detached HEAD. */
export const getCurrentBranch = async (tree: WorkingTree): Promise<string | null> =>
  (await tree.git(['branch', '--show-current'])).text || null;

export async function hasRef(tree: WorkingTree, ref: string): Promise<boolean> {
  return (await tree.git(['show-ref', '--verify', '--quiet', ref], { allowedExitCodes: [1, 128] })).code === 0;
}

/** False if either revision does not exist. */
export async function isAncestor(tree: WorkingTree, ancestor: string, descendant: string): Promise<boolean> {
  const args = ['merge-base', '--is-ancestor', ancestor, descendant];
  return (await tree.git(args, { allowedExitCodes: [1, 128] })).code === 0;
}

export async function requireValidBranchName(tree: WorkingTree, name: string): Promise<void> {
  // `check-ref-format --branch` would expand `@{-1}`. A name that looks like a commit id would be taken for one.
  const isReserved = /^(-|refs\/|HEAD$|@$)|\0/.test(name) || isCommitId(name);
  const args = ['check-ref-format', `refs/heads/${name}`];
  if (isReserved || (await tree.git(args, { allowedExitCodes: [1] })).code !== 0) {
    throw new AppError('BRANCH_INVALID', `${JSON.stringify(name)} is not a valid branch name.`);
  }
}

/** A ref is a file, so `a` collides with `a/b`, and on many file systems with `A`. */
function isCollision(existing: string, name: string): boolean {
  const [first, second] = [`${existing.toLowerCase()}/`, `${name.toLowerCase()}/`];
  return first.startsWith(second) || second.startsWith(first);
}

/** Throws unless `name` is valid, and collides with no branch of the repository or of a remote. */
export async function requireUnusedBranchName(tree: WorkingTree, name: string): Promise<void> {
  await requireValidBranchName(tree, name);
  const [local, remote] = await Promise.all([listRefNames(tree, 'refs/heads/'), listRefNames(tree, 'refs/remotes/')]);
  const existing =
    local.find((branch) => isCollision(branch, name)) ??
    remote.find((branch) => isCollision(branch.slice(branch.indexOf('/') + 1), name));
  if (existing !== undefined) {
    throw new AppError('BRANCH_EXISTS', `The name ${name} is taken by the branch ${existing}.`);
  }
}

export interface ResolvedBase {
  /** A branch name, or a commit id. */
  base: string;
  commit: string;
  /** The remote-tracking ref from which the local branch `base` has yet to be created. */
  missingFrom?: string;
}

/** `revision` is a local branch, a remote's branch with or without the remote's name, a tag or a commit. */
export async function resolveBase(tree: WorkingTree, revision: string): Promise<ResolvedBase> {
  const [local, remote] = await Promise.all([listRefNames(tree, 'refs/heads/'), listRefNames(tree, 'refs/remotes/')]);
  const withoutRemote = (name: string) => name.slice(name.indexOf('/') + 1);
  const remoteBranches = local.includes(revision) ? [] : remote.filter((name) => !name.endsWith('/HEAD'));
  const namesakes = remoteBranches.filter((name) => withoutRemote(name) === revision);
  const remoteBranch =
    remoteBranches.find((name) => name === revision) ??
    namesakes.find((name) => name.startsWith('origin/')) ??
    namesakes[0];

  const remoteRef = remoteBranch && `refs/remotes/${remoteBranch}`;
  const ref = remoteRef ?? (local.includes(revision) ? `refs/heads/${revision}` : revision);
  // Git exits with 128 for some revisions that it cannot resolve, such as `@{upstream}` without one.
  const commit = /^[-^]|\0/.test(ref) ? null : await resolveCommit(tree, ref).catch(() => null);
  if (!commit) throw new AppError('BASE_NOT_FOUND', `There is no branch, tag or commit ${JSON.stringify(revision)}.`);
  if (!remoteBranch) return { base: local.includes(revision) ? revision : commit, commit };
  const base = withoutRemote(remoteBranch);
  return { base, commit, ...(!local.includes(base) && { missingFrom: remoteRef }) };
}

/** The branches whose reflog says that they were once named `name`. A copy of a branch inherits its reflog. */
export async function listRenamedBranches(tree: WorkingTree, name: string): Promise<string[]> {
  const filter = ['--fixed-strings', `--grep-reflog=Branch: renamed refs/heads/${name} to `];
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--format=%gD', ...filter, '--branches', '--'];
  const { text } = await tree.git(args, { allowedExitCodes: [128] });
  return Array.from(text.matchAll(/^(?:refs\/heads\/)?(.+)@\{[^{]*\}$/gm), ([, branch = '']) => branch);
}
