import type { ServerInfo } from '#protocol/workspace';
import { definePlugin } from '../http/plugin.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import type { CloseService } from '../tasks/closing.ts';

interface Dependencies {
  supervisor: Supervisor;
  closing: CloseService;
  getServerInfo: () => ServerInfo;
  stopServer: () => void;
}

/** The status of the server process, and its shutdown. */
export function createControlPlugin({ supervisor, closing, getServerInfo, stopServer }: Dependencies) {
  return definePlugin({
    routes: {
      serverGet: () => getServerInfo(),
      async serverStop({ all }) {
        if (all) {
          await supervisor.endIncompatibleHost();
          await closing.closeAll();
          await supervisor.host.shutdown();
        }
        // Deferred, so that the response is sent first.
        setImmediate(stopServer);
        return {};
      },
    },
  });
}
