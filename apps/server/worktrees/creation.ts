import { join } from 'node:path';
import { getSingletonActor, isInState } from '#machines/engine/system';
import type { StoredTask, TaskRepository } from '../database/task-repository.ts';
import { discardWorktree } from '../git/discard-worktree.ts';
import { copyIncludedFiles } from '../git/included-files.ts';
import { addWorktree, resolveWorktreeNames } from '../git/worktree.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Submission } from '../runtime/apply.ts';
import type { EffectHandlers } from '../runtime/effects.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { getProjectContext, withProjectLock } from './project-context.ts';
import { initializeSubmodules } from './submodules.ts';

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  tasks: TaskRepository;
  projects: ProjectService;
}

const hasCreationEnded = ({ system, derived }: StoredTask) =>
  !derived.isProvisional || isInState(getSingletonActor(system, 'task'), 'lifecycle.provisional.awaitingRetry');

const getWorktreeRequest = ({ id, metadata }: StoredTask) => ({
  id,
  title: metadata.title,
  ...metadata.worktreeRequest,
});

/** The creation of a Task's worktree, and its rollback. */
export function createWorktreeCreation({ dataDirectory, runtime, tasks, projects }: Dependencies) {
  const parentDirectory = join(dataDirectory, 'worktrees');
  /** By Task id: the error of a failed creation, until the request that waits for it has thrown it. */
  const errors = new Map<string, unknown>();

  const effects = {
    async createWorktree({ task, resumed, commitResult }) {
      // The request ended with the server that received it, so no client knows of the Task.
      if (resumed) return commitResult({ type: 'worktree.failed' });
      try {
        const worktree = await withProjectLock(projects, task, (project) =>
          addWorktree(project, parentDirectory, getWorktreeRequest(task)),
        );
        // Without the Project's lock, because a clone can take minutes.
        const project = await getProjectContext(projects, task);
        const worktreeWarnings = [
          ...(await copyIncludedFiles(project, worktree.path)),
          ...(await initializeSubmodules(project, worktree.path)),
        ];
        const metadata = { worktree, worktreeWarnings, cwd: worktree.path };
        const needsSetup = projects.get(task.projectId).setup !== null;
        await commitResult({ type: 'worktree.created', needsSetup }, undefined, metadata);
      } catch (error) {
        errors.set(task.id, error);
        await commitResult({ type: 'worktree.failed' });
      }
    },

    async discardWorktree({ task, commitResult }) {
      try {
        await withProjectLock(projects, task, async (project) => {
          const names = await resolveWorktreeNames(project, parentDirectory, getWorktreeRequest(task));
          // The names hold only a prefix of the id, so a collision may be why the creation failed.
          if (tasks.listIdsInDirectory(names.path).length === 0)
            await discardWorktree(project, names, getWorktreeRequest(task));
        });
      } catch (error) {
        await commitResult({ type: 'worktree.failed' });
        throw error;
      }
      await commitResult({ type: 'worktree.removed' });
    },
  } satisfies Partial<EffectHandlers>;

  /** Submits the `create` event of `task`. Resolves once it is open, or throws the error once it is rolled back. */
  async function submitCreation(task: StoredTask, submission: Submission): Promise<StoredTask> {
    const { task: storedTask } = await runtime.executeCommand(task, submission);
    if (!storedTask.derived.isProvisional) return storedTask;

    const createdTask = await runtime.waitUntil(task.id, hasCreationEnded);
    const error = errors.get(task.id);
    if (errors.delete(task.id)) throw error;
    return createdTask;
  }

  return { effects, submitCreation };
}

export type WorktreeCreation = ReturnType<typeof createWorktreeCreation>;
