import { assign, emit } from 'xstate';
import { formatSessionId } from '../selectors/derived-state.ts';
import { requestDelivery, emitTimelineEvent, sendToActor } from '../outputs.ts';
import { findRoleDelivery, setupWithGuards } from './guards.ts';

export const slotSetup = setupWithGuards.extend({
  actions: {
    incrementGeneration: assign(({ context }) => ({ generation: context.generation + 1 })),
    setAgent: assign(({ context, event }) => ({
      agent: ((event.type === 'slot.start' || event.type === 'slot.replace') && event.agent) || context.agent,
    })),
    setSessionId: assign(({ context }) => ({
      session: formatSessionId(context.task, context.slot, context.generation),
    })),
    // A planner resumes whenever its Task has a UUID, so no path leads to a blank Conversation in place of a saved one.
    createSession: emit(({ context: { task, slot, generation, agent }, event }) => ({
      type: 'createSession' as const,
      intent: {
        session: formatSessionId(task, slot, generation),
        slot,
        generation,
        agent,
        resume: slot === 'planner' ? event.derived.conversation.id : null,
      },
    })),
    stopSession: emit(({ context }) => sendToActor(`session:${context.session}`, { type: 'session.stop' })),
    queueRole: emit(({ context }) => requestDelivery({ slot: context.slot, kind: 'role' })),
    confirmRoleDelivery: emit((slot) =>
      sendToActor(`delivery:${findRoleDelivery(slot)?.id}`, { type: 'delivery.userConfirmed' }),
    ),
    recordMarkedReady: emit(({ context: { slot, agent } }) =>
      emitTimelineEvent({ type: 'markedReady', by: 'user', slot, agent }),
    ),
  },
});
