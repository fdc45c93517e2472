import { assertEvent, assign, emit, enqueueActions } from 'xstate';
import { requestEffect, emitTimelineEvent, sendToActor } from '../outputs.ts';
import { listDeliveriesInPrompt } from '../selectors/derived-state.ts';
import { setupWithGuards } from './guards.ts';

export const sessionSetup = setupWithGuards.extend({
  actions: {
    launchProcess: emit(({ context: { session, slot, shellKind, generation, agent, resume } }) =>
      requestEffect({ type: 'launch', session, slot, ...(shellKind && { shellKind }), generation, agent, resume }),
    ),
    stopProcess: emit(({ context }) => requestEffect({ type: 'stop', session: context.session })),
    setProcess: assign(({ event }) => {
      assertEvent(event, 'session.started');
      return { pid: event.pid, requiresRoleInput: event.requiresRoleInput, startupSeconds: event.startupSeconds };
    }),
    setHasOutput: assign({ hasOutput: true }),
    setClassification: assign(({ event }) => {
      assertEvent(event, 'session.screen');
      return { reading: event.reading, titlePrefix: event.titlePrefix, dialogText: event.text ?? null };
    }),
    setExit: assign(({ event }) => {
      assertEvent(event, 'session.exited');
      return { exit: { code: event.code, signal: event.signal } };
    }),
    setFailure: assign(({ event }) => {
      assertEvent(event, 'session.failed');
      return { failure: event.text };
    }),
    setInterrupted: assign({ interrupted: true }),
    clearInterrupted: assign({ interrupted: false }),
    setRoleLost: assign({ isRoleLost: true }),
    clearRoleLost: assign({ isRoleLost: false }),
    notifyDeliveriesInPrompt: enqueueActions(({ context, event, enqueue }) => {
      const type = event.type === 'session.input' ? 'delivery.submitKeyPressed' : 'delivery.agentActive';
      for (const { id } of context.slot ? listDeliveriesInPrompt(event.derived, context.slot) : [])
        enqueue.emit(sendToActor(`delivery:${id}`, { type }));
    }),
    // The Timeline omits shells.
    recordExit: enqueueActions(({ context: { slot, agent, exit }, enqueue }) => {
      if (slot) enqueue.emit(emitTimelineEvent({ type: 'exited', by: 'tandem', slot, agent, exit: exit ?? undefined }));
    }),
    recordFailure: enqueueActions(({ context: { slot, agent, failure }, enqueue }) => {
      const text = failure ?? undefined;
      if (slot) enqueue.emit(emitTimelineEvent({ type: 'launchFailed', by: 'tandem', slot, agent, text }));
    }),
  },
});
