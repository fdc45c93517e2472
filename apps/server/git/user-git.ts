/** Runs Git for an action that the user requested: with the Project's environment and the repository's filters. */
import { dirname } from 'node:path';
import { runGit, type GitOptions, type GitResult } from './run.ts';
import { openWorkingTree, type WorkingTree } from './working-tree.ts';

export interface ProjectContext {
  path: string;
  environment: NodeJS.ProcessEnv;
}

/** Lets an action that a crash interrupted continue. `Checkpoint` is stored as JSON. */
export interface Journal<Checkpoint> {
  /** What the interrupted attempt last passed to `saveCheckpoint`. Undefined if it saved none. */
  checkpoint: Checkpoint | undefined;
  /** Durable when it returns. Call it before each change, with what identifies that change after a crash. */
  saveCheckpoint: (checkpoint: Checkpoint) => void;
}

export function runUserGit(
  { path, environment }: ProjectContext,
  args: string[],
  options: GitOptions = {},
): Promise<GitResult> {
  // If the repository at `path` was deleted, Git must not discover one in a parent directory.
  const env = { ...(!options.runsHooks && { GIT_CEILING_DIRECTORIES: dirname(path) }), ...options.env };
  return runGit(path, args, { ...options, env, projectEnvironment: environment, isUserAction: true });
}

/** `root` is the Project's directory, one of its worktrees, or a repository inside either. */
export async function openUserTree(project: ProjectContext, root = project.path): Promise<WorkingTree> {
  return toUserTree(project, await openWorkingTree(root));
}

export const toUserTree = (project: ProjectContext, tree: WorkingTree): WorkingTree => ({
  ...tree,
  git: (args, options) => runUserGit({ ...project, path: tree.root }, args, options),
});
