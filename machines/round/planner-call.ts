/**
 * The planner's tool call that waits. It is a faster way to deliver a notice: whenever the call ends without one, the
 * notice stays queued, and is typed.
 */
import { and, assertEvent, assign, or, stateIn } from 'xstate';
import { isLive, listPendingDeliveries } from '../selectors/derived-state.ts';
import { hasBusySubtask } from '../selectors/subtasks.ts';
import { CALL_WAIT_TIMEOUT_MS } from '../vocabulary.ts';
import { roundSetup } from './actions.ts';
import type { Arguments } from './setup.ts';

const isFromPlanner = ({ event }: Arguments) =>
  'session' in event && event.session === event.derived.slots.planner.session;

function promptsRunningTurn({ context, event }: Arguments): boolean {
  const { slots, deliveries } = event.derived;
  const isPrompt =
    event.type === 'sendNow'
      ? deliveries.some(({ id, slot, notice }) => id === event.delivery && slot === 'planner' && !notice)
      : event.type === 'session.input' && event.key === 'submit' && isFromPlanner({ context, event });
  return isPrompt && slots.planner.isInTurn;
}

export const plannerCallSetup = roundSetup.extend({
  guards: {
    isFromPlanner,
    promptsRunningTurn,
    // Enter or Escape on a dialog only answers the dialog.
    isPlannerInput: (round) => isFromPlanner(round) && round.event.derived.slots.planner.screen !== 'dialog',
    isPlannerTurnOver: ({ event: { derived } }) =>
      !isLive(derived.slots.planner) || derived.slots.planner.screen === 'idle',
    namesWaitingCall: ({ context, event }) => 'callId' in event && event.callId === context.waitingCallId,
    mustPlannerEndTurn: ({ event: { derived } }) =>
      !isLive(derived.slots.planner) ||
      derived.slots.planner.interrupted ||
      derived.slots.planner.hasQueuedPrompt ||
      derived.paused ||
      derived.conversation.showsOther ||
      derived.conversation.state === 'conflict' ||
      listPendingDeliveries(derived, 'planner').some(({ state, notice }) => state === 'queued' && !notice),
    hasNoQueuedNotice: ({ event }) =>
      !listPendingDeliveries(event.derived, 'planner').some(({ state }) => state === 'queued'),
    // The executor's open question comes first.
    hasNoBusySubtask: ({ event: { derived } }) => !hasBusySubtask(derived) || Boolean(derived.round?.question),
    // `artifacts` queues the outcome's notice as it becomes complete.
    hasNothingToWaitFor: and([
      or([stateIn({ artifacts: 'complete' }), 'hasOpenQuestion']),
      'hasNoQueuedNotice',
      'hasNoBusySubtask',
    ]),
  },
  actions: {
    setWaitingCall: assign(({ event }) => {
      assertEvent(event, 'call.waiting');
      return { waitingCallId: event.callId };
    }),
    clearWaitingCall: assign({ waitingCallId: null }),
  },
  delays: { callTimeout: CALL_WAIT_TIMEOUT_MS },
});

const holdPrompt = { guard: 'promptsRunningTurn', target: 'promptHeld' } as const;
const endWithTurn = { guard: 'isFromPlanner', target: 'none' } as const;

export const plannerCall = plannerCallSetup.createStateConfig({
  description: "Whether one of the planner's tool calls waits for its next notice.",
  initial: 'none',
  states: {
    none: {
      description: 'No call waits, so notices are typed.',
      on: {
        'call.waiting': { guard: 'isFromPlanner', target: 'waiting' },
        'session.input': holdPrompt,
        sendNow: holdPrompt,
      },
    },
    promptHeld: {
      description: "The user prompted a running turn. The CLI holds that until a call returns, so the next can't wait.",
      on: {
        'call.waiting': endWithTurn,
        'session.turnEnded': endWithTurn,
        stabilize: { guard: 'isPlannerTurnOver', target: 'none' },
      },
    },
    waiting: {
      description: 'The next notice is returned by the call. Anything that needs the planner sooner ends the call.',
      entry: 'setWaitingCall',
      exit: 'clearWaitingCall',
      on: {
        'call.waiting': { guard: 'isFromPlanner', target: 'waiting', reenter: true },
        'call.answered': 'none',
        'call.closed': { guard: 'namesWaitingCall', target: 'none' },
        // A CLI need not cancel a call that the user has interrupted, or that has timed out.
        'session.input': { guard: 'isPlannerInput', target: 'none' },
        'session.turnEnded': endWithTurn,
        'server.restarted': 'none',
        stabilize: [
          { guard: 'mustPlannerEndTurn', target: 'none' },
          { guard: 'hasNothingToWaitFor', target: 'none' },
        ],
      },
      after: { callTimeout: 'none' },
    },
  },
});
