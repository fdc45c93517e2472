/** The remote side of a link between two machines. The installer runs it, from the build that it has unpacked. */
import { existsSync } from 'node:fs';
import { AppError } from '#protocol/errors';
import { version } from '#protocol/version';
import { getDataDirectory, getSocketPath } from '#shared/node/paths';
import { findLiveAddress, requireServerAddress } from './connection.ts';
import { spawnServer } from './run/background-server.ts';
import { getRunningVersion, isOlder } from './start.ts';

/** Ensures that a server of this version runs, and with `replace` that it is of this installation. Agents keep running. */
export async function acceptConnection(replace: boolean) {
  const dataDirectory = getDataDirectory();
  const runningVersion = await getRunningVersion(dataDirectory);
  if (runningVersion && runningVersion !== version && !isOlder(runningVersion))
    throw new AppError(
      'MACHINE_NOT_READY',
      `It runs Tandem ${runningVersion}, which is newer than ${version}. Update Tandem here.`,
    );

  // A started server exits again if this installation's is already running.
  if (replace || runningVersion !== version || !existsSync(getSocketPath(dataDirectory, 'api'))) {
    const port = Number(URL.parse(findLiveAddress(dataDirectory)?.url ?? '')?.port ?? 0);
    await spawnServer({ host: '127.0.0.1', port, isPortOptional: true });
  }
  return { socketPath: getSocketPath(dataDirectory, 'api'), token: requireServerAddress(dataDirectory).token };
}
