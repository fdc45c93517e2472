/** Converts between the pointers and the content of Git LFS, without running `git-lfs`. */
import { createHash, hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MAX_CAPTURE_BYTES, MAX_FILE_BYTES, MAX_HASHED_BYTES } from './limits.ts';
import { runGitInStore, hashBlob } from './object-store.ts';
import type { TreeChange } from './tree-changes.ts';
import { resolveRawPath, type RawPath, type StatusEntry, type WorkingTree } from './working-tree.ts';

const POINTER_PREFIX = 'version https://git-lfs.github.com/spec/v1\noid sha256:';
const formatPointer = (oid: string, size: number) => `${POINTER_PREFIX}${oid}\nsize ${size}\n`;

/** Matches a pointer in the output of `cat-file --batch`. */
const POINTER_RECORD_PATTERN = new RegExp(
  `^(?<id>\\w+) blob \\d+\\n${RegExp.escape(POINTER_PREFIX)}(?<oid>[\\da-f]{64})\\nsize (?<size>\\d+)\\n\\n`,
  'gm',
);
const isPointerSize = (size = 0) => size >= POINTER_PREFIX.length + 72 && size <= POINTER_PREFIX.length + 90;

async function hashFile(location: Buffer): Promise<string> {
  const sha256 = createHash('sha256');
  for await (const chunk of createReadStream(location)) sha256.update(chunk as Buffer);
  return sha256.digest('hex');
}

/** The paths of the `entries` whose content and mode are those of their pointer in the index. */
export async function findUnchangedLfsFiles(tree: WorkingTree, entries: StatusEntry[]): Promise<Set<RawPath>> {
  const unchanged = new Set<RawPath>();
  let hashedBytes = 0;
  for (const { path, indexObject } of entries) {
    const location = resolveRawPath(tree.root, path);
    const stats = await lstat(location).catch(() => null);
    if (!indexObject || !stats?.isFile() || hashedBytes + stats.size > MAX_HASHED_BYTES) continue;
    hashedBytes += stats.size;
    const pointer = formatPointer(await hashFile(location).catch(() => ''), stats.size);
    if (hashBlob(tree.objectFormat, Buffer.from(pointer)) === indexObject) unchanged.add(path);
  }
  return unchanged;
}

async function findLfsObject(directories: string[], oid: string, size: number): Promise<string | undefined> {
  for (const directory of directories) {
    const path = join(directory, oid.slice(0, 2), oid.slice(2, 4), oid);
    const stats = await lstat(path).catch(() => null);
    if (stats?.isFile() && stats.size === size && hash('sha256', await readFile(path)) === oid) return path;
  }
  return undefined;
}

/** The path of the content in `directories`, if `blob` is a pointer to `size` bytes. */
export async function findLfsContent(directories: string[], blob: Buffer, size: number): Promise<string | undefined> {
  const oid = blob.toString('latin1', POINTER_PREFIX.length, POINTER_PREFIX.length + 64);
  const isPointer = /^[\da-f]{64}$/.test(oid) && blob.equals(Buffer.from(formatPointer(oid, size)));
  return isPointer ? findLfsObject(directories, oid, size) : undefined;
}

/**
 * Replaces each pointer in `changes` with a blob of its content from `directories`, or omits the change if that is not
 * possible. `sizes` has the size of each object.
 */
export async function resolveLfsPointers(
  store: string,
  directories: string[],
  changes: TreeChange[],
  sizes: Map<string, number>,
): Promise<TreeChange[]> {
  if (directories.length === 0) return changes;
  const listObjects = (status: TreeChange['status']) =>
    new Set(changes.filter((change) => change.status === status).flatMap(({ objects }) => objects));
  // An exact rename has no lines, so it needs no content.
  const renamed = listObjects('added').intersection(listObjects('deleted'));
  const candidates = [...sizes.keys()].filter((id) => isPointerSize(sizes.get(id)) && !renamed.has(id));
  if (candidates.length === 0) return changes;

  const { text } = await runGitInStore(store, ['cat-file', '--batch'], { input: candidates.join('\n') });
  const omissions = new Map<string, TreeChange['omitted']>();
  const paths = new Map<string, string>();
  let totalBytes = 0;
  for (const { groups: { id = '', oid = '', size: sizeText } = {} } of `${text}\n`.matchAll(POINTER_RECORD_PATTERN)) {
    const size = Number(sizeText);
    if (size > MAX_FILE_BYTES) omissions.set(id, 'large');
    else if ((totalBytes += size) > MAX_CAPTURE_BYTES) omissions.set(id, 'overflow');
    else {
      const path = await findLfsObject(directories, oid, size);
      if (path) paths.set(id, path);
      else omissions.set(id, 'missing');
    }
  }

  const input = [...paths.values()].join('\n');
  const written = await runGitInStore(store, ['hash-object', '-w', '--no-filters', '--stdin-paths'], { input });
  const blobIds = written.text.split('\n');
  const blobs = new Map([...paths.keys()].map((id, index) => [id, blobIds[index]]));
  return changes.map((change) => {
    if (!change.objects.some((id) => blobs.has(id) || omissions.has(id))) return change;
    const omitted = change.omitted ?? change.objects.map((id) => omissions.get(id)).find(Boolean);
    return { ...change, objects: change.objects.map((id) => blobs.get(id) ?? id), omitted };
  });
}
