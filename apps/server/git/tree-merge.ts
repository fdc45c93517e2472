/** Three-way merges of the trees in a private object store. No merge driver runs, and no file is written. */
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createTemporaryCommit, mergeCommits } from './merge-forecast.ts';
import { createStore, getObjectFormat, listStoreVariables } from './object-store.ts';
import { runGit, type GitOptions } from './run.ts';
import { listTreeChanges } from './tree-changes.ts';
import { formatIndexInfo } from './tree-difference.ts';
import { joinPaths, type RawPath } from './working-tree.ts';

export interface MergeContext {
  store: string;
  /** The working tree whose `.gitattributes` apply, such as `merge=union`. */
  root: string;
}

export interface MergeSides {
  base: string;
  /** Labelled `subtask` in conflict markers. A conflicting binary file keeps this side's content. */
  ours: string;
  /** Labelled `parent` in conflict markers. */
  theirs: string;
}

/** Matches the conflict markers that `mergeTrees` writes. */
export const SUBTASK_MARKER_PATTERN = /^(<{7,} subtask|>{7,} parent)\b/m;

/** A repository with refs and an index of its own, which shares the objects of `store`. */
async function openTemporaryRepository({ store, root }: MergeContext, sampleId: string) {
  const directory = await mkdtempDisposable(join(store, 'merge-'));
  await createStore(directory.path, { objectFormat: getObjectFormat(sampleId) });
  const env = {
    ...listStoreVariables(directory.path),
    GIT_OBJECT_DIRECTORY: join(store, 'objects'),
    GIT_WORK_TREE: root,
  };
  // A directory rename can conflict without a conflicting file to report.
  const config = { 'merge.directoryRenames': 'false', 'core.protectNTFS': 'false' };
  return {
    ...directory,
    git: (args: string[], options?: GitOptions) =>
      runGit(root, args, { ...options, env, config: { ...config, ...options?.config } }),
  };
}

export async function mergeTrees(
  context: MergeContext,
  { base, ours, theirs }: MergeSides,
): Promise<{ tree: string; conflicts: RawPath[] }> {
  if (ours === base || ours === theirs) return { tree: theirs, conflicts: [] };
  if (theirs === base) return { tree: ours, conflicts: [] };

  await using repository = await openTemporaryRepository(context, base);
  // `merge-tree --merge-base` needs Git 2.40, so the base is a common parent.
  const baseCommit = await createTemporaryCommit(repository, base, []);
  for (const [name, tree] of Object.entries({ subtask: ours, parent: theirs }))
    await writeFile(join(repository.path, 'refs', name), await createTemporaryCommit(repository, tree, [baseCommit]));
  const { tree, conflicts } = await mergeCommits(repository, 'subtask', 'parent');
  return { tree, conflicts: [...conflicts.keys()].sort() };
}

/** Like `mergeTrees`, but each conflicting path takes its entry from `sides.ours`. */
export async function mergePreferringOurs(context: MergeContext, sides: MergeSides): Promise<string> {
  const { tree, conflicts } = await mergeTrees(context, sides);
  return copyTreeEntries(context, sides.ours, tree, conflicts);
}

/** Returns the tree `target` with the entries that `source` has at `paths`, and without those that it lacks. */
export async function copyTreeEntries(
  context: MergeContext,
  source: string,
  target: string,
  paths: RawPath[],
): Promise<string> {
  if (paths.length === 0) return target;
  const copiedPaths = new Set(paths);
  const indexInfo = (await listTreeChanges(context.store, target, source))
    .filter(({ path }) => copiedPaths.has(path))
    .map((change) => formatIndexInfo(change, 1));
  if (indexInfo.length === 0) return target;

  await using repository = await openTemporaryRepository(context, target);
  await repository.git(['read-tree', target]);
  await repository.git(['update-index', '-z', '--index-info'], { input: joinPaths(indexInfo) });
  return (await repository.git(['write-tree', '--missing-ok'])).text;
}
