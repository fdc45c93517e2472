/** Selects the blockers of turns that ended with an error or a usage limit. */
import type { BlockerCode } from '../blocker-catalog.ts';
import { getSingletonActor, isInState, type System } from '../engine/system.ts';
import { slotsByMode, type AgentSlotName, type TextId } from '../vocabulary.ts';
import type { Blocker } from './blockers.ts';
import { isRoundInProgress, type DerivedState, type DerivedTurnError } from './derived-state.ts';

/** A finished Task needs neither agent, and an executor that has ended its round is not needed until the next. */
const isAgentNeeded = (derived: DerivedState, slot: AgentSlotName) =>
  derived.progress !== 'finished' && (slot === 'planner' || derived.round === null || isRoundInProgress(derived));

function getBlockerCode(error: DerivedTurnError, slot: AgentSlotName): BlockerCode | undefined {
  const { state, kind } = error;
  if (state === 'continuing') return undefined;
  if (state === 'backingOff') return 'backingOff';
  if (state === 'limited') return slot === 'planner' ? 'plannerLimited' : 'executorLimited';
  if (error.continuesByItself && error.resetsAt !== null) return 'notContinued';
  if (kind === 'usageLimit') return slot === 'planner' ? 'plannerOutOfQuota' : 'executorOutOfQuota';
  return kind === 'auth' ? 'signInFailed' : 'turnFailed';
}

export function selectTurnBlockers(system: System, derived: DerivedState): Blocker[] {
  const task = getSingletonActor(system, 'task');
  return slotsByMode.default.flatMap((slot): Blocker | [] => {
    const turnError = derived.turnErrors[slot];
    const code = turnError && isAgentNeeded(derived, slot) && getBlockerCode(turnError, slot);
    if (!code) return [];
    const since = task.since[`${slot}Turn.failed`] ?? 0;
    if (slot === 'executor' && isInState(task, 'fallback.selecting')) return { code: 'selectingFallback', since, slot };
    const until = turnError.state === 'limited' ? (turnError.resetsAt ?? undefined) : undefined;
    return { code, since, slot, until, detail: task.context.turns[slot].error?.text ?? undefined };
  });
}

/** The end of the last turn of the Session that `slot` runs now. */
export function selectSessionMessage(system: System, derived: DerivedState, slot: AgentSlotName): TextId | undefined {
  const { lastMessage } = getSingletonActor(system, 'task').context.turns[slot];
  return lastMessage?.session === derived.slots[slot].session ? lastMessage.text : undefined;
}
