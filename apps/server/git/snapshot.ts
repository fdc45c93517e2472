/**
 * A snapshot is a working tree as `git add --all` would store it, in a private object store. Unlike a capture's tree,
 * it has large files, and LFS and encrypted files in their stored form, so it can be merged and checked out. It never
 * has the content of a protected file.
 */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '#protocol/errors';
import { captureWorkingTree, type Capture } from './capture.ts';
import type { ContentStore } from './content-store.ts';
import type { FileStat } from './file-stats.ts';
import { mapInBatches, TreeReader } from './file-versions.ts';
import { MAX_RESTORABLE_BYTES, MAX_SNAPSHOT_BYTES } from './limits.ts';
import { redirectObjects } from './merge-forecast.ts';
import { hashEmptyTree } from './object-store.ts';
import type { ChangePlan } from './plan-changes.ts';
import { GITLINK_MODE, listTreeChanges } from './tree-changes.ts';
import { formatIndexInfo, planTreeDifference } from './tree-difference.ts';
import { openUserTree, toUserTree, type ProjectContext } from './user-git.ts';
import { joinPaths, openWorkingTree, toDisplayPath, type RawPath, type WorkingTree } from './working-tree.ts';

/** A tree id for each repository, by its path: empty for the outermost one, and ending in a slash for a submodule. */
export type Trees = Record<RawPath, string>;

export interface Snapshot {
  trees: Trees;
  capture: Capture;
  /** The paths whose content `trees` lack: protected, unreadable and oversized files, and untracked repositories. */
  omitted: RawPath[];
}

export interface SnapshotLocation {
  project: ProjectContext;
  root: string;
  store: string;
}

interface CapturedRepository extends Pick<Capture, 'tree' | 'head' | 'index'> {
  /** Its path in `Trees`. */
  path: RawPath;
}

export const getRepositoryRoot = (root: string, prefix: RawPath): string =>
  join(root, toDisplayPath(prefix.slice(0, -1)));

async function openRepository({ project, root, store }: SnapshotLocation, prefix: RawPath): Promise<WorkingTree> {
  return redirectObjects(await openUserTree(project, getRepositoryRoot(root, prefix)), store);
}

/** Splits `files` into those that must be hashed again, with the repository's filters, and those to omit. */
function classifyFiles(tree: WorkingTree, files: FileStat[]) {
  const groups = Object.groupBy(files, ({ filter = '', omitted, size = 0 }) => {
    const hasFilter = tree.filterNames.includes(filter);
    if (size > MAX_RESTORABLE_BYTES) return 'omitted';
    if (omitted === null) return hasFilter ? 'rehashed' : 'stored';
    // Without its filter, the plain content of an encrypted file would be stored.
    const isEncrypted = omitted === 'filtered' && hasFilter && filter !== 'lfs';
    return isEncrypted || omitted === 'large' || omitted === 'overflow' ? 'rehashed' : 'omitted';
  });
  const { rehashed = [], omitted = [] } = groups;
  const totalBytes = rehashed.reduce((sum, { size = 0 }) => sum + size, 0);
  if (totalBytes > MAX_SNAPSHOT_BYTES) {
    const detail = `The uncommitted files in ${tree.root} have ${totalBytes} bytes, and the limit is ${MAX_SNAPSHOT_BYTES}.`;
    throw new AppError('GIT_FAILED', `${detail} Commit them, or add them to .gitignore.`);
  }
  return { rehashed: rehashed.map(({ path }) => path), omitted: new Set(omitted.map(({ path }) => path)) };
}

/** `files` are those of `repository` that differ from its index, relative to its root. */
async function completeTree(
  store: string,
  tree: WorkingTree,
  repository: CapturedRepository,
  files: FileStat[],
  earlierTree: string | undefined,
) {
  const options = {
    env: { GIT_INDEX_FILE: join(store, repository.index ?? ''), GIT_WORK_TREE: tree.root },
    config: { 'core.splitIndex': 'false', 'core.safecrlf': 'false' },
  };
  const { rehashed, omitted } = classifyFiles(tree, files);
  const referenceTree = earlierTree ?? repository.head ?? hashEmptyTree(repository.tree);
  const changes = earlierTree || omitted.size > 0 ? await listTreeChanges(store, referenceTree, repository.tree) : [];

  // A file of `earlierTree` that is ignored now has not been deleted.
  const reader = new TreeReader(tree.root);
  const deletions = changes.filter(
    ({ path, status, modes }) => earlierTree && status === 'deleted' && modes[0] !== GITLINK_MODE && !omitted.has(path),
  );
  const ignoredPaths = await mapInBatches(deletions, async ({ path }) =>
    (await reader.getStats(path))?.isDirectory() === false ? [path] : [],
  );
  const addedPaths = [...new Set([...rehashed, ...ignoredPaths.flat()])];
  const indexInfo = [
    ...changes.filter(({ path }) => omitted.has(path)).map((change) => formatIndexInfo(change, 0)),
    // Git does not hash a file whose entry has its stat data.
    ...addedPaths.map((path) => `0 ${'0'.repeat(repository.tree.length)}\t${path}`),
  ];

  const updateIndex = (flags: string[], lines: string[]) =>
    tree.git(['update-index', '-z', ...flags], { ...options, input: joinPaths(lines) });
  if (indexInfo.length > 0) await updateIndex(['--index-info'], indexInfo);
  if (addedPaths.length > 0) await updateIndex(['--add', '--remove', '--replace', '--stdin'], addedPaths);
  // `repository.tree` is a commit only if it is HEAD.
  if (indexInfo.length === 0 && repository.tree !== repository.head)
    return { treeId: repository.tree, omitted: [...omitted] };
  const args = indexInfo.length > 0 ? ['write-tree', '--missing-ok'] : ['rev-parse', `${repository.tree}^{tree}`];
  return { treeId: (await tree.git(args, options)).text, omitted: [...omitted] };
}

/**
 * `previous` is the capture whose protected files stay protected. An omitted file keeps its entry of `earlierTrees`,
 * or of HEAD without those.
 */
export async function takeSnapshot(
  location: SnapshotLocation,
  previous: Capture | undefined,
  earlierTrees: Trees = {},
): Promise<Snapshot> {
  const { project, root, store } = location;
  const rootTree = await openWorkingTree(root);
  const capture = await captureWorkingTree(rootTree, store, undefined, previous);
  const repositories = [{ ...capture, path: '', isGitlink: true }, ...capture.repositories];
  const filesByRepository = Map.groupBy(
    capture.fileStats.filter(({ fingerprint, indexState }) => fingerprint !== null && indexState !== 'same'),
    (file) => repositories.findLast(({ path }) => file.path !== path && file.path.startsWith(path)),
  );
  const snapshot: Snapshot = { trees: {}, capture: { ...capture, index: undefined }, omitted: [] };

  try {
    for (const repository of repositories) {
      const prefix = repository.path;
      if (repositories.some(({ path, isGitlink }) => !isGitlink && prefix.startsWith(path))) continue;
      const files = (filesByRepository.get(repository) ?? []).map((file) => ({
        ...file,
        path: file.path.slice(prefix.length),
      }));
      const tree = prefix
        ? await openRepository(location, prefix)
        : redirectObjects(toUserTree(project, rootTree), store);
      const { treeId, omitted } = await completeTree(store, tree, repository, files, earlierTrees[prefix]);
      snapshot.trees[prefix] = treeId;
      snapshot.omitted = snapshot.omitted.concat(omitted.map((path) => prefix + path));
    }
    return snapshot;
  } finally {
    for (const { index } of repositories) if (index) await rm(join(store, index), { force: true });
  }
}

/** Runs `planTreeDifference` for each repository that both `from` and `to` have. */
export async function planSnapshotDifference(
  location: SnapshotLocation,
  contents: ContentStore,
  from: Trees,
  to: Trees,
): Promise<ChangePlan> {
  const plans: ChangePlan[] = [];
  for (const [prefix, fromTree] of Object.entries(from)) {
    const toTree = to[prefix] ?? fromTree;
    if (toTree === fromTree) continue;
    const plan = await planTreeDifference(await openRepository(location, prefix), contents, fromTree, toTree);
    const addPrefix = (path: RawPath) => prefix + path;
    plans.push({
      changes: plan.changes.map((change) => ({ ...change, path: addPrefix(change.path) })),
      merged: plan.merged.map(addPrefix),
      conflicts: plan.conflicts.map(addPrefix),
      missing: plan.missing.map(addPrefix),
    });
  }
  return {
    changes: plans.flatMap(({ changes }) => changes),
    merged: plans.flatMap(({ merged }) => merged),
    conflicts: plans.flatMap(({ conflicts }) => conflicts),
    missing: plans.flatMap(({ missing }) => missing),
  };
}

/** The changes from `from` to `to`, in each repository that both have. */
export async function listSnapshotChanges(store: string, from: Trees, to: Trees) {
  const lists = Object.entries(from).map(async ([prefix, fromTree]) => {
    const changes = await listTreeChanges(store, fromTree, to[prefix] ?? fromTree);
    return changes.map((change) => ({ ...change, path: prefix + change.path }));
  });
  return (await Promise.all(lists)).flat();
}
