/**
 * Records the changes between two captures as exact file versions. A capture's tree is not enough for that: Git
 * converts line endings, large files are left out, and the objects of committed files can be pruned.
 */
import * as z from 'zod';
import type { Diff } from '#protocol/review';
import type { Capture } from './capture.ts';
import type { ContentStore } from './content-store.ts';
import type { CaptureComparison } from './diff.ts';
import type { FileStat } from './file-stats.ts';
import { FileChange, FileVersion, isSameVersion, mapInBatches, toFileMode, TreeReader } from './file-versions.ts';
import { findIndexEntries, recoverContents } from './index-contents.ts';
import { MAX_RESTORABLE_BYTES, MAX_RESTORABLE_FILES } from './limits.ts';
import { getProtection } from './protected-files.ts';
import { GITLINK_MODE } from './tree-changes.ts';
import { toDisplayPath, type RawPath } from './working-tree.ts';

/** The files that differed from the index at a capture. `fingerprint` is that of their `FileStat`. */
export const UncommittedVersions = z.array(FileVersion.extend({ path: z.string(), fingerprint: z.string() }));
export type UncommittedVersions = z.infer<typeof UncommittedVersions>;

export const ExactChanges = z.object({
  changes: z.array(FileChange),
  /** The changed paths for which a version is not stored. */
  unstored: z.array(z.string()),
  /** The changed paths that were uncommitted before the changes. */
  uncommittedPaths: z.array(z.string()).optional(),
});
export type ExactChanges = z.infer<typeof ExactChanges>;

/** Returns a predicate that accepts file sizes until their count or their sum would exceed its limit. */
function createBudget() {
  let [fileCount, totalBytes] = [0, 0];
  return (size: number) => {
    if (fileCount === MAX_RESTORABLE_FILES || totalBytes + size > MAX_RESTORABLE_BYTES) return false;
    fileCount += 1;
    totalBytes += size;
    return true;
  };
}

const isFile = (fileStat: FileStat): fileStat is FileStat & { fingerprint: string } =>
  fileStat.fingerprint !== null && fileStat.fingerprint !== 'folder';

/** Stores the uncommitted files of `capture`. A file that is unchanged since `previous` is not read again. */
export async function storeUncommittedFiles(
  root: string,
  contents: ContentStore,
  capture: Capture,
  previous: UncommittedVersions,
): Promise<UncommittedVersions> {
  const reader = new TreeReader(root);
  const previousByPath = new Map(previous.map((version) => [version.path, version]));
  const fitsBudget = createBudget();
  const files = capture.fileStats
    .filter(isFile)
    .filter(({ omitted }) => omitted === null || omitted === 'large')
    .sort((a, b) => (a.size ?? 0) - (b.size ?? 0))
    .filter(({ size = 0 }) => fitsBudget(size));

  const versions = await mapInBatches(files, async ({ path, fingerprint }) => {
    const known = previousByPath.get(path);
    if (known?.fingerprint === fingerprint) return known;
    const version = await reader.readVersion(path, (content) => contents.write(content));
    return version && version !== 'unreadable' ? { ...version, path, fingerprint } : [];
  });
  return versions.flat();
}

/** Splits the changed paths into the files to record, and the paths whose content must not or can't be stored. */
function selectChangedPaths({ before, after, treeChanges }: CaptureComparison) {
  const listRepositories = (capture: Capture) =>
    new Set([...capture.repositories.map(({ path }) => path), ...capture.uncaptured]);
  const [earlier, later] = [listRepositories(before), listRepositories(after)];
  const uncompared = new Set(before.uncaptured).intersection(new Set(after.uncaptured));
  // Restoring files can't bring back or take away a repository's history.
  const unstored = earlier.symmetricDifference(later);
  const repositories = [...unstored];

  const protectedPaths = new Set(
    [...before.fileStats, ...after.fileStats].filter(getProtection).map(({ path }) => path),
  );
  const paths = new Set<RawPath>();
  for (const { path, modes, omitted } of treeChanges) {
    // A submodule that was only checked out at another commit is recorded by its files.
    const isGitlinkUpdate = modes.length > 0 && modes.every((mode) => mode === GITLINK_MODE);
    if (isGitlinkUpdate || uncompared.has(path) || repositories.some((prefix) => `${path}/`.startsWith(prefix)))
      continue;
    const isProtected = omitted === 'ignored' || omitted === 'filtered' || protectedPaths.has(path);
    (isProtected || path.endsWith('/') || modes.includes(GITLINK_MODE) ? unstored : paths).add(path);
  }
  return { paths, unstored };
}

/** `uncommitted` is the result of `storeUncommittedFiles` for `before`. The files under `root` must be as in `after`. */
export async function recordExactChanges(
  root: string,
  contents: ContentStore,
  comparison: CaptureComparison,
  uncommitted: UncommittedVersions,
): Promise<ExactChanges> {
  const { store, before, after, treeChanges } = comparison;
  const { paths, unstored } = selectChangedPaths(comparison);
  const beforeStats = new Map(before.fileStats.map((fileStat) => [fileStat.path, fileStat]));
  const storedVersions = new Map(
    uncommitted.map(({ path, fingerprint, ...version }) => [path, { fingerprint, version }]),
  );
  const treeChangesByPath = new Map(treeChanges.map((change) => [change.path, change]));
  // The trees do not show a change of permissions, or of line endings only.
  for (const fileStat of after.fileStats.filter(isFile)) {
    const stored = storedVersions.get(fileStat.path);
    if (stored && stored.fingerprint !== fileStat.fingerprint && !fileStat.omitted) paths.add(fileStat.path);
  }

  const committedPaths = [...paths].filter(
    (path) => !beforeStats.has(path) && treeChangesByPath.get(path)?.status !== 'added',
  );
  const entries = await findIndexEntries(store, before, committedPaths);
  const fitsBeforeBudget = createBudget();
  const recoverable = [...entries].filter(([, { size, hasEncoding }]) => !hasEncoding && fitsBeforeBudget(size));
  const recovered = await recoverContents(store, before, recoverable);

  async function getVersionBefore(path: RawPath, current: FileVersion | null) {
    const fileStat = beforeStats.get(path);
    if (fileStat) {
      const stored = storedVersions.get(path);
      return isFile(fileStat) ? (stored?.fingerprint === fileStat.fingerprint ? stored.version : undefined) : null;
    }
    const [entry, content, change] = [entries.get(path), recovered.get(path), treeChangesByPath.get(path)];
    if (change?.status === 'added') return null;
    if (!entry || !content) return undefined;
    // Under `core.fileMode=false`, the index's mode says nothing about the file's.
    const hasSameMode = current && change?.modes[0] !== undefined && change.modes[0] === change.modes[1];
    const mode = hasSameMode ? current.mode : toFileMode(entry.mode, current);
    return { digest: await contents.write(content), size: content.length, mode };
  }

  const reader = new TreeReader(root);
  const fitsAfterBudget = createBudget();
  const changes = await mapInBatches([...paths].sort(), async (path): Promise<FileChange[]> => {
    const size = (await reader.getStats(path).catch(() => null))?.size ?? 0;
    const current = fitsAfterBudget(size)
      ? await reader.readVersion(path, (data) => contents.write(data))
      : 'unreadable';
    // A commit can change a file that a sparse checkout does not have.
    const isReadable =
      current !== 'unreadable' && (current !== null || treeChangesByPath.get(path)?.status !== 'modified');
    const earlier = isReadable ? await getVersionBefore(path, current) : undefined;
    if (!isReadable || earlier === undefined) return (unstored.add(path), []);
    return isSameVersion(earlier, current) ? [] : [{ path, before: earlier, after: current }];
  });
  const uncommittedPaths = before.uncommittedPaths.filter((path) => paths.has(path) || unstored.has(path));
  return { changes: changes.flat(), unstored: [...unstored].sort(), uncommittedPaths };
}

/** Sets `oldPath` in those of `changes` that `diff` lists as renames. */
export function addRenames(changes: FileChange[], diff: Diff): FileChange[] {
  const deletedPaths = new Map(changes.filter(({ after }) => !after).map(({ path }) => [toDisplayPath(path), path]));
  const oldPaths = new Map(diff.files.map(({ path, oldPath }) => [path, oldPath && deletedPaths.get(oldPath)]));
  return changes.map((change) => {
    const oldPath = !change.before && oldPaths.get(toDisplayPath(change.path));
    return oldPath ? { ...change, oldPath } : change;
  });
}
