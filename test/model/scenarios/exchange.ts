/** Model-only scenarios of questions, answers and approval. */
import { UUID } from '../../support/charts.ts';
import * as commands from '../commands/index.ts';
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { captureCommands, defineScenario, listScreenCommands, pair, pairStartupCommands } from './scenario.ts';

const { user, exchangeActions } = commands;
const createWithApproval = commands.defineUserAction('starts a Task with approval', 'create', {
  preflightResult: PREFLIGHT_OK,
  approveRounds: true,
});
const dispatchedCommands = [user.create, commands.nominateConversation(UUID), commands.dispatchRound()];
const automaticCommands = [...pairStartupCommands, ...captureCommands, ...pair.map(commands.submitDelivery)];

export const exchangeScenarios = [
  defineScenario('answers', "The planner's and the user's answers race with each other and with the round's end", {
    initialCommands: dispatchedCommands,
    automaticCommands,
    commands: [
      commands.askWhileServerIsDown,
      commands.answerQuestion(),
      exchangeActions.answer,
      commands.actOnLatestDelivery('withdraw', 'executor'),
      ...listScreenCommands('executor', 'working', 'idle'),
      commands.reportStatus('done'),
      user.replaceExecutor,
      user.close,
    ],
  }),

  defineScenario('lost-answers', "The user's answer is typed, and may not have arrived", {
    initialCommands: [
      ...dispatchedCommands,
      commands.submitDelivery('executor'),
      commands.askQuestion(),
      exchangeActions.answer,
    ],
    automaticCommands: [...pairStartupCommands, ...captureCommands, commands.submitDelivery('planner')],
    canResend: true,
    commands: [
      commands.submitDelivery('executor'),
      commands.loseDelivery('executor'),
      commands.actOnLatestDelivery('resend', 'executor'),
      commands.reportStatus('done'),
      user.replaceExecutor,
    ],
  }),

  defineScenario('questions', 'A question waits for a busy or idle planner, and counts toward the round limit', {
    roundLimit: 2,
    initialCommands: dispatchedCommands,
    automaticCommands,
    commands: [
      commands.askQuestion(),
      commands.answerQuestion(),
      ...listScreenCommands('planner', 'working', 'idle'),
      commands.fireTimeout('idle'),
      user.tell,
      user.unpause,
    ],
  }),

  defineScenario('user-input', 'The user writes to the executor and answers its dialog during a round', {
    initialCommands: dispatchedCommands,
    automaticCommands,
    commands: [commands.pressKey('executor', 'submit'), ...listScreenCommands('executor', 'dialog', 'idle')],
  }),

  defineScenario('approval', 'Instructions wait for the user, who accepts, edits or rejects them', {
    initialCommands: [createWithApproval, commands.nominateConversation(UUID)],
    automaticCommands,
    commands: [
      commands.dispatchRound(),
      commands.dispatchUnderProjectApproval,
      ...['accept', 'edit', 'reject', 'rejectWithNote', 'enableApproval', 'disableApproval'].map(
        (name) => exchangeActions[name],
      ),
      commands.cancelRound(),
      user.replaceExecutor,
    ],
  }),
];
