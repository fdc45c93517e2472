import { Argument, type Command } from 'commander';
import { DEFAULT_CHECK_SECONDS, MAX_CHECK_SECONDS } from '#protocol/limits';
import type { Project, ProjectSettings } from '#protocol/project';
import { AppError } from '#protocol/errors';
import { createNumberParser, withExamples } from '../arguments.ts';
import { api, resolveProject } from '../connection.ts';
import { createMachineOption } from '../machine-option.ts';
import { sanitizeText, printResult } from '../output.ts';
import { addLocationCommands } from './project-location.ts';

interface Options {
  project: string;
  machine?: string;
  clear?: boolean;
}

function formatCommands({ path, check, setup, run }: Project): string {
  const checkSettings = check && `${check.sandboxed ? 'in' : 'outside'} the sandbox, up to ${check.timeoutSeconds} s`;
  return sanitizeText(
    [
      path,
      `check  ${check ? `${check.command} (${checkSettings})` : 'none'}`,
      `setup  ${setup ?? 'none'}`,
      `run    ${run ?? 'none'}`,
    ].join('\n'),
  );
}

/** Sets the command, clears it, or with neither only shows the Project's commands. */
async function updateCommand<Key extends 'check' | 'setup' | 'run'>(
  key: Key,
  value: ProjectSettings[Key] | undefined,
  options: Options,
) {
  if (options.clear && value !== undefined) throw new AppError('INVALID_INPUT', 'Give either a command or --clear.');
  const { id } = await resolveProject(options.project, options.machine);
  const project = await api('projectUpdate', { id, [key]: options.clear ? null : value });
  printResult(project, () => formatCommands(project));
}

export function addProjectCommands(program: Command): void {
  const project = program.command('project').description("show or set a Project's commands, or follow its move");
  addLocationCommands(project);
  const addSubcommand = (name: string) =>
    project
      .command(`${name} [command]`)
      .option('--project <dir>', 'a folder in the repository', '.')
      .addOption(createMachineOption())
      .option('--clear', 'remove the command');

  withExamples(addSubcommand('check'), 'tandem project check "npm test" --timeout 300')
    .description('the command that runs each time a round is done')
    .option('--timeout <seconds>', 'its time limit', createNumberParser(1, MAX_CHECK_SECONDS), DEFAULT_CHECK_SECONDS)
    .option('--no-sandbox', "run it outside the planner's sandbox, although agents write the code that it runs")
    .action((line: string | undefined, options: Options & { timeout: number; sandbox: boolean }, check: Command) => {
      if (line !== undefined) {
        return updateCommand(
          'check',
          { command: line, sandboxed: options.sandbox, timeoutSeconds: options.timeout },
          options,
        );
      }
      if (['timeout', 'sandbox'].some((option) => check.getOptionValueSource(option) === 'cli')) {
        throw new AppError('INVALID_INPUT', '--timeout and --no-sandbox go with a command.');
      }
      return updateCommand('check', undefined, options);
    });

  project
    .command('approve-rounds')
    .addArgument(new Argument('[setting]').choices(['on', 'off']))
    .description("whether each instruction of the Project's Tasks waits for your approval")
    .option('--project <dir>', 'a folder in the repository', '.')
    .addOption(createMachineOption())
    .action(async (setting: string | undefined, options: Options) => {
      const { id } = await resolveProject(options.project, options.machine);
      const updated = await api('projectUpdate', {
        id,
        approveRounds: setting === undefined ? undefined : setting === 'on',
      });
      printResult(updated, () =>
        sanitizeText(`${updated.path}\napprove-rounds  ${updated.approveRounds ? 'on' : 'off'}`),
      );
    });

  withExamples(addSubcommand('setup'), 'tandem project setup "npm ci"')
    .description('the command that runs once in each new worktree')
    .action((line: string | undefined, options: Options) => updateCommand('setup', line, options));

  withExamples(addSubcommand('run'), "tandem project run 'npm run dev -- --port $TANDEM_PORT'")
    .description("the command that `tandem task run` starts in a Task's directory, such as a dev server")
    .action((line: string | undefined, options: Options) => updateCommand('run', line, options));
}
