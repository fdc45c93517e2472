import { and, not, stateIn } from 'xstate';
import { awaitsBackgroundCommand, canRemind, hasExecutorReceivedRound, isAgentIdle } from '../selectors/activity.ts';
import {
  isAwaitingVerdict,
  isLive,
  isOpen,
  isRoundInProgress,
  listPendingDeliveries,
  type DerivedState,
} from '../selectors/derived-state.ts';
import { listAwaitingSubtasks } from '../selectors/subtasks.ts';
import type { Notice, ReportStatus, RoundStatus, UserInput, Verdict } from '../vocabulary.ts';
import type { RoundChartEvent } from './events.ts';
import { baseSetup, type Arguments } from './setup.ts';

const statusByKeyword: Record<ReportStatus | Verdict, RoundStatus> = {
  working: 'WORKING',
  done: 'DONE',
  failed: 'FAILED',
  reviewing: 'REVIEWING',
  approved: 'APPROVED',
  'changes-requested': 'CHANGES_REQUESTED',
};

export function getRequestedStatus(event: RoundChartEvent): RoundStatus | undefined {
  if (event.type === 'report') return statusByKeyword[event.status];
  if (event.type === 'review') return statusByKeyword[event.verdict];
  if (event.type === 'cancel' || event.type === 'reject') return 'CANCELLED';
  return event.type === 'dispatch' ? 'SENT' : undefined;
}

const getRoundToApprove = (event: RoundChartEvent) => (event.type === 'finish' ? event.round : undefined);

const findNamedRound = ({ context, event }: Arguments) =>
  [context.current, context.previous].find((round) => 'round' in event && round?.id === event.round);

type OutcomeNotice = Extract<Notice, 'done' | 'question' | 'failed' | 'interrupted'>;

/** The notice for the round's outcome, if it has one that the planner must act on. */
export function getOutcomeNotice(derived: DerivedState): OutcomeNotice | undefined {
  if (isAwaitingVerdict(derived)) return 'done';
  if (derived.round?.question) return 'question';
  if (derived.round?.status === 'FAILED') return 'failed';
  return derived.round?.interrupted && derived.round.status !== 'CANCELLED' ? 'interrupted' : undefined;
}

const isExecutorIdleWithoutReport = ({ event: { derived } }: Arguments) =>
  isRoundInProgress(derived) &&
  hasExecutorReceivedRound(derived) &&
  !derived.round?.question &&
  !awaitsBackgroundCommand(derived) &&
  isAgentIdle(derived, 'executor');

const isPlannerIdleWithoutVerdict = ({ event: { derived } }: Arguments) =>
  isAwaitingVerdict(derived) && derived.round?.isCollectingArtifacts === false && isAgentIdle(derived, 'planner');

const hasCapturedExecutorEnded = ({ context, event: { derived } }: Arguments) =>
  derived.slots.executor.session !== context.captured?.executor || !isLive(derived.slots.executor);

/** The round was cancelled after its executor, which is still live, had learned of it. */
export const canExecutorStillWrite = (round: Arguments) =>
  round.event.derived.round?.status === 'CANCELLED' &&
  !hasCapturedExecutorEnded(round) &&
  (hasExecutorReceivedRound(round.event.derived) || round.context.current?.statusHistory.includes('WORKING') === true);

const isExecutorAtPrompt = ({ event: { derived } }: Arguments) =>
  ['idle', 'draft'].includes(derived.slots.executor.screen) &&
  !derived.slots.executor.isInTurn &&
  listPendingDeliveries(derived, 'executor').every(({ state }) => state !== 'typing');

const shouldRunCheck = ({ context, event }: Arguments) =>
  event.type === 'round.captured' &&
  event.round === context.current?.id &&
  event.checkSeconds !== null &&
  isOpen(event.derived);

/** An answer's question is the latest unless it names one. */
export const getQuestionNumber = ({ context, event }: Arguments): number =>
  (event.type === 'answer' ? event.question : undefined) ?? context.questionCount;

const answersOpenQuestion = (round: Arguments) =>
  round.context.question !== null && getQuestionNumber(round) === round.context.questionCount;

const isQuestionUnattended = ({ event: { derived } }: Arguments) =>
  isAgentIdle(derived, 'planner') && !derived.slots.executor.isInTurn;

/**
 * What the event shows the user to have done in the executor's terminal. A dialog can be answered with any key, and
 * Tandem never answers one, so a dialog that closes counts as answered.
 */
export function getUserInput(event: RoundChartEvent): UserInput | undefined {
  const { session, screen, dialog } = event.derived.slots.executor;
  if (!('session' in event) || event.session !== session || dialog === 'picker') return undefined;
  const isSubmit = event.type === 'session.input' && event.key === 'submit';
  if (screen === 'dialog') {
    const isClosed = event.type === 'session.screen' && event.reading.kind !== 'dialog';
    return isSubmit || isClosed ? 'userAnsweredDialog' : undefined;
  }
  const submitsDelivery = event.derived.deliveries.some(
    ({ slot, isLeftToUser }) => slot === 'executor' && isLeftToUser,
  );
  return isSubmit && !submitsDelivery ? 'userPromptedExecutor' : undefined;
}

export const setupWithGuards = baseSetup.extend({
  guards: {
    roundIsOpen: ({ event: { derived } }) => isRoundInProgress(derived) || isAwaitingVerdict(derived),
    isAnotherExecutorsRound: (round) =>
      (round.event.type === 'report' || round.event.type === 'ask') &&
      (findNamedRound(round)?.executor ?? round.event.caller.session) !== round.event.caller.session,
    isRepeatedStatus: (round) =>
      findNamedRound(round)?.statusHistory.some((status) => status === getRequestedStatus(round.event)) ?? false,
    namesAnotherRound: ({ context, event }) => 'round' in event && event.round !== context.current?.id,
    namesStaleRevision: ({ context, event }) =>
      'revision' in event && event.revision !== undefined && event.revision !== context.revision,
    finishNamesAnotherRound: ({ context, event }) =>
      (getRoundToApprove(event) ?? context.current?.id) !== context.current?.id,
    finishLeavesRoundOpen: ({ event }) =>
      isAwaitingVerdict(event.derived)
        ? getRoundToApprove(event) === undefined
        : event.derived.round?.status === 'SENT' || event.derived.round?.status === 'WORKING',
    finishNamesRejectedRound: ({ event }) =>
      getRoundToApprove(event) !== undefined &&
      !isAwaitingVerdict(event.derived) &&
      event.derived.round?.status !== 'APPROVED',
    isInvalidTransition: () => true,
    plannerHasNothingToActOn: ({ event: { derived } }) =>
      (getOutcomeNotice(derived) === undefined || derived.round?.isCollectingArtifacts === true) &&
      listAwaitingSubtasks(derived).length === 0,
    executorHasNoRound: ({ event: { derived } }) => !isRoundInProgress(derived) || !hasExecutorReceivedRound(derived),
    isNoticePending: ({ event }) =>
      listPendingDeliveries(event.derived, event.type === 'nudge' ? 'executor' : 'planner').some(
        ({ kind }) => kind === 'notice',
      ),

    awaitsApproval: ({ event }) => event.derived.round?.awaitsApproval === true,
    awaitsNoApproval: ({ event }) => event.derived.round?.awaitsApproval !== true,
    requiresApproval: ({ context, event }) =>
      context.approveRounds || (event.type === 'dispatch' && event.projectRequiresApproval === true),
    createsWithApproval: ({ event }) => event.type === 'create' && event.approveRounds === true,
    changesApproval: ({ context, event }) => event.type === 'setApproval' && event.enabled !== context.approveRounds,

    hasOpenQuestion: ({ context }) => context.question !== null,
    // A spooled copy of a call that did take effect can land after the answer.
    repeatsQuestion: ({ context, event }) =>
      event.type === 'ask' && event.isRepeat && (event.queued || context.question !== null),
    namesNoQuestion: (round) =>
      round.context.questionCount === 0 || getQuestionNumber(round) > round.context.questionCount,
    // The planner's answer counts only if it is the first. The user's always does, unless it is sent twice.
    isRedundantAnswer: (round) =>
      round.event.type === 'answer' &&
      (round.event.caller ? !answersOpenQuestion(round) : round.event.isRepeat === true),
    answersOpenQuestion,
    isRoundInProgress: ({ event }) => isRoundInProgress(event.derived),
    isRoundNotInProgress: ({ event }) => !isRoundInProgress(event.derived),
    isQuestionUnattended,
    isQuestionAttended: (round) => !isQuestionUnattended(round),
    isNewUserInput({ context, event }) {
      const input = getUserInput(event);
      return (
        input !== undefined &&
        !context.userInputs.includes(input) &&
        isRoundInProgress(event.derived) &&
        hasExecutorReceivedRound(event.derived)
      );
    },

    reportsWorking: ({ event }) => getRequestedStatus(event) === 'WORKING',
    reportsDone: ({ event }) => getRequestedStatus(event) === 'DONE',
    reportsFailure: ({ event }) => getRequestedStatus(event) === 'FAILED',
    beginsReview: ({ event }) => getRequestedStatus(event) === 'REVIEWING',
    approves: ({ event }) => getRequestedStatus(event) === 'APPROVED',
    requestsChanges: ({ event }) => getRequestedStatus(event) === 'CHANGES_REQUESTED',
    executorIsGone: ({ context, event: { derived } }) =>
      !context.interrupted &&
      !(derived.slots.executor.session === context.current?.executor && isLive(derived.slots.executor)),
    hasRoundLeftExecutor: ({ event }) => !isRoundInProgress(event.derived) && event.derived.round !== null,
    roundIsGone: ({ event }) => event.derived.round === null,
    isForCurrentRound: ({ context, event }) => 'round' in event && event.round === context.current?.id,
    shouldRunCheck,
    checkIsDue: ({ event }) => event.type === 'round.captured' && event.checkSeconds !== null,
    checkStarts: and([stateIn({ artifacts: 'capturing' }), 'shouldRunCheck']),
    checkIsSkipped: and(['checkIsDue', not('checkStarts')]),
    taskHasClosed: ({ event }) => !isOpen(event.derived),

    roundAwaitsVerdict: ({ event }) => isAwaitingVerdict(event.derived),
    roundAwaitsNoVerdict: ({ event }) => !isAwaitingVerdict(event.derived),
    capturedRoundLeftExecutor: ({ event }) => !isRoundInProgress(event.derived),
    // What an integration writes is not the executor's.
    areEditsNotExecutors: (round) =>
      hasCapturedExecutorEnded(round) || round.event.derived.gitAction?.action === 'integrate',
    canExecutorStillWrite,
    isExecutorAtPrompt: (round) => isExecutorAtPrompt(round) && !hasCapturedExecutorEnded(round),
    isExecutorNotAtPrompt: (round) => !isExecutorAtPrompt(round) && !hasCapturedExecutorEnded(round),

    isExecutorIdleWithoutReport,
    isExecutorActive: (round) => !isExecutorIdleWithoutReport(round),
    isPlannerIdleWithoutVerdict,
    isPlannerActive: (round) => !isPlannerIdleWithoutVerdict(round),
    canRemindExecutor: (round) => isExecutorIdleWithoutReport(round) && canRemind(round.event.derived, 'executor'),
    // A planner that was reopened after the report is told of the round only by the user.
    canRemindPlanner: (round) =>
      isPlannerIdleWithoutVerdict(round) &&
      round.context.subscriberSessionId === round.event.derived.slots.planner.session &&
      canRemind(round.event.derived, 'planner'),
    shouldRemindExecutor: and([stateIn({ idleWatchdog: { executorIdle: 'flagged' } }), 'canRemindExecutor']),
    shouldRemindPlanner: and([stateIn({ idleWatchdog: { plannerIdle: 'flagged' } }), 'canRemindPlanner']),
    isExecutorOnRound: ({ event: { derived } }) => isRoundInProgress(derived) && hasExecutorReceivedRound(derived),
    hasExecutorStopped: ({ event: { derived } }) =>
      derived.round?.status !== 'CANCELLED' || !isLive(derived.slots.executor) || isAgentIdle(derived, 'executor'),
  },
});
