import type { EventOf } from '#machines/events';
import { isDown } from '#machines/selectors/derived-state';
import { selectAgentName } from '#machines/selectors/task-state';
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { checkPreconditions } from '#machines/engine/step';
import { listActors, getSingletonActor, isInState } from '#machines/engine/system';
import { slotsByMode, type SlotName } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import type { Runtime } from '../runtime/runtime.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import type { SettingsService } from '../settings/service.ts';
import { findContinuationRoot } from '../conversations/continuation.ts';
import {
  getModelSelection,
  type StoredTask,
  type TaskMetadata,
  type TaskRepository,
} from '../database/task-repository.ts';
import type { CloseService } from './closing.ts';
import type { CreationService } from './creation.ts';
import { toLoggableUuid, type Preflight, type ResumeEvent } from './preflight.ts';

interface Dependencies {
  runtime: Runtime;
  tasks: TaskRepository;
  settings: SettingsService;
  supervisor: Supervisor;
  preflight: Preflight;
  creation: CreationService;
  closing: CloseService;
}

/**
 * The commands that relaunch a Task's terminals. Launch checks run only if the chart's preconditions pass, so that a
 * missing CLI does not mask the more useful precondition error.
 */
export class RecoveryService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** As `reopen`, but rejects if the executor to launch, `executor` or else the Task's own, is not in the settings. */
  async reopenWithExecutor(id: string, rawInput?: string, executor?: string): Promise<StoredTask> {
    const task = this.#dependencies.runtime.get(id);
    const conversation = rawInput && toLoggableUuid(rawInput);
    if (checkPreconditions(task.system, { type: 'reopen', conversation, preflightResult: PREFLIGHT_OK }))
      return this.reopen(id, rawInput);
    if (isDown(task.derived.slots.executor)) return this.reopen(id, rawInput, this.#resolveExecutor(task, executor));
    if (executor === undefined) return this.reopen(id, rawInput);
    throw new AppError('INVALID_INPUT', "executor: the Task's executor is running; use Replace executor.");
  }

  async reopen(
    id: string,
    rawInput?: string,
    executor?: string,
    metadata?: Partial<TaskMetadata>,
  ): Promise<StoredTask> {
    const task = this.#dependencies.runtime.get(id);
    const conversation = rawInput && toLoggableUuid(rawInput);
    // A missing executor does not block the planner's resume: its launch fails separately, with its own error.
    const slots: SlotName[] = isDown(task.derived.slots.planner) ? ['planner'] : [];
    const event = { type: 'reopen', conversation, executor, preflightResult: PREFLIGHT_OK } as const;
    const choosesDirectory =
      conversation && task.derived.conversation.id === null && !task.metadata.custom && slots.length > 0;
    if (!choosesDirectory)
      return this.#resume(task, event, conversation ?? task.derived.conversation.id, slots, metadata);

    const movedTask = await this.#dependencies.preflight.withConversationDirectory(task, conversation);
    return this.#resume(movedTask, event, conversation, slots, {
      ...metadata,
      subdirectory: movedTask.metadata.subdirectory,
    });
  }

  async returnToSaved(id: string): Promise<StoredTask> {
    const task = this.#dependencies.runtime.get(id);
    return this.#resume(task, { type: 'return', preflightResult: PREFLIGHT_OK }, task.derived.conversation.id, [
      'planner',
    ]);
  }

  /**
   * Returns the new Task, which starts in the other Conversation's directory. If that is in another working tree, such as
   * a worktree that the planner's CLI created, it is in that tree's Project. The old Task keeps its Conversation and its
   * conflict state.
   */
  async handOver(id: string): Promise<StoredTask> {
    const { runtime, preflight, creation, closing } = this.#dependencies;
    const task = runtime.get(id);
    const { metadata, system } = task;
    const conversation = task.derived.conversation.other ?? undefined;
    const { directory } = await preflight.locateConversation(task, conversation);
    const root = (directory && (await findContinuationRoot(this.#dependencies, task, directory))) ?? metadata.cwd;
    const isSameTree = root === metadata.cwd;

    const taskAtRoot = isSameTree ? task : { ...task, metadata: { ...metadata, cwd: root, subdirectory: undefined } };
    const checkedTask = await preflight.withConversationDirectory(taskAtRoot, conversation);
    await this.#resume(
      checkedTask,
      { type: 'handOver', preflightResult: PREFLIGHT_OK },
      conversation,
      slotsByMode.default,
    );
    await closing.waitForProcessesToEnd(task);

    const [planner, executor] = [selectAgentName(system, 'planner'), selectAgentName(system, 'executor')];
    const { model: plannerModel, effort: plannerEffort } = getModelSelection(metadata, 'planner', planner);
    const { model: executorModel, effort: executorEffort } = getModelSelection(metadata, 'executor', executor);
    const agents = { planner, plannerModel, plannerEffort, executor, executorModel, executorEffort };
    const { approveRounds } = getSingletonActor(system, 'round').context;
    const request = {
      title: creation.getUniqueTitle(task.projectId, metadata.title),
      ...agents,
      conversation,
      approveRounds,
      worktree: false,
    };
    return isSameTree
      ? creation.create({ ...request, project: task.projectId }, task)
      : creation.create({ ...request, project: root });
  }

  async restart(id: string, requestedExecutor?: string): Promise<StoredTask> {
    const { runtime, preflight } = this.#dependencies;
    const task = runtime.get(id);
    const { mode } = getSingletonActor(task.system, 'task').context;
    const event: EventOf<'restart'> = { type: 'restart' };
    if (mode === 'custom' && requestedExecutor !== undefined) throw new AppError('TASK_CUSTOM');
    if (!checkPreconditions(task.system, event)) {
      if (mode === 'default') event.executor = this.#resolveExecutor(task, requestedExecutor);
      for (const slot of slotsByMode[mode])
        await preflight.requireLaunchable(task, [slot], slot === 'executor' ? event.executor : undefined);
    }
    return (await runtime.executeCommand(id, { event })).task;
  }

  async restartEnded(id: string): Promise<StoredTask> {
    const { runtime, preflight } = this.#dependencies;
    const task = runtime.get(id);
    const event = { type: 'restartEnded' } as const;
    const slots = slotsByMode.custom.filter((slot) => isDown(task.derived.slots[slot]));
    if (!checkPreconditions(task.system, event)) await preflight.requireLaunchable(task, slots);
    return (await runtime.executeCommand(id, { event })).task;
  }

  async replaceExecutor(id: string, rawInput?: string): Promise<StoredTask> {
    const { runtime, settings, preflight } = this.#dependencies;
    const task = runtime.get(id);
    const event = { type: 'replaceExecutor' as const, agent: selectAgentName(task.system, 'executor') };
    if (!checkPreconditions(task.system, event)) {
      event.agent = settings.getAgent(rawInput ?? event.agent).name;
      await preflight.requireLaunchable(task, ['executor'], event.agent);
    }
    return (await runtime.executeCommand(id, { event })).task;
  }

  /** The first of `fallbackExecutors` that can be launched, and has no usage limit that this Task knows of. */
  async findFallbackExecutor(task: StoredTask): Promise<string | undefined> {
    const { settings, preflight } = this.#dependencies;
    const { limitedAgents } = getSingletonActor(task.system, 'task').context;
    const currentSettings = settings.readOrLast();

    for (const configuredName of currentSettings.fallbackExecutors) {
      try {
        const { name } = settings.getAgent(configuredName, currentSettings);
        if (limitedAgents.some(({ agent, resetsAt }) => agent === name && (resetsAt ?? Infinity) > Date.now()))
          continue;
        await preflight.requireLaunchable(task, ['executor'], name);
        return name;
      } catch (error) {
        if (!(error instanceof AppError)) throw error;
      }
    }
    return undefined;
  }

  /** Refreshes the screens of the running Sessions. Launches nothing and writes no input. */
  async continueStartup(id: string): Promise<StoredTask> {
    const { runtime, supervisor } = this.#dependencies;
    const running = listActors(runtime.get(id).system, 'session').filter((session) => isInState(session, 'running'));
    await runtime.executeCommand(id, { event: { type: 'continue' } });
    await Promise.all(running.map(({ context }) => supervisor.refreshScreen(context.session)));
    // An empty submission resolves after the screen events that were just queued.
    return (await runtime.executeCommand(id, {})).task;
  }

  /** The name of agent `requested`, if it differs from the Task's executor. Throws if the agent to launch is unknown. */
  #resolveExecutor(task: StoredTask, requested: string | undefined): string | undefined {
    const { settings } = this.#dependencies;
    const current = selectAgentName(task.system, 'executor');
    try {
      const { name } = settings.getAgent(requested ?? current, settings.readOrLast());
      return requested === undefined || name === current ? undefined : name;
    } catch (error) {
      if (!(error instanceof AppError) || error.code !== 'AGENT_UNKNOWN') throw error;
      const detail = requested === undefined ? `${error.detail} Name another executor for this Task.` : error.detail;
      throw new AppError(error.code, detail, null, { field: ['executor'] });
    }
  }

  async #resume(
    task: StoredTask,
    requestedEvent: ResumeEvent,
    conversation: string | null | undefined,
    slots: readonly SlotName[],
    metadata?: Partial<TaskMetadata>,
  ) {
    const { runtime, preflight } = this.#dependencies;
    if (!checkPreconditions(task.system, requestedEvent)) await preflight.requireLaunchable(task, slots);
    const event = await preflight.createEventFactory(
      task,
      requestedEvent,
      task.metadata.custom ? undefined : conversation,
    );
    const change = await runtime
      .executeCommand(task.id, { event, metadata })
      .catch(preflight.createHolderReporter(conversation))
      .catch((error: unknown) => preflight.rethrowWithDirectory(error, task, conversation));
    return change.task;
  }
}
