import { once } from 'node:events';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import type { Server } from 'node:net';
import { keepFile } from './keep-file.ts';
import { getSocketPath, type SocketName } from './paths.ts';

/**
 * Makes `server` listen on the private socket `name` of `dataDirectory`, and binds it again if the socket
 * file is removed. Open connections are unaffected. The caller holds the lock, so an existing socket file is stale.
 */
export async function listenOnLocalSocket(server: Server, dataDirectory: string, name: SocketName): Promise<void> {
  const path = getSocketPath(dataDirectory, name);
  if (process.platform === 'win32') {
    await once(server.listen(path), 'listening');
    return;
  }

  let isRebinding = false;

  async function bindSocket(): Promise<void> {
    // `socketPath` also recreates the directory of a socket that is outside `dataDirectory`.
    await once(server.listen(getSocketPath(dataDirectory, name)), 'listening');
    chmodSync(path, 0o600);
  }

  rmSync(path, { force: true });
  await bindSocket();
  keepFile(path, async () => {
    if (!existsSync(dataDirectory) || !(server.listening || isRebinding)) return false;
    // Another process has bound the path, and `close` would unlink its socket.
    if (existsSync(path)) return true;

    isRebinding = true;
    server.close();
    await bindSocket();
    isRebinding = false;
    return true;
  });
}
