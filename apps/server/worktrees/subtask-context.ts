/** Opens a subtask's worktree and its parent's working tree, for the merge queue. */
import { withMutex } from '#shared/node/mutex';
import type { StoredTask } from '../database/task-repository.ts';
import { takeSnapshot, type Snapshot, type SnapshotLocation, type Trees } from '../git/snapshot.ts';
import { SubtaskWorktree } from '../git/subtask-worktree.ts';
import type { ProjectContext } from '../git/user-git.ts';
import { readLastCapture, saveLastCapture } from '../rounds/last-capture.ts';
import { getSubtaskStore, getTaskPaths, type TaskPaths } from '../storage/task-paths.ts';

/** Keeps a snapshot of the parent from seeing a part of an integration. Unlike the directory's lock, no check holds it. */
export const withParentLock = <Result>(parent: TaskPaths, action: () => Promise<Result>): Promise<Result> =>
  withMutex(`subtask-parent:${parent.id}`, action);

export const getParentLocation = (project: ProjectContext, parent: TaskPaths): SnapshotLocation => ({
  project,
  root: parent.cwd,
  store: getSubtaskStore(parent.directory),
});

/** The caller holds `withParentLock`. */
export async function takeParentSnapshot(
  project: ProjectContext,
  parent: TaskPaths,
  earlierTrees?: Trees,
): Promise<Snapshot> {
  const snapshot = await takeSnapshot(getParentLocation(project, parent), await readLastCapture(parent), earlierTrees);
  // A file that an integration stops ignoring stays protected, even if the parent has had no round.
  await saveLastCapture(parent, snapshot.capture);
  return snapshot;
}

/** Calls `action` with the mutex of the worktree of `child` held. */
export function withSubtaskWorktree<Result>(
  dataDirectory: string,
  project: ProjectContext,
  child: StoredTask,
  action: (worktree: SubtaskWorktree) => Promise<Result>,
): Promise<Result> {
  return withMutex(`subtask-worktree:${child.id}`, async () => {
    const paths = getTaskPaths(dataDirectory, child);
    if (!paths.subtask) throw new Error(`The Task ${child.id} has no metadata.parent.`);
    const location = { project, root: paths.cwd, ...paths.subtask };
    return action(new SubtaskWorktree(location, child.derived.round?.id, await readLastCapture(paths)));
  });
}
