import { existsSync, writeFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import type { TaskEvent } from '#machines/events';
import { getPermission } from '#machines/selectors/permissions';
import type { StoredTask, TaskRepository } from '../database/task-repository.ts';
import type { WatchService } from '../diffs/watch-service.ts';
import type { CaptureService } from '../rounds/capture-service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { isOrphanedSubtask } from '../runtime/subtask-rounds.ts';
import { getTaskDirectory, getTasksDirectory } from '../storage/directories.ts';

/**
 * The suffix of a marker file beside a Task's directory. It exists from before the rows' deletion until the
 * directory's.
 */
const MARKER_SUFFIX = '.deleting';

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  tasks: TaskRepository;
  captures: CaptureService;
  watchers: WatchService;
  removeFromSearchIndex: (id: string) => Promise<void>;
  removeSubtaskWorktree: (child: StoredTask) => Promise<void>;
}

/**
 * Deletes a Task's rows, then its files. A directory with no rows and no marker is kept: the database may be a backup.
 */
export class DeletionService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** The subtasks go first, with their worktrees, so that a crash leaves none without its parent. */
  async delete(id: string): Promise<StoredTask> {
    const { runtime, removeSubtaskWorktree } = this.#dependencies;
    const { system, derived, metadata } = runtime.get(id);
    if (getPermission(system, { type: 'delete', hasWorktree: metadata.worktree !== null }, derived).allowed) {
      for (const child of derived.subtasks.flatMap(({ childId }) => runtime.find(childId) ?? [])) {
        await removeSubtaskWorktree(child);
        await this.#deleteTask(child.id, true);
      }
    }
    return this.#deleteTask(id, isOrphanedSubtask(runtime, runtime.get(id)));
  }

  async #deleteTask(id: string, isWithParent: boolean): Promise<StoredTask> {
    const { dataDirectory, runtime } = this.#dependencies;
    const directory = getTaskDirectory(dataDirectory, id);
    if (existsSync(directory)) writeFileSync(directory + MARKER_SUFFIX, '', { mode: 0o600 });

    const event = ({ metadata }: StoredTask): TaskEvent => ({
      type: 'delete',
      hasWorktree: metadata.worktree !== null,
      ...(isWithParent && { isWithParent }),
    });
    return (await runtime.executeCommand(id, { event }).finally(() => this.#finishDeletion(id))).before;
  }

  /** Completes the deletions that were interrupted when an earlier server was killed. */
  async finishInterrupted(): Promise<void> {
    const names = await readdir(getTasksDirectory(this.#dependencies.dataDirectory)).catch(() => []);
    for (const markerName of names.filter((name) => name.endsWith(MARKER_SUFFIX)))
      await this.#finishDeletion(basename(markerName, MARKER_SUFFIX));
  }

  async #finishDeletion(id: string): Promise<void> {
    const { dataDirectory, tasks, captures, watchers, removeFromSearchIndex } = this.#dependencies;
    const directory = getTaskDirectory(dataDirectory, id);
    if (!tasks.getSummary(id)) {
      watchers.stop(id);
      await captures.clearTask(id);
      await rm(directory, { recursive: true, force: true });
      tasks.truncateWal();
      await removeFromSearchIndex(id);
    }
    await rm(directory + MARKER_SUFFIX, { force: true });
  }
}
