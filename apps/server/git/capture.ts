/** Captures a working tree, including its submodules and other nested repositories. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { createIgnoredPredicate, filterIgnoredByOuter } from './ignored-paths.ts';
import { MAX_NESTED_REPOSITORIES } from './limits.ts';
import { listNestedRepositories, openNestedRepository } from './nested-repositories.ts';
import { createStore, retainObjects } from './object-store.ts';
import {
  applyProtections,
  findInheritedProtections,
  getProtection,
  type ChangedPath,
  type Protection,
} from './protected-files.ts';
import { captureRepository, type RepositoryCapture } from './repository-capture.ts';
import { statFiles, FileStat } from './file-stats.ts';
import type { RawPath, WorkingTree } from './working-tree.ts';

const NestedRepository = z.object({
  /** Ends in a slash. */
  path: z.string(),
  tree: z.string(),
  head: z.string().nullable(),
  index: z.string().optional(),
  isGitlink: z.boolean(),
  /** Whether `git worktree add` created it. */
  isLinkedWorktree: z.boolean().optional(),
  /** Identifies its directory after a rename. */
  fileId: z.string().optional(),
});
export type NestedRepository = z.infer<typeof NestedRepository>;

/** Every path is relative to `root`, also inside a nested repository. */
export const Capture = z.object({
  /** A tree in the store, or a commit. */
  tree: z.string(),
  /** Null before the first commit. Absent for a commit. */
  head: z.string().nullish(),
  /** The name of its index copy in the store. Absent for a commit, and in storage format 1. */
  index: z.string().optional(),
  /** The stats of the files that differed from the index, highest priority first. */
  fileStats: z.array(FileStat),
  /** The existing files that differed from HEAD, staged ones included. */
  uncommittedPaths: z.array(z.string()).default([]),
  /** The captured directory. Absent for a commit. */
  root: z.string().optional(),
  /** When the capture began, in milliseconds since the epoch. Absent for a commit. */
  startedAt: z.number().optional(),
  /** Whether a nested repository that this capture lacks was created after it. */
  isComplete: z.boolean().optional(),
  /** Each comes after the repository that contains it. */
  repositories: z.array(NestedRepository).default([]),
  /** The nested repositories that could not be captured. */
  uncaptured: z.array(z.string()).default([]),
  ignored: z.array(z.string()).default([]),
  /** Identifies ignored files and directories after a rename. */
  ignoredStats: z.array(FileStat).default([]),
  /** The ignored directories that were only partly searched for repositories. */
  unsearched: z.array(z.string()).default([]),
  lfsDirectories: z.array(z.string()).default([]),
});
export type Capture = z.infer<typeof Capture>;

/** Returns the capture of `commit`, or of the empty tree if it is null. Git resolves that tree without storing it. */
export async function captureCommit(tree: WorkingTree, commit: string | null): Promise<Capture> {
  const treeId = commit ?? (await tree.git(['hash-object', '-t', 'tree', '--stdin'])).text;
  return Capture.parse({ tree: treeId, fileStats: [] });
}

function listCarriedProtections(previous: Capture | undefined): Map<RawPath, Protection> {
  return new Map(
    previous?.fileStats.flatMap((fileStat) => {
      const protection = getProtection(fileStat);
      return protection ? [[fileStat.path, protection] as const] : [];
    }),
  );
}

/**
 * Captures tracked and untracked files, and no ignored one. Pass `earlier` if the two are going to be compared.
 * `previous` is the capture whose protected files stay protected. Its trees need not be in `store`.
 */
export async function captureWorkingTree(
  tree: WorkingTree,
  store: string,
  earlier?: Capture,
  previous = earlier,
): Promise<Capture> {
  const startedAt = Date.now() + 1;
  await createStore(store, tree);
  const result = Capture.parse({ tree: '', fileStats: [], root: tree.root, startedAt, isComplete: true });
  const previousPaths = previous?.repositories.map(({ path }) => path) ?? [];
  const protections = listCarriedProtections(previous);
  const openTrees = new Map<RawPath, WorkingTree>();
  let uncommitted: ChangedPath[] = [];
  let pending: { path: RawPath; isGitlink: boolean }[] = [];

  /** Protects the untracked files of the repository at `prefix` that a repository around it has an ignore rule for. */
  async function applyOuterIgnoreRules(prefix: RawPath, fileStats: FileStat[]): Promise<void> {
    const untracked = fileStats
      .filter(({ untracked, fingerprint }) => untracked && fingerprint !== 'folder')
      .map(({ path }) => path);
    for (const [outerPrefix, outer] of [...openTrees].filter(([path]) => prefix.startsWith(path))) {
      for (const path of await filterIgnoredByOuter(outer, prefix.slice(outerPrefix.length), untracked)) {
        protections.getOrInsert(prefix + path, 'ignored');
      }
    }
  }

  async function addRepository(repository: WorkingTree, prefix: RawPath): Promise<RepositoryCapture> {
    const wasIgnored = previous && createIgnoredPredicate(previous, [prefix]);
    const captured = await captureRepository(
      repository,
      store,
      (path) => protections.get(prefix + path) ?? (wasIgnored?.(prefix + path) ? 'ignored' : undefined),
    );
    await applyOuterIgnoreRules(prefix, captured.fileStats);
    openTrees.set(prefix, repository);
    const knownPaths = previousPaths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    const nested = await listNestedRepositories(repository, captured, knownPaths);
    const addPrefix = <Item extends { path: RawPath }>(item: Item) => ({ ...item, path: prefix + item.path });

    pending = pending.concat(nested.map(addPrefix));
    uncommitted = uncommitted.concat(captured.uncommitted.map(addPrefix));
    result.fileStats = result.fileStats.concat(captured.fileStats.map(addPrefix));
    result.ignored = result.ignored.concat(captured.ignored.map((path) => prefix + path));
    result.ignoredStats = result.ignoredStats.concat(captured.ignoredStats.map(addPrefix));
    result.unsearched = result.unsearched.concat(captured.search.unsearched.map((path) => prefix + path));
    if (existsSync(repository.lfsDirectory)) result.lfsDirectories.push(repository.lfsDirectory);
    return captured;
  }

  async function addNestedRepository({ path, isGitlink }: (typeof pending)[number]): Promise<void> {
    const repository = await openNestedRepository(tree.root, path).catch(() => null);
    // A store holds objects of one format.
    const isCompatible = repository?.objectFormat === tree.objectFormat;
    const captured = isCompatible && (await addRepository(repository, path).catch(() => null));
    if (!captured) return void result.uncaptured.push(path);
    const fileId = (await statFiles(tree.root, [{ path }]))[0]?.fileStat.fileId;
    const isLinkedWorktree = existsSync(join(repository.gitDirectory, 'commondir'));
    const { tree: treeId, head, index } = captured;
    result.repositories.push({ path, tree: treeId, head, index, isGitlink, isLinkedWorktree, fileId });
  }

  ({ tree: result.tree, head: result.head, index: result.index } = await addRepository(tree, ''));
  while (pending.length > 0) {
    const level = pending.splice(0).sort((a, b) => (a.path < b.path ? -1 : 1));
    const excess = level.splice(MAX_NESTED_REPOSITORIES - result.repositories.length);
    result.uncaptured = result.uncaptured.concat(excess.map(({ path }) => path));
    await Promise.all(level.map(addNestedRepository));
  }

  const capturedPaths = new Set(result.fileStats.map(({ path }) => path));
  const remainingFiles =
    earlier?.fileStats.filter(({ path }) => !capturedPaths.has(path) && !protections.has(path)) ?? [];
  const remainingStats = await statFiles(tree.root, remainingFiles);
  const fileStats = [...result.fileStats, ...remainingStats.map(({ fileStat }) => ({ ...fileStat, omitted: null }))];

  // A file that is ignored again is covered by `ignored`, and needs an entry only to be compared with `earlier`.
  if (!earlier) for (const path of protections.keys().filter(createIgnoredPredicate(result))) protections.delete(path);
  const inherited = previous ? await findInheritedProtections(store, previous, result, uncommitted) : [];
  result.uncommittedPaths = uncommitted.map(({ path }) => path);
  return { ...result, fileStats: await applyProtections(tree, fileStats, new Map([...inherited, ...protections])) };
}

/** Runs `retainObjects` for `tree` and for each repository nested in it. */
export async function retainCapture(
  store: string,
  tree: WorkingTree,
  capture: Capture,
  earlier?: Capture,
): Promise<void> {
  await retainObjects(store, tree, capture.tree, earlier?.tree);
  for (const { path, tree: treeId } of capture.repositories) {
    const earlierTree = earlier?.repositories.find((repository) => repository.path === path)?.tree;
    await retainObjects(store, await openNestedRepository(tree.root, path), treeId, earlierTree);
  }
}
