import type { Command } from 'commander';
import type { OperationResult } from '#shared/api-client';
import { withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { createMachineOption, resolveMachinePath } from '../machine-option.ts';
import { printResult, sanitizeText, withProgress } from '../output.ts';
import { withServer } from '../start.ts';

const formatRelocation = ({ project, closedTasks, unlinkedWorktrees }: OperationResult<'projectRelocate'>) =>
  [
    `The Project and its Tasks are now at ${project.path}.`,
    ...closedTasks.map(
      (id) => `Closed Task ${id}, whose agents used the old path. \`tandem task reopen ${id}\` resumes it.`,
    ),
    ...unlinkedWorktrees.map(
      (path) => `The repository has no record of the worktree ${path}. Its files are unchanged.`,
    ),
  ].join('\n');

export function addLocationCommands(project: Command): void {
  withExamples(project.command('relocate <old-dir> <new-dir>'), 'tandem project relocate ~/code/shop ~/work/shop-api')
    .description('follow a repository that has moved; Tasks that still run at the old path are closed')
    .addOption(createMachineOption())
    .action((oldDirectory: string, newDirectory: string, { machine }: { machine?: string }) =>
      withServer(async () => {
        const request = {
          machine,
          project: resolveMachinePath(oldDirectory, machine),
          path: resolveMachinePath(newDirectory, machine),
        };
        const result = await withProgress('Relocating', () => api('projectRelocate', request));
        printResult(result, () => sanitizeText(formatRelocation(result)));
      }),
    );

  project
    .command('init [dir]')
    .description('run `git init` in a plain directory, and add it as a Project')
    .addOption(createMachineOption())
    .action((directory: string | undefined, { machine }: { machine?: string }) =>
      withServer(async () => {
        const added = await api('projectOpen', {
          machine,
          path: resolveMachinePath(directory ?? '.', machine),
          initialize: true,
        });
        printResult(added, () => sanitizeText(`${added.path} is a Project.`));
      }),
    );
}
