/** Writes a merge whose result has been computed, and completes or aborts one that a crash interrupted. */
import { AppError, getErrorMessage } from '#protocol/errors';
import { isAncestor } from './branches.ts';
import { findCommitSince, runCommit } from './commit.ts';
import type { ProjectContext } from './user-git.ts';
import { resolveCommit, type WorkingTree } from './working-tree.ts';

export interface MergeCheckpoint {
  baseCommit: string;
  sourceCommit: string;
  mergedTree: string;
}

interface CommitSettings {
  message: string;
  squash?: boolean;
  noVerify?: boolean;
}

export const isSigningEnabled = async (tree: WorkingTree): Promise<boolean> =>
  (await tree.git(['config', '--type=bool', '--default=false', 'commit.gpgSign'])).text === 'true';

/** Creates a commit that no ref points to. */
export async function createCommit(
  tree: WorkingTree,
  treeId: string,
  parents: string[],
  message: string,
  isSigned = false,
) {
  const flags = [isSigned ? '--gpg-sign' : '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent])];
  return (await tree.git(['commit-tree', ...flags, treeId], { input: `${message.trim()}\n` })).text;
}

/** Git leaves a merge in progress when a hook rejects it or signing fails. Returns what remains for the user to do. */
async function abortMerge(target: WorkingTree, { mergedTree, sourceCommit }: MergeCheckpoint, isStaged = false) {
  const comparison = await target.git(['diff-index', '--cached', '--quiet', mergedTree], { allowedExitCodes: [1] });
  if (!isStaged && comparison.code !== 0 && (await resolveCommit(target, 'MERGE_HEAD')) !== sourceCommit) return '';
  const { code, stderr } = await target.git(['reset', '--quiet', '--merge'], { allowedExitCodes: [1, 128] });
  return code === 0 ? '' : `\nThe merge is still in progress in ${target.root}, because aborting it failed: ${stderr}`;
}

/** Merges in the Project's directory. Returns what Git and its hooks printed. */
export async function mergeIntoCheckout(
  project: ProjectContext,
  target: WorkingTree,
  merge: MergeCheckpoint,
  { message, squash, noVerify }: CommitSettings,
): Promise<string> {
  const args = ['merge', '--quiet', '--no-autostash', '--no-overwrite-ignore'];
  const options = { runsHooks: !noVerify };
  let isStaged = false;
  try {
    if (!squash) {
      const flags = ['--commit', '--no-squash', '--no-edit', ...(noVerify ? ['--no-verify'] : []), '-m', message];
      return (await target.git([...args, ...flags, merge.sourceCommit], options)).stderr;
    }
    // Squashing a child of the base stages exactly `mergedTree`, also after an earlier squash.
    const child = await createCommit(target, merge.mergedTree, [merge.baseCommit], message);
    await target.git([...args, '--squash', '--no-commit', '--ff', '--no-verify-signatures', child], options);
    isStaged = true;
    return await runCommit(project, target, { message, noVerify });
  } catch (error) {
    if ((await resolveCommit(target, 'HEAD')) !== merge.baseCommit) throw error;
    const cause = (error instanceof AppError && error.detail) || getErrorMessage(error);
    // Git's advice to complete the merge by hand does not apply once it is aborted.
    const detail = cause.replace(/\s*Not committing merge;.*/, '') + (await abortMerge(target, merge, isStaged));
    throw new AppError('GIT_FAILED', detail);
  }
}

/** Moves a base that is checked out nowhere. It changes no file, and no hook runs. */
export async function mergeIntoRef(
  target: WorkingTree,
  base: string,
  { baseCommit, sourceCommit, mergedTree }: MergeCheckpoint,
  { message, squash }: CommitSettings,
): Promise<string> {
  const parents = squash ? [baseCommit] : [baseCommit, sourceCommit];
  const isFastForward = !squash && (await isAncestor(target, baseCommit, sourceCommit));
  const commit = isFastForward
    ? sourceCommit
    : await createCommit(target, mergedTree, parents, message, await isSigningEnabled(target));
  await target.git(['update-ref', '-m', 'merge: tandem', `refs/heads/${base}`, commit, baseCommit]);
  return '';
}

/** The base's next commit can be the user's, made while no server ran. A hook can change the tree or the message. */
async function hasSquashCommit(target: WorkingTree, tip: string, merge: MergeCheckpoint, message: string) {
  const args = ['log', '--first-parent', '--no-show-signature', '--format=%T %s', tip, `^${merge.baseCommit}`, '--'];
  const [treeId, ...words] = (await target.git(args)).text.split('\n').at(-1)?.split(' ') ?? [];
  return treeId === merge.mergedTree || words.join(' ') === message.trim().split('\n', 1)[0];
}

/** Returns the result if the interrupted attempt completed. Otherwise aborts what it left in progress. */
export async function recoverMerge(
  target: WorkingTree,
  base: string,
  checkpoint: MergeCheckpoint,
  { message, squash }: CommitSettings,
) {
  const { baseCommit, sourceCommit } = checkpoint;
  const commit = await findCommitSince(target, base, baseCommit);
  if (
    commit &&
    (await (squash ? hasSquashCommit(target, commit, checkpoint, message) : isAncestor(target, sourceCommit, commit)))
  ) {
    return { commit, sourceCommit, output: '', excluded: [] };
  }
  if ((await resolveCommit(target, 'HEAD')) === baseCommit) await abortMerge(target, checkpoint);
  return undefined;
}
