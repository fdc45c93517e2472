/**
 * Manages the working tree watchers. Each read subscribes to one change notification, and a page that still displays
 * the diff responds by reading it again. This provides backpressure, and ends the watch when no page displays the diff.
 */
import { TreeWatcher } from '../git/watch.ts';
import { openWorkingTree } from '../git/working-tree.ts';
import type { TaskPaths } from '../storage/task-paths.ts';

/** Coalesces an edit of several files into one notification, and limits how often Git runs during a long build. */
const DEBOUNCE_MS = 200;

/** A page rereads immediately after a notification. The watch stops if no read follows within this timeout. */
const REREAD_TIMEOUT_MS = 10_000;

/** More Tasks than a user displays at once. Beyond it, the least recently read Task is evicted. */
const MAX_WATCHED_TASKS = 8;

interface Watch {
  watcher?: Promise<TreeWatcher>;
  state: 'listening' | 'debouncing' | 'notified';
  timer?: NodeJS.Timeout;
}

export class WatchService {
  readonly #watches = new Map<string, Watch>();
  readonly #notifyChange: (taskId: string) => void;

  constructor(notifyChange: (taskId: string) => void) {
    this.#notifyChange = notifyChange;
  }

  /** Calls `read`, and subscribes to one notification of the next change to the Task's working tree. */
  async readAndWatch<Result>({ id, cwd }: TaskPaths, read: () => Promise<Result>): Promise<Result> {
    const watch = this.#watches.get(id) ?? { state: 'listening' };
    this.#watches.delete(id);
    this.#watches.set(id, watch);
    for (const taskId of [...this.#watches.keys()].slice(0, -MAX_WATCHED_TASKS)) this.stop(taskId);

    if (watch.state === 'notified') {
      clearTimeout(watch.timer);
      watch.state = 'listening';
    }
    try {
      return await read();
    } finally {
      this.#updateWatcher(id, cwd, watch).catch(() => this.stop(id));
    }
  }

  /**
   * Runs after the read, because scanning a large tree is slow. An extra notification covers changes made meanwhile.
   */
  async #updateWatcher(taskId: string, cwd: string, watch: Watch): Promise<void> {
    if (this.#watches.get(taskId) !== watch) return;
    watch.watcher ??= openWorkingTree(cwd).then((tree) => new TreeWatcher(tree, () => this.#handleChange(taskId)));
    if (await (await watch.watcher).update()) this.#handleChange(taskId);
  }

  stop(taskId: string): void {
    const watch = this.#watches.get(taskId);
    this.#watches.delete(taskId);
    clearTimeout(watch?.timer);
    watch?.watcher?.then((watcher) => watcher.close()).catch(() => {});
  }

  close(): void {
    for (const taskId of this.#watches.keys()) this.stop(taskId);
  }

  #handleChange(taskId: string): void {
    const watch = this.#watches.get(taskId);
    if (watch?.state !== 'listening') return;

    watch.state = 'debouncing';
    watch.timer = setTimeout(() => {
      watch.state = 'notified';
      watch.timer = setTimeout(() => this.stop(taskId), REREAD_TIMEOUT_MS);
      this.#notifyChange(taskId);
    }, DEBOUNCE_MS);
  }
}
