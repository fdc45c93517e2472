import { assertEvent, assign, emit, enqueueActions } from 'xstate';
import { getInitiator } from '../events.ts';
import { isPending } from '../selectors/derived-state.ts';
import { requestDelivery, requestEffect, emitTimelineEvent, sendToActor } from '../outputs.ts';
import { slotsByMode, type SlotName, type TextId, type TimelineType, type TypingMode } from '../vocabulary.ts';
import type { TaskChartEvent } from './events.ts';
import { setupWithGuards } from './guards.ts';

function getTimelineText(event: TaskChartEvent): TextId | undefined {
  if (event.type === 'create') return event.request;
  return event.type === 'rename' ? event.text : undefined;
}

/** The agent that a `reopen` or `restart` event names for `slot`, if any. */
function getRequestedAgent(event: TaskChartEvent, slot: SlotName): { agent: string } | undefined {
  const agent = slot === 'executor' && (event.type === 'reopen' || event.type === 'restart') && event.executor;
  return agent ? { agent } : undefined;
}

export const taskSetup = setupWithGuards.extend({
  actions: {
    startMissingSlots: enqueueActions(({ context, event, enqueue }) => {
      for (const slot of slotsByMode[context.mode]) {
        const agent = getRequestedAgent(event, slot);
        enqueue.emit(sendToActor(`slot:${slot}`, { type: 'slot.start', ...agent }));
        if (agent) enqueue.emit(emitTimelineEvent({ type: 'executorReplaced', by: 'user', slot, ...agent }));
      }
    }),
    replaceBothSlots: enqueueActions(({ context, event, enqueue }) => {
      for (const slot of slotsByMode[context.mode])
        enqueue.emit(sendToActor(`slot:${slot}`, { type: 'slot.replace', ...getRequestedAgent(event, slot) }));
    }),
    stopSlots: enqueueActions(({ context, enqueue }) => {
      for (const slot of slotsByMode[context.mode]) enqueue.emit(sendToActor(`slot:${slot}`, { type: 'slot.stop' }));
    }),
    replacePlanner: emit(sendToActor('slot:planner', { type: 'slot.replace' })),
    replaceExecutor: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, 'replaceExecutor');
      enqueue.emit(sendToActor('slot:executor', { type: 'slot.replace', agent: event.agent }));
      enqueue.emit(emitTimelineEvent({ type: 'executorReplaced', by: 'user', slot: 'executor', agent: event.agent }));
    }),
    beginReopen: assign({ reopening: true }),
    endReopen: assign({ reopening: false }),

    createWorktree: emit(requestEffect({ type: 'createWorktree' })),
    discardWorktree: emit(requestEffect({ type: 'discardWorktree' })),
    runSetup: emit(requestEffect({ type: 'runSetup' })),
    stopSetup: emit(requestEffect({ type: 'stopSetup' })),
    removeWorktree: emit(({ event }) => {
      assertEvent(event, 'removeWorktree');
      return requestEffect({ type: 'removeWorktree', token: event.token });
    }),

    setRequest: assign(({ event }) => ({ request: (event.type === 'create' && event.request) || null })),
    clearRequest: assign({ request: null }),
    queueRequest: enqueueActions(({ context: { request }, enqueue }) => {
      if (request) enqueue.emit(requestDelivery({ slot: 'planner', kind: 'message', text: request }));
    }),
    queueMessage: enqueueActions(({ event, enqueue }, mode: TypingMode) => {
      assertEvent(event, ['say', 'prompt']);
      const slot = event.type === 'say' ? 'planner' : event.slot;
      enqueue.emit(requestDelivery({ slot, kind: 'message', text: event.text, mode }));
      enqueue.emit(emitTimelineEvent({ type: 'message', by: 'user', slot, text: event.text }));
    }),
    queueRepeatedNote: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, 'repeated');
      const { attempt } = event;
      assertEvent(attempt, ['review', 'cancel']);
      const { round, text } = attempt;
      enqueue.emit(requestDelivery({ slot: 'planner', kind: 'message', notice: 'userNote', round, text }));
      enqueue.emit(emitTimelineEvent({ type: 'message', by: 'user', slot: 'planner', round, text }));
    }),
    createDelivery: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'deliver');
      const { order, derived } = event;
      // A subtask has no planner. The region `parentUpdates` forwards the text to its parent.
      if (derived.isSubtask && order.slot === 'planner') return;
      const deliveryCount = context.deliveryCount + 1;
      const place = {
        id: `d${deliveryCount}`,
        generation: derived.slots[order.slot].generation,
        revision: derived.revision,
      };
      enqueue.assign({ deliveryCount });
      enqueue.emit({ type: 'createDelivery', order: { ...order, ...place } });

      const { kind, slot, text } = order;
      const original = derived.deliveries.findLast((delivery) => delivery.text === text);
      if (original === undefined || isPending(original)) return;
      // The kinds differ when a user's answer is forwarded to the planner.
      const entry = { type: 'messageResent', by: original.kind === kind ? 'user' : 'tandem', slot, text } as const;
      if (kind === 'message') enqueue.emit(emitTimelineEvent(entry));
      if (kind === 'answer')
        enqueue.emit(emitTimelineEvent({ ...entry, round: order.round, question: order.question }));
    }),

    incrementUnattendedRoundCount: assign(({ context }) => ({
      unattendedRoundCount: context.unattendedRoundCount + 1,
    })),
    resetUnattendedRoundCount: assign({ unattendedRoundCount: 0 }),
    setRejectedPlanner: assign(({ event }) => ({ rejectedPlannerSessionId: event.derived.slots.planner.session })),
    clearRejectedPlanner: assign({ rejectedPlannerSessionId: null }),
    queueReadyNotice: emit(requestDelivery({ slot: 'planner', kind: 'notice', notice: 'ready' })),

    recordTimelineEvent: emit(({ event }, type: TimelineType) => {
      const isUsers = getInitiator(event) === 'user' && (!event.derived.isSubtask || type === 'renamed');
      return emitTimelineEvent({ type, by: isUsers ? 'user' : 'tandem', text: getTimelineText(event) });
    }),
    recordBothConversations: emit(({ event }, type: 'returned' | 'handedOver') => {
      const { id, other } = event.derived.conversation;
      return emitTimelineEvent({
        type,
        by: 'user',
        conversation: id ?? undefined,
        otherConversation: other ?? undefined,
      });
    }),
    recordRejectedReport: emit(({ event }) => {
      assertEvent(event, 'rejected');
      const { attempt, code } = event;
      assertEvent(attempt, ['report', 'ask']);
      return emitTimelineEvent({
        type: 'reportRefused',
        by: 'executor',
        round: attempt.round,
        text: attempt.text,
        refusal: code,
      });
    }),
  },
});
