import { existsSync } from 'node:fs';
import { AppError } from '#protocol/errors';
import { resolveUserPath } from '#shared/node/paths';
import { definePlugin } from '../http/plugin.ts';
import type { RemoteRegistry } from './registry.ts';

/** Adding, listing and removing other machines. */
export function createRemotesPlugin(registry: RemoteRegistry) {
  return definePlugin({
    start: () => registry.start(),
    routes: {
      machineList() {
        registry.checkFile();
        return { machines: registry.listMachines() };
      },
      machineAdd(config) {
        const sshConfig = config.sshConfig && resolveUserPath(config.sshConfig);
        if (sshConfig && !existsSync(sshConfig))
          throw new AppError('INVALID_INPUT', `sshConfig: ${sshConfig} does not exist.`);
        return registry.add({ ...config, sshConfig });
      },
      async machineReconnect({ name }) {
        const remote = registry.get(name);
        await remote.connect();
        return remote.toJSON();
      },
      machineRemove: ({ name }) => registry.remove(name),
    },
  });
}
