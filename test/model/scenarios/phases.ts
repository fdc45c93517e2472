/** Scenarios of a Task's phase: requests, `finish`, failed turns and fallback executors. */
import { UUID } from '../../support/charts.ts';
import * as commands from '../commands/index.ts';
import { captureCommands, defineScenario, listScreenCommands, pair, pairStartupCommands } from './scenario.ts';

const { user, fireTimeout } = commands;
const boundTaskCommands = [user.create, commands.nominateConversation(UUID)];
const deliveryCommands = pair.map(commands.submitDelivery);

const roundBounds = {
  tracksProgress: true,
  initialCommands: boundTaskCommands,
  automaticCommands: [...pairStartupCommands, ...captureCommands, ...deliveryCommands],
  maxDeliveries: 1,
  maxPendingEffects: 1,
};

const listTurnCommands = (slot) => [
  commands.startTurn(slot),
  commands.endTurn(slot),
  ...['limit', 'pastLimit', 'selfLimit', 'server', 'auth'].map((error) => commands.failTurn(slot, error)),
  fireTimeout(`${slot}Backoff`),
  fireTimeout(`${slot}Reset`),
  commands.submitDelivery(slot),
  user.retry,
];

export const phaseScenarios = [
  defineScenario('prompts', 'The user prompts the planner, which stops or finishes', {
    tracksProgress: true,
    initialCommands: boundTaskCommands,
    automaticCommands: [...pairStartupCommands, ...deliveryCommands],
    maxDeliveries: 1,
    commands: [
      ...listScreenCommands('planner', 'working', 'idle', 'unknown'),
      commands.pressKey('planner', 'submit'),
      commands.startTurn('planner'),
      commands.finishTask(),
      ...['settle', 'unreadable', 'prompt'].map((name) => fireTimeout(name)),
      user.say,
      user.close,
      user.reopen,
    ],
  }),

  defineScenario('finish', 'The planner finishes at any moment of a round and its check, and the executor stalls', {
    tracksProgress: true,
    initialCommands: boundTaskCommands,
    automaticCommands: [
      ...pairStartupCommands,
      commands.captureRoundStart,
      commands.captureRoundEndWithCheck,
      fireTimeout('release'),
      ...deliveryCommands,
    ],
    maxDeliveries: 1,
    maxPendingEffects: 1,
    commands: [
      commands.dispatchRound(),
      ...['done', 'failed'].map((status) => commands.reportStatus(status)),
      commands.finishCheck,
      commands.finishTask(),
      commands.finishTask('planner', 'current'),
      ...listScreenCommands('executor', 'draft', 'idle'),
      ...['settle', 'idle'].map((name) => fireTimeout(name)),
    ],
  }),

  defineScenario('hidden-turns', 'The executor has a turn that its screen does not show, or a background command', {
    ...roundBounds,
    commands: [
      commands.dispatchRound(),
      commands.reportStatus('failed'),
      ...listScreenCommands('executor', 'idle', 'unknown', 'draftInTurn', 'unknownInTurn', 'backgroundCommand'),
      ...['settle', 'unreadable', 'idle'].map((name) => fireTimeout(name)),
    ],
  }),

  defineScenario('planner-errors', "The planner's turns end with errors and usage limits", {
    tracksProgress: true,
    initialCommands: boundTaskCommands,
    automaticCommands: pairStartupCommands,
    maxDeliveries: 1,
    commands: [...listTurnCommands('planner'), commands.exitProcess('planner'), user.say, user.reopen],
  }),

  defineScenario('executor-errors', "The executor's turns end with errors and usage limits", {
    tracksProgress: true,
    initialCommands: boundTaskCommands,
    automaticCommands: [
      ...pairStartupCommands,
      ...captureCommands,
      commands.selectFallback(),
      commands.submitDelivery('planner'),
    ],
    maxDeliveries: 1,
    maxPendingEffects: 1,
    commands: [...listTurnCommands('executor'), commands.dispatchRound()],
  }),

  defineScenario('fallback', 'A fallback replaces an executor at its usage limit', {
    ...roundBounds,
    commands: [
      commands.dispatchRound(),
      commands.failTurn('executor', 'limit'),
      commands.startTurn('executor'),
      commands.selectFallback('claude'),
      commands.selectFallback(),
      fireTimeout('fallback'),
    ],
  }),
];
