import type { TaskEvent } from '#machines/events';
import { isActive, isOpen } from '#machines/selectors/derived-state';
import { isSubtaskSettled } from '#machines/selectors/subtasks';
import { hasSessionEnded } from '#machines/selectors/task-state';
import { getSingletonActor, listActors } from '#machines/engine/system';
import type { CommandRunner } from '../commands/command-runner.ts';
import type { StoredTask } from '../database/task-repository.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { isOrphanedSubtask } from '../runtime/subtask-rounds.ts';
import type { Preflight } from './preflight.ts';

interface Dependencies {
  runtime: Runtime;
  commands: CommandRunner;
  preflight: Preflight;
}

/** The directive that the parent of the subtask `task` would send, if its record were readable. */
function createFinalDirective({ system, derived }: StoredTask, type: 'close' | 'archive'): TaskEvent {
  const lifecycle = type === 'archive' || derived.archived ? 'archived' : 'closed';
  return {
    type: 'parent.updated',
    sequence: getSingletonActor(system, 'task').context.parentLink.receivedSequence + 1,
    directive: { lifecycle, hasEnded: true, paused: false, approveRounds: false, plannerGeneration: 0 },
  };
}

/** Closes and archives Tasks. Each operation resolves when the Task's processes have exited. */
export class CloseService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async close(id: string, type: 'close' | 'archive'): Promise<StoredTask> {
    const { runtime, commands, preflight } = this.#dependencies;
    if (isOpen(runtime.get(id).derived)) await preflight.requireHost();
    const event = (current: StoredTask): TaskEvent =>
      isOrphanedSubtask(runtime, current) ? createFinalDirective(current, type) : { type };
    const { task } = await runtime.executeCommand(id, { event });
    const closedTask = await this.waitForProcessesToEnd(task);
    const taskIds = [id, ...task.derived.subtasks.map(({ childId }) => childId)];
    await Promise.all(taskIds.map((taskId) => commands.waitForExit(taskId)));
    return closedTask;
  }

  /** Closes the open Tasks of `project`, or of every Project if it is undefined. */
  closeAll(project?: string): Promise<StoredTask[]> {
    const { runtime } = this.#dependencies;
    const openTasks = runtime.active
      .filter(({ projectId }) => project === undefined || projectId === project)
      .filter(({ derived }) => isActive(derived) && !derived.archived)
      .filter((task) => !task.derived.isSubtask || isOrphanedSubtask(runtime, task));
    return Promise.all(openTasks.map(({ id }) => this.close(id, 'close')));
  }

  /** Waits only for the Sessions in this snapshot of `task`, because another client may already have reopened it. */
  waitForProcessesToEnd(task: StoredTask): Promise<StoredTask> {
    const sessionIds = new Set(listActors(task.system, 'session').map(({ context }) => context.session));
    return this.#dependencies.runtime.waitUntil(
      task.id,
      ({ system, derived }) =>
        listActors(system, 'session').every(
          (session) => hasSessionEnded(session) || !sessionIds.has(session.context.session),
        ) &&
        (isOpen(derived) || derived.subtasks.every(isSubtaskSettled)),
    );
  }
}
