import { constants } from 'node:os';
import { Argument, type Command } from 'commander';
import { AppError } from '#protocol/errors';
import type { Shell } from '#protocol/shell';
import type { Task } from '#protocol/task';
import { withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { isJsonOutput, printResult, sanitizeText } from '../output.ts';
import { printTask } from '../task-text.ts';

/** Whether `name` is that of a shell or of the run command, and not that of a slot. */
export const isShellName = (name: string): boolean => /^(run|shell-\d+)$/.test(name);

const findShell = ({ shells, run }: Task, name: string) => [...shells, run].find((shell) => shell?.name === name);

/** As a shell reports it. A Task no longer lists a shell that exited with 0, or that was closed. */
function getExitCode(exit: Shell['exit'] | undefined): number {
  if (!exit) return 0;
  return exit.signal ? 128 + (constants.signals[exit.signal as NodeJS.Signals] ?? 0) : (exit.code ?? 1);
}

async function attachToShell(id: string, { name, sessionId, failure }: Shell, isNew: boolean): Promise<void> {
  // Loaded on demand, so that other commands do not load the WebSocket client.
  const [{ attachTerminal }, { watchTask }] = await Promise.all([import('../attach.ts'), import('../watch-task.ts')]);
  if (failure === null && (await attachTerminal({ sessionId, sendsEndOfFile: isNew })) === 'detached')
    return console.error(`\nDetached. To attach again, run \`tandem task shell ${id} ${name}\`.`);

  const task = await watchTask(id, {
    isDone(latest) {
      const shell = findShell(latest, name);
      return shell?.sessionId !== sessionId || shell.state === 'ended' || shell.state === 'failed';
    },
    timeoutSeconds: undefined,
  });
  const shell = findShell(task, name);
  if (failure !== null) console.error(`${name} could not be started: ${sanitizeText(failure)}`);
  process.exitCode = failure === null ? getExitCode(shell?.exit) : 1;
  // The user has seen its last screen. Another client may close it first.
  if (shell && name !== 'run') await api('shellClose', { id, shell: name }).catch(() => {});
}

export function addShellCommands(task: Command): void {
  withExamples(task.command('shell <id> [name]'), 'tandem task shell 3fa', 'tandem task shell 3fa run')
    .description("open a shell in the Task's directory, or attach to the shell `name`; Ctrl-] detaches")
    .option('--detach', 'print the shell without attaching to it; --json implies this')
    .action(async (id: string, name: string | undefined, options: { detach?: boolean }) => {
      const shell =
        name === undefined ? await api('shellOpen', { id }) : findShell(await api('workspaceTaskGet', { id }), name);
      if (!shell) throw new AppError('SHELL_NOT_FOUND', `Task ${id} has no shell "${name}".`);
      if (options.detach || isJsonOutput) printResult(shell, () => shell.name);
      else await attachToShell(id, shell, name === undefined);
    });

  task
    .command('close-shell <id> <name>')
    .description('end a shell and the processes that it started')
    .action(async (id: string, shell: string) => printTask(await api('shellClose', { id, shell })));

  task
    .command('run <id>')
    .addArgument(new Argument('[action]').choices(['start', 'stop']).default('start'))
    .description("start or stop the Project's run command in the Task's directory")
    .action(async (id: string, action: string) =>
      printTask(await api(action === 'start' ? 'runStart' : 'runStop', { id })),
    );
}
