/** Captures one repository's working tree through a copy of its index, without writing or locking the user's files. */
import { randomUUID } from 'node:crypto';
import { basename, join } from 'node:path';
import { findUndecodableFiles } from './encoded-files.ts';
import { readConversionAttributes, statFilteredFiles } from './filtered-files.ts';
import { searchIgnoredDirectories, type IgnoredSearch } from './ignored-paths.ts';
import { readFullStatus } from './index-entries.ts';
import { findUnchangedLfsFiles } from './lfs.ts';
import { MAX_FOLLOWED_FILES } from './limits.ts';
import { addAlternate } from './object-store.ts';
import type { ChangedPath, Protection } from './protected-files.ts';
import { filterInRealDirectories, statFiles, applyCaptureLimits, type FileStat } from './file-stats.ts';
import { joinPaths, type RawPath, type WorkingTree } from './working-tree.ts';

export interface RepositoryCapture {
  /** A tree in the store, or a commit. */
  tree: string;
  head: string | null;
  /** The name of its index copy in the store. */
  index: string;
  fileStats: FileStat[];
  ignored: RawPath[];
  ignoredStats: FileStat[];
  search: IgnoredSearch;
  gitlinks: RawPath[];
  uncommitted: ChangedPath[];
}

/** Why the content of a path must not be stored, whatever the repository's rules say about it now. */
type GetEarlierOmission = (path: RawPath) => Protection | undefined;

export async function captureRepository(
  tree: WorkingTree,
  store: string,
  getEarlierOmission: GetEarlierOmission,
): Promise<RepositoryCapture> {
  await addAlternate(store, tree.objectsDirectory);
  const index = join(store, `index-${randomUUID()}`);
  const attemptCapture = () => captureThroughIndex(index, tree, store, getEarlierOmission);
  // Retries once: Git fails if a file is deleted or truncated while it is read, which a running agent can cause.
  return attemptCapture().catch(attemptCapture);
}

/** Searches `ignored` for repositories, and records the inodes of its shallowest paths. No file is read. */
async function inspectIgnoredPaths(root: string, ignored: RawPath[]) {
  const search = await searchIgnoredDirectories(root, ignored);
  const getDepth = (path: RawPath) => path.slice(0, -1).split('/').length;
  const paths = [...ignored.toSorted((a, b) => getDepth(a) - getDepth(b)), ...search.files];
  const stats = await statFiles(
    root,
    paths.slice(0, MAX_FOLLOWED_FILES).map((path) => ({ path })),
  );
  return { search, ignoredStats: stats.map(({ fileStat }) => fileStat) };
}

async function captureThroughIndex(
  index: string,
  tree: WorkingTree,
  store: string,
  getEarlierOmission: GetEarlierOmission,
): Promise<RepositoryCapture> {
  const options = {
    // GIT_WORK_TREE overrides a `core.worktree` that names another directory.
    env: { GIT_INDEX_FILE: index, GIT_OBJECT_DIRECTORY: join(store, 'objects'), GIT_WORK_TREE: tree.root },
    config: {
      // A split index would write its shared half into the user's repository.
      'core.splitIndex': 'false',
      'core.safecrlf': 'false',
      'core.ignoreStat': 'false',
      'index.skipHash': 'true',
      'sparse.expectFilesOutsideOfPatterns': 'false',
    },
  };
  const { head, entries, gitlinks } = await readFullStatus(tree, index, options);

  const ignored = entries.filter(({ kind }) => kind === 'ignored').map(({ path }) => path);
  // It runs while Git writes the tree.
  const ignoredInspection = inspectIgnoredPaths(tree.root, ignored);
  const deleted = entries.filter(({ kind }) => kind === 'deleted');
  const changed = entries.filter(({ kind }) => kind !== 'deleted' && kind !== 'staged' && kind !== 'ignored');

  const files = changed.map(({ path }) => path).filter((path) => !path.endsWith('/') && !gitlinks.includes(path));
  // Git needs the index, which is slow to load, only for a `.gitattributes` that is not on disk.
  const needsIndex = tree.isSparse || deleted.some(({ path }) => path.endsWith('.gitattributes'));
  const env = { ...options.env, GIT_INDEX_FILE: needsIndex ? index : `${index}-absent` };
  const { filters, encodings } = await readConversionAttributes(tree, files, { ...options, env });
  const isFiltered = (path: RawPath) =>
    (filters.get(path) ?? 'lfs') !== 'lfs' || getEarlierOmission(path) === 'filtered';
  const lfsEntries = changed.filter(({ path }) => filters.get(path) === 'lfs');
  const unchanged = await findUnchangedLfsFiles(tree, lfsEntries);
  const plainEntries = changed.filter(({ path }) => !isFiltered(path) && !unchanged.has(path));
  const filteredEntries = changed.filter(({ path }) => isFiltered(path));

  const statResults = await statFiles(tree.root, plainEntries);
  const encodedPaths = statResults.flatMap(({ fileStat: { path, omitted } }) =>
    encodings.has(path) && !omitted ? path : [],
  );
  const undecodable = await findUndecodableFiles(tree, encodedPaths, { ...options, env });
  for (const { fileStat } of statResults) {
    if (undecodable.has(fileStat.path)) fileStat.omitted = 'unreadable';
    if (fileStat.untracked && getEarlierOmission(fileStat.path) === 'ignored') fileStat.omitted = 'ignored';
  }
  const fileStats = [...applyCaptureLimits(statResults), ...(await statFilteredFiles(tree, filteredEntries, options))];
  for (const fileStat of fileStats) if (filters.has(fileStat.path)) fileStat.filter = filters.get(fileStat.path);

  const updateIndex = async (flags: string[], updated: { path: RawPath }[]) => {
    const input = joinPaths(updated.map(({ path }) => path));
    if (updated.length > 0) await tree.git(['update-index', ...flags, '-z', '--stdin'], { ...options, input });
  };
  // Each call rewrites the whole index, so the first is only for what would make the second fail: a path whose
  // directory has become a link, and a conflict that was omitted, with which no tree can be written.
  const unmerged = new Set(changed.filter(({ kind }) => kind === 'unmerged').map(({ path }) => path));
  const inRealDirectory = new Set(filterInRealDirectories(tree.root, deleted));
  await updateIndex(
    ['--force-remove'],
    [
      ...deleted.filter((file) => !inRealDirectory.has(file)),
      ...fileStats.filter(({ path, omitted }) => omitted && unmerged.has(path)),
    ],
  );
  await updateIndex(
    ['--add', '--remove', '--replace'],
    [...inRealDirectory, ...fileStats.filter(({ omitted }) => !omitted)],
  );

  const isClean = head !== null && entries.length === ignored.length;
  const treeId = isClean ? head : (await tree.git(['write-tree', '--missing-ok'], options)).text;
  const uncommitted = entries
    .filter(({ kind }) => kind !== 'deleted' && kind !== 'ignored')
    .map(({ path, isAdded }) => ({ path, isAdded }));
  return {
    tree: treeId,
    head,
    index: basename(index),
    fileStats,
    ignored,
    gitlinks,
    uncommitted,
    ...(await ignoredInspection),
  };
}
