/** Keeps the index equal to `tandem.db`, after the commits and in short time slices. */
import { statfsSync } from 'node:fs';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { withMutex } from '#shared/node/mutex';
import { AppError } from '#protocol/errors';
import { toStorageError } from '../database/storage-errors.ts';
import { deleteIndexFiles, SearchIndex } from './search-index.ts';
import type { SearchSources } from './sources.ts';

/** The delay from a change to its indexing, which keeps that work out of a dispatch or a report. */
const INDEX_DELAY_MS = 1000;

/** How long indexing runs before it lets requests be handled. */
const TIME_SLICE_MS = 4;

/** Each commit writes an FTS5 segment, which is merged again later. */
const SLICES_PER_COMMIT = 32;

/** A search waits for a backlog of up to this many Tasks. A longer one is indexed in the background. */
const MAX_AWAITED_BACKLOG = 50;

/** The background indexing leaves this much of the disk to `tandem.db`. */
const MIN_FREE_BYTES = 200 * 2 ** 20;

/** Any SQLite error but a full or read-only disk: a damaged schema, for one, is reported as a missing table. */
function isDamage(error: unknown): boolean {
  const storageError = toStorageError(error);
  if (storageError instanceof AppError) return storageError.code === 'DATABASE_DAMAGED';
  return error instanceof Error && 'errcode' in error;
}

export class Indexer {
  readonly #path: string;
  readonly #sources: SearchSources;
  readonly #logError: (error: unknown) => void;
  readonly #outdatedIds = new Set<string>();
  /** The Tasks that were outdated when the index was opened, oldest first. */
  #backlogIds: string[] = [];
  #backgroundWork: Promise<void> | undefined;
  #waitingReaderCount = 0;
  #index: SearchIndex | undefined;
  /** The newest Task that is indexed or queued. An import adds Tasks without a change event. */
  #lastPosition = 0;
  #sliceStart = 0;
  #sliceCount = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, sources: SearchSources, logError: (error: unknown) => void) {
    this.#path = path;
    this.#sources = sources;
    this.#logError = logError;
  }

  /** Without `taskId`, it only schedules the comparison that follows a start. */
  scheduleUpdate(taskId?: string): void {
    if (taskId) this.#outdatedIds.add(taskId);
    if (this.#timer) return;
    this.#timer = setTimeout(() => void this.update(), INDEX_DELAY_MS).unref();
  }

  /** The number of Tasks whose texts a search may still miss. */
  get backlogCount(): number {
    return this.#backlogIds.length;
  }

  /** Resolves once the background work has ended too. A failure is logged, and the next update repeats the work. */
  async update(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    await this.read(() => {}).catch(this.#logError);
    await this.#backgroundWork;
  }

  /** Removes the texts of the deleted Task `taskId`. If the index can't be written, its files are deleted instead. */
  async removeTask(taskId: string): Promise<void> {
    this.#outdatedIds.add(taskId);
    await this.read(() => {}).catch(() => withMutex(this.#path, () => this.#deleteIndex()).catch(this.#logError));
  }

  /** Calls `callback` with an index that has every committed change, except for `backlogCount` Tasks. */
  read<Result>(callback: (index: SearchIndex) => Result): Promise<Result> {
    this.#waitingReaderCount++;
    const readIndex = async (index: SearchIndex) => {
      await this.#updateOutdatedTasks(index);
      if (this.backlogCount <= MAX_AWAITED_BACKLOG) await this.#updateBacklog(index, () => true);
      return callback(index);
    };
    return withMutex(this.#path, () => this.#withIndex(readIndex)).finally(() => {
      this.#waitingReaderCount--;
      this.#backgroundWork ??= this.#runBackgroundWork()
        .catch(this.#logError)
        .finally(() => (this.#backgroundWork = undefined));
    });
  }

  close(): void {
    this.#index?.close();
    this.#index = undefined;
  }

  #deleteIndex(): void {
    this.close();
    deleteIndexFiles(this.#path);
  }

  /** The caller holds the mutex. If the index is damaged, it is deleted and `operation` is run again. */
  async #withIndex<Result>(operation: (index: SearchIndex) => Promise<Result>): Promise<Result> {
    const runOperation = async () => {
      this.#sliceStart = performance.now();
      return operation(this.#index ?? this.#openIndex());
    };
    try {
      return await runOperation().catch((error: unknown) => {
        if (!isDamage(error)) throw error;
        this.#deleteIndex();
        return runOperation();
      });
    } catch (error) {
      this.close();
      throw toStorageError(error);
    }
  }

  /** Compares every Task, since a server may have been killed, or `tandem.db` restored from a backup. */
  #openIndex(): SearchIndex {
    const index = (this.#index = new SearchIndex(this.#path));
    const indexedVersions = new Map(index.listTasks().map(({ id, version }) => [id, version]));
    const tasks = this.#sources.listVersions(0);
    const changedIds = tasks.filter(({ id, version }) => indexedVersions.get(id) !== version).map(({ id }) => id);
    const deletedIds = new Set(indexedVersions.keys()).difference(new Set(tasks.map(({ id }) => id)));

    // Deletions come first: after a restore, a new Task can have the position of one that is gone.
    this.#outdatedIds.clear();
    for (const id of deletedIds) this.#outdatedIds.add(id);
    this.#backlogIds = changedIds;
    this.#lastPosition = tasks.at(-1)?.position ?? 0;
    return index;
  }

  async #updateOutdatedTasks(index: SearchIndex): Promise<void> {
    for (const { id, position } of this.#sources.listVersions(this.#lastPosition)) {
      this.#outdatedIds.add(id);
      this.#lastPosition = position;
    }

    for (const id of Array.from(this.#outdatedIds)) {
      this.#outdatedIds.delete(id);
      await this.#updateTask(index, id);
    }
    index.commit();
  }

  /** Indexes the backlog, newest Task first, while `canContinue` returns true. */
  async #updateBacklog(index: SearchIndex, canContinue: () => boolean): Promise<void> {
    for (let id; (id = this.#backlogIds.at(-1)) && canContinue(); this.#backlogIds.pop())
      await this.#updateTask(index, id);
    index.commit();
  }

  /**
   * Indexes the backlog, then compacts the index, and releases the mutex for each reader. The next `read` resumes a run
   * that stopped for an error or a lack of space.
   */
  async #runBackgroundWork(): Promise<void> {
    const hasFreeSpace = () => {
      const { bavail, bsize } = statfsSync(this.#path);
      return bavail * bsize >= MIN_FREE_BYTES;
    };
    const runUntilInterrupted = async (index: SearchIndex) => {
      const canContinue = () => this.#index === index && this.#waitingReaderCount === 0 && hasFreeSpace();
      await this.#updateOutdatedTasks(index);
      await this.#updateBacklog(index, canContinue);
      while (canContinue() && index.isCompactionDue) {
        index.runCompactionStep();
        await yieldToEventLoop();
      }
    };
    while (this.#index && (this.backlogCount > 0 || this.#index.isCompactionDue) && hasFreeSpace())
      await withMutex(this.#path, () => this.#index && this.#withIndex(runUntilInterrupted));
  }

  /** Idempotent, so that an interrupted update is completed by the next. */
  async #updateTask(index: SearchIndex, id: string): Promise<void> {
    const task = this.#sources.findTask(id);
    let indexed = index.findTask(id);
    const isCurrent = task && indexed && indexed.version <= task.version && indexed.position === task.position;
    if (indexed && !isCurrent) {
      // A version above any real one marks a partial deletion.
      index.saveTask({ ...indexed, version: Number.MAX_SAFE_INTEGER });
      while (index.deleteNextRow(indexed.position)) await this.#yieldIfDue(index);
      index.truncateWal();
      indexed = undefined;
    }
    if (!task) return;

    if (!indexed) index.saveTask({ ...task, version: -1, sequence: 0 });
    try {
      for await (const passage of this.#sources.readPassages(task, indexed?.sequence ?? 0)) {
        index.savePassage(task.position, passage);
        await this.#yieldIfDue(index);
      }
    } catch (error) {
      // A Task with a row that is not JSON must not prevent the search of the others.
      if (!(error instanceof SyntaxError)) throw error;
    }
    index.saveTask(task);
    await this.#yieldIfDue(index);
  }

  async #yieldIfDue(index: SearchIndex): Promise<void> {
    if (performance.now() - this.#sliceStart < TIME_SLICE_MS) return;
    if (++this.#sliceCount % SLICES_PER_COMMIT === 0) index.commit();
    await yieldToEventLoop();
    this.#sliceStart = performance.now();
  }
}
