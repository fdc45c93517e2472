import { definePlugin } from '../http/plugin.ts';
import type { ProjectService } from '../projects/service.ts';
import { runDiagnostics } from './diagnose.ts';

interface Dependencies {
  dataDirectory: string;
  projects: ProjectService;
}

/** Diagnostics of the machine and the installed agents. */
export function createDoctorPlugin({ dataDirectory, projects }: Dependencies) {
  return definePlugin({
    routes: {
      doctor: async () => runDiagnostics(dataDirectory, await projects.getEnvironment()),
    },
  });
}
