/** Derives the shared state, and the public state names, from a Task's snapshots. */
import { isInPrompt } from '../delivery/setup.ts';
import {
  isLive,
  isOpen,
  formatSessionId,
  hasMatchingSlot,
  type DerivedDelivery,
  type DerivedState,
  type DerivedShell,
  type DerivedSlot,
  type DerivedSubtask,
  type DerivedTurnError,
} from './derived-state.ts';
import {
  findActor,
  listActors,
  getSingletonActor,
  isInState,
  type ActorOf,
  type ChartName,
  type StatePath,
  type System,
} from '../engine/system.ts';
import { getQualifiedRoundId } from '../subtask/guards.ts';
import { formatSubtaskName } from '../subtask/names.ts';
import type {
  Activity,
  AgentSlotName,
  ConversationState,
  DeliveryState,
  RoundStatus,
  ScreenKind,
  SlotName,
  SlotState,
  TaskState,
  TaskStatus,
} from '../vocabulary.ts';

/** Creates a selector for the name of the first state in `names` that is active in an actor. */
function createStateNameSelector<Name extends ChartName, Word>(words: Partial<Record<StatePath<Name>, Word>>) {
  const entries = Object.entries<Word | undefined>(words);
  return (actor: ActorOf<Name> | undefined) => actor && entries.find(([state]) => state in actor.since)?.[1];
}

const selectTaskState = createStateNameSelector<'task', TaskState>({
  'lifecycle.open.ready': 'READY',
  'lifecycle.open.starting': 'STARTING',
  'lifecycle.open.awaitingInput': 'AWAITING_INPUT',
  'lifecycle.open.partial': 'PARTIAL',
  'lifecycle.open.failed': 'FAILED',
  'lifecycle.inactive.closing': 'CLOSING',
  'lifecycle.archiving': 'CLOSING',
  'lifecycle.archived': 'ARCHIVED',
  'lifecycle.deleted': 'ARCHIVED',
});

const selectSetupState = createStateNameSelector<'task', DerivedState['setup']>({
  'workingDirectory.settingUp': 'running',
  'workingDirectory.setupInterrupted': 'interrupted',
});

const selectProgress = createStateNameSelector<'task', DerivedState['progress']>({
  'progress.running': 'running',
  'progress.stopped': 'stopped',
  'progress.finished': 'finished',
});

const createTurnStateSelector = (slot: AgentSlotName) =>
  createStateNameSelector<'task', DerivedTurnError['state']>({
    [`${slot}Turn.failed.backingOff`]: 'backingOff',
    [`${slot}Turn.failed.limited`]: 'limited',
    [`${slot}Turn.failed.needsUser`]: 'needsUser',
    [`${slot}Turn.failed`]: 'continuing',
  });
const turnStateSelectors = {
  planner: createTurnStateSelector('planner'),
  executor: createTurnStateSelector('executor'),
};

function selectTurnError(task: ActorOf<'task'>, slot: AgentSlotName): DerivedTurnError | undefined {
  const { error } = task.context.turns[slot];
  const state = error && turnStateSelectors[slot](task);
  if (!state) return undefined;
  return { state, kind: error.kind, resetsAt: error.resetsAt, continuesByItself: error.continuesByItself };
}

const selectSlotState = createStateNameSelector<'slot', SlotState>({
  'live.ready': 'READY',
  'live.startup.starting': 'STARTING',
  'live.startup.awaitingInput': 'AWAITING_INPUT',
  'live.startup.overdue': 'OVERDUE',
  'live.roleUncertain': 'ROLE_UNCERTAIN',
  launching: 'LAUNCHING',
  replacing: 'LAUNCHING',
  'down.exited': 'EXITED',
  'down.failed': 'FAILED',
  stopping: 'STOPPING',
  closed: 'CLOSED',
});

const selectProcessState = createStateNameSelector<'session', DerivedShell['process']>({
  running: 'running',
  launching: 'launching',
  stopping: 'stopping',
  ended: 'ended',
  failed: 'failed',
});

const selectConversationState = createStateNameSelector<'conversation', ConversationState>({
  'assigned.bound': 'bound',
  'assigned.reserved': 'reserved',
  'unbound.unavailable': 'unavailable',
  conflict: 'conflict',
});

const selectRoundStatus = createStateNameSelector<'round', RoundStatus>({
  'status.open.withExecutor.sent': 'SENT',
  'status.open.withExecutor.awaitingApproval': 'SENT',
  'status.open.withExecutor.working': 'WORKING',
  'status.open.done': 'DONE',
  'status.open.reviewing': 'REVIEWING',
  'status.ended.approved': 'APPROVED',
  'status.ended.changesRequested': 'CHANGES_REQUESTED',
  'status.ended.failed': 'FAILED',
  'status.ended.cancelled': 'CANCELLED',
});

const selectDeliveryState = createStateNameSelector<'delivery', DeliveryState>({
  submitted: 'submitted',
  typing: 'typing',
  returning: 'typing',
  uncertain: 'uncertain',
  unsent: 'withdrawn',
  withdrawn: 'withdrawn',
});

/** The latest Session that a slot launched. */
export function selectSession(system: System, slot: SlotName): ActorOf<'session'> | undefined {
  const session = findActor(system, `slot:${slot}`)?.context.session;
  return session ? findActor(system, `session:${session}`) : undefined;
}

/** The name of the agent that a slot runs, or will run next. A subtask's planner is its parent's. */
export const selectAgentName = (system: System, slot: SlotName): string =>
  findActor(system, `slot:${slot}`)?.context.agent ?? getSingletonActor(system, 'task').context.parent?.planner ?? '';

export const hasSessionEnded = (session: ActorOf<'session'>): boolean =>
  isInState(session, 'ended') || isInState(session, 'failed');

function selectSlot(system: System, name: SlotName): DerivedSlot {
  const slot = findActor(system, `slot:${name}`);
  const generation = slot?.context.generation ?? 0;
  const session = selectSession(system, name);
  const process = selectProcessState(session) ?? 'none';
  const running = process === 'running' ? session?.context : undefined;
  return {
    state: selectSlotState(slot) ?? null,
    agent: slot?.context.agent ?? '',
    generation,
    session: formatSessionId(getSingletonActor(system, 'task').context.id, name, generation),
    process,
    screen: running?.reading?.kind ?? 'unknown',
    dialog: running?.reading?.dialog ?? null,
    isInTurn: running?.reading?.kind === 'working' || running?.reading?.duringTurn === true,
    hasQueuedPrompt: running?.reading?.hasQueuedPrompt === true,
    hasBackgroundCommand: running?.reading?.hasBackgroundCommand === true,
    interrupted: running?.interrupted ?? false,
    isRoleLost: running?.isRoleLost ?? false,
    requiresRoleInput: running?.requiresRoleInput ?? false,
    startupSeconds: running?.startupSeconds ?? 0,
  };
}

const selectSlots = (system: System): DerivedState['slots'] => ({
  planner: selectSlot(system, 'planner'),
  executor: selectSlot(system, 'executor'),
  terminal1: selectSlot(system, 'terminal1'),
  terminal2: selectSlot(system, 'terminal2'),
});

const selectShells = (system: System): DerivedShell[] =>
  listActors(system, 'session').flatMap((actor) => {
    const { session, shellKind: kind } = actor.context;
    return kind ? { session, kind, process: selectProcessState(actor) ?? 'launching' } : [];
  });

function selectDelivery(delivery: ActorOf<'delivery'>): DerivedDelivery {
  const { id, slot, generation, kind, text, notice, round, by, question, uncertainty } = delivery.context;
  const isOffered =
    kind === 'message' &&
    slot === 'planner' &&
    (isInState(delivery, 'unsent') || isInState(delivery, 'uncertain.flagged'));
  return {
    id,
    slot,
    generation,
    kind,
    text,
    notice,
    round,
    isOffered,
    isInPrompt: isInState(delivery, 'uncertain.flagged') && isInPrompt(delivery.context),
    isLeftToUser: uncertainty === 'leftToUser' && isInState(delivery, 'uncertain.flagged'),
    includesRole: delivery.context.includesRole,
    by,
    question,
    outcomeIds: delivery.context.outcomeIds,
    state: selectDeliveryState(delivery) ?? 'queued',
  };
}

/** An actor is immutable, and most deliveries have ended, so each is derived once. */
const derivedDeliveries = new WeakMap<ActorOf<'delivery'>, DerivedDelivery>();

/** Ids are `d1`, `d2` and so on. */
const compareDeliveryIds = (a: DerivedDelivery, b: DerivedDelivery) =>
  a.id.length - b.id.length || (a.id < b.id ? -1 : 1);

const selectDeliveries = (system: System) =>
  listActors(system, 'delivery')
    .map((delivery) => derivedDeliveries.getOrInsertComputed(delivery, selectDelivery))
    .sort(compareDeliveryIds);

function selectSubtask({ context, value, since }: ActorOf<'subtask'>): DerivedSubtask {
  const { name, childId, title, agent, outcome, failure, child, queueIndex, sentSequence } = context;
  const regions = value as { status: string | object; child: DerivedSubtask['link'] };
  const state = (
    typeof regions.status === 'string' ? regions.status : Object.keys(regions.status)[0]
  ) as DerivedSubtask['state'];
  return {
    name,
    childId,
    title,
    agent,
    outcome,
    failure,
    child,
    queueIndex,
    sentSequence,
    state,
    link: regions.child,
    round: getQualifiedRoundId(context),
    updatedAt: Math.max(context.receivedAt, since[`status.${state}`] ?? 0),
  };
}

const derivedSubtasks = new WeakMap<ActorOf<'subtask'>, DerivedSubtask>();

/** Subtasks are numbered from 1, and are never removed. */
function selectSubtasks(system: System): DerivedSubtask[] {
  const subtasks: DerivedSubtask[] = [];
  for (let actor; (actor = findActor(system, `subtask:${formatSubtaskName(subtasks.length + 1)}`));)
    subtasks.push(derivedSubtasks.getOrInsertComputed(actor, selectSubtask));
  return subtasks;
}

/** `slots` and `shells` depend only on the slot and Session actors, and the others only on the actors of their name. */
export type UnchangedParts = Partial<Pick<DerivedState, 'slots' | 'shells' | 'deliveries' | 'subtasks'>>;

export function selectDerivedState(system: System, unchanged: UnchangedParts = {}): DerivedState {
  const task = getSingletonActor(system, 'task');
  const conversationActor = getSingletonActor(system, 'conversation');
  const round = getSingletonActor(system, 'round');
  const { id, other } = conversationActor.context;
  const { current, interrupted, revision } = round.context;

  const {
    slots = selectSlots(system),
    shells = selectShells(system),
    deliveries = selectDeliveries(system),
    subtasks = selectSubtasks(system),
  } = unchanged;
  const titlePrefix = isLive(slots.planner) ? selectSession(system, 'planner')?.context.titlePrefix : null;
  const state = selectTaskState(task) ?? 'CLOSED';
  const status = selectRoundStatus(round);

  return {
    state,
    archived: state === 'ARCHIVED' || 'lifecycle.archiving' in task.since,
    paused: 'deliveryQueue.paused' in task.since,
    isProvisional: 'lifecycle.provisional' in task.since,
    setup: selectSetupState(task) ?? null,
    gitAction: task.context.gitAction,
    isRemovingWorktree: 'workingDirectory.removing' in task.since,
    worktreeRemoved: 'workingDirectory.removed' in task.since,
    slots,
    shells,
    turnErrors: { planner: selectTurnError(task, 'planner'), executor: selectTurnError(task, 'executor') },
    progress: selectProgress(task) ?? 'unprompted',
    hasTerminalPrompt: 'terminalPrompt.pending' in task.since,
    isPlannerRoleMissing: 'plannerRole.missing' in task.since,
    conversation: {
      state: selectConversationState(conversationActor) ?? 'identifying',
      id,
      other,
      showsOther: Boolean(id && titlePrefix && !id.startsWith(titlePrefix)),
    },
    revision,
    waitingCallId: round.context.waitingCallId,
    round:
      current && status
        ? {
            id: current.id,
            status,
            interrupted,
            isCollectingArtifacts: !isInState(round, 'artifacts.inProgress') && !isInState(round, 'artifacts.complete'),
            awaitsApproval: !interrupted && isInState(round, 'status.open.withExecutor.awaitingApproval'),
            question: round.context.question,
            isReminded: isInState(
              round,
              isInState(round, 'status.open.withExecutor') ? 'reminder.executor' : 'reminder.planner',
            ),
            instruction: deliveries.findLast(
              (delivery) => delivery.kind === 'instruction' && delivery.round === current.id,
            ),
          }
        : null,
    deliveries,
    isSubtask: task.context.mode === 'subtask',
    subtasks,
    approveRounds: round.context.approveRounds,
    parallelLimit: task.context.parallelLimit,
    roundLimit: task.context.roundLimit,
    unattendedRoundCount: task.context.unattendedRoundCount,
  };
}

export function selectTaskStatus(derived: DerivedState): TaskStatus {
  if (!isOpen(derived)) return 'CLOSED';
  if (hasMatchingSlot(derived, ({ state }) => state === 'FAILED' || state === 'ROLE_UNCERTAIN')) return 'ERROR';
  if (hasMatchingSlot(derived, ({ state }) => state === 'AWAITING_INPUT')) return 'AWAITING_INPUT';
  if (hasMatchingSlot(derived, ({ state }) => state === 'LAUNCHING' || state === 'STARTING' || state === 'OVERDUE'))
    return 'STARTING';
  const live = Object.values(derived.slots).filter(isLive).length;
  return live === (derived.isSubtask ? 1 : 2) ? 'RUNNING' : live === 1 ? 'DEGRADED' : 'EXITED';
}

const activities: Record<ScreenKind, Activity> = {
  idle: 'idle',
  draft: 'idle',
  working: 'working',
  dialog: 'blocked',
  loading: 'unknown',
  unknown: 'unknown',
};

export function selectActivity({ slots, waitingCallId }: DerivedState, name: SlotName): Activity | null {
  const slot = slots[name];
  if (!isLive(slot)) return null;
  if (name === 'planner' && waitingCallId && slot.screen !== 'dialog') return 'waiting';
  return slot.isInTurn ? 'working' : activities[slot.screen];
}
