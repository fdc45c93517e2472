/**
 * Protected files are those whose content no diff shows: the ones that were ignored or filtered in an earlier capture,
 * and the ones that were moved or copied from those. Each capture passes them on to the next.
 */
import { readFile } from 'node:fs/promises';
import { posix } from 'node:path';
import type { Capture } from './capture.ts';
import { statFiles, type FileStat } from './file-stats.ts';
import { digestFiles } from './filtered-files.ts';
import { createIgnoredPredicate, listNewRepositories, listPrefixes } from './ignored-paths.ts';
import { MAX_CAPTURE_BYTES, MAX_FILE_BYTES, MAX_FOLLOWED_FILES } from './limits.ts';
import { digestLines, matchesSample } from './line-digests.ts';
import { listHeads } from './nested-repositories.ts';
import { hashEmptyTree } from './object-store.ts';
import { listTreeChanges } from './tree-changes.ts';
import { resolveRawPath, type RawPath, type WorkingTree } from './working-tree.ts';

export type Protection = 'ignored' | 'filtered';

/** A file that differs from HEAD, or that was committed since the previous capture. */
export interface ChangedPath {
  path: RawPath;
  isAdded: boolean;
}

export function getProtection({ omitted, fingerprint }: FileStat): Protection | undefined {
  return (omitted === 'ignored' || omitted === 'filtered') && fingerprint !== 'folder' ? omitted : undefined;
}

async function listCommittedPaths(store: string, previous: Capture, current: Capture, newRepositories: RawPath[]) {
  const previousHeads = listHeads(previous);
  const wasIgnored = createIgnoredPredicate(previous, newRepositories);
  const lists = [...listHeads(current)].map(async ([prefix, head]) => {
    // A repository that was initialized in an ignored directory may have committed that directory's files.
    const previousHead = wasIgnored(prefix) ? null : previousHeads.get(prefix);
    if (!head || previousHead === undefined) return [];
    // `previousHead` may have been pruned.
    const changes = await listTreeChanges(store, previousHead ?? hashEmptyTree(head), head).catch(() => []);
    return changes.map(({ path, status }) => ({ path: prefix + path, isAdded: status === 'added' }));
  });
  return (await Promise.all(lists)).flat();
}

/** Returns a function that finds the source whose name a new file took, as `.env.bak` does from `.env`. */
async function createNameMatcher(root: string, sources: FileStat[]) {
  const currentStats = await statFiles(root, sources);
  const namedSources = sources.map((source, index) => ({
    source,
    sourceName: posix.basename(source.path),
    isDeleted: currentStats[index]?.fileStat.fingerprint === null,
  }));
  return ({ path, size }: FileStat) => {
    const name = posix.basename(path);
    return namedSources.find(({ source, sourceName, isDeleted }) => {
      // Without a dot, the name of a deleted executable `main` would match `main.c`.
      const hasName = sourceName.includes('.') ? name.includes(sourceName) : name === sourceName;
      return hasName && (isDeleted || source.size === size);
    })?.source;
  };
}

/** Returns a function that finds the source whose lines a new file has. */
function createContentMatcher(root: string, sources: FileStat[]) {
  const sampledSources = sources.filter(({ lineSample }) => lineSample?.length);
  let totalBytes = 0;
  return async ({ path, size = 0, omitted }: FileStat) => {
    const isReadable = sampledSources.length > 0 && !omitted && size <= MAX_FILE_BYTES;
    if (!isReadable || (totalBytes += size) > MAX_CAPTURE_BYTES) return undefined;
    const digests = digestLines(await readFile(resolveRawPath(root, path)).catch(() => Buffer.alloc(0)));
    return sampledSources.find(({ lineSample = [] }) => matchesSample(digests, lineSample));
  };
}

/** Returns a function that finds the source which is the same inode as `file`, or as a directory above it. */
function createInodeMatcher(root: string, sources: FileStat[], repositories: Set<RawPath>) {
  const sourcesById = new Map(sources.flatMap((source) => (source.fileId ? [[source.fileId, source]] : [])));
  const directoryIds = new Map<RawPath, string | undefined>();
  return async (file: FileStat) => {
    for (const path of listPrefixes(file.path, repositories)) {
      if (path !== file.path && !directoryIds.has(path)) {
        directoryIds.set(path, (await statFiles(root, [{ path }]))[0]?.fileStat.fileId);
      }
      const source = sourcesById.get((path === file.path ? file.fileId : directoryIds.get(path)) ?? '');
      if (source) return source;
    }
    return undefined;
  };
}

/** The protection that each of `uncommitted`, and each file committed since `previous`, inherits from `previous`. */
export async function findInheritedProtections(
  store: string,
  previous: Capture,
  current: Capture,
  uncommitted: ChangedPath[],
): Promise<Map<RawPath, Protection>> {
  const protections = new Map<RawPath, Protection>();
  const protectedFiles = previous.fileStats.filter(getProtection);
  const { root } = current;
  const { startedAt } = previous;
  if (!root || !startedAt || protectedFiles.length + previous.ignored.length === 0) return protections;

  const newRepositories = await listNewRepositories(root, previous, current);
  const wasIgnored = createIgnoredPredicate(previous, newRepositories);
  const changedPaths = [...uncommitted, ...(await listCommittedPaths(store, previous, current, newRepositories))];
  const addedPaths = new Set(changedPaths.filter(({ isAdded }) => isAdded).map(({ path }) => path));
  const previousPaths = new Set(previous.fileStats.map(({ path }) => path));

  const ignoredPaths = new Set(previous.ignored);
  // A file inside an ignored directory is matched by inode only: `dist/index.js` must not protect a new `index.js`.
  const ignoredFiles = previous.ignoredStats.filter(({ path }) => ignoredPaths.has(path));
  const copySources = [...protectedFiles.slice(0, MAX_FOLLOWED_FILES), ...ignoredFiles].filter(
    ({ size, fingerprint }) => size && fingerprint !== 'folder',
  );
  const repositories = new Set(current.repositories.map(({ path }) => path));
  const matchInode = createInodeMatcher(root, [...protectedFiles, ...previous.ignoredStats], repositories);
  const matchName = await createNameMatcher(root, copySources);
  const matchContent = createContentMatcher(root, copySources);

  for (const { fileStat: file, changedAt, isFile } of await statFiles(root, changedPaths)) {
    if (!isFile) continue;
    const isNew = addedPaths.has(file.path) && !previousPaths.has(file.path) && changedAt > startedAt;
    const source = (await matchInode(file)) ?? (isNew ? (matchName(file) ?? (await matchContent(file))) : undefined);
    if (source?.omitted === 'filtered') protections.set(file.path, 'filtered');
    else if (source || wasIgnored(file.path)) protections.set(file.path, 'ignored');
  }
  return protections;
}

/**
 * Returns `fileStats` with the content of each path in `protections` omitted. Adds an entry for a path that has none.
 */
export async function applyProtections(
  tree: WorkingTree,
  fileStats: FileStat[],
  protections: Map<RawPath, Protection>,
): Promise<FileStat[]> {
  const byPath = new Map(fileStats.map((fileStat) => [fileStat.path, fileStat]));
  const listFiles = (protection: Protection) =>
    [...protections]
      .filter(([path, value]) => value === protection && byPath.get(path)?.omitted !== 'filtered')
      .map(([path]) => ({ path }));
  const ignored = await statFiles(tree.root, listFiles('ignored'));
  const filtered = await digestFiles(tree, listFiles('filtered'));

  for (const file of [...ignored.map(({ fileStat }): FileStat => ({ ...fileStat, omitted: 'ignored' })), ...filtered]) {
    byPath.set(file.path, { ...file, untracked: byPath.get(file.path)?.untracked ?? false });
  }
  return [...byPath.values()];
}
