import { definePlugin } from '../http/plugin.ts';
import type { SettingsService } from '../settings/service.ts';
import type { TaskViews } from '../views/task-views.ts';
import { startDemo, type DemoDependencies } from './start.ts';

interface Dependencies extends DemoDependencies {
  settings: SettingsService;
  views: TaskViews;
}

/** A Task with scripted agents. */
export function createDemoPlugin({ settings, views, ...dependencies }: Dependencies) {
  return definePlugin({
    routes: {
      demoStart: async ({ language = settings.readOrLast().language }) =>
        views.get(await startDemo(dependencies, language)),
    },
  });
}
