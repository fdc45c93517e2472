/** The options that `tandem task new` and `tandem run` share. */
import type { Command } from 'commander';
import type { Request } from '#shared/api-client';
import type { Task } from '#protocol/task';
import { api } from './connection.ts';
import { openProject } from './environment.ts';
import { createMachineOption, resolveMachinePath } from './machine-option.ts';
import { requireRepository } from './repository.ts';

/** `project` is a directory, as the user typed it. */
export type CreationOptions = Request<'workspaceTaskCreate'>;

export const addCreationOptions = (command: Command): Command =>
  command
    .option('--project <dir>', 'where the agents start: a repository, or a directory in one', '.')
    .addOption(createMachineOption())
    .option('--title <text>', 'its title')
    .option('--planner <agent>', 'the agent that plans and reviews')
    .option('--executor <agent>', 'the agent that implements')
    .option('--planner-model <model>', "the planner's model, in place of its default")
    .option('--planner-effort <level>', "the planner's reasoning effort, such as low or high")
    .option('--executor-model <model>', "the executor's model")
    .option('--executor-effort <level>', "the executor's reasoning effort")
    .option(
      '--conversation <uuid>',
      'go on with an existing Conversation, in its directory; see `tandem conversations`',
    )
    .option('--approve-rounds', 'hold each instruction until you accept or reject it')
    .option('--worktree', 'work in a worktree, on a branch of its own')
    .option('--base <ref>', 'the branch, tag or commit to start from; implies --worktree')
    .option('--branch <name>', "the new branch's name; implies --worktree");

export async function createTask({ project, ...options }: CreationOptions): Promise<Task> {
  if (options.machine === undefined) await openProject(await requireRepository(project));
  return api('workspaceTaskCreate', { ...options, project: resolveMachinePath(project, options.machine) });
}
