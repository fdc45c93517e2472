import { getDefaultExecutor, getDefaultPlanner, listAgents } from '../agents/installed.ts';
import { definePlugin } from '../http/plugin.ts';
import type { ProjectService } from '../projects/service.ts';
import { saveSettings } from './file.ts';
import type { SettingsService } from './service.ts';

interface Dependencies {
  dataDirectory: string;
  settings: SettingsService;
  projects: ProjectService;
}

/** `config.json`, and the agents that it defines. */
export function createSettingsPlugin({ dataDirectory, settings, projects }: Dependencies) {
  return definePlugin({
    routes: {
      settingsGet: () => settings.read(),
      settingsSave(input) {
        saveSettings(dataDirectory, input);
        return settings.read();
      },
      async agentList({ project }) {
        const [current, environment] = [settings.read(), await projects.getEnvironment(project)];
        return {
          agents: listAgents(current, environment),
          defaultPlanner: getDefaultPlanner(current, environment),
          defaultExecutor: getDefaultExecutor(current, environment),
        };
      },
    },
  });
}
