/** Decides which Project, if any, gets this command's environment. None gets one that was captured in another. */
import type { Command } from 'commander';
import type { Project } from '#protocol/project';
import { AppError } from '#protocol/errors';
import { loadRepositories } from '../server/entry.ts';
import { api, resolveProject } from './connection.ts';

/** Beside `new`, the `task` commands that start an agent or run Git for the user. */
const launchingCommands = new Set([
  'reopen',
  'restart',
  'return',
  'hand-over',
  'executor',
  'commit',
  'merge',
  'pr',
  'shell',
  'run',
]);

/** The root of the repository that this command runs in. Null outside any, and undefined if Git can't tell. */
async function findCurrentRepository(): Promise<string | null | undefined> {
  try {
    return await (await loadRepositories()).findRepositoryRoot(process.cwd());
  } catch (error) {
    return error instanceof AppError && error.code === 'NOT_A_REPOSITORY' ? null : undefined;
  }
}

/**
 * A Tandem terminal keeps its Task's environment in whatever directory it changes to. An agent's also holds the `env`
 * that is configured for that agent alone.
 */
async function isForeignTerminal(projectId: string): Promise<boolean> {
  const { TANDEM_TASK: taskId, TANDEM_SLOT: slot, TANDEM_SESSION: session } = process.env;
  // A shell has only its Session's id, which starts with its Task's.
  const id = taskId ?? session?.replace(/-[^-]+-\d+$/, '');
  if (!id) return false;
  if (slot === 'planner' || slot === 'executor') return true;
  const task = await api('workspaceTaskGet', { id }).catch(() => undefined);
  return task?.projectId !== projectId;
}

async function supplyEnvironment(projectId: string): Promise<void> {
  if (await isForeignTerminal(projectId)) return;
  await api('projectOpen', { path: projectId, environment: process.env as Record<string, string> });
}

/** Lists the repository of `directory` as a Project. It gets this environment, unless this runs in another repository. */
export async function openProject(directory: string): Promise<Project> {
  const [project, repository] = await Promise.all([resolveProject(directory), findCurrentRepository()]);
  if (repository === null || repository === project.path) await supplyEnvironment(project.id);
  return project;
}

/** A `preAction` hook. The Project that `command` runs in, or in whose Task's worktree it runs, gets this environment. */
export async function supplyEnvironmentBefore(command: Command): Promise<void> {
  const repository = launchingCommands.has(command.name()) && (await findCurrentRepository());
  if (!repository) return;

  const [id] = command.args;
  // The action itself reports a server that is down and a Task that is not found.
  const [list, task] = await Promise.all([
    api('projectList', {}).catch(() => undefined),
    id ? api('workspaceTaskGet', { id }).catch(() => undefined) : undefined,
  ]);
  if (task?.machine) return;
  const projectId =
    task?.rootDirectory === repository
      ? task.projectId
      : list?.projects.find(({ path, machine }) => !machine && path === repository)?.id;
  if (projectId) await supplyEnvironment(projectId);
}
