/** Tells background Git which Project's environment applies to a directory. */
import { realpathSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { ProjectService } from './service.ts';
import type { TaskRepository } from '../database/task-repository.ts';
import type { EnvironmentResolver } from '../git/environment.ts';
import { getPathInside } from '../git/paths.ts';

export function createEnvironmentResolver(
  dataDirectory: string,
  projects: ProjectService,
  tasks: TaskRepository,
): EnvironmentResolver {
  const realDataDirectory = realpathSync(dataDirectory);
  /** A cache, because finding a worktree's Tasks scans every Task's metadata. */
  const projectIdsByWorktree = new Map<string, string | undefined>();
  // A relocation can give a worktree's Tasks to another Project.
  projects.on('change', () => projectIdsByWorktree.clear());

  function findProjectOfWorktree(path: string): string | undefined {
    const projectId =
      projectIdsByWorktree.get(path) ?? tasks.getSummary(tasks.listIdsInDirectory(path)[0] ?? '')?.projectId;
    projectIdsByWorktree.set(path, projectId);
    return projectId;
  }

  function findProjectId(directory: string): string | undefined {
    const pathInData = getPathInside(realDataDirectory, directory) ?? getPathInside(dataDirectory, directory);
    if (pathInData !== undefined) {
      const [parent, name] = pathInData.split(sep);
      return parent === 'worktrees' && name ? findProjectOfWorktree(join(realDataDirectory, parent, name)) : undefined;
    }
    const containing = projects.list().filter(({ path }) => getPathInside(path, directory) !== undefined);
    return containing.sort((a, b) => b.path.length - a.path.length)[0]?.id;
  }

  return async (directory) => {
    const projectId = findProjectId(directory);
    return projectId === undefined ? undefined : projects.getEnvironment(projectId);
  };
}
