/** Decides, from local data alone, what a pull request commits and where it goes. */
import { createHash } from 'node:crypto';
import { AppError } from '#protocol/errors';
import { MAX_PREVIEW_COMMITS, type PullRequestTarget } from '#protocol/pull-request';
import { isCommitId } from '#protocol/worktree';
import type { StoredTask } from '../database/task-repository.ts';
import { getBaseRevision } from '../git/base.ts';
import { readBranchStatus } from '../git/branch-status.ts';
import {
  createBranchName,
  getCurrentBranch,
  hasRef,
  requireUnusedBranchName,
  requireValidBranchName,
} from '../git/branches.ts';
import { isNestedRepository } from '../git/gitlinks.ts';
import { findDefaultBranch, selectRemotes } from '../git/remotes.ts';
import { openUserTree, type ProjectContext } from '../git/user-git.ts';
import { readStatus, type WorkingTree } from '../git/working-tree.ts';
import type { EvidenceReader } from './evidence.ts';

/** The local branch of the Task, and whether it has yet to be created. */
async function selectBranch(tree: WorkingTree, { id, metadata }: StoredTask, requested: string | undefined) {
  const { worktree, pullRequest, title } = metadata;
  const current = await getCurrentBranch(tree);
  const hasEarlierBranch = pullRequest && (await hasRef(tree, `refs/heads/${pullRequest.branch}`));
  const existing = worktree?.branch ?? (hasEarlierBranch ? pullRequest.branch : undefined);
  if (existing === undefined) {
    const name = requested ?? pullRequest?.branch ?? createBranchName({ id, title });
    // An earlier attempt keeps the branch if it cannot tell whether its push arrived.
    if (requested === undefined && name === current) return { name, isNew: false };
    if (name !== pullRequest?.branch) await requireUnusedBranchName(tree, name);
    return { name, isNew: true };
  }
  if (requested !== undefined && requested !== existing) {
    throw new AppError('INVALID_INPUT', `branch: this Task already has the branch ${existing}.`);
  }
  return { name: existing, isNew: false };
}

/** A base that the user did not name must be on the remote. Otherwise the remote's default branch takes its place. */
async function selectBase(tree: WorkingTree, remote: string, named: string | undefined, implied: string | undefined) {
  if (named !== undefined) return named;
  if (implied !== undefined && (await hasRef(tree, `refs/remotes/${remote}/${implied}`))) return implied;
  const base = (await findDefaultBranch(tree, remote)) ?? implied;
  if (base === undefined) throw new AppError('BASE_REQUIRED');
  return base;
}

export async function createPlan(
  project: ProjectContext,
  task: StoredTask,
  evidence: EvidenceReader,
  target: PullRequestTarget,
  /** The branch that an interrupted attempt committed to, and the one that was checked out before it. */
  attempt?: { branch: string; previousBranch: string | null },
) {
  const { cwd, worktree, worktreeRequest, pullRequest } = task.metadata;
  if (task.derived.worktreeRemoved) throw new AppError('WORKTREE_REMOVED');
  const tree = await openUserTree(project, cwd);
  if (target.base !== undefined) await requireValidBranchName(tree, target.base);
  const { name: branch, isNew: createsBranch } = attempt
    ? { name: attempt.branch, isNew: false }
    : await selectBranch(tree, task, target.branch);
  const status = createsBranch
    ? await readStatus(tree, ['--untracked-files=all'])
    : await readBranchStatus(tree, branch, 'all');
  const { head } = status;
  if (head === null) throw new AppError('BASE_REQUIRED', 'This repository has no commit to base a pull request on.');

  const localBase = worktree?.base ?? (createsBranch ? status.branch : (attempt?.previousBranch ?? null));
  const impliedBase = localBase === null || isCommitId(localBase) ? undefined : localBase;
  const namedBase = target.base ?? pullRequest?.base ?? (worktreeRequest?.base === undefined ? undefined : impliedBase);
  const requested = target.remote ?? pullRequest?.remote;
  const remotes = await selectRemotes(project, tree, { branch, base: namedBase ?? impliedBase ?? '', requested });
  const base = await selectBase(tree, remotes.baseRemote.name, namedBase, impliedBase);
  // After `git branch -m`, the pull request still follows the name that was pushed.
  const isPublished = pullRequest?.remote === remotes.pushRemote.name && pullRequest.state === 'open';
  const remoteBranch = isPublished ? pullRequest.branch : branch;
  if (remoteBranch === base || remoteBranch === (await findDefaultBranch(tree, remotes.pushRemote.name))) {
    throw new AppError('BRANCH_INVALID', `A pull request needs a branch of its own, and ${remoteBranch} is a base.`);
  }

  const trackingRef = `refs/remotes/${remotes.baseRemote.name}/${base}`;
  const fallbackRef = getBaseRevision(localBase ?? (createsBranch ? head : base));
  const paths = status.entries.filter((entry) => !isNestedRepository(entry)).map(({ path }) => path);
  return {
    tree,
    ...remotes,
    branch,
    remoteBranch,
    createsBranch,
    /** The branch that is checked out before the action, or null. */
    previousBranch: status.branch,
    head,
    base,
    /** The branch or the commit in this repository that the Task started from, if that is known. */
    localBase: localBase ?? (createsBranch ? head : null),
    /** The commits of HEAD that this revision lacks are the pull request's. */
    baseRevision: (await hasRef(tree, trackingRef)) ? trackingRef : fallbackRef,
    paths,
    ...(await evidence.attributePaths(task, paths)),
    filesToken: createHash('sha256').update(JSON.stringify(paths)).digest('hex'),
  };
}

export type Plan = Awaited<ReturnType<typeof createPlan>>;

export async function countNewCommits({ tree, baseRevision }: Plan): Promise<number> {
  return Number((await tree.git(['rev-list', '--count', '--ignore-missing', 'HEAD', `^${baseRevision}`])).text);
}

/** The id and the subject of each commit, newest first. `revisions` are arguments of `git log`. */
export async function listCommits({ tree }: Plan, revisions: string[]): Promise<string[]> {
  const flags = [`--max-count=${MAX_PREVIEW_COMMITS}`, '--format=%h %s', '--no-show-signature', '--ignore-missing'];
  return (await tree.git(['log', ...flags, ...revisions, '--'])).text.split('\n').filter(Boolean);
}

/** The commits that HEAD has from its local base, and that no remote has. */
export async function listUnpushedBaseCommits(plan: Plan): Promise<string[]> {
  if (plan.localBase === null) return [];
  const args = ['merge-base', 'HEAD', getBaseRevision(plan.localBase)];
  const { text: commit } = await plan.tree.git(args, { allowedExitCodes: [1, 128] });
  return commit ? listCommits(plan, [commit, `^${plan.baseRevision}`, '--not', '--remotes']) : [];
}
