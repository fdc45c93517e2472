/** Merges a base into a branch and its uncommitted work in memory, without changing the repository. */
import { join } from 'node:path';
import { createStore } from './object-store.ts';
import { captureRepository } from './repository-capture.ts';
import { splitNulFields, type GitConfig } from './run.ts';
import { resolveCommit, type RawPath, type WorkingTree } from './working-tree.ts';

export interface TreeMerge {
  /** A conflicting text file has conflict markers. */
  tree: string;
  isClean: boolean;
  /** By path: the entries of stages 1 to 3, as `update-index --index-info` reads them. */
  conflicts: Map<RawPath, string[]>;
}

export interface MergeInputs {
  head: string;
  baseCommit: string;
  /** A commit of the branch whose changes the base already has, through a squash. */
  squashedCommit?: string;
}

/** Returns a `tree` that writes its objects into `store`, which `captureRepository` links to the repository. */
export const redirectObjects = (tree: WorkingTree, store: string, config?: GitConfig): WorkingTree => ({
  ...tree,
  git: (args, options) =>
    tree.git(args, {
      ...options,
      env: { GIT_OBJECT_DIRECTORY: join(store, 'objects'), ...options?.env },
      config: { ...config, ...options?.config },
    }),
});

/** Creates a commit that only serves as an input of a merge, so it needs no configured identity. */
export async function createTemporaryCommit(
  tree: Pick<WorkingTree, 'git'>,
  treeish: string,
  parents: string[],
  message = 'Uncommitted work before an update',
): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), `${treeish}^{tree}`];
  const config = { 'user.name': 'Tandem', 'user.email': 'tandem@localhost' };
  return (await tree.git(args, { input: `${message}\n`, config })).text;
}

/** Merges the base into `commit`. */
export async function mergeBaseInto(tree: WorkingTree, commit: string, inputs: MergeInputs): Promise<TreeMerge> {
  const { baseCommit, squashedCommit } = inputs;
  // With `squashedCommit` as a parent, the changes that were squashed do not conflict with later edits of their lines.
  const theirs = squashedCommit
    ? await createTemporaryCommit(tree, baseCommit, [baseCommit, squashedCommit])
    : baseCommit;
  return mergeCommits(tree, commit, theirs);
}

export async function mergeCommits(tree: Pick<WorkingTree, 'git'>, ours: string, theirs: string): Promise<TreeMerge> {
  const args = ['merge-tree', '--write-tree', '-z', '--no-messages', ours, theirs];
  const { code, bytes } = await tree.git(args, { allowedExitCodes: [1] });
  const [treeId = '', ...entries] = splitNulFields(bytes.toString('latin1'));
  const conflicts = Map.groupBy(entries.filter(Boolean), (entry) => entry.slice(entry.indexOf('\t') + 1));
  return { tree: treeId, isClean: code === 0, conflicts };
}

/** Captures the working tree into `store`. Returns a commit of it on top of `head`, or `head` if it has no change. */
export async function commitWorkingTree(tree: WorkingTree, store: string, head: string): Promise<string> {
  await createStore(store, tree);
  const { tree: treeId } = await captureRepository(tree, store, () => undefined);
  return treeId === head ? head : createTemporaryCommit(redirectObjects(tree, store), treeId, [head]);
}

export const listConflicts = (merges: TreeMerge[]): RawPath[] =>
  [...new Set(merges.flatMap(({ conflicts }) => [...conflicts.keys()]))].sort();

/** Background Git runs no program that a repository names, so each merge driver becomes the plain text merge. */
async function disableMergeDrivers(tree: WorkingTree): Promise<GitConfig> {
  const args = ['config', '-z', '--name-only', '--get-regexp', '^merge\\..*\\.driver$'];
  const { text } = await tree.git(args, { allowedExitCodes: [1] });
  return Object.fromEntries(splitNulFields(text).map((key) => [key, 'git merge-file -q %A %O %B']));
}

/** The files in which the base conflicts with the branch or with its uncommitted work. `store` must not exist yet. */
export async function forecastConflicts(tree: WorkingTree, store: string, inputs: MergeInputs): Promise<RawPath[]> {
  const workingCommit = await commitWorkingTree(tree, store, inputs.head);
  const scratchTree = redirectObjects(tree, store, await disableMergeDrivers(tree));
  const commits = [...new Set([inputs.head, workingCommit])];
  return listConflicts(await Promise.all(commits.map((commit) => mergeBaseInto(scratchTree, commit, inputs))));
}

export const isMerging = async (tree: WorkingTree): Promise<boolean> =>
  (await resolveCommit(tree, 'MERGE_HEAD')) !== null;
