import { getPermission } from '#machines/selectors/permissions';
import { AppError } from '#protocol/errors';
import type { RemovalPreview } from '#protocol/review';
import type { CommandRunner } from '../commands/command-runner.ts';
import type { StoredTask, TaskRepository } from '../database/task-repository.ts';
import type { WatchService } from '../diffs/watch-service.ts';
import { findKeptBranch, previewRemoval } from '../git/removal-preview.ts';
import type { ProjectContext } from '../git/user-git.ts';
import { isDirectory, removeWorktree, type Worktree } from '../git/worktree.ts';
import type { ProjectService } from '../projects/service.ts';
import type { EffectHandlers } from '../runtime/effects.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { getProjectContext, requireWorktree, withProjectLock } from './project-context.ts';

export interface RemovalDependencies {
  runtime: Runtime;
  tasks: TaskRepository;
  projects: ProjectService;
  commands: CommandRunner;
  watchers: WatchService;
  notifyFilesChanged: (task: string) => void;
}

const createInUseError = ({ metadata }: StoredTask) =>
  new AppError('WORKTREE_IN_USE', `The Task "${metadata.title}" is open in this worktree.`);

/** The removal of a worktree. Tasks share one after "Continue in a new Task", and each of them takes every event. */
export function createWorktreeRemoval(dependencies: RemovalDependencies) {
  const { runtime, tasks, projects, commands, watchers, notifyFilesChanged } = dependencies;
  /** By the worktree's path: why its latest removal failed, for the requests that wait for it. */
  const errors = new Map<string, unknown>();

  const listOwners = ({ path }: Worktree) =>
    tasks
      .listIdsInDirectory(path)
      .flatMap((id) => runtime.find(id) ?? [])
      .filter(({ metadata }) => metadata.worktree);

  function requireRemovable(worktree: Worktree): void {
    const event = { type: 'removeWorktree', token: '' } as const;
    for (const owner of listOwners(worktree)) {
      const permission = getPermission(owner.system, event, owner.derived);
      if (permission.allowed) continue;
      throw permission.code === 'WORKTREE_IN_USE' ? createInUseError(owner) : new AppError(permission.code);
    }
  }

  /** `token` is compared here, because the worktree can change while the effect waits for a lock or for a server. */
  async function removeIfUnchanged(project: ProjectContext, worktree: Worktree, token: string): Promise<void> {
    const owners = listOwners(worktree);
    const reopenedOwner = owners.find(({ derived }) => !derived.isRemovingWorktree);
    if (reopenedOwner) throw createInUseError(reopenedOwner);

    await Promise.all(owners.map(({ id }) => commands.waitForExit(id)));
    if ((await isDirectory(worktree.path)) && (await previewRemoval(project, worktree)).token !== token)
      throw new AppError('WORKTREE_CHANGED');
    await removeWorktree(project, worktree);
  }

  const effects = {
    async removeWorktree({ task, effect: { token }, commitResult }) {
      const worktree = requireWorktree(task);
      try {
        const keptBranch = await withProjectLock(projects, task, async (project) => {
          await removeIfUnchanged(project, worktree, token);
          return findKeptBranch(project, worktree).catch(() => null);
        });
        watchers.stop(task.id);
        await commitResult({ type: 'worktree.removed' }, undefined, { worktree: null, keptBranch });
      } catch (error) {
        // The effects of the other owners fail only as a consequence of the first failure.
        errors.getOrInsert(worktree.path, error);
        await commitResult({ type: 'worktree.failed' });
      }
      notifyFilesChanged(task.id);
    },
  } satisfies Partial<EffectHandlers>;

  async function previewLosses(task: StoredTask): Promise<RemovalPreview> {
    const worktree = requireWorktree(task);
    requireRemovable(worktree);
    return previewRemoval(await getProjectContext(projects, task), worktree);
  }

  /** Resolves when the worktree is gone. `token` is that of the preview that the user saw. */
  async function requestRemoval(task: StoredTask, token: string): Promise<StoredTask> {
    const worktree = requireWorktree(task);
    requireRemovable(worktree);
    errors.delete(worktree.path);

    // Anything but a hash matches no preview, and stays out of the log.
    const event = { type: 'removeWorktree', token: /^[\da-f]{64}$/.test(token) ? token : '' } as const;
    // Events that are submitted in one tick share a transaction.
    const results = await Promise.allSettled(
      listOwners(worktree).map(async ({ id }) => {
        await runtime.executeCommand(id, { event });
        await runtime.waitUntil(id, ({ derived }) => !derived.isRemovingWorktree);
      }),
    );
    const currentTask = runtime.get(task.id);
    if (currentTask.derived.worktreeRemoved) return currentTask;
    throw results.find((result) => result.status === 'rejected')?.reason ?? errors.get(worktree.path);
  }

  return { effects, previewLosses, requestRemoval };
}
