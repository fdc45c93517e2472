import { assertEvent, assign, emit } from 'xstate';
import { emitTimelineEvent } from '../outputs.ts';
import { getCurrentNomination, setupWithGuards } from './guards.ts';

export const conversationSetup = setupWithGuards.extend({
  actions: {
    setConversation: assign(({ event }) => {
      assertEvent(event, ['create', 'reopen', 'conversation.seen']);
      return { id: event.conversation, because: null };
    }),
    confirm: assign({ confirmed: true }),
    setLastSeenSession: assign(({ event }) => ({ lastSeenSessionId: event.derived.slots.planner.session })),
    setCause: assign(({ event }) => {
      const record = getCurrentNomination(event)?.record ?? 'noEvidence';
      return { because: record === 'valid' ? 'taken' : record };
    }),
    clearCause: assign({ because: null }),
    setOtherConversation: assign(({ event }) => ({ other: getCurrentNomination(event)?.conversation })),
    clearOtherConversation: assign({ other: null }),
    setAttestedSession: assign(({ event }) => ({ attestedSessionId: event.derived.slots.planner.session })),
    recordTimelineEvent: emit(({ context }, type: 'reserved' | 'bound' | 'conflict' | 'attested') =>
      emitTimelineEvent({
        type,
        by: type === 'reserved' || type === 'attested' ? 'user' : 'tandem',
        conversation: context.id ?? undefined,
        otherConversation: context.other ?? undefined,
      }),
    ),
  },
});
