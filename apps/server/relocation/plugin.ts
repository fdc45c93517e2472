import { definePlugin } from '../http/plugin.ts';
import { relocateProject, type RelocationDependencies } from './relocate.ts';

/** Follows a Project whose repository has moved. */
export const createRelocationPlugin = (dependencies: RelocationDependencies) =>
  definePlugin({ routes: { projectRelocate: ({ project, path }) => relocateProject(dependencies, project, path) } });
