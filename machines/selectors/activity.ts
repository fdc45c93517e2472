/** Predicates on what a Task's agents are doing. The charts and the phase share them. */
import type { AgentSlotName, SlotName } from '../vocabulary.ts';
import {
  hasUnreadNote,
  isAwaitingVerdict,
  isPending,
  isRoundInProgress,
  listPendingDeliveries,
  type DerivedSlot,
  type DerivedState,
} from './derived-state.ts';
import { hasBusySubtask } from './subtasks.ts';

/** The agent whose turn advances the Task. The other one may show a turn too, such as a tool call that waits. */
export const getResponsibleSlot = (derived: DerivedState): AgentSlotName =>
  isRoundInProgress(derived) && !derived.round?.question ? 'executor' : 'planner';

/** An agent owes a report or a verdict. */
export const isAnswerOwed = (derived: DerivedState): boolean =>
  isRoundInProgress(derived) || isAwaitingVerdict(derived);

export const isTurnRunning = ({ state, isInTurn }: DerivedSlot): boolean => state === 'READY' && isInTurn;

/**
 * True if any delivery of the instruction has left the queue, or if the executor read it through `status` and reported
 * WORKING.
 */
export const hasExecutorReceivedRound = ({ round, deliveries }: DerivedState): boolean =>
  round?.status === 'WORKING' ||
  deliveries.some(
    (each) => each.kind === 'instruction' && each.round === round?.id && !['queued', 'withdrawn'].includes(each.state),
  );

export const hasPendingMessage = ({ deliveries }: DerivedState): boolean =>
  deliveries.some((delivery) => delivery.slot === 'planner' && delivery.kind === 'message' && isPending(delivery));

/** The agent's last turn failed, and no continuation is pending. */
export const canRetry = ({ turnErrors }: DerivedState, slot: SlotName): boolean =>
  (turnErrors[slot]?.state ?? 'continuing') !== 'continuing';

export const isAtUsageLimit = (derived: DerivedState, slot: SlotName): boolean =>
  derived.turnErrors[slot]?.kind === 'usageLimit' && canRetry(derived, slot);

export const hasUnreadMessage = (derived: DerivedState): boolean =>
  hasPendingMessage(derived) || hasUnreadNote(derived);

/** Work on the user's request is running or pending. A launch and the turn that takes a role do not count. */
export function hasWork(derived: DerivedState): boolean {
  const slot = getResponsibleSlot(derived);
  return (
    isTurnRunning(derived.slots[slot]) ||
    derived.turnErrors[slot] !== undefined ||
    derived.round?.isCollectingArtifacts === true ||
    hasBusySubtask(derived) ||
    // The parent watches its own planner.
    (derived.isSubtask && slot === 'planner') ||
    listPendingDeliveries(derived, slot).some(({ kind }) => kind !== 'role')
  );
}

/** The executor stopped again after its reminder, with a background command. That may be its tests, or a server. */
export const awaitsBackgroundCommand = (derived: DerivedState): boolean =>
  getResponsibleSlot(derived) === 'executor' &&
  derived.round?.isReminded === true &&
  derived.slots.executor.hasBackgroundCommand &&
  !derived.slots.executor.interrupted;

/** `unreadable` means that the responsible agent's screen does not show whether it will go on. */
export function classifyActivity(derived: DerivedState): 'active' | 'unreadable' | 'quiet' {
  const { state, screen, dialog } = derived.slots[getResponsibleSlot(derived)];
  const isActive =
    hasWork(derived) ||
    derived.state === 'STARTING' ||
    derived.hasTerminalPrompt ||
    isTurnRunning(derived.slots.executor) ||
    (screen === 'dialog' && dialog !== 'picker');
  if (isActive) return 'active';
  if (awaitsBackgroundCommand(derived)) return 'unreadable';
  return state === 'READY' && screen !== 'idle' && screen !== 'draft' ? 'unreadable' : 'quiet';
}

export const isAgentIdle = (derived: DerivedState, slot: AgentSlotName): boolean =>
  derived.slots[slot].state === 'READY' &&
  derived.slots[slot].screen === 'idle' &&
  derived.turnErrors[slot] === undefined &&
  listPendingDeliveries(derived, slot).length === 0;

/** After an interrupt, a pause or a delivery that may not have arrived, the next step is the user's. */
export const canRemind = (derived: DerivedState, slot: AgentSlotName): boolean =>
  !derived.paused &&
  !derived.slots[slot].interrupted &&
  derived.deliveries.findLast((delivery) => delivery.slot === slot)?.state !== 'uncertain';

/** Nothing will start a turn of the planner's. Unlike `isAgentIdle`, its screen may hold a draft. */
export const isPlannerFree = (derived: DerivedState): boolean =>
  derived.slots.planner.state === 'READY' &&
  !derived.slots.planner.isInTurn &&
  !derived.turnErrors.planner &&
  listPendingDeliveries(derived, 'planner').length === 0;
