/** Corrects the changes between two captures' trees for the files whose tree entry differs from what was on disk. */
import { readFile } from 'node:fs/promises';
import type { Capture } from './capture.ts';
import { createIgnoredPredicate, listNewRepositories } from './ignored-paths.ts';
import { resolveLfsPointers } from './lfs.ts';
import { getObjectFormat, hashBlob, runGitInStore } from './object-store.ts';
import { statFiles, type FileStat } from './file-stats.ts';
import { ABSENT_MODE, createOmittedChange, GITLINK_MODE, type TreeChange } from './tree-changes.ts';
import { resolveRawPath } from './working-tree.ts';

function getStatusFromStats(
  beforeStat: FileStat | undefined,
  afterStat: FileStat,
  change?: TreeChange,
): TreeChange['status'] {
  if (afterStat.fingerprint === null) return 'deleted';
  return (beforeStat ? beforeStat.fingerprint === null : afterStat.untracked || change?.status === 'added')
    ? 'added'
    : 'modified';
}

/** For a file that either capture omitted, the tree entries are stale, so its `fingerprint` values are compared instead. */
function applyFileStats(changes: TreeChange[], before: Capture, after: Capture): TreeChange[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const beforeStats = new Map(before.fileStats.map((fileStat) => [fileStat.path, fileStat]));
  const earlierRepositories = new Set(before.repositories.map(({ path }) => path));

  for (const afterStat of after.fileStats) {
    const beforeStat = beforeStats.get(afterStat.path);
    const change = byPath.get(afterStat.path);
    const isUnverified = !beforeStat && !change && afterStat.indexState === 'unknown';
    const omitted = isUnverified ? 'unverified' : (afterStat.omitted ?? beforeStat?.omitted);
    const isUnchanged = beforeStat
      ? beforeStat.fingerprint === afterStat.fingerprint
      : (afterStat.indexState === 'same' && !change) || earlierRepositories.has(afterStat.path);

    if (isUnchanged && afterStat.fingerprint !== 'folder') byPath.delete(afterStat.path);
    else if (omitted && !isUnchanged && !change?.omitted) {
      const status = getStatusFromStats(beforeStat, afterStat, change);
      byPath.set(
        afterStat.path,
        createOmittedChange(afterStat.path, status, omitted, `${beforeStat?.fingerprint} ${afterStat.fingerprint}`),
      );
    }
  }
  return [...byPath.values()];
}

/** Whether the file at `path` is the blob `indexObject`, apart from its line endings. */
async function isNormalizedIndexObject(root: string, { path, indexObject }: FileStat): Promise<boolean> {
  if (!indexObject) return false;
  const content = await readFile(resolveRawPath(root, path), 'latin1').catch(() => '');
  return (
    hashBlob(getObjectFormat(indexObject), Buffer.from(content.replaceAll('\r\n', '\n'), 'latin1')) === indexObject
  );
}

/** The files that changed on disk but have the same blob in both trees, because Git normalizes their line endings. */
async function findNormalizedChanges(changes: TreeChange[], before: Capture, after: Capture): Promise<TreeChange[]> {
  const changedPaths = new Set(changes.map(({ path }) => path));
  const beforeStats = new Map(before.fileStats.map((fileStat) => [fileStat.path, fileStat]));
  const isStored = ({ omitted, fingerprint, size }: FileStat) =>
    !omitted && fingerprint !== 'folder' && size !== undefined;
  const normalized: TreeChange[] = [];

  for (const afterStat of after.fileStats.filter(
    (fileStat) => isStored(fileStat) && !changedPaths.has(fileStat.path),
  )) {
    const beforeStat = beforeStats.get(afterStat.path);
    // Without `then`, the file matched the index. `git status` now reports it, which it does when the size differs.
    const isChanged = beforeStat
      ? isStored(beforeStat) && beforeStat.size !== afterStat.size
      : await isNormalizedIndexObject(after.root ?? '', afterStat);
    if (isChanged)
      normalized.push(createOmittedChange(afterStat.path, 'modified', 'normalized', `${afterStat.fingerprint}`));
  }
  return normalized;
}

/** A file that only one capture ignored is not added or deleted. Its ctime tells whether it was edited. */
async function applyIgnoreRules(changes: TreeChange[], before: Capture, after: Capture): Promise<TreeChange[]> {
  const { startedAt } = before;
  const { root } = after;
  if (startedAt === undefined || root === undefined) return changes;

  const wasIgnored = createIgnoredPredicate(before, await listNewRepositories(root, before, after));
  const isIgnoredNow = createIgnoredPredicate(after);
  const affected = changes.filter(({ path, status }) =>
    status === 'added' ? wasIgnored(path) : status === 'deleted' && isIgnoredNow(path),
  );
  const files = affected.map(({ path }) => ({ path, kind: 'ignored' as const }));
  const statResults = new Map(
    (await statFiles(root, files)).map((statResult) => [statResult.fileStat.path, statResult]),
  );
  const ignoredFiles = new Set(before.ignored);

  return changes.flatMap((change) => {
    const statResult = statResults.get(change.path);
    if (!statResult || statResult.fileStat.fingerprint === null || statResult.fileStat.fingerprint === 'folder')
      return change;
    if (statResult.changedAt <= startedAt) return [];
    const isNew = change.status === 'added' && !ignoredFiles.has(change.path) && statResult.createdAt > startedAt;
    return createOmittedChange(change.path, isNew ? 'added' : 'modified', 'ignored', statResult.fileStat.fingerprint);
  });
}

/** Omits a filtered file's plain content at any other path, as after a move or a copy. */
function omitFilteredCopies(changes: TreeChange[], captures: Capture[]): TreeChange[] {
  const filtered = captures.flatMap(({ fileStats }) => fileStats.filter(({ omitted }) => omitted === 'filtered'));
  // An empty file has no content to protect, and equals every other empty file.
  const digests = new Set(filtered.filter(({ size }) => size !== 0).map(({ fingerprint }) => fingerprint));
  return changes.map((change) =>
    change.objects.some((id) => digests.has(id)) ? { ...change, omitted: 'filtered' } : change,
  );
}

const listBlobs = ({ objects, modes }: TreeChange) =>
  objects.filter((_, side) => modes[side] !== ABSENT_MODE && modes[side] !== GITLINK_MODE);

/** The size of each blob of `changes` that `store` has, by id. */
export async function readBlobSizes(store: string, changes: TreeChange[]): Promise<Map<string, number>> {
  const input = changes.flatMap(listBlobs).join('\n');
  if (!input) return new Map();
  const { text } = await runGitInStore(store, ['cat-file', '--batch-check=%(objectname) %(objectsize)'], { input });
  return new Map([...text.matchAll(/^(\w+) (\d+)$/gm)].map(([, id = '', size]) => [id, Number(size)]));
}

/** A change that needs no correction is returned as the same object. */
export async function correctChanges(
  store: string,
  changes: TreeChange[],
  before: Capture,
  after: Capture,
): Promise<TreeChange[]> {
  const normalized = await findNormalizedChanges(changes, before, after);
  const edits = await applyIgnoreRules([...applyFileStats(changes, before, after), ...normalized], before, after);
  const sizes = await readBlobSizes(store, edits);
  // A partial clone lacks the blobs outside its sparse checkout.
  const checked = edits.map((change): TreeChange =>
    listBlobs(change).every((id) => sizes.has(id)) ? change : { ...change, omitted: 'missing' },
  );
  const resolved = await resolveLfsPointers(store, after.lfsDirectories, checked, sizes);
  return omitFilteredCopies(resolved, [before, after]).filter(
    ({ modes, objects }) => objects.length === 0 || objects[0] !== objects[1] || modes[0] !== modes[1],
  );
}
