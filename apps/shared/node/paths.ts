import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import untildify from 'untildify';

/** A Unix socket's path holds 104 bytes on macOS and 108 on Linux. */
const MAX_SOCKET_PATH_BYTES = 100;

/** Resolves a user-supplied `path` against `base`, expanding a leading `~`. */
export const resolveUserPath = (path: string, base = '.'): string => resolve(base, untildify(path));

export const getDataDirectory = (env = process.env): string =>
  resolveUserPath(env.TANDEM_HOME || join(homedir(), '.tandem'));

export function ensurePrivateDirectory(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** The Session Host's socket, the agents' tool socket, and the API's socket for a server on another machine. */
export type SocketName = 'host' | 'agents' | 'api';

export function getSocketPath(dataDirectory: string, name: SocketName): string {
  // Processes that reach the directory through different symlinks must agree on the path.
  const realDirectory = existsSync(dataDirectory) ? realpathSync(dataDirectory) : dataDirectory;
  const digest = createHash('sha256').update(realDirectory).digest('hex').slice(0, 16);
  if (process.platform === 'win32') return `\\\\.\\pipe\\tandem-${digest}-${name}`;

  const defaultPath = join(realDirectory, `${name}.sock`);
  if (Buffer.byteLength(defaultPath) <= MAX_SOCKET_PATH_BYTES) return defaultPath;

  // Not os.tmpdir(): it follows TMPDIR, and processes with different environments must agree on the path.
  const fallbackDirectory = ensurePrivateDirectory(`/tmp/tandem-${process.getuid?.()}`);
  const { uid, mode } = lstatSync(fallbackDirectory);
  if (uid !== process.getuid?.() || (mode & 0o077) !== 0) {
    throw new Error(`${fallbackDirectory} is not private to you. Remove it, or choose a shorter TANDEM_HOME.`);
  }
  return join(fallbackDirectory, `${digest}-${name}.sock`);
}
