/** Model-only scenarios for shells and the run command. */
import { UUID } from '../../support/charts.ts';
import * as commands from '../commands/index.ts';
import { defineScenario, pairStartupCommands } from './scenario.ts';

const { user, shellActions } = commands;

export const shellScenarios = [
  defineScenario('shells', 'A shell and the run command start, fail, exit and get lost, against Close and Reopen', {
    initialCommands: [user.create, commands.nominateConversation(UUID)],
    automaticCommands: pairStartupCommands,
    commands: [
      commands.openOnlyShell,
      shellActions.close,
      shellActions.startRun,
      shellActions.stopRun,
      ...commands.shellProcessCommands,
      user.close,
      user.reopen,
      user.archive,
      user.unarchive,
    ],
  }),

  defineScenario('shell-limit', 'A Task has as many shells as it can have', {
    initialCommands: [user.create, commands.openMaxShells],
    automaticCommands: [...pairStartupCommands, commands.launchShell, commands.stopShell],
    commands: [shellActions.open, user.close],
  }),
];
