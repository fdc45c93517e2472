import { requireKnownEvents } from '../engine/known-events.ts';
import { conversationSetup } from './actions.ts';

/** Tracks which of the planner's Conversations the Task belongs to. */
export const conversationMachine = conversationSetup.createMachine(
  requireKnownEvents(conversationSetup, {
    id: 'conversation',
    description: "Which of the planner's Conversations the Task belongs to.",
    context: {
      id: null,
      confirmed: false,
      lastSeenSessionId: null,
      other: null,
      because: null,
      attestedSessionId: null,
    },
    initial: 'unbound',
    states: {
      unbound: {
        description: 'The Task has no UUID.',
        initial: 'identifying',
        states: {
          identifying: {
            description: 'Waiting for the planner to name its Conversation.',
            initial: 'awaitingPlanner',
            states: {
              awaitingPlanner: {
                description: 'The planner has not finished starting.',
                on: { stabilize: { guard: 'plannerIsReady', target: 'listening' } },
              },
              listening: {
                description: 'The planner is up, so evidence is due.',
                after: { nominationTimeout: { target: '#conversation.unbound.unavailable', actions: 'setCause' } },
              },
            },
            on: { stabilize: { guard: 'plannerIsDown', target: 'unavailable', actions: 'setCause' } },
          },
          unavailable: { description: 'Capture has not worked. Rounds go on, and later evidence still binds.' },
        },
        on: {
          'conversation.seen': [
            {
              guard: 'isFreeAndValid',
              target: 'assigned.bound',
              actions: ['setConversation', 'confirm', { type: 'recordTimelineEvent', params: 'bound' }],
            },
            { guard: 'isUnusable', target: '.unavailable', actions: 'setCause' },
          ],
          create: {
            guard: 'hasProvidedConversation',
            target: 'assigned.reserved',
            actions: ['setConversation', { type: 'recordTimelineEvent', params: 'reserved' }],
          },
          reopen: {
            guard: 'hasProvidedConversation',
            target: 'assigned.reserved',
            actions: ['setConversation', { type: 'recordTimelineEvent', params: 'reserved' }],
          },
          restart: { target: '.identifying', actions: 'clearCause' },
        },
      },
      assigned: {
        description: 'The Task holds a UUID, and no other Task can.',
        initial: 'reserved',
        states: {
          reserved: {
            description: 'The UUID was given, and has not been seen live yet.',
            on: {
              'conversation.seen': { guard: 'isOwnNomination', actions: 'setLastSeenSession' },
              stabilize: {
                guard: 'isSeenLive',
                target: 'bound',
                actions: ['confirm', { type: 'recordTimelineEvent', params: 'bound' }],
              },
            },
          },
          bound: { description: 'The Conversation is saved.' },
        },
        on: {
          'conversation.seen': {
            guard: 'isAnotherPrimary',
            target: 'conflict',
            actions: ['setOtherConversation', { type: 'recordTimelineEvent', params: 'conflict' }],
          },
          attest: { actions: ['setAttestedSession', { type: 'recordTimelineEvent', params: 'attested' }] },
        },
      },
      conflict: {
        description:
          'The planner switched to another Conversation. Only "Return to saved conversation" leaves this state.',
        on: {
          return: [
            { guard: 'wasBound', target: 'assigned.bound', actions: 'clearOtherConversation' },
            { target: 'assigned.reserved', actions: 'clearOtherConversation' },
          ],
        },
      },
    },
  }),
);
