/**
 * Captures a round's working tree at the charts' request: at its start, at its end, and at the capture's release. Only
 * the finished diff and the record for Undo persist, and neither depends on the repository. Every step is
 * idempotent, because the outbox repeats it after a crash.
 */
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LaterEdits } from '#machines/outputs';
import { describeSize } from '#shared/diff/patch';
import { withMutex } from '#shared/node/mutex';
import type { Diff, DiffScope, RoundEvidence } from '#protocol/review';
import { getErrorCause } from '../errors/cause.ts';
import { captureWorkingTree, retainCapture, type Capture } from '../git/capture.ts';
import { diffSinceCapture } from '../git/changes.ts';
import { compareCaptures } from '../git/diff.ts';
import { openWorkingTree } from '../git/working-tree.ts';
import type { TaskPaths } from '../storage/task-paths.ts';
import { readCaptureFile } from './capture-file.ts';
import { readLastCapture, saveLastCapture } from './last-capture.ts';
import { raceAbort } from './race-abort.ts';
import type { ArtifactRepository, RoundRecord } from './repository.ts';
import { expireOldDiffs, readDiff, saveDiff } from './stored-diffs.ts';
import { diffAndRecordChanges, storeRoundStart } from './undo-records.ts';
import { UndoStore } from './undo-store.ts';

/** The maximum number of paths in an `Outline`, which the Markdown export lists. */
const MAX_OUTLINED_FILES = 20;

/** Delays `retainCapture`, so that its Git processes do not slow down the delivery that follows a capture. */
const RETAIN_DELAY_MS = 50;

const getStoresDirectory = (task: TaskPaths) => join(task.directory, 'captures');
const getStorePath = (task: TaskPaths, round: string) => join(getStoresDirectory(task), round);

type CapturePhase = 'start' | 'end' | 'release';

const readCapture = (store: string, phase: CapturePhase) => readCaptureFile(join(store, `${phase}.json`));

const createOutline = (diff: Diff) => ({
  size: describeSize(diff),
  total: diff.total,
  paths: diff.files.slice(0, MAX_OUTLINED_FILES).map(({ path }) => path),
  changes: diff.files.slice(0, MAX_OUTLINED_FILES).map(({ status, oldPath }) => ({ status, oldPath })),
});

const canStartCapture = (record: RoundRecord, delivery: string) =>
  record.endedAt === undefined && record.capture !== 'complete' && (record.delivery ?? delivery) === delivery;

type CaptureStep = (record: RoundRecord, signal: AbortSignal) => Promise<Partial<RoundRecord>>;

/** The mutex of a Task's capture steps. Requests are granted in order. */
const withStepLock = <Result>(task: string, action: () => Result | Promise<Result>): Promise<Result> =>
  withMutex(`capture-step:${task}`, action);

/** Object copying and cleanup use a separate mutex, so that they never block a round. */
const withMaintenanceLock = (task: string, action: () => unknown): Promise<unknown> =>
  withMutex(`capture-maintenance:${task}`, action);

export class CaptureService {
  readonly #records: ArtifactRepository;
  /** Each Task's remaining diff quota. Recounting stats every file, so it happens only when this value is negative. */
  readonly #remainingBytes = new Map<string, number>();
  /** Aborts the steps that each Task has queued so far. */
  readonly #controllers = new Map<string, AbortController>();

  constructor(records: ArtifactRepository) {
    this.#records = records;
  }

  /**
   * Captures the round's start. A repeat for the same `delivery` replaces the capture. A resent instruction keeps the
   * first capture, because the executor may have started editing.
   */
  captureStart(task: TaskPaths, round: string, delivery: string): Promise<void> {
    return this.#runStep(task, round, async (record, signal) => {
      if (!canStartCapture(record, delivery)) return {};
      const startedAt = Date.now();
      const undoStore = new UndoStore(task);
      await raceAbort(signal, async () =>
        storeRoundStart(task.cwd, undoStore, await this.#takeCapture(task, round, 'start', signal)),
      );
      this.#scheduleMaintenance(task, () => undoStore.withLock(() => undoStore.prune()));
      this.#scheduleMaintenance(task, () => this.#deleteStaleStores(task, round));
      return { capture: 'open', failure: null, cwd: task.cwd, startedAt, delivery };
    });
  }

  /** Stores the round's diff. With `laterEdits`, the edits from now until `release` are collected as a second diff. */
  captureEnd(task: TaskPaths, round: string, laterEdits?: LaterEdits): Promise<void> {
    return this.#runStep(task, round, async ({ capture: state }, signal) => {
      if (state !== 'open') return {};
      const diff = await raceAbort(signal, () => this.#recordRound(task, round, signal));
      await this.#storeDiff(task, { round, part: 'round' }, diff);

      if (!laterEdits) this.#deleteStore(task, round);
      return {
        capture: 'complete',
        awaitsVerdict: laterEdits !== undefined,
        // After a cancellation the executor may keep writing, so the overlap interval stays open.
        ...(laterEdits !== 'afterCancellation' && this.#endInterval(task, round)),
        outline: createOutline(diff),
      };
    });
  }

  /** Ends the round's capture in whatever state it is, stores the later edits, and accepts no further `start`. */
  async releaseCapture(task: TaskPaths, round: string): Promise<void> {
    const ended = this.captureEnd(task, round);
    const released = this.#runStep(task, round, async ({ awaitsVerdict, endedAt }, signal) => {
      const interval = endedAt === undefined ? this.#endInterval(task, round) : {};
      if (!awaitsVerdict) return interval;
      const diff = await raceAbort(signal, () => this.#diffSince(task, round, 'end'));
      if (diff.total > 0) await this.#storeDiff(task, { round, part: 'later' }, diff);
      // Only a cancellation leaves the interval open. The edits after it are the executor's, so Undo reverses them too.
      if (diff.total > 0 && endedAt === undefined)
        await raceAbort(signal, () => this.#recordRound(task, round, signal, 'release'));
      this.#deleteStore(task, round);
      return { ...interval, awaitsVerdict: false, laterOutline: createOutline(diff) };
    });
    await Promise.all([ended, released]);
  }

  /** Fails every capture of the Task that is running or queued: each would record the working tree too late. */
  abortPending(task: string, error: Error): void {
    this.#controllers.get(task)?.abort(error);
    this.#controllers.delete(task);
  }

  /** Fails the start capture for `delivery`, whether it has finished, is running or has not begun. */
  failStart(task: TaskPaths, round: string, delivery: string, error: Error): Promise<void> {
    return this.#runStep(task, round, (record) =>
      canStartCapture(record, delivery) ? Promise.reject(error) : Promise.resolve({}),
    );
  }

  /** Returns the round's record after any capture in progress has finished, so that it is never stale. */
  async getArtifacts(task: TaskPaths, round: string): Promise<RoundEvidence> {
    const record = await withStepLock(task.id, () => this.#records.get(task.id, round));
    return record.endedAt === undefined ? { ...record, overlaps: this.#records.listOverlaps(task.id, round) } : record;
  }

  /** True if the diff of `part` is still computed from the current working tree. */
  isLive(task: TaskPaths, round: string, part: DiffScope['part']): boolean {
    const { capture: state, awaitsVerdict } = this.#records.get(task.id, round);
    return part === 'round' ? state === 'open' : awaitsVerdict;
  }

  /** Returns the live or stored diff of `part`, or null if the round has none. */
  async getDiff(task: TaskPaths, round: string, part: DiffScope['part']): Promise<Diff | null> {
    if (await withStepLock(task.id, () => this.isLive(task, round, part))) {
      try {
        return await this.#diffSince(task, round, part === 'round' ? 'start' : 'end');
      } catch (error) {
        // If the diff is no longer live, its captures were deleted concurrently, and the stored diff applies.
        if (this.isLive(task, round, part)) throw error;
      }
    }

    const { capture: state, laterOutline } = this.#records.get(task.id, round);
    if (part === 'later' && !laterOutline?.total && (state === 'open' || state === 'complete')) {
      return { files: [], total: 0 };
    }
    return state === 'complete' ? readDiff(task, { round, part }) : null;
  }

  /** Clears a deleted Task's state. Resolves when no more writes to its directory are pending. */
  async clearTask(task: string): Promise<void> {
    await withStepLock(task, () => this.#controllers.delete(task));
    await withMaintenanceLock(task, () => this.#remainingBytes.delete(task));
  }

  /** Runs `step` and stores its changes. An error is stored in the record's `failure`, and the round continues. */
  #runStep(task: TaskPaths, round: string, step: CaptureStep): Promise<void> {
    const { signal } = this.#controllers.getOrInsertComputed(task.id, () => new AbortController());
    return withStepLock(task.id, async () => {
      const record = this.#records.get(task.id, round);
      const changes = await step(record, signal).catch((error: unknown): Partial<RoundRecord> => {
        this.#deleteStore(task, round);
        const state = record.capture === 'complete' ? 'complete' : 'failed';
        return {
          capture: state,
          endedAt: record.endedAt ?? Date.now(),
          awaitsVerdict: false,
          failure: getErrorCause(error),
        };
      });
      this.#records.update(task.id, round, changes);
    });
  }

  #endInterval(task: TaskPaths, round: string): Partial<RoundRecord> {
    return { endedAt: Date.now(), overlaps: this.#records.listOverlaps(task.id, round) };
  }

  async #takeCapture(
    task: TaskPaths,
    round: string,
    phase: CapturePhase,
    signal: AbortSignal,
    baseCapture?: Capture,
  ): Promise<Capture> {
    const store = getStorePath(task, round);
    const tree = await openWorkingTree(task.cwd);
    signal.throwIfAborted();
    const capture = await captureWorkingTree(tree, store, baseCapture, baseCapture ?? (await readLastCapture(task)));
    signal.throwIfAborted();
    await Promise.all([
      writeFile(join(store, `${phase}.json`), JSON.stringify(capture)),
      saveLastCapture(task, capture),
    ]);
    // A subtask's own branch keeps its objects, and copying them would cost a whole tree for each subtask.
    if (task.subtask) return capture;
    // The delay starts at the end of this step, so it adds nothing when the maintenance queue is backlogged.
    const retainDelay = withStepLock(task.id, () => {}).then(() => sleep(RETAIN_DELAY_MS));
    this.#scheduleMaintenance(task, () => retainDelay.then(() => retainCapture(store, tree, capture, baseCapture)));
    return capture;
  }

  /** Captures the working tree, saves the round's record for Undo, and returns the diff since the round's start. */
  async #recordRound(task: TaskPaths, round: string, signal: AbortSignal, phase: CapturePhase = 'end'): Promise<Diff> {
    const store = getStorePath(task, round);
    const start = await readCapture(store, 'start');
    const end = await this.#takeCapture(task, round, phase, signal, start);
    return diffAndRecordChanges(task.cwd, new UndoStore(task), round, await compareCaptures(store, start, end));
  }

  async #storeDiff(task: TaskPaths, scope: Required<DiffScope>, diff: Diff): Promise<void> {
    const bytes = await saveDiff(task, scope, diff);
    this.#scheduleMaintenance(task, async () => {
      const estimatedRemainingBytes = (this.#remainingBytes.get(task.id) ?? 0) - bytes;
      this.#remainingBytes.set(task.id, estimatedRemainingBytes);
      if (estimatedRemainingBytes >= 0) return;

      const { expired, remainingBytes } = await expireOldDiffs(task);
      this.#remainingBytes.set(task.id, remainingBytes);
      for (const expiredRound of expired) this.#records.update(task.id, expiredRound, { capture: 'expired' });
    });
  }

  async #diffSince(task: TaskPaths, round: string, phase: CapturePhase): Promise<Diff> {
    const store = getStorePath(task, round);
    return diffSinceCapture(task.cwd, task.createTempPath(), store, await readCapture(store, phase));
  }

  /**
   * Ignores errors: a failed `job` only leaks disk space or leaves objects unretained, which a later capture reports.
   */
  #scheduleMaintenance(task: TaskPaths, job: () => Promise<unknown>): void {
    withMaintenanceLock(task.id, job).catch(() => {});
  }

  #deleteStore(task: TaskPaths, round: string): void {
    this.#scheduleMaintenance(task, () => rm(getStorePath(task, round), { recursive: true, force: true }));
  }

  /** Deletes the object stores of finished rounds other than `round`, which a crash can leave behind. */
  async #deleteStaleStores(task: TaskPaths, round: string): Promise<void> {
    for (const otherRound of await readdir(getStoresDirectory(task))) {
      const { capture: state, awaitsVerdict } = this.#records.get(task.id, otherRound);
      const isStale = otherRound !== round && state !== 'none' && state !== 'open' && !awaitsVerdict;
      if (isStale) await rm(getStorePath(task, otherRound), { recursive: true, force: true });
    }
  }
}
