import { EventEmitter } from 'node:events';
import { isActive } from '#machines/selectors/derived-state';
import { AppError } from '#protocol/errors';
import type { PlannerInfo } from '#protocol/planner';
import type { Database } from '../database/database.ts';
import { type StoredTask } from '../database/task-repository.ts';
import { applySubmission, type Change, type StepRepositories, type Submission } from './apply.ts';

/** The delay before events that failed with STORAGE_FAILED, for example on a full disk, are retried. */
const STORAGE_RETRY_MS = 1000;

/** The delay before a report or an exit is resubmitted after `tryCommit` has returned false. */
export const COMMIT_RETRY_MS = 5000;

interface QueuedSubmission {
  /** A Task id, or an unsaved Task to create. */
  target: string | StoredTask;
  submission: Submission;
  /** On STORAGE_FAILED: if true, the submission is retried after `STORAGE_RETRY_MS`; if false, it is rejected. */
  isRetryable: boolean;
  resolve(change: Change): void;
  reject(error: unknown): void;
}

interface Dependencies extends StepRepositories {
  database: Database;
  /** Names the planner in the error for a failed precondition. */
  describePlanner?: (task: StoredTask) => PlannerInfo | null;
}

/**
 * Hosts every Task's actors transactionally. Events are applied in arrival order, and those of one event loop iteration
 * share a commit. The in-memory cache and the listeners are updated only after the commit.
 */
export class Runtime extends EventEmitter<{
  change: [Change];
  unreadable: [];
  stalled: [];
  unexpectedError: [unknown];
}> {
  /** The ids of the Tasks that failed to load with TASK_UNREADABLE. */
  readonly unreadable = new Set<string>();
  /** True while events await a retry after STORAGE_FAILED, so views may be stale. `stalled` is emitted on change. */
  isStalled = false;

  readonly #database: Database;
  readonly #describePlanner: Dependencies['describePlanner'];
  readonly #repositories: StepRepositories;
  /** Caches the Tasks that are open or have a timer. All others load on demand. */
  readonly #activeTasks = new Map<string, StoredTask>();
  #queue: QueuedSubmission[] = [];
  #retryTimer: NodeJS.Timeout | undefined;
  #isFlushScheduled = false;
  #isStopped = false;

  constructor({ database, describePlanner, ...repositories }: Dependencies) {
    super();
    this.#describePlanner = describePlanner;
    this.setMaxListeners(0);
    this.#database = database;
    this.#repositories = repositories;
    for (const id of repositories.tasks.listActiveIds()) {
      const task = this.find(id);
      if (task) this.#activeTasks.set(id, task);
    }
  }

  get active(): StoredTask[] {
    return [...this.#activeTasks.values()];
  }

  get(id: string): StoredTask {
    try {
      return this.#activeTasks.get(id) ?? this.#repositories.tasks.load(id);
    } catch (error) {
      if (error instanceof AppError && error.code === 'TASK_UNREADABLE' && !this.unreadable.has(id)) {
        this.unreadable.add(id);
        this.#notifyListeners('unreadable');
      }
      throw error;
    }
  }

  /** As `get`, by a Task's id or a unique prefix of it. */
  resolve(idOrPrefix: string): StoredTask {
    return this.get(this.#repositories.tasks.resolveId(idOrPrefix));
  }

  /** As `get`, but returns undefined for a missing or unreadable Task. */
  find(id: string): StoredTask | undefined {
    try {
      return this.get(id);
    } catch (error) {
      if (error instanceof AppError) return undefined;
      throw error;
    }
  }

  /** Submits a user's or an agent's command. Resolves after the commit, or throws the failed precondition's error. */
  async executeCommand(target: string | StoredTask, submission: Submission): Promise<Change> {
    const change = await this.#enqueue(target, submission, false);
    if (change.ruling?.refusal)
      throw new AppError(change.ruling.refusal, undefined, this.#describePlanner?.(change.task));
    return change;
  }

  /** Records an event that has already occurred. Resolves after the commit, or with undefined on a permanent error. */
  async recordEvent(id: string, submission: Submission): Promise<Change | undefined> {
    return this.#enqueue(id, submission, true).catch((error: unknown) => {
      if (!(error instanceof AppError)) this.emit('unexpectedError', error);
      return undefined;
    });
  }

  /**
   * As `recordEvent`, for an event that its source can resubmit. Returns true if committed, or if the Task is deleted.
   */
  async tryCommit(id: string, submission: Submission): Promise<boolean> {
    try {
      await this.#enqueue(id, submission, true);
      return true;
    } catch (error) {
      const code = error instanceof AppError ? error.code : undefined;
      if (code === 'TASK_NOT_FOUND') return true;
      if (code !== 'TASK_UNREADABLE') this.emit('unexpectedError', error);
      return false;
    }
  }

  /** Resolves with the Task as soon as it satisfies `predicate` or is deleted. */
  waitUntil(id: string, predicate: (task: StoredTask) => boolean): Promise<StoredTask> {
    const currentTask = this.get(id);
    if (predicate(currentTask)) return Promise.resolve(currentTask);
    return new Promise((resolve) => {
      const handleChange = ({ task, deleted }: Change) => {
        if (task.id !== id || !(deleted || predicate(task))) return;
        this.off('change', handleChange);
        resolve(task);
      };
      this.on('change', handleChange);
    });
  }

  /** Calls `write`, which commits changes to the rows of the Tasks `ids` outside `step`, and reloads those Tasks. */
  rewriteTasks(ids: string[], write: () => void): void {
    const previousTasks = ids.flatMap((id) => this.find(id) ?? []);
    write();
    for (const before of previousTasks) {
      const task = this.#repositories.tasks.load(before.id);
      if (this.#activeTasks.has(task.id)) this.#activeTasks.set(task.id, task);
      this.#notifyListeners('change', { before, task, timelineEntries: [], jobs: [], deleted: false });
    }
  }

  /** Resolves once every message that one of `taskIds` has sent to another Task is committed there. */
  async waitForMessages(...taskIds: string[]): Promise<void> {
    const hasMessage = (id: string) =>
      this.#repositories.outbox.list(id).some(({ effect }) => effect.type === 'sendToTask');
    // An empty submission is committed after the messages that are already queued.
    for (let senderId; (senderId = taskIds.find(hasMessage));) await this.#enqueue(senderId, {}, false);
  }

  /** Commits the queued submissions. Later ones are never committed: the next server recovers as after a crash. */
  stop(): void {
    this.#flushQueue();
    this.#isStopped = true;
    clearTimeout(this.#retryTimer);
  }

  #enqueue(target: QueuedSubmission['target'], submission: Submission, isRetryable: boolean): Promise<Change> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ target, submission, isRetryable, resolve, reject });
      if (this.#isFlushScheduled) return;
      this.#isFlushScheduled = true;
      setImmediate(() => this.#flushQueue());
    });
  }

  #flushQueue(): void {
    const batch = this.#queue;
    this.#queue = [];
    this.#isFlushScheduled = false;
    clearTimeout(this.#retryTimer);
    if (!this.#isStopped && batch.length > 0) this.#commitBatch(batch);
  }

  #commitBatch(batch: QueuedSubmission[]): void {
    let changes: Change[];
    try {
      changes = this.#database.transaction(() => this.#applyBatch(batch));
    } catch (error) {
      return this.#handleCommitError(batch, error);
    }
    this.#setStalled(false);

    for (const [index, change] of changes.entries()) {
      const { task, before, deleted } = change;
      const isCached = task.position > 0 && !deleted && (isActive(task.derived) || task.system.timers.length > 0);
      if (isCached) this.#activeTasks.set(task.id, task);
      else this.#activeTasks.delete(task.id);
      batch[index]?.resolve(change);
      if (task !== before) this.#notifyListeners('change', change);
    }
  }

  #applyBatch(batch: QueuedSubmission[]): Change[] {
    const written = new Map<string, StoredTask | undefined>();
    return batch.map(({ target, submission }) => {
      const before =
        typeof target === 'string' ? (written.has(target) ? written.get(target) : this.get(target)) : target;
      if (!before) throw new AppError('TASK_NOT_FOUND');
      const change = applySubmission(this.#repositories, before, submission, Date.now());
      written.set(before.id, change.deleted ? undefined : change.task);
      return change;
    });
  }

  /** As `emit`, but a listener's exception is emitted as `unexpectedError`, and the remaining listeners still run. */
  #notifyListeners(name: 'change' | 'unreadable' | 'stalled', change?: Change): void {
    for (const listener of this.rawListeners(name)) {
      try {
        Reflect.apply(listener, this, change ? [change] : []);
      } catch (error) {
        this.emit('unexpectedError', error);
      }
    }
  }

  #setStalled(isStalled: boolean): void {
    if (this.isStalled === isStalled) return;
    this.isStalled = isStalled;
    this.#notifyListeners('stalled');
  }

  /** Handles `error` after the transaction of `batch` was rolled back. */
  #handleCommitError(batch: QueuedSubmission[], error: unknown): void {
    if (error instanceof AppError && error.code === 'STORAGE_FAILED') {
      for (const queued of batch) if (!queued.isRetryable) queued.reject(error);
      this.#queue.push(...batch.filter(({ isRetryable }) => isRetryable));
      this.#setStalled(this.#queue.length > 0);
      clearTimeout(this.#retryTimer);
      this.#retryTimer = setTimeout(() => this.#flushQueue(), STORAGE_RETRY_MS);
    } else if (batch.length > 1) {
      // Commits each submission separately, so that only the failing one is rejected.
      for (const queued of batch) this.#commitBatch([queued]);
    } else {
      batch[0]?.reject(error);
    }
  }
}
