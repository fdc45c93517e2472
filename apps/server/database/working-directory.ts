import { join } from 'node:path';
import type { TaskMetadata } from './task-repository.ts';

/** Where a Task's agents and shells start. `cwd`, the root of its working tree, is where Git and the Project's commands run. */
export const getWorkingDirectory = ({ cwd, subdirectory }: Pick<TaskMetadata, 'cwd' | 'subdirectory'>): string =>
  subdirectory ? join(cwd, subdirectory) : cwd;
