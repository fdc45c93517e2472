/** Model-only scenarios for the planner's waiting calls. */
import { UUID } from '../../support/charts.ts';
import { defineCommand } from '../commands/command.ts';
import * as commands from '../commands/index.ts';
import { captureCommands, defineScenario, listScreenCommands, pairStartupCommands } from './scenario.ts';

const { user, fireTimeout } = commands;

/** Each call has an id that no waiting call and no pending effect has. */
const waitInCall = defineCommand("one of the planner's calls waits", (modelState) => {
  const usedIds = [modelState.derived.waitingCallId, ...modelState.outbox.map(({ callId }) => callId)];
  const callId = ['call-a', 'call-b', 'call-c'].find((id) => !usedIds.includes(id));
  const { state, session } = modelState.derived.slots.planner;
  return state === 'READY' && callId && { type: 'call.waiting', callId, session };
});

const closeCall = defineCommand(
  "the waiting call's connection closes",
  ({ derived: { waitingCallId: callId } }) => callId && { type: 'call.closed', callId },
);

const queuePrompt = defineCommand("the user queues a prompt in the planner's turn", ({ derived }) => {
  const { session, screen, hasQueuedPrompt } = derived.slots.planner;
  const reading = { kind: 'working', rule: 'working', hasQueuedPrompt: true };
  return screen === 'working' && !hasQueuedPrompt && { type: 'session.screen', session, reading, titlePrefix: null };
});

const finishReturn = (isReceived) =>
  commands.defineEffectResult(
    `the call ${isReceived ? 'returns' : 'loses'} its notice`,
    'returnToCall',
    null,
    ({ delivery, callId }) => ({
      type: 'delivery.returned',
      delivery,
      callId,
      isReceived,
    }),
  );

const restartServer = defineCommand(
  'the server restarts during a call',
  ({ derived }) => derived.waitingCallId && { type: 'server.restarted' },
);

const sharedFields = {
  initialCommands: [user.create, commands.nominateConversation(UUID), commands.dispatchRound()],
  automaticCommands: [...pairStartupCommands, ...captureCommands, commands.submitDelivery('executor')],
  maxPendingEffects: 1,
};
const sharedCommands = [
  waitInCall,
  commands.reportStatus('failed'),
  finishReturn(true),
  finishReturn(false),
  commands.submitDelivery('planner'),
];

export const waitingScenarios = [
  defineScenario('waiting-input', 'The user prompts or interrupts a planner whose call waits', {
    ...sharedFields,
    commands: [
      ...sharedCommands,
      ...listScreenCommands('planner', 'working', 'idle'),
      commands.pressKey('planner', 'submit'),
      commands.pressKey('planner', 'interrupt'),
      queuePrompt,
      commands.endTurn('planner'),
      user.say,
      commands.actOnLatestDelivery('sendNow', 'planner'),
    ],
    maxDeliveries: 1,
  }),

  defineScenario('waiting-undo', 'A waiting call returns a notice that also tells of an Undo', {
    ...sharedFields,
    commands: [
      ...sharedCommands,
      ...listScreenCommands('planner', 'working'),
      commands.fileActions.undo,
      commands.finishGitAction,
    ],
  }),

  defineScenario('waiting-faults', 'A waiting call meets a pause, a timeout, or the end of its helper or its server', {
    ...sharedFields,
    commands: [
      ...sharedCommands,
      closeCall,
      restartServer,
      fireTimeout('call'),
      fireTimeout('returnRetry', 'planner'),
      user.pause,
      user.unpause,
      user.close,
    ],
  }),
];
