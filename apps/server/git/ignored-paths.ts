/** Handles the paths that Git ignores. A directory's path ends in a slash, and covers all its descendants. */
import { readdir } from 'node:fs/promises';
import type { Capture } from './capture.ts';
import { statFiles } from './file-stats.ts';
import { MAX_FOLLOWED_FILES, MAX_SEARCHED_DIRECTORIES } from './limits.ts';
import { splitNulFields } from './run.ts';
import { joinPaths, resolveRawPath, type RawPath, type WorkingTree } from './working-tree.ts';

/** Yields `path` and the directories above it, up to the nearest of `repositories`, which is not included. */
export function* listPrefixes(path: RawPath, repositories: Set<RawPath>): Generator<RawPath> {
  let prefix = path;
  while (prefix && !repositories.has(prefix)) {
    yield prefix;
    prefix = prefix.slice(0, prefix.slice(0, -1).lastIndexOf('/') + 1);
  }
}

/** `repositories` are nested repositories. One that is ignored itself does not make its files ignored. */
export const isIgnored = (path: RawPath, ignored: Set<RawPath>, repositories: Set<RawPath>): boolean =>
  listPrefixes(path, repositories).some((prefix) => ignored.has(prefix));

/** Returns a predicate for the paths that were ignored when `earlier` was captured, outside `newRepositories`. */
export function createIgnoredPredicate(earlier: Capture, newRepositories: RawPath[] = []): (path: RawPath) => boolean {
  const ignored = new Set(earlier.ignored);
  const repositories = new Set([...earlier.repositories.map(({ path }) => path), ...newRepositories]);
  return (path) => isIgnored(path, ignored, repositories);
}

/** The repositories of `after` whose directory was created since `before`, or was a repository in `before` too. */
export async function listNewRepositories(root: string, before: Capture, after: Capture): Promise<RawPath[]> {
  const earlierIds = new Set(before.repositories.flatMap(({ fileId }) => fileId ?? []));
  return (await statFiles(root, after.repositories))
    .filter(({ createdAt, fileStat }) => createdAt > (before.startedAt ?? 0) || earlierIds.has(fileStat.fileId ?? ''))
    .map(({ fileStat }) => fileStat.path);
}

/** Replaces the path of an ignored repository, below which every path would match. */
const PLACEHOLDER_DIRECTORY = 'tandem-nested-repository/';

/** Those of `paths`, in the nested repository at `prefix`, that match an ignore rule of `outer`. */
export async function filterIgnoredByOuter(outer: WorkingTree, prefix: RawPath, paths: RawPath[]): Promise<RawPath[]> {
  if (paths.length === 0) return [];
  // The leading `./` keeps a colon from starting pathspec magic.
  const directories = [`./${prefix}`, `./${PLACEHOLDER_DIRECTORY}`];
  const { bytes } = await outer.git(['check-ignore', '--no-index', '-z', '--stdin'], {
    input: joinPaths(directories.flatMap((directory) => ['', ...paths].map((path) => directory + path))),
    env: { GIT_LITERAL_PATHSPECS: '0' },
    allowedExitCodes: [1],
  });
  const matches = new Set(splitNulFields(bytes.toString('latin1')));
  const directory = directories.find((candidate) => !matches.has(candidate));
  return directory ? paths.filter((path) => matches.has(directory + path)) : [];
}

export interface IgnoredSearch {
  repositories: RawPath[];
  /** The ignored directories in which the search stopped at `MAX_SEARCHED_DIRECTORIES`. */
  unsearched: RawPath[];
  /** The first `MAX_FOLLOWED_FILES` of the files that the search came across. */
  files: RawPath[];
}

/** Searches the directories among `ignored` breadth-first, up to `MAX_SEARCHED_DIRECTORIES` below them. */
export async function searchIgnoredDirectories(root: string, ignored: RawPath[]): Promise<IgnoredSearch> {
  const isSearchable = (path: RawPath) => path.endsWith('/') && !/(^|\/)node_modules\/$/.test(path);
  const repositories: RawPath[] = [];
  const files: RawPath[] = [];
  const skippedPrefixes = new Set<RawPath>();
  let remainingCount = MAX_SEARCHED_DIRECTORIES;

  const listEntries = async (directory: RawPath) => {
    const options = { withFileTypes: true, encoding: 'latin1' } as const;
    const entries = await readdir(resolveRawPath(root, directory), options).catch(() => []);
    if (!entries.some(({ name }) => name === '.git')) {
      return entries.map((entry) => `${directory}${entry.name}${entry.isDirectory() ? '/' : ''}`);
    }
    repositories.push(directory);
    return [];
  };

  for (let level = ignored.filter(isSearchable); level.length > 0; remainingCount -= level.length) {
    const listings = await Promise.all(level.map(listEntries));
    // Small directories come first, so that one large cache does not use up a limit.
    const flattenBySize = (lists: RawPath[][]) => lists.sort((a, b) => a.length - b.length).flat();
    const levelFiles = flattenBySize(listings.map((paths) => paths.filter((path) => !path.endsWith('/'))));
    files.push(...levelFiles.slice(0, MAX_FOLLOWED_FILES - files.length));
    level = flattenBySize(listings.map((paths) => paths.filter(isSearchable)));
    for (const path of level.splice(remainingCount)) {
      for (const prefix of listPrefixes(path, skippedPrefixes)) skippedPrefixes.add(prefix);
    }
  }
  return { repositories: repositories.sort(), unsearched: ignored.filter((path) => skippedPrefixes.has(path)), files };
}
