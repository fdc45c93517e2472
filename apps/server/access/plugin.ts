import { definePlugin } from '../http/plugin.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Access } from './access.ts';

interface Dependencies {
  access: Access;
  runtime: Runtime;
  projects: ProjectService;
  getUrl: () => string;
  /** Disconnects the clients that hold the old token, and writes the new one to `server.json`. */
  onTokenChanged: () => void;
}

/** Login links and the token. */
export function createAccessPlugin({ access, runtime, projects, getUrl, onTokenChanged }: Dependencies) {
  return definePlugin({
    routes: {
      login: ({ code }) => ({ token: access.redeemLoginCode(code) }),
      linkCreate({ project, task }) {
        const url = getUrl();
        const path = task ? `tasks/${runtime.resolve(task).id}` : project ? `projects/${projects.get(project).id}` : '';
        return { url, link: `${url}/${path}#code=${access.createLoginCode()}` };
      },
      tokenRotate() {
        const token = access.rotateToken();
        onTokenChanged();
        return { token };
      },
    },
  });
}
