/** Selects a Task's blockers from its charts. Their text is in `blocker-catalog.ts`. */
import { getDeliveryBlocker } from '../delivery/guards.ts';
import { blockerCatalog, type BlockerCode } from '../blocker-catalog.ts';
import { getResponsibleSlot, isAnswerOwed, isPlannerFree } from './activity.ts';
import { isAwaitingVerdict, isOpen, type DerivedState } from './derived-state.ts';
import { selectSubtaskBlockers } from './subtask-blockers.ts';
import { selectSession } from './task-state.ts';
import { selectSessionMessage, selectTurnBlockers } from './turn-blockers.ts';
import {
  findActor,
  listActors,
  getSingletonActor,
  isInState,
  type Actor,
  type ActorOf,
  type System,
} from '../engine/system.ts';
import { slotsByMode, type SlotName, type TextId } from '../vocabulary.ts';

export interface Blocker {
  code: BlockerCode;
  since: number;
  slot?: SlotName;
  delivery?: string;
  /** The name of a subtask. */
  subtask?: string;
  /** The id of the text with a failed launch's cause, a dialog's question, a CLI's error or an agent's last message. */
  detail?: TextId;
  /** When a usage limit resets. */
  until?: number;
}

/** When an actor last entered a state, in the whole chart or in one region. */
function getLastTransitionTime(actor: Actor | undefined, region = ''): number {
  const entries = Object.entries<number | undefined>(actor?.since ?? {}).filter(([path]) => path.startsWith(region));
  return Math.max(0, ...entries.map(([, at]) => at ?? 0));
}

function getClosedBlockerCode(system: System, derived: DerivedState): BlockerCode {
  if (derived.state === 'CLOSING') return 'closing';
  if (derived.state === 'ARCHIVED') return 'archived';
  if (derived.isRemovingWorktree) return 'removingWorktree';
  if (derived.isSubtask) return 'closedSubtask';
  if (derived.worktreeRemoved) return 'worktreeRemoved';
  if (getSingletonActor(system, 'task').context.mode === 'custom') return 'closedCustom';
  if (derived.conversation.state === 'conflict') return 'closedInConflict';
  return derived.conversation.id ? 'closed' : 'closedUnbound';
}

function getDownBlockerCode(slot: SlotName, derived: DerivedState): BlockerCode {
  const failed = derived.slots[slot].state === 'FAILED';
  if (slot === 'executor') return failed ? 'executorLaunchFailed' : 'executorExited';
  if (slot === 'planner' && derived.conversation.id) return failed ? 'plannerLaunchFailed' : 'plannerExited';
  if (slot === 'planner') return failed ? 'launchFailed' : 'plannerExitedUnbound';
  return failed ? 'terminalLaunchFailed' : 'terminalExited';
}

/** A role that is passed as an argument is uncertain only if the agent discarded it. */
function getRoleBlockerCode(slot: SlotName, derived: DerivedState): BlockerCode {
  if (derived.slots[slot].requiresRoleInput) return 'roleUncertain';
  if (slot === 'executor') return 'executorWithoutRole';
  // Restart Pair is refused once the user has opened a Conversation that the Task could bind.
  return derived.conversation.id ? 'roleUncertain' : 'plannerWithoutRole';
}

/** A limit menu needs no answer if its CLI continues by itself, or if a fallback may replace the agent. */
function isLimitMenuHandled(system: System, derived: DerivedState, slot: SlotName): boolean {
  if (derived.slots[slot].dialog !== 'limit') return false;
  const turnError = derived.turnErrors[slot];
  if (turnError?.state === 'limited' && turnError.continuesByItself) return true;
  return slot === 'executor' && isInState(getSingletonActor(system, 'task'), 'fallback.selecting');
}

/** A slot's blocker, with a `rank` in the order of the Task chart's states. */
function selectSlotBlockers(system: System, derived: DerivedState, slot: SlotName): (Blocker & { rank: number })[] {
  const { state, dialog, screen } = derived.slots[slot];
  const session = selectSession(system, slot);
  const since = getLastTransitionTime(findActor(system, `slot:${slot}`));
  const dialogText = dialog === null ? undefined : session?.context.dialogText;
  const detail = session?.context.failure ?? dialogText ?? undefined;
  const wait = (rank: number, code: BlockerCode) => [{ rank, code, since, slot, detail }];

  switch (state) {
    case 'EXITED':
    case 'FAILED':
      return wait(0, getDownBlockerCode(slot, derived));
    case 'ROLE_UNCERTAIN':
      return wait(1, getRoleBlockerCode(slot, derived));
    case 'AWAITING_INPUT':
      return wait(2, dialog ?? 'other');
    case 'OVERDUE':
      return wait(3, 'overdue');
    case 'LAUNCHING':
      return [{ rank: 4, code: 'launching', since, slot }];
    case 'STARTING':
      return wait(4, 'starting');
    default:
      // The user opens a picker, so it is a blocker only for a delivery that it holds up.
      return screen === 'dialog' && dialog !== 'picker' && !isLimitMenuHandled(system, derived, slot)
        ? [{ rank: 5, code: dialog ?? 'other', since: getLastTransitionTime(session), slot, detail }]
        : [];
  }
}

function selectRoundBlocker(system: System, derived: DerivedState): Blocker | undefined {
  const round = getSingletonActor(system, 'round');
  const { planner, executor } = derived.slots;
  const watched = getLastTransitionTime(round, 'idleWatchdog');

  if (derived.round?.awaitsApproval) return { code: 'awaitsApproval', since: getLastTransitionTime(round, 'status') };
  if (isInState(round, 'question.open')) {
    const code = isInState(round, 'question.open.unattended.flagged') ? 'questionUnanswered' : 'questionOpen';
    return { code, since: round.since['question.open'] ?? 0, slot: 'executor' };
  }
  if (isInState(round, 'artifacts.checking'))
    return { code: 'checking', since: getLastTransitionTime(round, 'artifacts') };
  if (isInState(round, 'idleWatchdog.executorIdle.flagged'))
    return {
      code: 'executorQuiet',
      since: watched,
      slot: 'executor',
      detail: selectSessionMessage(system, derived, 'executor'),
    };
  if (isInState(round, 'idleWatchdog.runningAfterCancel') && executor.isInTurn) {
    return { code: 'executorOverrun', since: watched, slot: 'executor' };
  }

  if (!isPlannerFree(derived) || derived.round?.isCollectingArtifacts) return undefined;
  const since = getLastTransitionTime(round, 'artifacts');
  const detail = selectSessionMessage(system, derived, 'planner');
  // A planner whose dispatch came before the new executor was ready is notified then.
  const awaitsExecutor =
    derived.state === 'STARTING' && isInState(getSingletonActor(system, 'task'), 'readyNotification.pending');
  if (round.context.interrupted && isInState(round, 'status.open') && !awaitsExecutor)
    return { code: 'roundInterrupted', since, slot: 'planner', detail };
  const isUnheard = isAwaitingVerdict(derived) && round.context.subscriberSessionId !== planner.session;
  if (isUnheard || isInState(round, 'idleWatchdog.plannerIdle.flagged'))
    return { code: 'roundUnreviewed', since, slot: 'planner', detail };
  return undefined;
}

/** The blocker of a delivery that is queued, uncertain or unsent. */
export function selectDeliveryBlocker(delivery: ActorOf<'delivery'>, derived: DerivedState): Blocker | undefined {
  const { id, slot, kind } = delivery.context;
  if (isInState(delivery, 'unsent'))
    return { code: 'messageUnsent', since: getLastTransitionTime(delivery), slot, delivery: id };
  const isInDoubt = isInState(delivery, 'uncertain.flagged') && kind !== 'role';
  const code = isInDoubt
    ? 'deliveryUncertain'
    : isInState(delivery, 'queued') && getDeliveryBlocker(delivery.context, derived);
  return code ? { code, since: getLastTransitionTime(delivery), slot, delivery: id } : undefined;
}

/** All blockers of the Task, the most urgent first. Empty for a READY Task with no blocked delivery. */
export function selectBlockers(system: System, derived: DerivedState): Blocker[] {
  const task = getSingletonActor(system, 'task');
  if (!isOpen(derived))
    return [{ code: getClosedBlockerCode(system, derived), since: getLastTransitionTime(task, 'lifecycle') }];

  const conversation: Blocker[] = [];
  if (derived.conversation.state === 'conflict') {
    conversation.push({
      code: 'conflict',
      since: getLastTransitionTime(getSingletonActor(system, 'conversation')),
      slot: 'planner',
    });
  }
  const slots = slotsByMode[task.context.mode]
    .flatMap((slot) => selectSlotBlockers(system, derived, slot))
    .sort((a, b) => a.rank - b.rank);

  const others: (Blocker | false | undefined)[] = [
    conversation.length === 0 &&
      derived.conversation.showsOther && {
        code: 'otherConversation',
        since: getLastTransitionTime(selectSession(system, 'planner')),
        slot: 'planner',
      },
    derived.paused && {
      code: isInState(task, 'deliveryQueue.paused.byUser') ? 'paused' : 'roundLimit',
      since: getLastTransitionTime(task, 'deliveryQueue'),
    },
    ...selectTurnBlockers(system, derived),
    ...listActors(system, 'delivery')
      .map((delivery) => selectDeliveryBlocker(delivery, derived))
      .filter(
        (wait) => wait?.code !== 'paused' && wait?.code !== 'otherConversation' && wait?.code !== 'waitsForLimit',
      ),
    selectRoundBlocker(system, derived),
    ...selectSubtaskBlockers(system, derived),
  ];
  const rest = others.filter((wait) => wait !== false && wait !== undefined);
  rest.sort((a, b) => Number(blockerCatalog[b.code].needsUser) - Number(blockerCatalog[a.code].needsUser));
  const blockers = [...conversation, ...slots, ...rest];

  const stopTime = task.since['progress.stopped'];
  const isExplained = derived.state !== 'READY' || blockers.some(({ code }) => blockerCatalog[code].needsUser);
  if (stopTime !== undefined && isAnswerOwed(derived) && !isExplained)
    blockers.unshift({ code: 'stalled', since: stopTime, slot: getResponsibleSlot(derived) });
  return blockers;
}

export const getReadyTime = (system: System): number =>
  getLastTransitionTime(getSingletonActor(system, 'task'), 'lifecycle');
