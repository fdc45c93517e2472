import { Option, type Command } from 'commander';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { taskActions } from '#protocol/task-actions';
import { withExamples } from '../arguments.ts';
import { api, resolveProject } from '../connection.ts';
import { createMachineOption, printMissingMachines } from '../machine-option.ts';
import { sanitizeText, printResult, isJsonOutput, withProgress } from '../output.ts';
import { addCreationOptions, createTask, type CreationOptions } from '../task-creation.ts';
import { createRoundOption, submitToRound, type RoundOptions } from '../round-submission.ts';
import { printTask, printTasks } from '../task-text.ts';

const runAndPrintTask = async (progressLabel: string, action: Promise<Task>) =>
  printTask(await withProgress(progressLabel, () => action));

/** Like `runAndPrintTask`, and also prints whether the selected executor is sandboxed. */
async function runAndPrintSandbox(progressLabel: string, action: Promise<Task>): Promise<void> {
  await runAndPrintTask(progressLabel, action);
  const { slots, projectId } = await action;
  if (isJsonOutput || !slots.executor) return;

  const { agents } = await api('agentList', { project: projectId });
  const agent = agents.find(({ name }) => name === slots.executor?.agent);
  if (agent)
    console.log(sanitizeText(`\n${agent.label} runs commands ${agent.sandboxed ? 'in' : 'without'} a sandbox.`));
}

export function addTaskActions(task: Command): void {
  withExamples(
    addCreationOptions(task.command('new')),
    'tandem task new --prompt "Add a rate limit to the login route" --executor claude',
    'tandem task new --custom "npm run dev" --custom ""',
  )
    .description('start a Task, without waiting for its startup')
    .option('--prompt <text>', 'the first request to the planner')
    .option(
      '--custom <command>',
      'twice: two terminals with any commands; "" is your shell',
      (line, lines?: string[]) => [...(lines ?? []), line],
    )
    .action((options: CreationOptions) => runAndPrintSandbox('Creating the Task', createTask(options)));

  task
    .command('close [id]')
    .description("end a Task's processes, and keep all its records")
    .option('--all', "close each of a Project's Tasks")
    .option('--project <dir>', 'with --all, a folder in the repository', '.')
    .addOption(createMachineOption())
    .action(
      async (
        id: string | undefined,
        { all, project, machine }: { all?: boolean; project: string; machine?: string },
      ) => {
        if (Boolean(all) === (id !== undefined))
          throw new AppError('INVALID_INPUT', "Give either a Task's id or --all.");
        if (id !== undefined)
          return runAndPrintTask('Waiting for its processes to end', api('workspaceTaskClose', { id }));
        const closing = api('projectCloseAll', { id: (await resolveProject(project, machine)).id });
        printTasks(
          (await withProgress('Waiting for their processes to end', () => closing)).tasks,
          'No Task was open.',
        );
      },
    );

  const executorOption = ['--executor <agent>', "the agent to launch in place of the Task's executor"] as const;
  task
    .command('reopen [id]')
    .description('bring back the same Conversation, or only the executor if the planner is live')
    .option('--conversation <uuid>', 'for a Task that has no saved Conversation')
    .option(...executorOption)
    .addOption(
      new Option('--all', 'reopen every open Task that has lost a terminal, as after a reboot').conflicts([
        'conversation',
        'executor',
      ]),
    )
    .action(
      async (
        id: string | undefined,
        { all, ...input }: { conversation?: string; executor?: string; all?: boolean },
      ) => {
        if (Boolean(all) === (id !== undefined))
          throw new AppError('INVALID_INPUT', "Give either a Task's id or --all.");
        if (id !== undefined) return runAndPrintTask('Reopening', api('workspaceTaskResume', { id, ...input }));
        const { tasks, refused, missingMachines } = await api('workspaceTaskResumeAll', {});
        printTasks(tasks, 'No Task was reopened.');
        printMissingMachines(missingMachines);
        for (const error of refused) console.error(sanitizeText(`${error.id}: ${error.message}`));
        if (refused.length > 0) process.exitCode = 1;
      },
    );

  task
    .command('restart <id>')
    .description('close both terminals and open fresh ones; not for a Task with a saved Conversation')
    .option(...executorOption)
    .action((id: string, { executor }: { executor?: string }) =>
      runAndPrintTask('Waiting for the server', api('workspaceTaskRestart', { id, executor })),
    );

  for (const { command, help, operationId } of taskActions) {
    if (!help) continue;
    task
      .command(`${command} <id>`)
      .description(help)
      .action((id: string) => runAndPrintTask('Waiting for the server', api(operationId, { id })));
  }

  task
    .command('delete <id>')
    .description("delete an archived Task's records; source files and the planner's records stay")
    .action(async (id: string) => {
      const deleted = await api('workspaceTaskDelete', { id });
      printResult(deleted, () => `Deleted the records of "${sanitizeText(deleted.title)}".`);
    });

  task
    .command('rename <id> <title>')
    .description('give a Task another title')
    .allowUnknownOption()
    .action(async (id: string, title: string) => printTask(await api('workspaceTaskRename', { id, title })));

  task
    .command('executor <id> [agent]')
    .description('replace the executor with a fresh one, of the same agent or another')
    .action((id: string, agent?: string) =>
      runAndPrintSandbox('Replacing the executor', api('workspaceTaskReplaceExecutor', { id, agent })),
    );

  for (const [name, verdict, description] of [
    ['approve', 'approved', 'approve the current round yourself'],
    ['request-changes', 'changes-requested', 'send the current round back yourself'],
  ] as const) {
    task
      .command(`${name} <id> [summary]`)
      .description(description)
      .addOption(createRoundOption())
      .action((id: string, summary: string | undefined, options: RoundOptions) =>
        submitToRound(id, options, summary, (round) => api('roundReview', { id, round, verdict, summary })),
      );
  }

  task
    .command('cancel <id> [summary]')
    .description("cancel the current round; a subtask's round cancels the subtask")
    .addOption(createRoundOption())
    .action((id: string, summary: string | undefined, options: RoundOptions) =>
      submitToRound(id, options, summary, (round) => api('roundCancel', { id, round, summary })),
    );
}
