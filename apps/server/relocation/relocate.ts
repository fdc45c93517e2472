/**
 * Points a Project and its Tasks at the new path of its repository. The files are repaired first, idempotently, and one
 * transaction follows. After a crash the Project is therefore either relocated, or can be relocated again.
 */
import { existsSync, realpathSync } from 'node:fs';
import { glob } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { hasSessionEnded } from '#machines/selectors/task-state';
import { listActors } from '#machines/engine/system';
import { AppError } from '#protocol/errors';
import type { Project } from '#protocol/project';
import type { OperationResult } from '#shared/api-client';
import { withMutex } from '#shared/node/mutex';
import { resolveUserPath } from '#shared/node/paths';
import type { Database } from '../database/database.ts';
import { moveHookBaseline } from '../git/hooks.ts';
import type { Move } from '../git/paths.ts';
import { repairAlternates, repairWorktree } from '../git/repair.ts';
import { findRepositoryRoot } from '../git/repository.ts';
import { holdsRepository } from '../projects/former-paths.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { getTaskDirectory } from '../storage/directories.ts';
import type { CloseService } from '../tasks/closing.ts';
import { RelocationRepository } from './repository.ts';

export interface RelocationDependencies {
  dataDirectory: string;
  database: Database;
  runtime: Runtime;
  projects: ProjectService;
  closing: CloseService;
}

/** Resolves the links in the part of `path` that still exists, but not `path` itself, which can link to the new path. */
function resolveParentLinks(path: string): string {
  const parent = dirname(path);
  if (parent === path) return path;
  return join(existsSync(parent) ? realpathSync(parent) : resolveParentLinks(parent), basename(path));
}

/** A Project that has already moved from `idOrPath` to `newPath` is found too, so that a repeated request succeeds. */
function findProject(projects: ProjectService, idOrPath: string, newPath: string): Project {
  const oldPath = resolveUserPath(idOrPath);
  const oldPaths = [oldPath, resolveParentLinks(oldPath)];
  const project = [idOrPath, ...oldPaths].map((key) => projects.find(key)).find(Boolean);
  if (project) return project;
  const relocated = projects.find(newPath);
  if (relocated?.formerPaths.some((path) => oldPaths.includes(path))) return relocated;
  throw new AppError('PROJECT_NOT_FOUND', `No Project has the path ${oldPath}.`);
}

async function requireMove(projects: ProjectService, projectId: string, { from, to }: Move): Promise<void> {
  if (holdsRepository(from) && realpathSync(from) !== to)
    throw new AppError('PROJECT_NOT_MOVED', `${from} still holds a repository, so ${to} is a copy or another one.`);
  if (!(await projects.isSameRepository(projectId, to)))
    throw new AppError(
      'PROJECT_NOT_MOVED',
      `${to} is not the repository that was at ${from}: it lacks its first commit.`,
    );
}

/** Returns the ids of the closed Tasks. Their processes still use absolute paths under `path`. */
async function closeRunningTasks({ runtime, closing }: RelocationDependencies, path: string): Promise<string[]> {
  const ids = runtime.active
    .filter(({ metadata, derived }) => metadata.cwd === path && !derived.archived)
    .filter(({ system }) => !listActors(system, 'session').every(hasSessionEnded))
    .map(({ id }) => id);
  await Promise.all(ids.map((id) => closing.close(id, 'close')));
  return ids;
}

/** Returns the worktrees that the repository does not know, as a new clone would not. */
async function repairFiles(
  { dataDirectory, database, projects }: RelocationDependencies,
  projectId: string,
  move: Move,
) {
  const tasks = new RelocationRepository(database).listTasks(projectId);
  for (const { id } of tasks) {
    const cwd = getTaskDirectory(dataDirectory, id);
    for await (const path of glob('**/objects/info/alternates', { cwd })) await repairAlternates(join(cwd, path), move);
  }

  const project = { path: move.to, environment: await projects.getEnvironment(projectId) };
  const unlinkedWorktrees: string[] = [];
  for (const path of new Set(tasks.map(({ worktreePath }) => worktreePath))) {
    if (path === null || !existsSync(path)) continue;
    if (await repairWorktree(project, path, move)) await moveHookBaseline(path, move);
    else unlinkedWorktrees.push(path);
  }
  return unlinkedWorktrees;
}

function commitMove({ database, runtime, projects }: RelocationDependencies, projectId: string, move: Move): void {
  const repository = new RelocationRepository(database);
  const ids = [projectId, projects.find(move.to)?.id].flatMap((id) => (id ? repository.listTasks(id) : []));
  runtime.rewriteTasks(
    ids.map(({ id }) => id),
    () => projects.setPath(projectId, move.to, (mergedId) => repository.moveTasks(projectId, move, mergedId)),
  );
}

export async function relocateProject(
  dependencies: RelocationDependencies,
  idOrPath: string,
  rawPath: string,
): Promise<OperationResult<'projectRelocate'>> {
  const { projects } = dependencies;
  const to = await findRepositoryRoot(resolveUserPath(rawPath));
  const { id } = findProject(projects, idOrPath, to);

  // The mutex of the Project's Git actions.
  return withMutex(`project:${id}`, async () => {
    const move = { from: projects.get(id).path, to };
    if (move.from === to) return { project: await projects.open(id), closedTasks: [], unlinkedWorktrees: [] };

    await requireMove(projects, id, move);
    const closedTasks = await closeRunningTasks(dependencies, move.from);
    const unlinkedWorktrees = await repairFiles(dependencies, id, move);
    commitMove(dependencies, id, move);
    return { project: await projects.open(id), closedTasks, unlinkedWorktrees };
  });
}
