import { assertEvent, assign, emit, enqueueActions } from 'xstate';
import { getInitiator, type Caller } from '../events.ts';
import { emitTimelineEvent, requestDelivery, requestEffect, sendToActor, sendToTask } from '../outputs.ts';
import { formatSessionId, isLive } from '../selectors/derived-state.ts';
import type { TextId } from '../vocabulary.ts';
import type { InterTaskEvent } from './events.ts';
import {
  awaitsVerdict,
  getChildOutcome,
  getDirective,
  getOutcomeId,
  getQualifiedRoundId,
  getRoundId,
  setupWithGuards,
} from './guards.ts';
import type { Arguments, OutcomeKind, SubtaskContext, SubtaskOutcome } from './setup.ts';

/** The parent's planner, as the child `taskId` knows it. No process has the secret of this Session. */
export const getParentCaller = (taskId: string): Caller => ({
  slot: 'planner',
  session: formatSessionId(taskId, 'planner', 0),
  generation: 0,
});

function createOutcome({ context, event }: Arguments, kind: OutcomeKind, isRead = false): SubtaskOutcome {
  const { planner } = event.derived.slots;
  const subscriberSessionId = isLive(planner) ? planner.session : null;
  return { id: getOutcomeId(context, kind), kind, subscriberSessionId, isRead };
}

const addMessage = ({ pendingMessages }: SubtaskContext, message: InterTaskEvent) => ({
  pendingMessages: [...pendingMessages, message],
});

const requestNoteDelivery = (context: SubtaskContext, text: TextId) =>
  requestDelivery({ slot: 'planner', kind: 'message', notice: 'subtasks', round: getQualifiedRoundId(context), text });

export const subtaskSetup = setupWithGuards.extend({
  actions: {
    createChild: emit(({ context }) => requestEffect({ type: 'createSubtask', subtask: context.name })),
    prepareChild: enqueueActions(({ context, enqueue }) => {
      enqueue.assign({ attemptCount: context.attemptCount + 1 });
      enqueue.emit(requestEffect({ type: 'prepareSubtask', subtask: context.name }));
    }),
    removeChildWorktree: emit(({ context }) => requestEffect({ type: 'removeSubtaskWorktree', subtask: context.name })),
    countRound: emit(({ event }) =>
      sendToActor('task', { type: 'subtask.instructed', roundLimit: event.derived.roundLimit }),
    ),

    queueVerdict: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'reviewSubtask');
      const { round, verdict, text } = event;
      const caller = event.caller && getParentCaller(context.childId);
      if (awaitsVerdict({ context }))
        enqueue.assign(addMessage(context, { type: 'review', caller, round, verdict, text }));
    }),
    setVerdict: assign(({ context, event }) => {
      assertEvent(event, 'reviewSubtask');
      const { round, verdict, next, projectRequiresApproval } = event;
      return { lastVerdict: { round, verdict }, instruction: next ?? context.instruction, projectRequiresApproval };
    }),
    setPreparedInstruction: assign(({ event }) => {
      assertEvent(event, 'subtask.prepared');
      return { instruction: event.text };
    }),
    incrementRoundNumber: assign(({ context }) => ({ roundNumber: context.roundNumber + 1 })),
    queueInstruction: assign(({ context }) => {
      const { roundNumber, instruction: text, projectRequiresApproval } = context;
      return addMessage(context, { type: 'parent.dispatched', roundNumber, text, projectRequiresApproval });
    }),
    queueAnswer: assign(({ context, event }) => {
      assertEvent(event, 'answerSubtask');
      const { round, text, question = context.child?.questionCount } = event;
      return addMessage(context, { type: 'answer', caller: getParentCaller(context.childId), round, text, question });
    }),
    /** The cancellation of the round precedes the directive that closes the child. */
    cancelSubtask: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'cancelSubtask');
      const { text, hasNote } = event;
      const by = getInitiator(event);
      const caller = event.caller && getParentCaller(context.childId);
      if (getChildOutcome(context) !== 'failed' && context.child?.round === getRoundId(context))
        enqueue.emit(sendToTask(context.childId, { type: 'cancel', caller, round: getRoundId(context), text }));
      enqueue.assign({ outcome: by === 'user' ? createOutcome({ context, event }, 'cancelled') : null, failure: null });
      enqueue.emit(emitTimelineEvent({ type: 'subtaskCancelled', by, subtask: context.name, text }));
      if (hasNote) enqueue.emit(requestNoteDelivery(context, text));
    }),
    recordCancellation: emit(({ context }, by: 'user' | 'tandem') =>
      emitTimelineEvent({ type: 'subtaskCancelled', by, subtask: context.name, text: context.failure?.text }),
    ),

    joinMergeQueue: assign(({ event }) => ({
      queueIndex: Math.max(...event.derived.subtasks.map(({ queueIndex }) => queueIndex)) + 1,
    })),
    requestIntegration: enqueueActions(({ context, enqueue }) => {
      const attemptCount = context.attemptCount + 1;
      const text = `integration-${context.name}-${context.childId}-${attemptCount}`;
      enqueue.assign({ attemptCount });
      enqueue.emit(sendToActor('task', { type: 'integrate', text, round: getQualifiedRoundId(context) }));
    }),
    stopIntegration: emit(({ context }) => requestEffect({ type: 'stopCheck', round: getQualifiedRoundId(context) })),

    setOutcome: assign((subtask, kind: OutcomeKind) => ({ outcome: createOutcome(subtask, kind) })),
    setChildOutcome: assign((subtask) => {
      const kind = getChildOutcome(subtask.context);
      const { round, verdict } = subtask.context.lastVerdict ?? {};
      // The planner needs no notice of its own request for changes.
      const isRead =
        kind === 'needsInstruction' && verdict === 'changes-requested' && round === getRoundId(subtask.context);
      return { outcome: kind && createOutcome(subtask, kind, isRead) };
    }),
    markOutcomeRead: assign(({ context: { outcome }, event }) => ({
      outcome: outcome && { ...outcome, isRead: true, subscriberSessionId: event.derived.slots.planner.session },
    })),
    clearOutcome: assign({ outcome: null, failure: null }),
    setFailure: assign(({ event }) => {
      assertEvent(event, ['subtask.failed', 'integration.ended']);
      return { failure: event.type === 'subtask.failed' ? { code: event.code, text: event.text } : event.failure };
    }),
    setLostFailure: assign({ failure: { code: 'TASK_UNREADABLE' } }),

    applySummary: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'subtask.updated');
      enqueue.assign({
        child: event.summary,
        agent: event.summary.agent,
        receivedAt: event.at,
        receivedSequence: event.sequence,
      });
      for (const text of event.notes) enqueue.emit(requestNoteDelivery(context, text));
    }),
    sendDirective: enqueueActions(({ context, event, enqueue }) => {
      const directive = getDirective({ context, event });
      const sequence = context.sentSequence + 1;
      enqueue.assign({ directive, sentSequence: sequence });
      enqueue.emit(sendToTask(context.childId, { type: 'parent.updated', sequence, directive }));
    }),
    sendPendingMessages: enqueueActions(({ context, enqueue }) => {
      for (const message of context.pendingMessages) enqueue.emit(sendToTask(context.childId, message));
      enqueue.assign({ pendingMessages: [] });
    }),
  },
});
