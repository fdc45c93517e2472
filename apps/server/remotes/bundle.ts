/** This installation's files, as the installer unpacks them on another machine. */
import { createHash } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { AppError } from '#protocol/errors';
import type { Archive } from '#protocol/installer';
import { getBuiltFilePath, getInstallationId } from '../installation.ts';

export interface Bundle {
  /** A digest of every file. */
  id: string;
  installerSource: string;
  getArchive: () => Promise<Archive>;
}

/** The prebuilds of every platform that can be a remote machine. Those of Windows are 24 MB. */
const nodePtyPattern = /^(package\.json$|LICENSE$|lib\/|prebuilds\/(?!win32))/;

async function readFiles(directory: string, prefix: string, pattern: RegExp) {
  const entries = await readdir(directory, { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(directory, join(parentPath, name)))
    .filter((path) => pattern.test(path));
  return Array.fromAsync(paths.sort(), async (path) => ({
    path: join(prefix, path),
    // npm drops the mode of node-pty's `spawn-helper` on the platforms that don't use it.
    isExecutable: path.endsWith('spawn-helper') || ((await stat(join(directory, path))).mode & 0o100) !== 0,
    content: await readFile(join(directory, path)),
  }));
}

async function readBundle(installationId: string): Promise<Bundle> {
  const nodePtyDirectory = dirname(fileURLToPath(import.meta.resolve('node-pty/package.json')));
  const files = [
    { path: 'package.json', isExecutable: false, content: await readFile(getBuiltFilePath('../package.json')) },
    ...(await readFiles(getBuiltFilePath(''), 'dist', /^[^.]/)),
    ...(await readFiles(nodePtyDirectory, 'node_modules/node-pty', nodePtyPattern)),
  ];
  const installerSource = await readFile(getBuiltFilePath('installer.js'), 'utf8');
  if (getInstallationId() !== installationId)
    throw new AppError('MACHINE_NOT_READY', "This server's files were replaced after it started. Run `tandem` again.");

  const entries = files.map(({ path, isExecutable, content }) => ({ path, isExecutable, size: content.length }));
  const content = Buffer.concat(files.map((file) => file.content));
  const id = createHash('sha256').update(JSON.stringify(entries)).update(content).digest('hex').slice(0, 16);
  let archive: Promise<Archive> | undefined;
  const createArchive = async () => ({ entries, base64: (await promisify(gzip)(content)).toString('base64') });
  return { id, installerSource, getArchive: () => (archive ??= createArchive()) };
}

/** Call it at startup. The result reads the files once, when the first machine needs them. */
export function createBundleLoader(): () => Promise<Bundle> {
  const installationId = getInstallationId();
  let bundle: Promise<Bundle> | undefined;
  return () =>
    (bundle ??= readBundle(installationId).catch((error: unknown) => {
      bundle = undefined;
      throw error;
    }));
}
