/** The replacement of an executor that has reached a usage limit, by one of `fallbackExecutors`. */
import { assertEvent, assign, emit, enqueueActions } from 'xstate';
import { emitTimelineEvent, requestEffect, sendToActor } from '../outputs.ts';
import { isRoundInProgress } from '../selectors/derived-state.ts';
import { getReportedError, isFromLiveSession, turnSetup } from './turn.ts';

export const fallbackSetup = turnSetup.extend({
  guards: {
    executorReachedLimit: ({ event }) =>
      getReportedError(event, 'executor')?.kind === 'usageLimit' && event.derived.progress !== 'finished',
    hasFallback: ({ event }) =>
      event.type === 'fallback.selected' &&
      event.agent !== undefined &&
      isFromLiveSession(event, 'executor') &&
      event.derived.turnErrors.executor !== undefined,
  },
  actions: {
    addLimitedAgent: assign(({ context, event }) => {
      const { agent } = event.derived.slots.executor;
      const reportedTime = getReportedError(event, 'executor')?.resetsAt ?? 0;
      // With a reset time that has passed, two limited agents would replace each other without end.
      const resetsAt = reportedTime > event.at ? reportedTime : null;
      return { limitedAgents: [...context.limitedAgents.filter((each) => each.agent !== agent), { agent, resetsAt }] };
    }),
    selectFallback: emit(({ event }) =>
      requestEffect({ type: 'selectFallback', session: event.derived.slots.executor.session }),
    ),
    switchToFallback: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, 'fallback.selected');
      const { agent, derived } = event;
      enqueue.assign({ fallbackRound: (isRoundInProgress(derived) && derived.round?.id) || null });
      enqueue.emit(sendToActor('slot:executor', { type: 'slot.replace', agent }));
      enqueue.emit(emitTimelineEvent({ type: 'executorReplaced', by: 'tandem', slot: 'executor', agent }));
    }),
  },
  delays: {
    /** The effect only looks for installed programs. This timeout covers one that never responds. */
    fallbackTimeout: 30_000,
  },
});

export const fallback = fallbackSetup.createStateConfig({
  description: 'Whether an executor that has reached a usage limit is being replaced.',
  initial: 'idle',
  states: {
    idle: {
      description: 'No replacement is being selected.',
      on: { 'session.turnEnded': { guard: 'executorReachedLimit', target: 'selecting', actions: 'addLimitedAgent' } },
    },
    selecting: {
      description: 'The server looks for a fallback executor that is installed and has reached no limit.',
      entry: 'selectFallback',
      on: {
        'fallback.selected': [
          { guard: 'hasFallback', target: 'idle', actions: 'switchToFallback' },
          { target: 'idle' },
        ],
      },
      after: { fallbackTimeout: 'idle' },
    },
  },
});
