import { setTimeout as sleep } from 'node:timers/promises';
import { getDataDirectory } from '#shared/node/paths';
import { AppError } from '#protocol/errors';
import { version } from '#protocol/version';
import { getInstallationId, loadDatabaseFile, loadServer } from '../server/entry.ts';
import { api, isRunning, findLiveAddress, requireServerAddress } from './connection.ts';
import { createHttpClient } from './http-client.ts';

/** The interval for polling whether another process has started or exited. */
const POLL_INTERVAL_MS = 20;

/** A server listens within a second. This allows for a migration on a slow disk. */
const START_TIMEOUT_MS = 120_000;

export const isOlder = (other: string) => other.localeCompare(version, 'en', { numeric: true }) < 0;

/** The version of the server that runs on `dataDirectory`, if any. */
export async function getRunningVersion(dataDirectory: string): Promise<string | undefined> {
  try {
    return (await createHttpClient(() => requireServerAddress(dataDirectory))('serverGet', {})).version;
  } catch (error) {
    if (error instanceof AppError && error.code === 'SERVER_SILENT') throw error;
    return undefined;
  }
}

export async function stopServer(dataDirectory: string, all: boolean): Promise<void> {
  const address = requireServerAddress(dataDirectory);
  await createHttpClient(() => address)('serverStop', { all });
  // The server removes `server.json` first and its lock last. The process can remain as a zombie until reaped.
  for (let elapsedMs = 0; isRunning(address.pid) && elapsedMs < 1000; elapsedMs += POLL_INTERVAL_MS)
    await sleep(POLL_INTERVAL_MS);
}

/**
 * Makes sure that a server of this installation owns the data directory, and returns whether it is this process. With
 * `isTemporary` it replaces only an older version, since the user is left without a server when this one stops.
 */
export async function ensureServer(options: {
  dataDirectory: string;
  host: string;
  port: number;
  isTemporary?: boolean;
  /** Replaces a server of this installation too. */
  mustReplace?: boolean;
}): Promise<boolean> {
  const { dataDirectory, isTemporary, mustReplace } = options;
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_INTERVAL_MS)) {
    const runningVersion = await getRunningVersion(dataDirectory);
    if (
      runningVersion &&
      !mustReplace &&
      (isTemporary ? !isOlder(runningVersion) : findLiveAddress(dataDirectory)?.installationId === getInstallationId())
    )
      return false;

    const { startServer } = await loadServer();
    if (runningVersion) {
      // A downgrade that can't open the database leaves the server running.
      const { checkDatabaseFile, getDatabasePath } = await loadDatabaseFile();
      checkDatabaseFile(getDatabasePath(dataDirectory));
      await stopServer(dataDirectory, false).catch(() => {});
    }
    if (await startServer(options)) return true;
  }
  throw new AppError('SERVER_SILENT', `Another Tandem owns ${dataDirectory}, and does not answer.`);
}

/** Runs `operation` against the running server, or against a temporary one that stops afterwards. */
export async function withServer(operation: () => Promise<void>): Promise<void> {
  const isOwnServer = await ensureServer({
    dataDirectory: getDataDirectory(),
    host: '127.0.0.1',
    port: 0,
    isTemporary: true,
  });
  await operation();
  // Stops the server after stdout is flushed.
  if (isOwnServer) process.stdout.write('', () => void api('serverStop', {}));
}
