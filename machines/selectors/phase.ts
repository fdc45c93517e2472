/** Selects a Task's phase, which says what will advance it, and the details of each phase. */
import { blockerCatalog } from '../blocker-catalog.ts';
import { findActor, getSingletonActor, isInState, type System } from '../engine/system.ts';
import {
  slotsByMode,
  type AgentSlotName,
  type CheckOutcome,
  type Phase,
  type SlotName,
  type TextId,
  type WorkKind,
} from '../vocabulary.ts';
import { getResponsibleSlot, isAnswerOwed, isAtUsageLimit, isTurnRunning } from './activity.ts';
import type { Blocker } from './blockers.ts';
import { isAwaitingVerdict, isOpen, type DerivedState } from './derived-state.ts';
import { hasBusySubtask, listBusySubtasks, listOpenSubtasks } from './subtasks.ts';
import { selectSession } from './task-state.ts';

/** Who works, on what, and since when. `slot` is null for Tandem's own work. */
export interface Work {
  slot: SlotName | null;
  on: WorkKind;
  since: number;
}

/** The user paused the deliveries, and only a queued one would advance the Task. */
function isHeldByPause(derived: DerivedState): boolean {
  if (!derived.paused) return false;
  const slot = getResponsibleSlot(derived);
  const states = derived.deliveries
    .filter((each) => each.slot === slot && each.kind !== 'role')
    .map(({ state }) => state);
  const isSubtaskRunning = listBusySubtasks(derived).some(
    ({ state, child }) => state !== 'withChild' || child?.phase === 'working',
  );
  const hasHeldWork = states.includes('queued') || listOpenSubtasks(derived).length > 0;
  return hasHeldWork && !states.includes('typing') && !isTurnRunning(derived.slots[slot]) && !isSubtaskRunning;
}

/** The planner has nothing to do until one of its subtasks has an outcome. */
const waitsForSubtasks = (derived: DerivedState) =>
  hasBusySubtask(derived) &&
  !isAnswerOwed(derived) &&
  (derived.waitingCallId !== null || !isTurnRunning(derived.slots.planner));

export function selectPhase(derived: DerivedState, blockers: Pick<Blocker, 'code' | 'slot'>[]): Phase {
  if (!isOpen(derived)) return 'closed';
  if (blockers.some(({ code }) => blockerCatalog[code].needsUser)) return 'blocked';
  const { progress, round, slots } = derived;
  if (derived.hasTerminalPrompt || round?.isCollectingArtifacts) return 'working';
  if (progress === 'finished') return 'finished';

  const isLimited = blockers.some(
    ({ code, slot }) =>
      (code === 'plannerLimited' || code === 'executorLimited') &&
      (progress === 'unprompted' || slot === getResponsibleSlot(derived)),
  );
  const areSubtasksLimited =
    waitsForSubtasks(derived) && listBusySubtasks(derived).every(({ child }) => child?.phase === 'limited');
  if (isLimited || areSubtasksLimited) return 'limited';
  if (derived.state === 'STARTING') return 'working';
  if (isHeldByPause(derived)) return 'blocked';
  return progress === 'running' || isTurnRunning(slots.planner) || isTurnRunning(slots.executor)
    ? 'working'
    : 'waiting';
}

/** For a Task whose phase is `working`. */
export function selectWork(system: System, derived: DerivedState, blockers: Blocker[]): Work {
  const task = getSingletonActor(system, 'task');
  const round = getSingletonActor(system, 'round');
  const responsibleSlot = getResponsibleSlot(derived);

  const startingSlot = slotsByMode[task.context.mode].find((slot) => derived.slots[slot].state !== 'READY');
  if (startingSlot) {
    const { since } = findActor(system, `slot:${startingSlot}`) ?? {};
    return { slot: startingSlot, on: 'startup', since: since?.live ?? since?.launching ?? since?.replacing ?? 0 };
  }
  const checkStart = round.since['artifacts.checking'];
  if (checkStart !== undefined) return { slot: null, on: 'check', since: checkStart };
  const setupBlocker = blockers.find(({ code }) => code === 'waitsForSetup');
  if (setupBlocker)
    return { slot: null, on: 'setup', since: task.since['workingDirectory.settingUp'] ?? setupBlocker.since };
  const failureTime = task.since[`${responsibleSlot}Turn.failed`];
  if (failureTime !== undefined) return { slot: responsibleSlot, on: 'retry', since: failureTime };

  const roundStart = round.since['status.open'] ?? 0;
  if (responsibleSlot === 'executor') return { slot: 'executor', on: 'round', since: roundStart };
  if (derived.round?.question) return { slot: 'planner', on: 'question', since: round.since['question.open'] ?? 0 };
  if (isAwaitingVerdict(derived)) {
    const since = round.since['status.open.done'] ?? round.since['status.open.reviewing'] ?? roundStart;
    return { slot: 'planner', on: 'review', since };
  }
  if (derived.isSubtask) return { slot: null, on: 'parent', since: round.since['status.ended'] ?? roundStart };
  if (waitsForSubtasks(derived)) {
    const since = Math.min(...listBusySubtasks(derived).map(({ updatedAt }) => updatedAt));
    return { slot: null, on: 'subtasks', since };
  }
  const slot = slotsByMode.default.find((name) => isTurnRunning(derived.slots[name])) ?? 'planner';
  const since = Math.max(
    task.since['progress.running'] ?? task.since['terminalPrompt.pending'] ?? 0,
    round.since['status.ended'] ?? 0,
    selectSession(system, slot)?.since.running ?? 0,
  );
  return { slot, on: derived.progress === 'running' || derived.hasTerminalPrompt ? 'prompt' : 'startup', since };
}

/** When the agents last stopped or finished. Null while they have a request, and if they never had one. */
export function selectStopTime(system: System): number | null {
  const { since } = getSingletonActor(system, 'task');
  return since['progress.stopped'] ?? since['progress.finished.complete'] ?? null;
}

/** If both agents have reached a limit, that of the one whose turn it is. */
export function selectLimit(derived: DerivedState): { slot: AgentSlotName; resetsAt: number | null } | null {
  for (const slot of [getResponsibleSlot(derived), ...slotsByMode.default]) {
    const turnError = derived.turnErrors[slot];
    if (isAtUsageLimit(derived, slot))
      return { slot, resetsAt: turnError?.state === 'limited' ? turnError.resetsAt : null };
  }
  const resetTimes = listBusySubtasks(derived).flatMap(({ child }) => child?.resetsAt ?? []);
  return resetTimes.length > 0 ? { slot: 'executor', resetsAt: Math.min(...resetTimes) } : null;
}

/** The last check's outcome. A pass covers neither a later round that was never checked, nor a later Undo or Update. */
function selectLastCheck(system: System, hasCheck: boolean): CheckOutcome | null {
  const { current, count, check: roundCheck, earlierCheck } = getSingletonActor(system, 'round').context;
  const { treeEdits } = getSingletonActor(system, 'task').context;
  const edits = treeEdits?.round === (count === 0 ? '' : current?.id) ? treeEdits : undefined;
  const check = edits?.isChecked ? 'passed' : roundCheck;
  if (check === 'passed' && edits?.sources.length) return 'notRun';
  if (check !== null || (current === null && !edits)) return check;
  if (earlierCheck !== null && earlierCheck !== 'passed') return earlierCheck;
  return hasCheck ? 'notRun' : null;
}

/** `text` is the summary. */
export function selectResult(system: System): { text: TextId; check: CheckOutcome | null } | null {
  const task = getSingletonActor(system, 'task');
  const { result } = task.context;
  if (!result || !isInState(task, 'progress.finished.complete')) return null;
  return { text: result.text, check: selectLastCheck(system, result.hasCheck) };
}
