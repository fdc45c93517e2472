import { chmodSync, existsSync, rmSync } from 'node:fs';
import { createServer, isIPv6, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { keepFile } from '#shared/node/keep-file';
import { listenOnLocalSocket } from '#shared/node/local-socket';
import { holdLock } from '#shared/node/lock';
import { ensurePrivateDirectory } from '#shared/node/paths';
import { AppError } from '#protocol/errors';
import { getServerFilePath, type ServerAddress } from '#shared/node/server-file';
import { version } from '#protocol/version';
import { composeServer } from './composition-root.ts';
import { toStorageError } from './database/storage-errors.ts';
import { getInstallationId } from './installation.ts';

export interface ServeOptions {
  dataDirectory: string;
  host: string;
  port: number;
}

function toListenError(error: NodeJS.ErrnoException, { host, port }: ServeOptions): Error {
  if (error.code === 'EADDRINUSE') return new AppError('PORT_IN_USE', `Port ${port} is in use by another program.`);
  if (error.code === 'EACCES') return new AppError('PORT_IN_USE', `You may not listen on port ${port}.`);
  return error.syscall ? new AppError('INVALID_INPUT', `--host: "${host}" is not an address of this machine.`) : error;
}

/** The address that a browser on this machine uses. */
function formatServerUrl(host: string, port: number): string {
  const name = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(name) ? `[${name}]` : name}:${port}`;
}

function toStartupError(thrown: unknown, dataDirectory: string): unknown {
  const error = toStorageError(thrown);
  const isFileError = error instanceof Error && 'path' in error;
  return isFileError
    ? new AppError('DATA_FOLDER_UNUSABLE', `${dataDirectory} can't be the data folder (${error.message}).`)
    : error;
}

/**
 * Serves the data directory from this process, which exits when the server stops. Agents keep running. Resolves to
 * false if another server holds the directory's lock.
 */
export const startServer = (options: ServeOptions): Promise<boolean> =>
  initializeServer(options).catch((error: unknown) => Promise.reject(toStartupError(error, options.dataDirectory)));

async function initializeServer(options: ServeOptions): Promise<boolean> {
  const { dataDirectory, host } = options;
  const installationId = getInstallationId();
  chmodSync(ensurePrivateDirectory(dataDirectory), 0o700);
  const removeServerFile = () => rmSync(getServerFilePath(dataDirectory), { force: true });

  /** The lock file was removed and another server locked a new one, so `server.json` is now that server's. */
  function exitOnLockConflict(): never {
    process.off('exit', removeServerFile);
    console.error(`server.lock was removed, and another server now owns ${dataDirectory}. This server exits.`);
    process.exit(1);
  }

  if (!holdLock(join(dataDirectory, 'server.lock'), { onConflict: exitOnLockConflict })) return false;
  process.once('exit', removeServerFile);

  // Node ignores SIGXFSZ (file size limit exceeded) only until write-file-atomic has installed a listener once.
  process.on('SIGXFSZ', () => {});

  const { promise: ready, resolve: resolveReady } = Promise.withResolvers<void>();
  const server = composeServer({ dataDirectory, host, ready, getUrl, onTokenChanged: writeServerFile, stopServer });
  const { app } = server;

  function getUrl(): string {
    return formatServerUrl(host, (app.server.address() as AddressInfo).port);
  }

  function writeServerFile(): void {
    const address: ServerAddress = { url: getUrl(), token: server.getToken(), pid: process.pid, installationId };
    writeFileAtomic.sync(getServerFilePath(dataDirectory), JSON.stringify(address), { mode: 0o600, fsync: false });
  }

  function stopServer(): never {
    app.log.info('Stopped.');
    server.close();
    process.exit();
  }

  // Loaded before `listen`, so that a plugin's error is not reported as an error of the address.
  await app.ready();
  // Listen first, so that a port conflict fails before any Task changes. Requests wait until reconciliation ends.
  await app.listen({ host, port: options.port }).catch((error: NodeJS.ErrnoException) => {
    throw toListenError(error, options);
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stopServer);

  // `ssh` forwards to this socket. A port could be bound by another user once this server exits, who would get the token.
  const socketServer = createServer({ allowHalfOpen: true }, (socket) => app.server.emit('connection', socket));
  await listenOnLocalSocket(socketServer, dataDirectory, 'api');

  await server.start();
  resolveReady();
  // On a full disk, deleting a killed server's `server.json` frees the space for the new one.
  removeServerFile();
  writeServerFile();
  keepFile(getServerFilePath(dataDirectory), () => {
    if (!existsSync(dataDirectory)) return false;
    if (!existsSync(getServerFilePath(dataDirectory))) writeServerFile();
    return true;
  });
  app.log.info(`Tandem ${version} listens on ${getUrl()}.`);
  return true;
}
