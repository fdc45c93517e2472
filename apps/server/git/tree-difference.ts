/** Plans how the difference between two Git trees changes a working tree. `applyChanges` then writes that plan. */
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ContentStore } from './content-store.ts';
import { mapInBatches, toFileMode, TreeReader, type FileChange } from './file-versions.ts';
import { planChanges, type ChangePlan } from './plan-changes.ts';
import { ABSENT_MODE, GITLINK_MODE, parseRawDiff, type TreeChange } from './tree-changes.ts';
import { listModifiedPaths, readIndex } from './unchecked-files.ts';
import { joinPaths, type RawPath, type WorkingTree } from './working-tree.ts';

export async function listDifferences(tree: WorkingTree, from: string, to: string): Promise<TreeChange[]> {
  const args = ['diff-tree', '-r', '-z', '--raw', '--no-renames', '--ignore-submodules=none', from, to];
  return parseRawDiff((await tree.git(args)).bytes.toString('latin1'));
}

/** The entry of one side of `change`, as `update-index --index-info` reads it. `side` is 0 for before, 1 for after. */
export const formatIndexInfo = ({ modes, objects, path }: TreeChange, side: 0 | 1): string =>
  `${modes[side]} ${objects[side]}\t${path}`;

const hasFile = ({ modes }: TreeChange, side: 0 | 1) => modes[side] !== ABSENT_MODE && modes[side] !== GITLINK_MODE;

/** Stores `paths` of `treeId` as a checkout writes them: with that tree's attributes and the filters of `tree`. */
async function checkOutVersions(tree: WorkingTree, store: ContentStore, treeId: string, paths: RawPath[]) {
  if (paths.length === 0) return new Map<RawPath, never>();
  await using directory = await mkdtempDisposable(join(tmpdir(), 'tandem-checkout-'));
  const root = join(directory.path, 'files');
  const options = {
    env: { GIT_INDEX_FILE: join(directory.path, 'index') },
    config: { 'core.splitIndex': 'false', 'core.sparseCheckout': 'false' },
  };
  await tree.git(['read-tree', treeId], options);
  await tree.git(['checkout-index', `--prefix=${root}/`, '-z', '--stdin'], { ...options, input: joinPaths(paths) });
  const reader = new TreeReader(root);
  const storeFile = (path: RawPath) => reader.readVersion(path, (content) => store.write(content, true));
  return new Map(await mapInBatches(paths, async (path) => [path, await storeFile(path)] as const));
}

/** The files that a sparse checkout leaves out. */
export async function listSparsePaths(tree: WorkingTree): Promise<Set<RawPath>> {
  const entries = tree.isSparse ? (await readIndex(tree)).values().toArray() : [];
  return new Set(entries.filter(({ isSkipWorktree }) => isSkipWorktree).map(({ path }) => path));
}

/** Edits that the working tree has beyond `from` stay, or are conflicts. Submodules are left as they are. */
export async function planTreeDifference(
  tree: WorkingTree,
  store: ContentStore,
  from: string,
  to: string,
): Promise<ChangePlan> {
  const sparsePaths = await listSparsePaths(tree);
  const differences = (await listDifferences(tree, from, to)).filter(({ path }) => !sparsePaths.has(path));
  const earlierFiles = differences.filter((change) => hasFile(change, 0));
  const editedPaths = await listModifiedPaths(
    tree,
    earlierFiles.map((change) => ({ indexInfo: formatIndexInfo(change, 0) })),
  );
  const laterPaths = differences.filter((change) => hasFile(change, 1)).map(({ path }) => path);
  const earlierVersions = await checkOutVersions(tree, store, from, editedPaths);
  const laterVersions = await checkOutVersions(tree, store, to, laterPaths);

  const reader = new TreeReader(tree.root);
  const unreadable: RawPath[] = [];
  const changes = await mapInBatches(differences, async (change): Promise<FileChange[]> => {
    const { path, modes } = change;
    // An unedited file is its own base, because its line endings may differ from those of a checkout.
    const before = hasFile(change, 0)
      ? (earlierVersions.get(path) ?? (await reader.readVersion(path, (content) => store.write(content))))
      : null;
    const after = laterVersions.get(path) ?? null;
    if (before === 'unreadable' || after === 'unreadable') return (unreadable.push(path), []);
    return [{ path, before, after: after && { ...after, mode: toFileMode(modes[1] ?? '', before ?? after) } }];
  });
  const plan = await planChanges(tree.root, store, changes.flat());
  return { ...plan, missing: [...unreadable, ...plan.missing] };
}
