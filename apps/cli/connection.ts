import { readFileSync } from 'node:fs';
import { getDataDirectory } from '#shared/node/paths';
import { AppError } from '#protocol/errors';
import { getServerFilePath, type ServerAddress } from '#shared/node/server-file';
import { createHttpClient } from './http-client.ts';
import { resolveMachinePath } from './machine-option.ts';

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Reads `server.json` and checks its `pid`: a killed server leaves a stale file, whose port may have been reused. */
export function findLiveAddress(dataDirectory: string): ServerAddress | undefined {
  try {
    const address = JSON.parse(readFileSync(getServerFilePath(dataDirectory), 'utf8')) as ServerAddress;
    return isRunning(address.pid) ? address : undefined;
  } catch {
    return undefined;
  }
}

export function requireServerAddress(dataDirectory = getDataDirectory()): ServerAddress {
  const address = findLiveAddress(dataDirectory);
  if (!address) throw new AppError('SERVER_DOWN', `No Tandem server is running on ${dataDirectory}.`);
  return address;
}

export const api = createHttpClient(requireServerAddress);

/** Resolves the Project of `directory` without updating its environment, for commands that start no agent. */
export const resolveProject = (directory: string, machine?: string) =>
  api('projectOpen', { path: resolveMachinePath(directory, machine), machine });
