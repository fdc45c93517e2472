/** Reports possible changes to a working tree. It uses file system events, and never polls. */
import { watch, type FSWatcher } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { isIgnored, searchIgnoredDirectories } from './ignored-paths.ts';
import { MAX_NESTED_REPOSITORIES } from './limits.ts';
import { splitNulFields } from './run.ts';
import { openWorkingTree, toDisplayPath, type WorkingTree } from './working-tree.ts';

/** On Linux each directory uses one inotify watch, from a limit shared with the user's editor. Added breadth-first. */
const MAX_WATCHED_DIRECTORIES = 10_000;

/** True where recursive watching is native. Node's emulation on Linux would traverse `node_modules`. */
const hasNativeRecursiveWatch = process.platform === 'darwin' || process.platform === 'win32';

export class TreeWatcher {
  readonly #tree: WorkingTree;
  readonly #onChange: () => void;
  readonly #watchers = new Map<string, FSWatcher>();
  #ignored = new Set<string>();
  #repositories = new Set<string>();
  #needsRescan = true;
  #isClosed = false;

  constructor(tree: WorkingTree, onChange: () => void) {
    this.#tree = tree;
    this.#onChange = onChange;
  }

  /** Watches the directories created since the last call. Returns false if no rescan was needed. */
  async update(): Promise<boolean> {
    if (!this.#needsRescan) return false;
    this.#needsRescan = false;

    const ignored = new Set<string>();
    const repositories = new Set<string>();
    const directories = [''];
    const addRepository = async (tree: WorkingTree, prefix: string) => {
      const listArgs = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
      const paths = splitNulFields((await tree.git(listArgs)).bytes.toString('latin1'));
      for (const path of ['.git/', ...paths]) ignored.add(prefix + toDisplayPath(path));
      for (const path of (await searchIgnoredDirectories(tree.root, paths)).repositories) {
        repositories.add(prefix + toDisplayPath(path));
        directories.push(prefix + toDisplayPath(path));
      }
      // A commit rewrites the index and adds to HEAD's log, and a checkout rewrites HEAD.
      for (const directory of [tree.gitDirectory, join(tree.gitDirectory, 'logs')]) {
        this.#addWatcher(directory, false, (name) => (name === 'HEAD' || name === 'index') && this.#onChange());
      }
    };
    await addRepository(this.#tree, '');
    [this.#ignored, this.#repositories] = [ignored, repositories];

    let nestedCount = 0;
    for (const directory of directories) {
      const location = join(this.#tree.root, directory);
      this.#addWatcher(
        location,
        hasNativeRecursiveWatch,
        (name) => void this.#handlePathChange(`${directory}${name.replaceAll('\\', '/')}`),
      );
      if (hasNativeRecursiveWatch || this.#isClosed) break;

      const entries = await readdir(location, { withFileTypes: true }).catch(() => []);
      if (directory && entries.some(({ name }) => name === '.git') && nestedCount++ < MAX_NESTED_REPOSITORIES) {
        // A repository that can't be opened is watched as a plain directory.
        await openWorkingTree(resolve(location))
          .then((tree) => addRepository(tree, directory))
          .catch(() => {});
      }
      for (const entry of entries) {
        const path = `${directory}${entry.name}/`;
        const isWatched = entry.isDirectory() && entry.name !== '.git' && !ignored.has(path);
        if (isWatched && directories.length < MAX_WATCHED_DIRECTORIES) directories.push(path);
      }
    }
    return true;
  }

  close(): void {
    this.#isClosed = true;
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
  }

  #addWatcher(location: string, recursive: boolean, listener: (name: string) => void): void {
    const key = resolve(location);
    if (this.#isClosed || this.#watchers.has(key)) return;
    try {
      const watcher = watch(key, { recursive, persistent: false }, (_, name) => listener(name ?? ''));
      watcher.on('error', () => this.#removeWatcher(key));
      this.#watchers.set(key, watcher);
    } catch {
      // The directory was deleted, or the watch limit is reached. The next change elsewhere refreshes the view.
    }
  }

  #removeWatcher(location: string): void {
    this.#watchers.get(location)?.close();
    this.#watchers.delete(location);
  }

  async #handlePathChange(path: string): Promise<void> {
    const segments = path.split('/');
    if ([path, `${path}/`].some((candidate) => isIgnored(candidate, this.#ignored, this.#repositories))) return;

    const location = join(this.#tree.root, path);
    const wasDirectory = this.#watchers.has(location);
    // A deleted or moved directory can be recreated at the same path, and then needs new watchers.
    if (wasDirectory)
      for (const key of this.#watchers.keys()) if (`${key}/`.startsWith(`${location}/`)) this.#removeWatcher(key);

    this.#needsRescan ||= wasDirectory || segments.at(-1) === '.gitignore';
    if (!this.#needsRescan && (await lstat(location).catch(() => null))?.isDirectory()) this.#needsRescan = true;
    this.#onChange();
  }
}
