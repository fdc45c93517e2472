import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { AppError } from '#protocol/errors';
import type { StoredTask } from '../database/task-repository.ts';
import { getTaskDirectory } from './directories.ts';

/** Holds the temporary captures of working tree diffs. The server empties it at startup. */
export const getTempDirectory = (dataDirectory: string): string => join(dataDirectory, 'scratch');

/** The object store that a Task and its subtasks share. */
export const getSubtaskStore = (parentDirectory: string): string => join(parentDirectory, 'subtasks', 'store');

export const getSubtaskPaths = (parentDirectory: string, childId: string) => ({
  store: getSubtaskStore(parentDirectory),
  directory: join(parentDirectory, 'subtasks', childId),
});

/** Returns the paths that a Task's diffs and reviews use. */
export function getTaskPaths(dataDirectory: string, { id, metadata, derived }: StoredTask) {
  return {
    id,
    directory: getTaskDirectory(dataDirectory, id),
    base: metadata.worktree?.base,
    /** Set for a subtask. Its parent's directory holds its state. */
    subtask: metadata.parent && getSubtaskPaths(getTaskDirectory(dataDirectory, metadata.parent.id), id),
    get cwd() {
      if (derived.worktreeRemoved) throw new AppError('WORKTREE_REMOVED');
      return metadata.cwd;
    },
    createTempPath: () => join(getTempDirectory(dataDirectory), randomUUID()),
  };
}

export type TaskPaths = ReturnType<typeof getTaskPaths>;
