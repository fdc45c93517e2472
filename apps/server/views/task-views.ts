/** Builds a Task's API representation. It is derived from the charts, and contains no business rules. */
import { selectAgentName, selectTaskStatus } from '#machines/selectors/task-state';
import { getPermission, PREFLIGHT_OK, selectPermissions, selectRecovery } from '#machines/selectors/permissions';
import { getSingletonActor, isInState } from '#machines/engine/system';
import { slotsByMode } from '#machines/vocabulary';
import { selectBlockers } from '#machines/selectors/blockers';
import { AppError } from '#protocol/errors';
import type { PlannerInfo } from '#protocol/planner';
import { PullRequest } from '#protocol/pull-request';
import type { Agent } from '../agents/catalog.ts';
import type { Task } from '#protocol/task';
import type { SettingsService } from '../settings/service.ts';
import type { StoredTask, TaskMetadata, TaskRepository } from '../database/task-repository.ts';
import { getWorkingDirectory } from '../database/working-directory.ts';
import type { PortRepository } from '../database/port-repository.ts';
import type { TextRepository } from '../database/text-repository.ts';
import type { UsageRepository } from '../usage/repository.ts';
import { buildShellViews } from './shell-views.ts';
import { buildSubtaskViews } from './subtask-views.ts';
import type { ViewContext } from './context.ts';
import { buildBlockerView, buildDeliveryView } from './blocker-views.ts';
import { buildPhaseView, buildReadyView } from './phase-views.ts';
import { buildSlotView } from './slot-views.ts';

/** The directory of the Conversation that caused the conflict or could not be bound, if it is not the Task's. */
function getOtherDirectory({ metadata: { otherDirectory }, system }: StoredTask): TaskMetadata['otherDirectory'] {
  const { other, because } = getSingletonActor(system, 'conversation').context;
  return other === otherDirectory?.conversation || because === 'wrongProject' ? otherDirectory : undefined;
}

function getCurrentMerge({ metadata: { merge }, derived }: StoredTask): Task['merged'] {
  const isCurrent = merge && !merge.hasLaterCommit && (derived.round?.id ?? merge.round) === merge.round;
  return isCurrent ? { base: merge.base, commit: merge.commit } : null;
}

export class TaskViews {
  readonly #settings: SettingsService;
  readonly #context: ViewContext;
  readonly #usage: UsageRepository;
  readonly #ports: PortRepository;
  readonly #tasks: TaskRepository;
  /** The Conversation whose holder a Task's view names, by Task id. Only a conflict or a failed binding has one. */
  readonly #otherConversations = new Map<string, string>();
  /** Memoises each view, which is sent to the caller and to every stream client. */
  readonly #views = new WeakMap<StoredTask, Task>();

  constructor(
    settings: SettingsService,
    texts: TextRepository,
    usage: UsageRepository,
    ports: PortRepository,
    tasks: TaskRepository,
  ) {
    this.#tasks = tasks;
    this.#ports = ports;
    this.#settings = settings;
    this.#context = {
      texts,
      getAgentLabel: (name) => this.getAgentLabel(name),
      describePlanner: (task) => this.describePlanner(task),
    };
    this.#usage = usage;
  }

  get(task: StoredTask): Task {
    return this.#views.getOrInsertComputed(task, () => this.#buildTaskView(task));
  }

  /** As `get`, after a change to data that is not part of `task`. */
  rebuild(task: StoredTask): Task {
    this.#views.delete(task);
    return this.get(task);
  }

  /** The ids of the Tasks whose views depend on which Task holds `conversation`. */
  listDependentIds(conversation: string): string[] {
    return [...this.#otherConversations].flatMap(([id, other]) => (other === conversation ? id : []));
  }

  getAgentLabel(name: string): string {
    return this.#findAgent(name)?.label ?? name;
  }

  /** Null for a Custom Terminals Task. */
  describePlanner({ system }: StoredTask): PlannerInfo | null {
    if (getSingletonActor(system, 'task').context.mode === 'custom') return null;
    const name = selectAgentName(system, 'planner');
    const agent = this.#findAgent(name);
    const { resumeCommand = null, homeVariable = null } = agent?.adapter.conversation ?? {};
    return { label: agent?.label ?? name, resumeCommand, homeVariable };
  }

  #findOtherTaskId({ id, metadata, system }: StoredTask): string | null {
    const { other, because } = getSingletonActor(system, 'conversation').context;
    const conversation = other ?? (because === 'taken' ? metadata.takenConversation : undefined);
    if (conversation === undefined) {
      this.#otherConversations.delete(id);
      return null;
    }
    this.#otherConversations.set(id, conversation);
    return this.#tasks.findConversationHolder(conversation) ?? null;
  }

  #buildTaskView(task: StoredTask): Task {
    const { id, position, version, projectId, metadata, system, derived } = task;
    const taskActor = getSingletonActor(system, 'task');
    const identity = getSingletonActor(system, 'conversation').context;
    const round = getSingletonActor(system, 'round');
    const { mode } = taskActor.context;
    const selectedBlockers = selectBlockers(system, derived);
    const blockers = selectedBlockers.map((blocker) => buildBlockerView(this.#context, task, blocker));
    const phaseView = buildPhaseView(this.#context, task, selectedBlockers);
    const port = this.#ports.find(id) ?? null;
    const actions = selectPermissions(system, derived, metadata.worktree !== null);
    const otherTaskId = this.#findOtherTaskId(task);
    const record = getOtherDirectory(task)?.canContinue === false ? 'wrongProject' : 'valid';
    if (record !== 'valid' || otherTaskId !== null) {
      const preflightResult = { ...PREFLIGHT_OK, record, taken: otherTaskId !== null } as const;
      actions.handOver = getPermission(system, { type: 'handOver', preflightResult }, derived);
    }

    return {
      id,
      position,
      version,
      title: metadata.title,
      mode,
      machine: null,
      unreachable: null,
      forwardedPort: null,
      parentId: metadata.parent?.id ?? null,
      subtasks: buildSubtaskViews(task, this.#context.texts),
      projectId,
      cwd: getWorkingDirectory(metadata),
      rootDirectory: metadata.cwd,
      subdirectory: metadata.subdirectory ?? null,
      worktree: metadata.worktree,
      worktreeWarnings: (metadata.worktree && metadata.worktreeWarnings) ?? [],
      port,
      keptBranch: metadata.keptBranch ?? null,
      merged: getCurrentMerge(task),
      pullRequest: PullRequest.nullable().parse(metadata.pullRequest ?? null),
      createdAt: metadata.createdAt,
      state: derived.state,
      status: selectTaskStatus(derived),
      ...phaseView,
      diffSize: metadata.diffSize ?? null,
      revision: derived.revision,
      approveRounds: taskActor.context.parentLink.directive?.approveRounds ?? round.context.approveRounds,
      conversation: {
        state: mode === 'default' ? derived.conversation.state : 'unavailable',
        id: identity.id,
        other: identity.other,
        because: identity.because,
        otherDirectory: getOtherDirectory(task)?.path ?? null,
        otherTaskId,
        attested: identity.attestedSessionId === derived.slots.planner.session,
      },
      planner: this.describePlanner(task),
      slots: Object.fromEntries(slotsByMode[mode].map((slot) => [slot, buildSlotView(this.#context, task, slot)])),
      ...buildShellViews(task, this.#context.texts, port),
      round: derived.round && {
        id: derived.round.id,
        status: derived.round.status,
        delivery: derived.round.instruction?.state ?? null,
        interrupted: derived.round.interrupted,
        question: this.#context.texts.read(id, derived.round.question ?? undefined) ?? null,
        questionCount: round.context.questionCount,
        awaitsApproval: derived.round.awaitsApproval,
        check: isInState(round, 'artifacts.checking') ? 'running' : round.context.check,
      },
      usage: mode === 'custom' ? null : this.#usage.getTaskUsage(id, ...derived.subtasks.map(({ childId }) => childId)),
      paused: derived.paused ? (isInState(taskActor, 'deliveryQueue.paused.byUser') ? 'byUser' : 'byRoundLimit') : null,
      deliveries: derived.deliveries.flatMap((delivery) => buildDeliveryView(this.#context, task, delivery)),
      why: blockers[0] ?? buildReadyView(this.#context, task, phaseView),
      concerns: blockers,
      needsUser: blockers.some(({ needsUser }) => needsUser),
      recovery: selectRecovery(derived, actions.reopen),
      actions,
    };
  }

  /** Undefined if the settings no longer have the agent. */
  #findAgent(name: string): Agent | undefined {
    try {
      return this.#settings.getAgent(name, this.#settings.last);
    } catch (error) {
      if (error instanceof AppError) return undefined;
      throw error;
    }
  }
}
