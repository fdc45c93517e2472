/** Predicates on a parent's subtasks: the two queues, and the outcomes that the planner has to be told. */
import type { SubtaskOutcome } from '../subtask/setup.ts';
import type { SubtaskStatus } from '../vocabulary.ts';
import {
  isAwaitingVerdict,
  isLive,
  isOpen,
  isPending,
  listSessionDeliveries,
  roundCoversEdits,
  type DerivedState,
  type DerivedSubtask,
} from './derived-state.ts';

export const hasSubtaskEnded = ({ state }: DerivedSubtask): boolean => state === 'integrated' || state === 'cancelled';

export const listOpenSubtasks = ({ subtasks }: DerivedState): DerivedSubtask[] =>
  subtasks.filter((subtask) => !hasSubtaskEnded(subtask));

/** The child has applied the latest directive and has no processes, or there is no child. */
export const isSubtaskSettled = ({ link, child, sentSequence }: DerivedSubtask): boolean =>
  link === 'present' ? child?.directiveSequence === sentSequence && !child.isActive : link !== 'creating';

export function getSubtaskStatus({ state, outcome }: DerivedSubtask): SubtaskStatus {
  if (state === 'starting') return 'queued';
  if (state === 'approved') return 'integrating';
  if (state === 'preparing') return 'working';
  if (state === 'withChild') return outcome === null || outcome.kind === 'question' ? 'working' : 'reported';
  return state;
}

/** The queued subtask that has a free slot. A subtask holds its slot until it is integrated or cancelled. */
function findNextQueued(derived: DerivedState): DerivedSubtask | undefined {
  if (!isOpen(derived) || derived.paused) return undefined;
  const open = listOpenSubtasks(derived);
  const runningCount = open.filter(({ state }) => state !== 'queued').length;
  return runningCount < derived.parallelLimit ? open.find(({ state }) => state === 'queued') : undefined;
}

export const findNextToStart = (derived: DerivedState): DerivedSubtask | undefined =>
  derived.unattendedRoundCount < derived.roundLimit ? findNextQueued(derived) : undefined;

/** The head of the merge queue, if the parent's working tree is free for it. */
export function findNextToIntegrate(derived: DerivedState): DerivedSubtask | undefined {
  if (!isOpen(derived) || derived.gitAction || derived.setup || roundCoversEdits(derived)) return undefined;
  return derived.subtasks
    .filter(({ state, child }) => state === 'approved' && !child?.isCollectingArtifacts)
    .toSorted((a, b) => a.queueIndex - b.queueIndex)[0];
}

/** The subtasks that will have an outcome without any call of the planner's. */
export const listBusySubtasks = (derived: DerivedState): DerivedSubtask[] =>
  derived.subtasks.filter(({ state, outcome }) => {
    if (state === 'withChild') return outcome === null;
    if (state === 'approved') return !isAwaitingVerdict(derived);
    return state === 'starting' || state === 'preparing' || state === 'integrating';
  });

export const hasBusySubtask = (derived: DerivedState): boolean => listBusySubtasks(derived).length > 0;

/** The subtasks that go on only after a call of the planner's. */
export const listAwaitingSubtasks = (derived: DerivedState): DerivedSubtask[] =>
  listOpenSubtasks(derived).filter(({ outcome }) => outcome !== null);

/** Only the round limit keeps a subtask from starting, and the started ones have nothing left to do or to report. */
export const isStartAtRoundLimit = (derived: DerivedState): boolean =>
  findNextQueued(derived) !== undefined &&
  findNextToStart(derived) === undefined &&
  !hasBusySubtask(derived) &&
  listAwaitingSubtasks(derived).every(({ outcome }) => outcome?.isRead);

/** A child's blocker counts only while the child has the next step. */
export const needsUser = ({ state, outcome, child }: DerivedSubtask): boolean =>
  state === 'withChild' && (outcome === null || outcome.kind === 'question') && Boolean(child?.blocker);

const isUnread = (outcome: SubtaskOutcome | null, { slots: { planner } }: DerivedState) =>
  outcome !== null && !outcome.isRead && outcome.subscriberSessionId === planner.session && isLive(planner);

/** The subtasks that a notice reports: those with an unread outcome, or with one of `outcomeIds`. */
export const listNoticeSubtasks = (derived: DerivedState, outcomeIds: string[] = []): DerivedSubtask[] =>
  derived.subtasks.filter(({ outcome }) => outcome && (isUnread(outcome, derived) || outcomeIds.includes(outcome.id)));

/** An integration needs no decision, so it waits for the next notice while other subtasks are busy. */
export function isSubtaskNoticeDue(derived: DerivedState): boolean {
  const unread = listNoticeSubtasks(derived);
  return unread.some(({ state }) => state !== 'integrated') || (unread.length > 0 && !hasBusySubtask(derived));
}

/** True if `outcome` is to be marked as read. A planner that has called `finish` needs no further notice. */
export function isOutcomeDelivered(outcome: SubtaskOutcome, derived: DerivedState): boolean {
  if (derived.progress === 'finished') return !outcome.isRead;
  if (outcome.isRead && outcome.subscriberSessionId === derived.slots.planner.session) return false;
  return listSessionDeliveries(derived, 'planner').some(
    (delivery) => !isPending(delivery) && delivery.outcomeIds?.includes(outcome.id),
  );
}
