import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join, parse } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ensurePrivateDirectory } from '#shared/node/paths';
import { getBuiltFilePath } from '../installation.ts';
import { rotateLogFile } from '../log-file.ts';

/** A host normally listens within 100 ms. This timeout allows for a machine that is swapping. */
const START_TIMEOUT_MS = 30_000;

/** Short, because it delays the first Task, and a refused connection is cheap. */
const RETRY_INTERVAL_MS = 5;

/**
 * The only variables that the host needs. It outlives this server, and must not inherit its secrets or NODE_OPTIONS.
 */
const HOST_VARIABLES = ['PATH', 'SystemRoot', 'PATHEXT'];

function spawnHost(dataDirectory: string, logFile: string): ChildProcess {
  rotateLogFile(logFile);
  const logDescriptor = openSync(logFile, 'a', 0o600);
  try {
    const host = spawn(process.execPath, [getBuiltFilePath('host.js'), dataDirectory], {
      cwd: parse(dataDirectory).root,
      env: Object.fromEntries(HOST_VARIABLES.map((name) => [name, process.env[name]])),
      stdio: ['ignore', 'ignore', logDescriptor, 'ipc'],
      detached: true,
      windowsHide: true,
    });
    // A spawn failure is reported as a negative exit code.
    host.on('error', () => {}).unref();
    host.channel?.unref();
    return host;
  } finally {
    closeSync(logDescriptor);
  }
}

/** Spawns a host, and retries `connect` until that host, or another that acquired `host.lock` first, accepts. */
export async function startHost<T>(dataDirectory: string, connect: () => Promise<T | undefined>) {
  const logFile = join(ensurePrivateDirectory(dataDirectory), 'host.log');
  const deadline = Date.now() + START_TIMEOUT_MS;
  let host = spawnHost(dataDirectory, logFile);

  while (Date.now() < deadline) {
    await sleep(RETRY_INTERVAL_MS);
    const connection = await connect();
    if (connection) return { connection, child: host };

    // Exit code 0 means that another host held the lock, and that host may have been exiting.
    if (host.exitCode === 0 || host.signalCode) host = spawnHost(dataDirectory, logFile);
    else if (host.exitCode !== null) break;
  }
  throw new Error(`The Session Host did not start. See ${logFile} for the cause.`);
}
