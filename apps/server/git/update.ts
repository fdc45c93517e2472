/** Merges a worktree's base into its branch. Uncommitted work stays uncommitted, and staged work stays staged. */
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '#protocol/errors';
import { applyChanges, backUpChanges, revertChanges } from './apply-changes.ts';
import { createCommit, isSigningEnabled } from './apply-merge.ts';
import { isAncestor } from './branches.ts';
import { ContentStore } from './content-store.ts';
import type { FileChange } from './file-versions.ts';
import {
  commitWorkingTree,
  createTemporaryCommit,
  listConflicts,
  mergeBaseInto,
  redirectObjects,
  type MergeInputs,
  type TreeMerge,
} from './merge-forecast.ts';
import type { MergeHooks } from './merge-hooks.ts';
import { formatPathList } from './paths.ts';
import { ABSENT_MODE, GITLINK_MODE } from './tree-changes.ts';
import { formatIndexInfo, listDifferences, listSparsePaths, planTreeDifference } from './tree-difference.ts';
import {
  joinPaths,
  openWorkingTree,
  resolveCommit,
  resolveRawPath,
  toDisplayPath,
  type RawPath,
  type WorkingTree,
} from './working-tree.ts';

/** Holds the uncommitted work from before a conflicting merge, which `git merge --abort` can discard. */
const BACKUP_REF = 'refs/worktree/before-update';

/** Everything that an update writes. It is JSON, so that it can be completed after a crash. */
export interface UpdatePlan extends MergeInputs {
  branch: string;
  message: string;
  /** The branch's new tip. Null if the merge has conflicts, and is left in progress. */
  commit: string | null;
  conflicts: RawPath[];
  changes: FileChange[];
  /** The input of `update-index --index-info` that applies the merge, and the input that takes it back. */
  indexInfo: string[];
  revertIndexInfo: string[];
  sparsePaths: RawPath[];
  submodules: RawPath[];
}

const formatPaths = (paths: RawPath[]) => formatPathList(paths.map(toDisplayPath));
const getContentStore = (directory: string) => new ContentStore(join(directory, 'contents'));

/** A commit of the index on top of `head`. `git write-tree` rewrites the index, so it gets a copy. */
async function commitIndex(tree: WorkingTree, directory: string, head: string): Promise<string> {
  const copy = join(directory, 'index');
  await copyFile(join(tree.gitDirectory, 'index'), copy);
  const { text } = await tree.git(['write-tree'], {
    env: { GIT_INDEX_FILE: copy },
    config: { 'core.splitIndex': 'false' },
  });
  return createTemporaryCommit(tree, text, [head]);
}

async function planIndex(tree: WorkingTree, indexCommit: string, merged: TreeMerge, conflicts: TreeMerge['conflicts']) {
  const differences = await listDifferences(tree, indexCommit, merged.tree);
  const formatRemoval = (path: RawPath) => `0 ${'0'.repeat(indexCommit.length)}\t${path}`;
  const conflictingEntries = (await tree.git(['ls-tree', '-r', '-z', indexCommit], { maxOutputBytes: Infinity })).bytes
    .toString('latin1')
    .split('\0')
    .filter((entry) => conflicts.has(entry.slice(entry.indexOf('\t') + 1)));
  const removals = [...conflicts.keys()].map(formatRemoval);
  const sparsePaths = await listSparsePaths(tree);
  const keptPaths = differences.filter(({ modes }) => modes[1] !== ABSENT_MODE).map(({ path }) => path);
  return {
    indexInfo: [
      ...differences.map((change) => formatIndexInfo(change, 1)),
      ...removals,
      ...conflicts.values().toArray().flat(),
    ],
    revertIndexInfo: [...removals, ...differences.map((change) => formatIndexInfo(change, 0)), ...conflictingEntries],
    sparsePaths: keptPaths.filter((path) => sparsePaths.has(path) && !conflicts.has(path)),
  };
}

/** Copies `commit` from `store` into the repository. */
async function importCommit(tree: WorkingTree, store: string, commit: string, head: string): Promise<void> {
  const args = ['pack-objects', '--revs', '--quiet', '--stdout'];
  const { bytes } = await redirectObjects(tree, store).git(args, {
    input: `${commit}\n^${head}\n`,
    maxOutputBytes: Infinity,
  });
  await tree.git(['unpack-objects', '-q'], { input: bytes });
}

/**
 * Computes the update and stores what it needs in `directory`. On a conflict it throws UPDATE_CONFLICT, unless
 * `allowsConflicts` is set.
 */
export async function planUpdate(
  tree: WorkingTree,
  directory: string,
  request: MergeInputs & Pick<UpdatePlan, 'branch' | 'message'> & { allowsConflicts: boolean },
  hooks: MergeHooks,
): Promise<UpdatePlan> {
  const { allowsConflicts, ...inputs } = request;
  const { head, baseCommit, message } = inputs;
  const store = join(directory, 'store');
  await rm(directory, { recursive: true, force: true });
  const workingCommit = await commitWorkingTree(await openWorkingTree(tree.root), store, head);
  const indexCommit = await commitIndex(tree, directory, head);
  // The index of a conflicting merge refers to the uncommitted content. Otherwise that stays out of the repository.
  if (allowsConflicts) await importCommit(tree, store, workingCommit, head);
  const scratchTree = allowsConflicts ? tree : redirectObjects(tree, store);

  const committed = await mergeBaseInto(tree, head, inputs);
  const staged = await mergeBaseInto(tree, indexCommit, inputs);
  const working = await mergeBaseInto(scratchTree, workingCommit, inputs);
  const merges = [committed, staged, working];
  const conflicts = listConflicts(merges);
  const isClean = merges.every((merge) => merge.isClean);
  if (!isClean && !allowsConflicts) {
    throw new AppError('UPDATE_CONFLICT', `The update would conflict in ${formatPaths(conflicts) || 'a directory'}.`);
  }

  const contents = getContentStore(directory);
  const plan = await planTreeDifference(scratchTree, contents, workingCommit, working.tree);
  if (plan.conflicts.length > 0) {
    throw new AppError('UNCOMMITTED_WORK', `The update would overwrite ${formatPaths(plan.conflicts)}.`);
  }
  if (plan.missing.length > 0) {
    throw new AppError(
      'FILES_NOT_WRITTEN',
      `Tandem can't read ${formatPaths(plan.missing)}, or it is too large. Run \`git merge\` in the worktree.`,
    );
  }
  await backUpChanges(tree.root, contents, plan.changes);
  if (!isClean && workingCommit !== head) await tree.git(['update-ref', BACKUP_REF, workingCommit]);

  async function createTip(): Promise<string> {
    if (await isAncestor(tree, head, baseCommit)) return baseCommit;
    const editedMessage = await hooks.editMessage(message, join(directory, 'MERGE_MSG'));
    return createCommit(tree, committed.tree, [head, baseCommit], editedMessage, await isSigningEnabled(tree));
  }
  const stages = new Map([...staged.conflicts, ...working.conflicts]);
  const index = await planIndex(tree, indexCommit, staged, stages);
  // A submodule whose checkout is already ahead of the base's commit stays there.
  const submodules = (await listDifferences(scratchTree, workingCommit, working.tree))
    .filter(({ path, modes }) => modes[1] === GITLINK_MODE && !stages.has(path))
    .map(({ path }) => path);
  const commit = isClean ? await createTip() : null;
  return { ...inputs, ...index, submodules, commit, conflicts, changes: plan.changes };
}

async function writeIndex(tree: WorkingTree, indexInfo: string[], sparsePaths: RawPath[]): Promise<void> {
  await tree.git(['update-index', '-z', '--index-info'], { input: joinPaths(indexInfo) });
  if (sparsePaths.length > 0)
    await tree.git(['update-index', '--skip-worktree', '-z', '--stdin'], { input: joinPaths(sparsePaths) });
}

async function writeMergeState({ gitDirectory }: WorkingTree, { baseCommit, message }: UpdatePlan): Promise<void> {
  await writeFile(join(gitDirectory, 'MERGE_MSG'), `${message}\n`);
  await writeFile(join(gitDirectory, 'MERGE_HEAD'), `${baseCommit}\n`, { flush: true });
}

/** Checks out the index's commits. At its old commit, a submodule would have its update reversed by the next Commit. */
async function checkOutSubmodules(tree: WorkingTree, paths: RawPath[]): Promise<void> {
  if (paths.length === 0) return;
  const args = ['submodule', '--quiet', 'update', '--checkout', '--recursive', '--', ...paths.map(toDisplayPath)];
  const { code, stderr } = await tree.git(args, { allowedExitCodes: [1, 128] });
  if (code !== 0) throw new AppError('GIT_FAILED', `A submodule can't move to the base's commit: ${stderr}`);
}

/** Writes the files, the index and then the branch, or reverts them and throws. It is idempotent. Returns a hook's output. */
export async function applyUpdate(
  tree: WorkingTree,
  directory: string,
  plan: UpdatePlan,
  hooks: MergeHooks,
): Promise<string> {
  const { head, commit, changes, sparsePaths, submodules } = plan;
  const ref = `refs/heads/${plan.branch}`;
  const contents = getContentStore(directory);
  const isWritten = commit ? await isAncestor(tree, commit, ref) : (await resolveCommit(tree, 'MERGE_HEAD')) !== null;

  if (!isWritten) {
    try {
      if ((await resolveCommit(tree, 'HEAD')) !== head)
        throw new AppError('CONCURRENT_EDIT', 'HEAD moved during the update.');
      await applyChanges(tree.root, contents, changes);
      await writeIndex(tree, plan.indexInfo, sparsePaths);
      await checkOutSubmodules(tree, submodules);
      if (commit && commit !== plan.baseCommit) await hooks.runPreMergeCommit();
      await (commit
        ? tree.git(['update-ref', '-m', 'merge: tandem update', ref, commit, head])
        : writeMergeState(tree, plan));
    } catch (error) {
      await revertChanges(tree.root, contents, changes);
      // If the index is locked, it was not written either.
      if ((await resolveCommit(tree, 'HEAD')) === head) {
        await writeIndex(tree, plan.revertIndexInfo, sparsePaths).catch(() => {});
        for (const path of submodules) await checkOutSubmodules(tree, [path]).catch(() => {});
      }
      throw error;
    }
  }
  // Records the new files' stat data, which Git and Undo rely on.
  await tree.git(['update-index', '-q', '--unmerged', '--refresh'], { allowedExitCodes: [1, 128] });
  // A new submodule without a directory would count as deleted.
  for (const path of submodules) await mkdir(resolveRawPath(tree.root, path), { recursive: true }).catch(() => {});
  return commit ? hooks.runPostMerge() : '';
}
