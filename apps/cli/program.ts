/** `tandem`: starts the server. Every other command is a client of its API. */
import { Command, CommanderError } from 'commander';
import { AppError } from '#protocol/errors';
import { version } from '#protocol/version';
import { addConversationsCommand } from './commands/conversations.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addImportCommand } from './commands/import.ts';
import { addNotificationCommands } from './commands/notification.ts';
import { addMachineCommands } from './commands/machine.ts';
import { addOrphanCommands } from './commands/orphans.ts';
import { addProjectCommands } from './commands/project.ts';
import { addReplayCommand } from './commands/replay.ts';
import { addRunCommand } from './commands/run.ts';
import { addSearchCommand } from './commands/search.ts';
import { addServerCommands } from './commands/server.ts';
import { addServiceCommands } from './commands/service.ts';
import { addTaskActions } from './commands/task-actions.ts';
import { addExchangeCommands } from './commands/task-exchange.ts';
import { addExportCommand } from './commands/task-export.ts';
import { addTaskReaders } from './commands/task-readers.ts';
import { addReviewCommands } from './commands/task-review.ts';
import { addShellCommands } from './commands/task-shells.ts';
import { addTerminalCommands } from './commands/task-terminals.ts';
import { addUndoCommands } from './commands/task-undo.ts';
import { addWorktreeCommands } from './commands/task-worktree.ts';
import { addUsageCommand } from './commands/usage.ts';
import { supplyEnvironmentBefore } from './environment.ts';
import { printError } from './output.ts';

const program = new Command('tandem')
  .description('A local workspace where one agent plans and reviews, and another implements.')
  .version(version)
  .option('--json', 'print JSON, for scripts')
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride();

addServerCommands(program);
addRunCommand(program);

const task = program.command('task').description('start, read and steer Tasks; a unique prefix of an id will do');
task.hook('preAction', (_, command) => supplyEnvironmentBefore(command));
addTaskReaders(task);
addExportCommand(task);
addTaskActions(task);
addTerminalCommands(task);
addShellCommands(task);
addExchangeCommands(task);
addReviewCommands(task);
addUndoCommands(task);
addWorktreeCommands(task);

addProjectCommands(program);
addConversationsCommand(program);
addSearchCommand(program);
addMachineCommands(program);
addUsageCommand(program);
addServiceCommands(program);
addNotificationCommands(program);
addDoctorCommand(program);
addImportCommand(program);
addOrphanCommands(program);
addReplayCommand(program);

// The root action validates excess arguments. Set last, because subcommands inherit the setting when added.
program.allowExcessArguments();

// A reader such as `head` may close the pipe before all output is written.
process.stdout.on('error', () => process.exit(0));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError && !error.message.startsWith('error: ')) process.exit(error.exitCode);
  const cause = error instanceof CommanderError && error.message.slice('error: '.length).replace(/\s*\n/g, ' ');
  const appError = cause
    ? new AppError('INVALID_INPUT', `${cause[0]?.toUpperCase()}${cause.slice(1).replace(/\.$/, '')}.`)
    : error;
  if (!(appError instanceof AppError)) throw error;
  printError(appError);
  process.exit(1);
}
