import { assertEvent, assign, emit, enqueueActions } from 'xstate';
import { getInitiator } from '../events.ts';
import { requestEffect, requestDelivery, emitTimelineEvent, sendToActor } from '../outputs.ts';
import { listNoticeSubtasks } from '../selectors/subtasks.ts';
import { isCustomTerminal, type TypingMode, type Uncertainty } from '../vocabulary.ts';
import { hasPendingCopy, setupWithGuards } from './guards.ts';

export const deliverySetup = setupWithGuards.extend({
  actions: {
    setMode: assign((_, mode: TypingMode) => ({ mode })),
    // "Send now" applies only to the screen that the user saw. A Custom Terminal keeps its mode, since `automatic`
    // never types there.
    resetMode: assign(({ context }) => ({
      mode: isCustomTerminal(context.slot) ? context.mode : 'automatic',
    })),
    requestCapture: emit(({ context }) => sendToActor('round', { type: 'capture.requested', delivery: context.id })),
    abortCapture: emit(({ context }) =>
      requestEffect({ type: 'abortCapture', round: context.round ?? '', delivery: context.id }),
    ),
    /** Only the user can have a text typed into an interrupted agent, so that text counts as their next prompt. */
    endInterrupt: enqueueActions(({ context, event, enqueue }) => {
      const { interrupted, session } = event.derived.slots[context.slot];
      if (interrupted && context.mode !== 'automatic')
        enqueue.emit(sendToActor(`session:${session}`, { type: 'session.prompted' }));
    }),
    typeText: emit(({ context: { id, slot, mode }, event }) =>
      requestEffect({ type: 'type', delivery: id, session: event.derived.slots[slot].session, mode }),
    ),
    takeWaitingCall: enqueueActions(({ event, enqueue }) => {
      // A tool result has no room for the role, which an earlier attempt to type the text may have included.
      enqueue.assign({ callId: event.derived.waitingCallId ?? undefined, includesRole: false });
      enqueue.emit(sendToActor('round', { type: 'call.answered' }));
    }),
    returnToCall: emit(({ context: { id, callId = '' }, event }) =>
      requestEffect({ type: 'returnToCall', delivery: id, session: event.derived.slots.planner.session, callId }),
    ),
    setUncertaintyFromEvent: assign(({ event }) => {
      assertEvent(event, 'delivery.uncertain');
      return { uncertainty: event.because };
    }),
    setUncertainty: assign((_, uncertainty: Uncertainty | null) => ({ uncertainty })),
    setRemainsAsDraft: assign({ remainsAsDraft: true }),
    setSubmitKeyPressed: assign({ isSubmitKeyPressed: true }),
    clearPaste: assign({ uncertainty: 'noEvidence', remainsAsDraft: false, isSubmitKeyPressed: false }),
    setIncludesRole: assign(({ context: { slot }, event: { derived } }) => ({
      includesRole: slot === 'planner' ? derived.isPlannerRoleMissing : derived.slots[slot].isRoleLost,
    })),
    addUnreadOutcomes: enqueueActions(({ context, event, enqueue }) => {
      if (context.notice !== 'subtasks') return;
      const subtasks = listNoticeSubtasks(event.derived, context.outcomeIds);
      enqueue.assign({ outcomeIds: subtasks.flatMap(({ outcome }) => outcome?.id ?? []) });
    }),
    sendRoleDelivered: enqueueActions(({ context, event, enqueue }) => {
      const { session, generation } = event.derived.slots[context.slot];
      if (context.includesRole && context.slot === 'executor' && generation === context.generation)
        enqueue.emit(sendToActor(`session:${session}`, { type: 'session.roleDelivered' }));
    }),
    sendConsumed: emit(({ context }) => sendToActor('task', { type: 'delivery.consumed', text: context.text })),
    recordWithdrawal: enqueueActions(({ context, event, enqueue }) => {
      const { kind, slot, text } = context;
      if ((kind !== 'message' && kind !== 'answer') || hasPendingCopy({ context, event })) return;
      enqueue.emit(emitTimelineEvent({ type: 'messageWithdrawn', by: getInitiator(event), slot, text }));
    }),
    /** Sends the planner a user's answer that the executor can no longer receive. */
    forwardUserAnswer: enqueueActions(({ context: { by, round, text }, enqueue }) => {
      if (by === 'user')
        enqueue.emit(requestDelivery({ slot: 'planner', kind: 'message', notice: 'userAnsweredLate', round, text }));
    }),
    cancelRound: emit(sendToActor('round', { type: 'instruction.withdrawn' })),
    queueCopy: emit(({ context: { slot, kind, text, notice, round, by, question, outcomeIds } }) =>
      requestDelivery({
        slot,
        kind,
        text,
        notice,
        round,
        by,
        question,
        outcomeIds,
        mode: isCustomTerminal(slot) ? 'userConfirmed' : 'automatic',
      }),
    ),
  },
});
