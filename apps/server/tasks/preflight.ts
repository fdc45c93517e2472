import { existsSync } from 'node:fs';
import { checkPreconditions } from '#machines/engine/step';
import type { EventOf } from '#machines/events';
import { isDown } from '#machines/selectors/derived-state';
import { selectAgentName } from '#machines/selectors/task-state';
import { isUuid, type SlotName } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import type { RecordLocation } from '../conversations/record-location.ts';
import type { ProjectService } from '../projects/service.ts';
import { resolveSubdirectory } from '../projects/subdirectory.ts';
import type { EventFactory } from '../runtime/apply.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Launcher } from '../sessions/launcher.ts';
import { parseTaskId, type Supervisor } from '../sessions/supervisor.ts';
import type { StoredTask, TaskRepository } from '../database/task-repository.ts';
import { getWorkingDirectory } from '../database/working-directory.ts';

interface Dependencies {
  runtime: Runtime;
  tasks: TaskRepository;
  projects: ProjectService;
  launcher: Launcher;
  supervisor: Supervisor;
}

/** An event that can resume a Conversation. */
export type ResumeEvent = EventOf<'create' | 'reopen' | 'return' | 'handOver'>;

/**
 * Returns '' unless `rawInput` is a UUID, to keep arbitrary input out of the log. The chart rejects '' as malformed.
 */
export const toLoggableUuid = (rawInput: string): string => (isUuid(rawInput) ? rawInput : '');

/** Checks of the host, programs and Conversation records that run before a command affects a terminal. */
export class Preflight {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async requireHost(): Promise<void> {
    const { supervisor } = this.#dependencies;
    if (supervisor.hostState.state === 'incompatible') await supervisor.reconcile();
    if (supervisor.hostState.state === 'incompatible') throw new AppError('HOST_INCOMPATIBLE');
    await supervisor.host.ping();
  }

  /** Throws if any of `slots` can't be launched. `agent` overrides the slot's current agent, for a replacement. */
  async requireLaunchable(task: StoredTask, slots: readonly SlotName[], agent?: string): Promise<void> {
    const { launcher, projects } = this.#dependencies;
    await this.requireHost();
    for (const slot of slots) await launcher.resolveProgram(task, slot, agent ?? selectAgentName(task.system, slot));
    // Restores a removed Project, so that its running Task is listed.
    await projects.open(task.projectId);
  }

  /** Checks the record of `conversation`, in the home of `planner`, against the working directory of `task`. */
  async locateConversation(
    task: StoredTask,
    conversation: string | null | undefined,
    planner?: string,
  ): Promise<RecordLocation> {
    if (!conversation) return { verdict: 'valid' };
    return this.#dependencies.launcher.checkRecord(
      task,
      planner ?? selectAgentName(task.system, 'planner'),
      conversation,
    );
  }

  /** Returns `task`, unsaved, with the working directory of `conversation`, if that is in its working tree. */
  async withConversationDirectory(task: StoredTask, conversation: string | undefined): Promise<StoredTask> {
    const { directory } = await this.locateConversation(task, conversation);
    if (directory === undefined) return task;
    return resolveSubdirectory(task.metadata.cwd, directory).then(
      (subdirectory) => ({ ...task, metadata: { ...task.metadata, subdirectory } }),
      () => task,
    );
  }

  /** Rethrows `error`. If it says that `conversation` belongs to another directory, it then names that directory. */
  async rethrowWithDirectory(error: unknown, task: StoredTask, conversation?: string | null): Promise<never> {
    if (!(error instanceof AppError) || error.code !== 'CONVERSATION_WRONG_PROJECT') throw error;
    const cwd = getWorkingDirectory(task.metadata);
    const { verdict, directory } = await this.locateConversation(task, conversation);
    // A valid record is refused only for a new worktree.
    if (verdict === 'valid')
      throw new AppError(error.code, `That Conversation belongs to ${cwd}, which a new worktree is not.`);
    if (directory === undefined) throw error;
    const detail = existsSync(directory)
      ? `That Conversation belongs to ${directory}, not to ${cwd}.`
      : `That Conversation belongs to ${directory}, which is gone. If its Project has moved, relocate the Project first.`;
    throw new AppError(error.code, detail);
  }

  /**
   * Returns a function that adds the preflight result for `conversation` to `event`. The runtime calls it inside its
   * transaction, so the lookup of the UUID's holder and its reservation are atomic.
   */
  async createEventFactory(
    task: StoredTask,
    event: ResumeEvent,
    conversation: string | null | undefined,
  ): Promise<EventFactory> {
    const { runtime, tasks } = this.#dependencies;
    const cwd = getWorkingDirectory(task.metadata);
    const { verdict: record, ownerPid } = await this.locateConversation(task, conversation);
    const launchesPlanner = event.type !== 'reopen' || isDown(task.derived.slots.planner);
    const isNewConversation = event.type === 'create' && !conversation;

    return () => {
      const holder = conversation ? tasks.findConversationHolder(conversation) : undefined;
      const isHeldByOtherTask = holder !== undefined && holder !== task.id;
      // An unreadable Task's Conversation may be resumed by another Task, once its terminals have ended.
      const isAbandoned = isHeldByOtherTask && !runtime.find(holder);
      const orphaned = !isNewConversation && this.#hasOrphan(cwd, holder);

      const checkedEvent = {
        ...event,
        preflightResult: { record, taken: isHeldByOtherTask && !isAbandoned, orphaned },
      };
      // The chart's preconditions come first, because they name the Task or the orphan that the process belongs to.
      if (ownerPid !== undefined && launchesPlanner && !checkPreconditions(task.system, checkedEvent))
        throw new AppError('CONVERSATION_IN_USE', `Its process id is ${ownerPid}.`);
      return isAbandoned ? { event: checkedEvent, abandonedTaskId: holder } : checkedEvent;
    };
  }

  /** Returns a function that rethrows its error. `CONVERSATION_TAKEN` gains the Task that holds `conversation`. */
  createHolderReporter(conversation: string | null | undefined): (error: unknown) => never {
    const { runtime, tasks } = this.#dependencies;
    return (error) => {
      const isTaken = error instanceof AppError && error.code === 'CONVERSATION_TAKEN';
      const holderId = isTaken && conversation && tasks.findConversationHolder(conversation);
      const holder = holderId && runtime.find(holderId);
      if (!isTaken || !holder) throw error;
      const task = { id: holder.id, title: holder.metadata.title };
      throw new AppError(error.code, `Task ${task.id} holds that Conversation.`, error.planner, { task });
    };
  }

  /** Whether an orphan in `cwd` blocks a resume. An unreadable Task's orphans block only its own Conversation. */
  #hasOrphan(cwd: string, holder: string | undefined): boolean {
    const { runtime, supervisor } = this.#dependencies;
    return supervisor.orphans.list().some((orphan) => {
      const owner = parseTaskId(orphan.sessionId);
      return orphan.cwd === cwd && (owner === holder || !runtime.unreadable.has(owner));
    });
  }
}
