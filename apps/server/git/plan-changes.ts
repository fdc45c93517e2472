/** Merges a list of file changes with the edits that a working tree has, and writes nothing to that tree. */
import { digestContent, type ContentStore } from './content-store.ts';
import {
  hasSameContent,
  isSameVersion,
  isSymlink,
  listParents,
  mapInBatches,
  TreeReader,
  type FileChange,
  type FileVersion,
} from './file-versions.ts';
import { GIT_NULL_DEVICE, runGit } from './run.ts';
import type { RawPath } from './working-tree.ts';

export interface ChangePlan {
  /** For `applyChanges`: each `before` is what the working tree has now. */
  changes: FileChange[];
  /** The paths among `changes` whose result keeps edits of the working tree. */
  merged: RawPath[];
  /** The paths whose edits collide with their change, and the files that are in the way of one. */
  conflicts: RawPath[];
  /** The paths whose required content is not in the store. */
  missing: RawPath[];
}

/** `git merge-file` exits with the number of conflicts, up to 127, and with 255 for a binary file. */
const MERGE_FAILURE_CODES = [...Array.from({ length: 127 }, (_, index) => index + 1), 255];

/** Null on a conflict. */
async function mergeContents(store: ContentStore, versions: FileVersion[]) {
  const { code, bytes } = await runGit(store.directory, ['merge-file', '-p', ...versions.map(({ digest }) => digest)], {
    env: { GIT_DIR: GIT_NULL_DEVICE },
    allowedExitCodes: MERGE_FAILURE_CODES,
    maxOutputBytes: Infinity,
  });
  return code === 0 ? { digest: await store.write(bytes), size: bytes.length } : null;
}

/** Applies the change from `before` to `after` to `current`. `storeCurrent` adds the content of `current` to `store`. */
async function mergeVersions(
  store: ContentStore,
  current: FileVersion | null,
  { before, after }: Pick<FileChange, 'before' | 'after'>,
  storeCurrent: () => Promise<unknown>,
): Promise<FileVersion | null | 'conflict'> {
  if (!current || !before || !after || [current, before, after].some(isSymlink)) {
    if (hasSameContent(current, before)) return after;
    return hasSameContent(current, after) ? current : 'conflict';
  }

  const changedBits = before.mode ^ after.mode;
  const mode = (current.mode & ~changedBits) | (after.mode & changedBits);
  if (current.digest === before.digest) return { ...after, mode };
  if (after.digest === before.digest || after.digest === current.digest) return { ...current, mode };
  await storeCurrent();
  const isIntact = (await store.read(before.digest)) && (await store.read(after.digest));
  const content = isIntact && (await mergeContents(store, [current, before, after]));
  return content ? { ...content, mode } : 'conflict';
}

/** The files that `changes` do not delete, and that are where `changes` need a directory or create a file. */
async function listObstacles(reader: TreeReader, changes: FileChange[]): Promise<RawPath[]> {
  const deleted = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const created = changes.filter(({ before }) => !before).map(({ path }) => path);

  async function listFilesAt(path: RawPath): Promise<RawPath[]> {
    const stats = await reader.getStats(path);
    if (!stats?.isDirectory()) return stats && !deleted.has(path) ? [path] : [];
    for (const name of await reader.listNames(path)) {
      const files = await listFilesAt(`${path}/${name}`);
      // One file is enough to name, and the directory may hold very many.
      if (files.length > 0) return files;
    }
    return [];
  }
  const parents = await mapInBatches([...new Set(created.flatMap(listParents)).difference(deleted)], async (path) =>
    (await reader.getStats(path))?.isDirectory() === false ? [path] : [],
  );
  return [...parents, ...(await mapInBatches(created, listFilesAt))].flat();
}

/**
 * A three-way merge of each of `changes` with the file under `root`. An edit to a renamed file moves with it. The plan
 * can be applied if it has no `conflicts` and no `missing`.
 */
export async function planChanges(root: string, store: ContentStore, changes: FileChange[]): Promise<ChangePlan> {
  const reader = new TreeReader(root);
  const plan: ChangePlan = { changes: [], merged: [], conflicts: [], missing: [] };
  const changesByPath = new Map(changes.map((change) => [change.path, change]));
  const versions = new Map(
    await mapInBatches(changes, async ({ path }) => [path, await reader.readVersion(path, digestContent)] as const),
  );

  // A rename whose target exists, or whose source is gone, is merged as a deletion and an addition.
  const renames = changes.flatMap(({ path, oldPath }) =>
    oldPath && versions.get(path) === null && versions.get(oldPath) ? [[path, oldPath] as const] : [],
  );
  const sources = new Map(renames);
  const renamedPaths = new Set(sources.values());

  await mapInBatches(changes, async ({ path, after }) => {
    const source = sources.get(path) ?? path;
    const [current = null, sourceVersion = null] = [versions.get(path), versions.get(source)];
    if (current === 'unreadable' || sourceVersion === 'unreadable') return void plan.conflicts.push(source);

    const before = changesByPath.get(source)?.before ?? null;
    const storeCurrent = () => reader.readVersion(source, (content) => store.write(content));
    const result = renamedPaths.has(path)
      ? null
      : await mergeVersions(store, sourceVersion, { before, after }, storeCurrent);
    if (result === 'conflict') return void plan.conflicts.push(source);
    if (isSameVersion(current, result)) return;

    plan.changes.push({ path, before: current, after: result, oldPath: sources.get(path) });
    if (!hasSameContent(result, after)) plan.merged.push(path);
    if (!result || result.digest === sourceVersion?.digest) return;
    if (!(await store.has(result.digest, result.size))) plan.missing.push(path);
  });

  return {
    changes: plan.changes.sort((a, b) => (a.path < b.path ? -1 : 1)),
    merged: plan.merged,
    conflicts: [...new Set([...plan.conflicts, ...(await listObstacles(reader, plan.changes))])].sort(),
    missing: plan.missing.sort(),
  };
}
