import { text as readText } from 'node:stream/consumers';
import type { Command } from 'commander';
import { AppError } from '#protocol/errors';
import { createTimeoutOption, withExamples } from '../arguments.ts';
import { requireRepository } from '../repository.ts';
import { addCreationOptions, type CreationOptions } from '../task-creation.ts';

const EXIT_CODES_HELP = `
Exit codes:
  0  finished, and the check passed or there is none
  1  refused
  2  it needs a person
  3  finished, and the check did not pass
  4  timed out`;

export function addRunCommand(program: Command): void {
  const command = withExamples(
    program.command('run <text>'),
    'tandem run "Add a rate limit to the login route" --worktree --timeout 3600',
    'tandem run - --json < brief.md',
  );
  addCreationOptions(command)
    .description('run a Task to its end, and print its result; - reads the request from standard input')
    .addOption(createTimeoutOption())
    .option('--pr', 'if it finishes and the check passes, commit, push and create a pull request')
    .addHelpText('after', EXIT_CODES_HELP)
    .action(async (text: string, { timeout, pr, ...options }: CreationOptions & { timeout?: number; pr?: boolean }) => {
      // Checked first, so that a mistake starts no server.
      const prompt = text === '-' ? await readText(process.stdin) : text;
      if (prompt.trim() === '') throw new AppError('INVALID_INPUT', 'The request is empty.');
      if (options.machine === undefined) await requireRepository(options.project);

      const { host, port } = program.opts<{ host: string; port: number }>();
      const listen = { host, port, isPortOptional: program.getOptionValueSource('port') === 'default' };
      const { runTask } = await import('../run/run-task.ts');
      process.exitCode = await runTask({
        creation: { ...options, prompt },
        listen,
        timeoutSeconds: timeout,
        createsPullRequest: pr,
      });
    });
}
