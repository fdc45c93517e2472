/** Model-only scenarios of Undo, Redo, Update and Resolve. */
import { UUID } from '../../support/charts.ts';
import * as commands from '../commands/index.ts';
import { defineUserAction } from '../commands/user.ts';
import { captureCommands, defineScenario, pair, pairStartupCommands } from './scenario.ts';

const { user, fileActions } = commands;
const dispatchedCommands = [user.create, commands.nominateConversation(UUID), commands.dispatchRound()];
const redoPreviousRound = defineUserAction('redoes the previous round', 'redo', ({ previousRound }) => ({
  round: previousRound.id,
  text: 'git-request',
}));

export const fileActionScenarios = [
  defineScenario('undo', 'Undo and Redo meet a text that is being typed, and each agent is told', {
    initialCommands: [...dispatchedCommands, commands.reportStatus('failed')],
    automaticCommands: [...pairStartupCommands, ...captureCommands, commands.submitDelivery('executor')],
    commands: [
      fileActions.undo,
      fileActions.redo,
      commands.undoRound(),
      commands.finishGitAction,
      commands.failGitAction,
      commands.submitDelivery('planner'),
      commands.crashServer,
    ],
  }),

  defineScenario('actions-after-cancel', "An action that writes files ends a cancelled round's capture", {
    initialCommands: dispatchedCommands,
    automaticCommands: [
      ...pairStartupCommands,
      commands.captureRoundStart,
      commands.captureRoundEnd,
      ...pair.map(commands.submitDelivery),
    ],
    commands: [commands.cancelRound(), ...Object.values(fileActions), commands.leaveConflicts, user.close],
  }),

  defineScenario('resolve-queue', 'A request to resolve conflicts meets a full queue', {
    initialCommands: [user.create, commands.nominateConversation(UUID), user.pause, ...Array(19).fill(user.say)],
    automaticCommands: pairStartupCommands,
    maxDeliveries: 20,
    commands: [user.say],
  }),

  defineScenario('redo-after-cancel', "A Redo of an earlier round ends a cancelled round's capture", {
    initialCommands: [
      ...dispatchedCommands,
      commands.reportStatus('failed'),
      fileActions.undo,
      commands.finishGitAction,
      commands.dispatchRound(),
    ],
    automaticCommands: [
      ...pairStartupCommands,
      commands.captureRoundStart,
      commands.captureRoundEnd,
      ...pair.map(commands.submitDelivery),
    ],
    commands: [commands.cancelRound(), redoPreviousRound, commands.finishGitAction, commands.fireTimeout('release')],
  }),
];
