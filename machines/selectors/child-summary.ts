/** Selects what a child Task reports to its parent. */
import { blockerCatalog } from '../blocker-catalog.ts';
import { getSingletonActor, type System } from '../engine/system.ts';
import { getOutcomeNotice } from '../round/guards.ts';
import type { ChildSummary } from '../subtask/events.ts';
import { selectBlockers } from './blockers.ts';
import { isActive, type DerivedState } from './derived-state.ts';
import { selectLimit, selectPhase } from './phase.ts';

function selectOutcome(derived: DerivedState): ChildSummary['outcome'] {
  if (derived.round === null || derived.round.isCollectingArtifacts) return null;
  const { status } = derived.round;
  return (
    getOutcomeNotice(derived) ?? (status === 'CHANGES_REQUESTED' || status === 'CANCELLED' ? 'needsInstruction' : null)
  );
}

export function selectChildSummary(system: System, derived: DerivedState): ChildSummary {
  const { check, questionCount } = getSingletonActor(system, 'round').context;
  const blockers = selectBlockers(system, derived);
  const phase = selectPhase(derived, blockers);
  return {
    directiveSequence: getSingletonActor(system, 'task').context.parentLink.receivedSequence,
    isActive: isActive(derived),
    agent: derived.slots.executor.agent,
    round: derived.round?.id ?? null,
    status: derived.round?.status ?? null,
    revision: derived.revision,
    outcome: selectOutcome(derived),
    questionCount,
    check,
    isCollectingArtifacts: derived.round?.isCollectingArtifacts ?? false,
    phase,
    blocker: (phase === 'blocked' && blockers.find(({ code }) => blockerCatalog[code].needsUser)?.code) || null,
    resetsAt: selectLimit(derived)?.resetsAt ?? null,
  };
}
