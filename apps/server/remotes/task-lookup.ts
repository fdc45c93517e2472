import { AppError } from '#protocol/errors';
import type { TaskRepository } from '../database/task-repository.ts';
import { fanOut } from './fan-out.ts';
import type { RemoteRegistry } from './registry.ts';
import type { Remote } from './remote.ts';

export type LocalTasks = Pick<TaskRepository, 'resolveId'>;

function findLocalId(localTasks: LocalTasks, prefix: string): string | undefined {
  try {
    return localTasks.resolveId(prefix);
  } catch (error) {
    if (error instanceof AppError && error.code === 'TASK_NOT_FOUND') return undefined;
    throw error;
  }
}

/** Finds the machine of the Task whose id is or starts with `rawId`. Returns undefined if this server is to answer. */
export async function findRemoteTask(
  registry: RemoteRegistry,
  localTasks: LocalTasks,
  rawId: string,
): Promise<{ remote: Remote; id: string } | undefined> {
  const prefix = rawId.trim().toLowerCase();
  const owner = registry.findOwner(prefix);
  if (owner) return { remote: owner, id: prefix };
  if (!/^[\da-f]{1,12}$/.test(prefix)) return undefined;
  const localId = findLocalId(localTasks, prefix);
  if (localId === prefix) return undefined;

  // `prefix` is sent to no machine, since one that lacks the Task could then claim it.
  const unlistedRemotes = localId ? [] : registry.list().filter(({ hasTaskIds }) => !hasTaskIds);
  await fanOut(unlistedRemotes, 'workspaceTaskIdList', (remote) => remote.loadTaskIds());
  const ids = [...new Set([...(localId ? [localId] : []), ...registry.findTaskIds(prefix)])];
  if (ids.length > 1) throw new AppError('TASK_AMBIGUOUS', `Several Tasks' ids start with "${prefix}".`);
  const missingMachines = unlistedRemotes.filter(({ hasTaskIds }) => !hasTaskIds).map(({ config }) => config.name);
  if (ids.length === 0 && missingMachines.length > 0)
    throw new AppError(
      'TASK_NOT_FOUND',
      `No known Task's id starts with "${prefix}". It may be on ${missingMachines.join(' or ')}, which did not answer.`,
    );
  const [id = ''] = ids;
  const remote = registry.findOwner(id);
  return remote && { remote, id };
}
