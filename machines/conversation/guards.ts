import { isDown } from '../selectors/derived-state.ts';
import type { ConversationChartEvent } from './events.ts';
import { baseSetup } from './setup.ts';

/** The event, if it is a nomination from the planner's current Session. Nominations from other Sessions are ignored. */
export const getCurrentNomination = (event: ConversationChartEvent) =>
  event.type === 'conversation.seen' && event.session === event.derived.slots.planner.session ? event : undefined;

export const setupWithGuards = baseSetup.extend({
  guards: {
    hasProvidedConversation: ({ event }) => 'conversation' in event && event.conversation !== undefined,
    isFreeAndValid: ({ event }) =>
      getCurrentNomination(event)?.record === 'valid' && !getCurrentNomination(event)?.taken,
    // A missing record may not be written yet, and subagents, side chats and title threads are never bound.
    isUnusable: ({ event }) => !['missing', 'notPrimary', undefined].includes(getCurrentNomination(event)?.record),
    isOwnNomination: ({ context, event }) =>
      getCurrentNomination(event)?.conversation === context.id &&
      context.lastSeenSessionId !== getCurrentNomination(event)?.session,
    isAnotherPrimary: ({ context, event }) =>
      getCurrentNomination(event)?.conversation !== context.id &&
      (getCurrentNomination(event)?.record === 'valid' || getCurrentNomination(event)?.record === 'wrongProject'),
    plannerIsReady: ({ event }) => event.derived.slots.planner.state === 'READY',
    plannerIsDown: ({ event }) => !event.derived.isProvisional && isDown(event.derived.slots.planner),
    // READY is required, because the title also shows the UUID on the dialog for a Conversation that is locked.
    isSeenLive: ({ context, event: { derived } }) =>
      context.lastSeenSessionId === derived.slots.planner.session && derived.slots.planner.state === 'READY',
    wasBound: ({ context }) => context.confirmed,
  },
});
