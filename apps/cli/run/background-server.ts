/** The server of `tandem run`. It is a process of its own, so that the Task goes on when the command is interrupted. */
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { getDataDirectory } from '#shared/node/paths';
import { getServerFilePath } from '#shared/node/server-file';
import { AppError, type ErrorBody } from '#protocol/errors';
import { getBuiltFilePath } from '../../server/entry.ts';
import { findLiveAddress } from '../connection.ts';

/** How long a stopped server's successor may take, as after an upgrade. */
const REPLACEMENT_TIMEOUT_MS = 5000;
const POLL_INTERVAL_MS = 100;

export interface ListenOptions {
  host: string;
  port: number;
  /** Whether any free port is used if `port` is taken. */
  isPortOptional: boolean;
}

export async function spawnServer({ host, port, isPortOptional }: ListenOptions): Promise<void> {
  const args = [getBuiltFilePath('tandem.js'), '--no-open', '--json', '--host', host, '--port', String(port)];
  const server = spawn(process.execPath, args, {
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  const firstLine = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  server.stdout.destroy();
  server.unref();
  if (firstLine.done) throw new AppError('SERVER_DOWN', 'The server exited while it started.');

  const { error } = JSON.parse(firstLine.value) as Partial<ErrorBody>;
  if (error?.code === 'PORT_IN_USE' && isPortOptional) return spawnServer({ host, port: 0, isPortOptional: false });
  if (error) throw new AppError(error.code, error.detail);
}

/** Returns whether it started one. A server without an `installationId` reports no phase, and is replaced. */
export async function ensureBackgroundServer(options: ListenOptions): Promise<boolean> {
  if (findLiveAddress(getDataDirectory())?.installationId) return false;
  await spawnServer(options);
  return true;
}

/** Replaces a server that was killed. Returns false if it was stopped on purpose, which removes its `server.json`. */
export async function recoverServer(options: ListenOptions): Promise<boolean> {
  for (let elapsedMs = 0; elapsedMs < REPLACEMENT_TIMEOUT_MS; elapsedMs += POLL_INTERVAL_MS) {
    await sleep(POLL_INTERVAL_MS);
    if (!existsSync(getServerFilePath(getDataDirectory()))) continue;
    await ensureBackgroundServer(options);
    return true;
  }
  return false;
}
