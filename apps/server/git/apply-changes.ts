/** Applies a list of file changes to a working tree, completely or not at all. It runs no Git and leaves the index. */
import { hash } from 'node:crypto';
import { chmod, lstat, mkdir, readdir, rename, rm, rmdir, symlink, unlink, writeFile } from 'node:fs/promises';
import { AppError } from '#protocol/errors';
import { digestContent, type ContentStore } from './content-store.ts';
import {
  invertChanges,
  isSameVersion,
  isSymlink,
  listParents,
  mapInBatches,
  TreeReader,
  type FileChange,
  type FileVersion,
} from './file-versions.ts';
import { formatPathList } from './paths.ts';
import { resolveRawPath, toDisplayPath, type RawPath } from './working-tree.ts';

const createChangedError = (paths: RawPath[]) =>
  new AppError('CONCURRENT_EDIT', `Another program changed ${formatPathList(paths.map(toDisplayPath))} meanwhile.`);

const createContentError = (path: RawPath) =>
  new AppError('CONTENT_NOT_KEPT', `The stored content of ${toDisplayPath(path)} is missing or corrupt.`);

/** Beside `path`, so that the rename is atomic. The name is fixed, so that a repeat finds what a crash left. */
const getTempPath = (path: RawPath) => `${path.slice(0, path.lastIndexOf('/') + 1)}.tandem-${hash('sha1', path)}`;

/** Removes `location` if it is a directory that holds only directories. Throws if it holds a file. */
async function removeEmptyTree(location: Buffer): Promise<void> {
  for (const entry of await readdir(location, { encoding: 'buffer', withFileTypes: true })) {
    if (entry.isDirectory()) await removeEmptyTree(Buffer.concat([location, Buffer.from('/'), entry.name]));
  }
  await rmdir(location);
}

async function createParents(root: string, paths: RawPath[]): Promise<void> {
  for (const parent of new Set(paths.flatMap(listParents))) {
    const stats = await lstat(resolveRawPath(root, parent)).catch(() => null);
    if (!stats) await mkdir(resolveRawPath(root, parent));
    else if (!stats.isDirectory()) throw createChangedError([parent]);
  }
}

/** Removes the directories that the deletion of `paths` left empty, as Git does. */
async function removeEmptyParents(root: string, paths: RawPath[]): Promise<void> {
  const reader = new TreeReader(root);
  for (const parent of [...new Set(paths.flatMap(listParents))].sort((a, b) => b.length - a.length)) {
    if ((await reader.getStats(parent))?.isDirectory()) await rmdir(resolveRawPath(root, parent)).catch(() => {});
  }
}

async function writeVersion(root: string, store: ContentStore, { path, before }: FileChange, version: FileVersion) {
  const [location, tempLocation] = [resolveRawPath(root, path), resolveRawPath(root, getTempPath(path))];
  const content = await store.read(version.digest);
  if (!content) throw createContentError(path);

  if (isSymlink(version)) await symlink(content, tempLocation);
  else {
    await writeFile(tempLocation, content, { flag: 'wx', mode: 0o600 });
    await chmod(tempLocation, version.mode & 0o7777);
  }
  const existing = !before && (await lstat(location).catch(() => null));
  if (existing && !existing.isDirectory()) throw createChangedError([path]);
  if (existing) await removeEmptyTree(location);
  await rename(tempLocation, location);
}

/** Splits `changes` by what their files hold now. A file that holds `after` is in neither list. */
async function classifyChanges(root: string, changes: FileChange[]) {
  const reader = new TreeReader(root);
  const pending: FileChange[] = [];
  const diverged: RawPath[] = [];
  await mapInBatches(changes, async (change) => {
    const tempPath = getTempPath(change.path);
    if (await reader.getStats(tempPath).catch(() => null)) await rm(resolveRawPath(root, tempPath));
    const current = await reader.readVersion(change.path, digestContent);
    if (current !== 'unreadable' && isSameVersion(current, change.before)) pending.push(change);
    else if (current === 'unreadable' || !isSameVersion(current, change.after)) diverged.push(change.path);
  });
  return { pending, diverged: diverged.sort() };
}

/** A write that could neither be completed nor reverted must not begin. */
async function requireContents(store: ContentStore, changes: FileChange[]): Promise<void> {
  await mapInBatches(changes, async ({ path, before, after }) => {
    for (const version of [before, after]) {
      if (version && !(await store.has(version.digest, version.size))) throw createContentError(path);
    }
  });
}

/** Writes `pending`. `changes` also has those that an interrupted attempt wrote. */
async function writeChanges(root: string, store: ContentStore, pending: FileChange[], changes: FileChange[]) {
  const listDeletedPaths = (list: FileChange[]) => list.filter(({ after }) => !after).map(({ path }) => path);
  await mapInBatches(listDeletedPaths(pending), (path) => unlink(resolveRawPath(root, path)));
  await createParents(
    root,
    pending.filter(({ after }) => after).map(({ path }) => path),
  );
  await mapInBatches(pending, async (change) => change.after && writeVersion(root, store, change, change.after));
  await removeEmptyParents(root, listDeletedPaths(changes));
}

/** Durably stores the content that `changes` overwrite. Call it before `applyChanges`. */
export async function backUpChanges(root: string, store: ContentStore, changes: FileChange[]): Promise<void> {
  const reader = new TreeReader(root);
  await mapInBatches(changes, async ({ path, before }) => {
    const current = await reader.readVersion(path, (content) => store.write(content, true));
    if (current === 'unreadable' || !isSameVersion(current, before)) throw createChangedError([path]);
  });
  await store.flush();
}

/** Restores `before` in each file that holds `after`. A file that holds neither is another program's, and stays. */
export async function revertChanges(root: string, store: ContentStore, changes: FileChange[]): Promise<void> {
  const inverse = invertChanges(changes);
  await writeChanges(root, store, (await classifyChanges(root, inverse)).pending, inverse);
}

/**
 * Takes each file from `before` to `after`. It is idempotent, so after a crash a repeat completes it. If a file holds
 * neither version or a write fails, it reverts every file and throws.
 */
export async function applyChanges(root: string, store: ContentStore, changes: FileChange[]): Promise<void> {
  try {
    const { pending, diverged } = await classifyChanges(root, changes);
    if (diverged.length > 0) throw createChangedError(diverged);
    await requireContents(store, pending);
    await writeChanges(root, store, pending, changes);
  } catch (error) {
    await revertChanges(root, store, changes);
    if (error instanceof AppError || !(error instanceof Error)) throw error;
    throw new AppError('FILES_NOT_WRITTEN', `Writing the files failed (${error.message}).`);
  }
}
