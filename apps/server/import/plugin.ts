import { resolveUserPath } from '#shared/node/paths';
import { findRepositoryRoot } from '../git/repository.ts';
import { definePlugin } from '../http/plugin.ts';
import { importAgentCommands } from './agent-commands.ts';
import { importTasks, type ImportDependencies } from './importer.ts';

/** The import of Tasks and agent commands from coordinate-agents. */
export const createImportPlugin = (dependencies: ImportDependencies & { dataDirectory: string }) =>
  definePlugin({
    routes: {
      importRun: ({ path }) => importTasks(dependencies, path),
      async importAgents({ path, token }) {
        const root = await findRepositoryRoot(resolveUserPath(path));
        return {
          agents: await importAgentCommands(dependencies.dataDirectory, dependencies.settings.read(), root, token),
        };
      },
    },
  });
