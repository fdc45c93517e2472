import type { StoredTask, TaskRepository } from '../database/task-repository.ts';
import { findRepositoryRoot } from '../git/repository.ts';
import type { Runtime } from '../runtime/runtime.ts';

/**
 * The root of the working tree in which a successor of `task` can continue a Conversation of `directory`. Undefined if
 * that directory is gone, in no repository, or in the worktree of another Task, whose removal would delete it.
 */
export async function findContinuationRoot(
  { runtime, tasks }: { runtime: Runtime; tasks: TaskRepository },
  task: StoredTask,
  directory: string,
): Promise<string | undefined> {
  const root = await findRepositoryRoot(directory).catch(() => undefined);
  if (root === undefined || root === task.metadata.cwd) return root;
  return tasks.listIdsInDirectory(root).some((id) => runtime.find(id)?.metadata.worktree) ? undefined : root;
}
