import { stateIn } from 'xstate';
import { isOpen, type DerivedState } from '../selectors/derived-state.ts';
import {
  findNextToIntegrate,
  findNextToStart,
  hasSubtaskEnded,
  isOutcomeDelivered,
  isSubtaskSettled,
} from '../selectors/subtasks.ts';
import type { ParentDirective } from './events.ts';
import { formatSubtaskRound } from './names.ts';
import { baseSetup, type Arguments, type OutcomeKind, type SubtaskContext } from './setup.ts';

export const getRoundId = ({ roundNumber }: Pick<SubtaskContext, 'roundNumber'>): string => `round-${roundNumber}`;

export const getQualifiedRoundId = (context: SubtaskContext): string =>
  formatSubtaskRound(context.name, getRoundId(context));

const findOwnSubtask = ({ context, event }: Arguments) =>
  event.derived.subtasks.find(({ name }) => name === context.name);

/** The child's summary, once the child has opened the latest round. */
const getCurrentSummary = (context: SubtaskContext) =>
  context.child?.round === getRoundId(context) ? context.child : undefined;

export function getOutcomeId(context: SubtaskContext, kind: OutcomeKind): string {
  const occurrence = kind === 'question' ? context.child?.questionCount : context.attemptCount;
  return `${getQualifiedRoundId(context)}:${kind}:${occurrence}`;
}

export const getChildOutcome = (context: SubtaskContext) => getCurrentSummary(context)?.outcome ?? null;

function getLifecycle(derived: DerivedState, hasEnded: boolean): ParentDirective['lifecycle'] {
  if (derived.archived) return 'archived';
  return isOpen(derived) && !hasEnded ? 'open' : 'closed';
}

/** An ended subtask follows only the archiving of its parent. */
export function getDirective(subtask: Arguments): ParentDirective {
  const { derived } = subtask.event;
  const own = findOwnSubtask(subtask);
  const hasEnded = own !== undefined && hasSubtaskEnded(own);
  return {
    lifecycle: getLifecycle(derived, hasEnded),
    hasEnded,
    paused: !hasEnded && derived.paused,
    approveRounds: !hasEnded && derived.approveRounds,
    plannerGeneration: hasEnded ? 0 : derived.slots.planner.generation,
  };
}

const getReview = ({ event }: Arguments) => (event.type === 'reviewSubtask' ? event : undefined);

export const awaitsVerdict = ({ context }: Pick<Arguments, 'context'>): boolean =>
  ['DONE', 'REVIEWING'].includes(getCurrentSummary(context)?.status ?? '');

/** A round that failed, was interrupted or has its verdict takes only a request for changes with `next`. */
function isInvalidVerdict(subtask: Arguments): boolean {
  const { verdict, next } = getReview(subtask) ?? {};
  if (awaitsVerdict(subtask)) return false;
  const outcome = getChildOutcome(subtask.context);
  return outcome === null || outcome === 'question' || verdict !== 'changes-requested' || next === undefined;
}

function isRepeatedReview(subtask: Arguments): boolean {
  const { context } = subtask;
  const { round, verdict, next } = getReview(subtask) ?? {};
  const { state } = findOwnSubtask(subtask) ?? {};
  const isCurrent = round === getRoundId(context);
  if (isCurrent && state === 'rejected') return false;
  if (isCurrent && verdict === 'approved' && next === undefined && getCurrentSummary(context)?.status === 'APPROVED')
    return state !== 'cancelled';
  const isSame = context.lastVerdict?.round === round && context.lastVerdict?.verdict === verdict;
  return isSame && (next === undefined || !isCurrent || state === 'preparing');
}

export const setupWithGuards = baseSetup.extend({
  guards: {
    // The planner's calls.
    isRepeatedReview,
    namesAnotherRound: ({ context, event }) => 'round' in event && event.round !== getRoundId(context),
    namesStaleRevision: (subtask) =>
      (getReview(subtask)?.revision ?? subtask.context.child?.revision) !== subtask.context.child?.revision,
    isInvalidVerdict,
    isInvalidTransition: () => true,
    hasNext: (subtask) => getReview(subtask)?.next !== undefined,
    approves: (subtask) => getReview(subtask)?.verdict === 'approved',
    namesNoQuestion: ({ context, event }) => {
      const questionCount = getCurrentSummary(context)?.questionCount ?? 0;
      return questionCount === 0 || (event.type === 'answerSubtask' && (event.question ?? 0) > questionCount);
    },
    isRedundantAnswer: ({ context, event }) =>
      getChildOutcome(context) !== 'question' ||
      (event.type === 'answerSubtask' && (event.question ?? Infinity) < (context.child?.questionCount ?? 0)),
    isCancelled: stateIn({ status: 'cancelled' }),

    // The two queues.
    canStart: ({ context, event }) => findNextToStart(event.derived)?.name === context.name,
    canIntegrate: ({ context, event }) => findNextToIntegrate(event.derived)?.name === context.name,
    integrationSucceeded: ({ event }) => event.type === 'integration.ended' && event.failure === null,
    integrationWasStopped: ({ event }) =>
      event.type === 'integration.ended' && event.failure?.code === 'INTEGRATION_STOPPED',
    isParentClosed: ({ event }) => !isOpen(event.derived),

    // The child.
    isRoundApproved: ({ context }) => getCurrentSummary(context)?.status === 'APPROVED',
    isFirstRoundCancelled: ({ context }) =>
      context.roundNumber === 1 && getCurrentSummary(context)?.status === 'CANCELLED',
    hasChildOutcomeChanged: ({ context }) => {
      const kind = getChildOutcome(context);
      return (kind === null ? undefined : getOutcomeId(context, kind)) !== context.outcome?.id;
    },
    isRepeatedSummary: ({ context, event }) => 'sequence' in event && event.sequence <= context.receivedSequence,
    hasDirectiveChanged: (subtask) =>
      JSON.stringify(getDirective(subtask)) !== JSON.stringify(subtask.context.directive),
    hasPendingMessages: ({ context }) => context.pendingMessages.length > 0,
    isChildClosed: (subtask) => {
      const own = findOwnSubtask(subtask);
      return own !== undefined && subtask.context.directive?.hasEnded === true && isSubtaskSettled(own);
    },
    isChildLost: stateIn({ child: 'lost' }),

    isOutcomeDelivered: ({ context: { outcome }, event }) =>
      outcome !== null && isOutcomeDelivered(outcome, event.derived),
  },
});
