import { listDeliveriesInPrompt } from '../selectors/derived-state.ts';
import type { ScreenKind } from '../vocabulary.ts';
import type { SessionChartEvent } from './events.ts';
import { baseSetup, type SessionContext } from './setup.ts';

const hasDeliveryInPrompt = ({ context, event }: { context: SessionContext; event: SessionChartEvent }) =>
  context.slot !== null && listDeliveriesInPrompt(event.derived, context.slot).length > 0;

export const setupWithGuards = baseSetup.extend({
  guards: {
    isScreenKind: ({ event }, kind: ScreenKind) => event.type === 'session.screen' && event.reading.kind === kind,
    isFirstOutput: ({ context }) => !context.hasOutput,
    interruptsTurn: ({ context: { reading }, event }) =>
      event.type === 'session.input' &&
      event.key === 'interrupt' &&
      (reading?.kind === 'working' ||
        // With a draft, the key may only have cleared it or closed a popup.
        (reading?.duringTurn === true && event.isRecorded === true) ||
        reading?.dialog === 'permission' ||
        reading?.dialog === 'question'),
    promptsAgain: ({ context, event }) =>
      event.type === 'session.input' && event.key === 'submit' && context.interrupted,
    isInterrupted: ({ context }) => context.interrupted,
    hasDeliveryInPrompt,
    submitsDelivery: ({ context, event }) =>
      event.type === 'session.input' && event.key === 'submit' && hasDeliveryInPrompt({ context, event }),
    // A planner that clears its context leaves its Conversation, which the conversation chart handles.
    isExecutor: ({ context }) => context.slot === 'executor',
  },
});
