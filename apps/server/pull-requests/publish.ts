/** Commits and pushes the branch of a pull request, as one step: if the push is refused, the commit is taken back. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '#protocol/errors';
import type { PullRequestOptions } from '#protocol/pull-request';
import type { ExcludedPath } from '#protocol/worktree';
import { getErrorCause } from '../errors/cause.ts';
import { getCurrentBranch, hasRef } from '../git/branches.ts';
import { COMMIT_BACKUP_NAME, commitChanges, findCommitSince } from '../git/commit.ts';
import { backUpIndex, deleteIndexBackup, restoreIndex } from '../git/index-backup.ts';
import { formatPathList } from '../git/paths.ts';
import { probePush, pushHead } from '../git/push.ts';
import { listDifferences } from '../git/tree-difference.ts';
import type { ProjectContext } from '../git/user-git.ts';
import { resolveCommit, toDisplayPath, type RawPath, type WorkingTree } from '../git/working-tree.ts';
import type { Plan } from './plan.ts';

/** Names the copy of the index from before the commit. */
const BACKUP_NAME = 'pull-request';

/** What an attempt needs in order to continue or to take back the changes of an earlier one. */
export interface Checkpoint extends Pick<Plan, 'head' | 'branch' | 'createsBranch' | 'previousBranch'> {
  /** The uncommitted paths that the commit must leave out. */
  excludedPaths: RawPath[];
  /** The commit that the action made, once it is known. It is `head` if there was nothing to commit. */
  commit?: string;
  isPushed?: boolean;
}

/** Puts back HEAD, the index and the branch that was checked out. It changes no file, and leaves a later commit alone. */
async function rollBack(tree: WorkingTree, { head, branch, createsBranch, previousBranch, commit }: Checkpoint) {
  const ref = `refs/heads/${branch}`;
  const tip = await resolveCommit(tree, ref);
  if ((await getCurrentBranch(tree)) !== branch || !tip || ![head, commit].includes(tip)) {
    return deleteIndexBackup(tree, BACKUP_NAME);
  }
  const reason = ['-m', 'tandem: the pull request was not pushed'];
  if (tip !== head) {
    // If the commit concluded a merge, that merge is in progress again.
    const mergeHeads = (await tree.git(['rev-parse', `${tip}^@`])).text.split('\n').slice(1);
    if (mergeHeads.length > 0) await writeFile(join(tree.gitDirectory, 'MERGE_HEAD'), `${mergeHeads.join('\n')}\n`);
    await tree.git(['update-ref', ...reason, ref, head, tip]);
  }
  await restoreIndex(tree, BACKUP_NAME);
  if (!createsBranch) return;
  await (previousBranch === null
    ? tree.git(['update-ref', ...reason, '--no-deref', 'HEAD', head])
    : tree.git(['symbolic-ref', ...reason, 'HEAD', `refs/heads/${previousBranch}`]));
  await tree.git(['branch', '--delete', '--force', branch]);
}

/** Returns the checkpoint to continue from. An attempt that made no commit is taken back, and begins again. */
export async function recoverAttempt(tree: WorkingTree, checkpoint: Checkpoint): Promise<Checkpoint | undefined> {
  await deleteIndexBackup(tree, COMMIT_BACKUP_NAME);
  if (checkpoint.isPushed) return checkpoint;
  const commit = checkpoint.commit ?? (await findCommitSince(tree, checkpoint.branch, checkpoint.head));
  if (commit) return { ...checkpoint, commit };
  await rollBack(tree, checkpoint);
  return undefined;
}

/** A pre-commit hook can stage any file, for example with `git add --all` after a formatter. */
async function requireExclusions(tree: WorkingTree, { head, commit, excludedPaths }: Checkpoint): Promise<void> {
  if (!commit || excludedPaths.length === 0) return;
  const excluded = new Set(excludedPaths);
  const added = (await listDifferences(tree, head, commit)).filter(({ path }) => excluded.has(path));
  if (added.length === 0) return;
  const paths = formatPathList(added.map(({ path }) => toDisplayPath(path)));
  throw new AppError('EXCLUDED_FILES_STAGED', `A Git hook added files that were to be left out: ${paths}.`);
}

interface PublishOptions extends Pick<PullRequestOptions, 'noVerify'> {
  /** Without it, nothing is committed. */
  message: string | undefined;
  excludedPaths: RawPath[];
  /** That of an attempt that a crash interrupted. */
  checkpoint: Checkpoint | undefined;
  saveCheckpoint: (checkpoint: Checkpoint) => void;
}

export async function commitAndPush(project: ProjectContext, plan: Plan, options: PublishOptions) {
  const { tree, head, branch, createsBranch, previousBranch } = plan;
  const { message, noVerify, excludedPaths, saveCheckpoint } = options;
  const target = { remote: plan.pushRemote.name, branch: plan.remoteBranch };
  let checkpoint = options.checkpoint ?? { head, branch, createsBranch, previousBranch, excludedPaths };
  const outputs: string[] = [];
  let excluded: ExcludedPath[] = [];

  if (!options.checkpoint) await backUpIndex(tree, BACKUP_NAME);
  saveCheckpoint(checkpoint);
  try {
    if (createsBranch && !(await hasRef(tree, `refs/heads/${branch}`))) {
      await tree.git(['switch', '--quiet', '--no-track', '--create', branch]);
    }
    if (message !== undefined) {
      const result = await commitChanges(project, tree, branch, {
        message,
        noVerify,
        excludedPaths,
        allowsEmpty: true,
      });
      checkpoint = { ...checkpoint, commit: result.commit };
      outputs.push(result.output);
      ({ excluded } = result);
    }
    checkpoint = { commit: head, ...checkpoint };
    saveCheckpoint(checkpoint);
    await requireExclusions(tree, checkpoint);
  } catch (error) {
    await rollBack(tree, checkpoint);
    throw error;
  }

  try {
    outputs.push(await pushHead(project, tree, target, noVerify));
  } catch (error) {
    // A connection can break after the remote has accepted the push.
    const state = await probePush(tree, target).catch((cause: unknown) =>
      cause instanceof AppError && cause.code === 'PUSH_DIVERGED' ? 'diverged' : 'unknown',
    );
    if (state === 'unknown') {
      await deleteIndexBackup(tree, BACKUP_NAME);
      const detail = `${getErrorCause(error)} It is not known whether it arrived, so the commit stays on ${branch}.`;
      throw new AppError('PUSH_FAILED', detail);
    }
    if (state !== 'equal') {
      await rollBack(tree, checkpoint);
      throw error;
    }
  }
  await deleteIndexBackup(tree, BACKUP_NAME);
  saveCheckpoint({ ...checkpoint, isPushed: true });
  return { commit: (await tree.git(['rev-parse', 'HEAD'])).text, output: outputs.filter(Boolean).join('\n'), excluded };
}
