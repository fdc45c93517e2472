import { assertEvent, assign, emit, enqueueActions } from 'xstate';
import { getInitiator, hasUserNote } from '../events.ts';
import { isAwaitingVerdict, isLive, isOpen } from '../selectors/derived-state.ts';
import { requestEffect, requestDelivery, emitTimelineEvent, sendToActor } from '../outputs.ts';
import type { Notice, RoundStatus } from '../vocabulary.ts';
import {
  getQuestionNumber,
  getRequestedStatus,
  getOutcomeNotice,
  getUserInput,
  canExecutorStillWrite,
  setupWithGuards,
} from './guards.ts';
import type { RoundContext } from './setup.ts';

const noticeByUserStatus: Partial<Record<RoundStatus, Notice>> = {
  APPROVED: 'userApproved',
  CHANGES_REQUESTED: 'userRequestedChanges',
  CANCELLED: 'userCancelled',
};

const getRoundId = ({ current }: RoundContext) => current?.id ?? '';

export const roundSetup = setupWithGuards.extend({
  actions: {
    openRound: assign(({ context, event }) => ({
      count: context.count + 1,
      previous: context.current,
      current: { id: `round-${context.count + 1}`, executor: event.derived.slots.executor.session, statusHistory: [] },
      interrupted: false,
      subscriberSessionId: null,
      instruction: event.type === 'dispatch' ? event.text : null,
      isInstructionEdited: false,
      questionCount: 0,
      userInputs: [],
      check: null,
      earlierCheck: context.check ?? context.earlierCheck,
    })),
    clearRound: assign({ questionCount: 0, current: null, previous: null, interrupted: false, check: null }),

    /**
     * Records a change of status: increments the Revision, emits a Timeline event, and notifies the planner of a user's
     * change.
     */
    advance: enqueueActions(({ context: { current, revision }, event, enqueue }, status: RoundStatus) => {
      if (!current) return;
      const by = getInitiator(event);
      // The event's text belongs to the requested status, not to an intermediate one.
      const text = getRequestedStatus(event) === status && 'text' in event ? event.text : undefined;
      enqueue.assign({
        revision: revision + 1,
        current: { ...current, statusHistory: [...current.statusHistory, status] },
      });
      enqueue.emit(emitTimelineEvent({ type: 'round', by, round: current.id, revision: revision + 1, status, text }));

      const notice = event.type === 'reject' ? 'userRejected' : noticeByUserStatus[status];
      if (text && hasUserNote(event)) {
        // A message is never outdated, and is offered to the user again if the planner is down.
        enqueue.emit(
          requestDelivery({ slot: 'planner', kind: 'message', notice: notice ?? 'userNote', round: current.id, text }),
        );
      } else if (notice && by === 'user' && event.type !== 'restart' && isLive(event.derived.slots.planner)) {
        enqueue.emit(requestDelivery({ slot: 'planner', kind: 'notice', notice, round: current.id }));
      }
    }),
    /** Sends the same event to the round again, so that the state that was just entered handles it. */
    resendEvent: emit(({ event }) => sendToActor('round', event)),

    queueInstruction: emit(({ context }) =>
      requestDelivery({
        slot: 'executor',
        kind: 'instruction',
        text: context.instruction ?? undefined,
        round: getRoundId(context),
      }),
    ),
    acknowledgeInstruction: emit(({ event }) =>
      sendToActor(`delivery:${event.derived.round?.instruction?.id}`, { type: 'delivery.acknowledged' }),
    ),
    interrupt: assign({ interrupted: true }),
    recordInterruption: emit(({ context }) =>
      emitTimelineEvent({ type: 'roundInterrupted', by: 'tandem', round: getRoundId(context) }),
    ),

    enableApproval: assign({ approveRounds: true }),
    toggleApproval: enqueueActions(({ context: { approveRounds }, enqueue }) => {
      enqueue.assign({ approveRounds: !approveRounds });
      enqueue.emit(emitTimelineEvent({ type: approveRounds ? 'approvalDisabled' : 'approvalEnabled', by: 'user' }));
    }),
    recordApprovalRequest: emit(({ context }) =>
      emitTimelineEvent({ type: 'approvalRequested', by: 'tandem', round: getRoundId(context) }),
    ),
    acceptInstruction: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, 'accept');
      const { round, text } = event;
      if (text) enqueue.assign({ instruction: text, isInstructionEdited: true });
      enqueue.emit(
        emitTimelineEvent({ type: text ? 'instructionEdited' : 'instructionAccepted', by: 'user', round, text }),
      );
    }),

    openQuestion: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'ask');
      const { round, text } = event;
      const question = context.questionCount + 1;
      enqueue.assign({ question: text, questionCount: question });
      enqueue.emit(emitTimelineEvent({ type: 'question', by: 'executor', round, question, text }));
    }),
    closeQuestion: assign({ question: null }),
    notifyOfQuestion: enqueueActions(({ context, event, enqueue }) => {
      if (isLive(event.derived.slots.planner))
        enqueue.emit(
          requestDelivery({ slot: 'planner', kind: 'notice', notice: 'question', round: getRoundId(context) }),
        );
    }),
    queueAnswer: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'answer');
      const { round, text } = event;
      const answer = { by: getInitiator(event), round, question: getQuestionNumber({ context, event }), text };
      enqueue.emit(emitTimelineEvent({ type: 'answer', ...answer }));
      enqueue.emit(requestDelivery({ slot: 'executor', kind: 'answer', ...answer }));
    }),
    forwardAnswer: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, 'answer');
      const { round, text } = event;
      enqueue.emit(emitTimelineEvent({ type: 'message', by: 'user', slot: 'planner', round, text }));
      enqueue.emit(requestDelivery({ slot: 'planner', kind: 'message', notice: 'userAnsweredLate', round, text }));
    }),
    recordUserInput: enqueueActions(({ context, event, enqueue }) => {
      const type = getUserInput(event);
      if (!type) return;
      enqueue.assign({ userInputs: [...context.userInputs, type] });
      enqueue.emit(emitTimelineEvent({ type, by: 'user', round: getRoundId(context) }));
    }),

    setSubscriber: assign(({ event: { derived } }) => ({
      subscriberSessionId: isLive(derived.slots.planner) ? derived.slots.planner.session : null,
    })),
    notifyPlanner: enqueueActions(({ context, event: { derived }, enqueue }) => {
      const notice = getOutcomeNotice(derived);
      const isListening =
        context.subscriberSessionId === derived.slots.planner.session && isLive(derived.slots.planner);
      if (notice && isListening)
        enqueue.emit(requestDelivery({ slot: 'planner', kind: 'notice', notice, round: getRoundId(context) }));
    }),
    nudgeExecutor: emit(({ context }) =>
      requestDelivery({ slot: 'executor', kind: 'notice', notice: 'nudge', round: getRoundId(context) }),
    ),
    remindPlanner: emit(({ context }) =>
      requestDelivery({ slot: 'planner', kind: 'notice', notice: 'verdictReminder', round: getRoundId(context) }),
    ),
    approveForFinish: emit(({ context, event }) => {
      assertEvent(event, 'finish');
      const { caller, text, derived, at } = event;
      return sendToActor('round', {
        type: 'review',
        verdict: 'approved',
        round: getRoundId(context),
        caller,
        text,
        derived,
        at,
      });
    }),

    captureStart: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'capture.requested');
      const round = getRoundId(context);
      enqueue.assign({ captured: { round, executor: event.derived.slots.executor.session } });
      enqueue.emit(requestEffect({ type: 'captureStart', round, delivery: event.delivery }));
    }),
    captureEnd: emit((round) => {
      const check = isAwaitingVerdict(round.event.derived);
      const laterEdits = check ? 'afterReport' : canExecutorStillWrite(round) ? 'afterCancellation' : undefined;
      return requestEffect({ type: 'captureEnd', round: getRoundId(round.context), check, laterEdits });
    }),
    abortCapture: emit(({ context }) => requestEffect({ type: 'abortCapture', round: getRoundId(context) })),
    releaseCapture: enqueueActions(({ context: { captured }, enqueue }) => {
      if (captured) enqueue.emit(requestEffect({ type: 'releaseCapture', round: captured.round }));
      enqueue.assign({ captured: null });
    }),
    skipCheck: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'round.captured');
      const { round, derived } = event;
      const cause = round !== context.current?.id ? 'superseded' : isOpen(derived) ? 'captureTimedOut' : 'taskClosed';
      enqueue.emit(requestEffect({ type: 'skipCheck', round, cause }));
      enqueue.emit(emitTimelineEvent({ type: 'checked', by: 'tandem', round, check: 'notRun' }));
    }),
    setCheckTimeout: assign(({ event }) => {
      assertEvent(event, 'round.captured');
      return { checkSeconds: event.checkSeconds };
    }),
    runCheck: emit(({ context }) => requestEffect({ type: 'check', round: getRoundId(context) })),
    stopCheck: emit(({ context }) => requestEffect({ type: 'stopCheck', round: getRoundId(context) })),
    setCheckOutcome: assign(({ event }) => ({ check: event.type === 'round.checked' ? event.outcome : 'notRun' })),
    recordCheckOutcome: emit(({ context }) =>
      emitTimelineEvent({
        type: 'checked',
        by: 'tandem',
        round: getRoundId(context),
        check: context.check ?? undefined,
      }),
    ),
  },
});
