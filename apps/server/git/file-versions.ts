/** The exact state of one path in a working tree: its bytes, its type and its permissions. */
import { constants } from 'node:fs';
import { lstat, readdir, readFile, readlink } from 'node:fs/promises';
import * as z from 'zod';
import { MAX_RESTORABLE_BYTES } from './limits.ts';
import { resolveRawPath, type RawPath } from './working-tree.ts';

export const FileVersion = z.object({
  /** The content's name in a `ContentStore`. The content of a symlink is its target. */
  digest: z.string(),
  size: z.number(),
  /** `st_mode`. */
  mode: z.number(),
});
export type FileVersion = z.infer<typeof FileVersion>;

/** Null stands for no file, and for a directory. */
export const FileChange = z.object({
  path: z.string(),
  before: FileVersion.nullable(),
  after: FileVersion.nullable(),
  /** The path that this added file was renamed from. That path has a change of its own, which deletes it. */
  oldPath: z.string().optional(),
});
export type FileChange = z.infer<typeof FileChange>;

const SYMLINK_MODE = constants.S_IFLNK;

export const isSymlink = ({ mode }: Pick<FileVersion, 'mode'>): boolean => mode === SYMLINK_MODE;

export const hasSameContent = (a: FileVersion | null, b: FileVersion | null): boolean =>
  a && b ? a.digest === b.digest && isSymlink(a) === isSymlink(b) : a === b;

export const isSameVersion = (a: FileVersion | null, b: FileVersion | null): boolean =>
  hasSameContent(a, b) && a?.mode === b?.mode;

/** The mode of a file whose Git mode is `gitMode`. Git stores only the executable bit, so `other` supplies the rest. */
export function toFileMode(gitMode: string, other: FileVersion | null): number {
  if (gitMode === '120000') return SYMLINK_MODE;
  const mode = other && !isSymlink(other) ? other.mode : constants.S_IFREG | 0o644;
  const isExecutable = gitMode === '100755';
  if (isExecutable === ((mode & 0o100) !== 0)) return mode;
  return isExecutable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

export function invertChanges(changes: FileChange[]): FileChange[] {
  const newPaths = new Map(changes.flatMap(({ path, oldPath }) => (oldPath ? [[oldPath, path]] : [])));
  return changes.map(({ path, before, after }) => ({
    path,
    before: after,
    after: before,
    oldPath: newPaths.get(path),
  }));
}

/** The directories above `path`, outermost first, without the root. */
export const listParents = (path: RawPath): RawPath[] =>
  Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));

/** Enough concurrent file operations to keep libuv's thread pool busy. */
const BATCH_SIZE = 16;

/** Maps `items` concurrently. After an error it rejects only once no call is still running. */
export async function mapInBatches<Item, Result>(items: Item[], map: (item: Item) => Promise<Result>) {
  const results: Result[] = [];
  for (let index = 0; index < items.length; index += BATCH_SIZE) {
    const batch = items.slice(index, index + BATCH_SIZE).map(map);
    await Promise.allSettled(batch);
    results.push(...(await Promise.all(batch)));
  }
  return results;
}

/** Reads the paths under `root` without following a symlink. It caches listings, so use a new one after a write. */
export class TreeReader {
  readonly #root: string;
  readonly #listings = new Map<RawPath, Promise<Set<string>>>();
  readonly #directories = new Map<RawPath, Promise<boolean>>();

  constructor(root: string) {
    this.#root = root;
  }

  listNames(directory: RawPath): Promise<Set<string>> {
    return this.#listings.getOrInsertComputed(
      directory,
      async () => new Set(await readdir(resolveRawPath(this.#root, directory), 'latin1')),
    );
  }

  /** Null if nothing is at `path`, or if a component above it is not a directory. */
  async getStats(path: RawPath) {
    const parent = listParents(path).at(-1) ?? '';
    if (parent && !(await this.#isDirectory(parent))) return null;
    const stats = await lstat(resolveRawPath(this.#root, path)).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT') throw error;
    });
    if (!stats || stats.isDirectory()) return stats ?? null;

    // On a case-insensitive file system, `lstat` also finds a file whose name has another case.
    const name = path.slice(path.lastIndexOf('/') + 1);
    const names = await this.listNames(parent);
    const isAlias = !names.has(name) && names.values().some((other) => other.toLowerCase() === name.toLowerCase());
    return isAlias ? null : stats;
  }

  /**
   * `addContent` returns the digest of a content, and may store it. Resolves to `unreadable` for a special file, a file
   * without read permission, and one above `MAX_RESTORABLE_BYTES`.
   */
  async readVersion(
    path: RawPath,
    addContent: (content: Buffer) => Promise<string>,
  ): Promise<FileVersion | null | 'unreadable'> {
    const stats = await this.getStats(path).catch(() => 'unreadable' as const);
    if (stats === 'unreadable') return stats;
    if (!stats || stats.isDirectory()) return null;
    if (!(stats.isFile() || stats.isSymbolicLink()) || stats.size > MAX_RESTORABLE_BYTES) return 'unreadable';

    const location = resolveRawPath(this.#root, path);
    const content = await (stats.isFile() ? readFile(location) : readlink(location, 'buffer')).catch(() => null);
    if (!content) return 'unreadable';
    return {
      digest: await addContent(content),
      size: content.length,
      mode: stats.isFile() ? stats.mode : SYMLINK_MODE,
    };
  }

  #isDirectory(path: RawPath): Promise<boolean> {
    return this.#directories.getOrInsertComputed(path, async () => (await this.getStats(path))?.isDirectory() === true);
  }
}
