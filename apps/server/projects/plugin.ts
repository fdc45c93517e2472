import { isActive } from '#machines/selectors/derived-state';
import { AppError } from '#protocol/errors';
import { resolveUserPath } from '#shared/node/paths';
import { initializeRepository } from '../git/initialize.ts';
import { definePlugin } from '../http/plugin.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { listDirectories } from './directories.ts';
import type { ProjectService } from './service.ts';

interface Dependencies {
  projects: ProjectService;
  runtime: Runtime;
}

/** The Projects, and the directory listing with which the user chooses one. */
export function createProjectsPlugin({ projects, runtime }: Dependencies) {
  return definePlugin({
    routes: {
      folderList: ({ path }) => listDirectories(path),
      projectList: () => ({ projects: projects.list() }),
      async projectOpen({ path, environment, initialize }) {
        if (initialize) await initializeRepository(resolveUserPath(path), await projects.getEnvironment());
        return projects.open(path, environment);
      },
      projectUpdate: ({ id, ...changes }) => projects.update(id, changes),
      projectRemove({ id }) {
        if (runtime.active.some((task) => task.projectId === id && isActive(task.derived)))
          throw new AppError('PROJECT_IN_USE');
        projects.remove(id);
        return {};
      },
    },
  });
}
