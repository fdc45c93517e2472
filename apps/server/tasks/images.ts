import { randomBytes } from 'node:crypto';
import { readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ensurePrivateDirectory } from '#shared/node/paths';
import { getTaskDirectory } from '../storage/directories.ts';

/** An agent reads an image on receipt, so only this many recent images are retained per Task. */
const MAX_IMAGE_COUNT = 100;

/** Saves a pasted image in the Task's directory, outside the working tree, and returns its path. */
export async function saveImage(
  dataDirectory: string,
  task: string,
  image: { type: string; base64: string },
): Promise<string> {
  const directory = ensurePrivateDirectory(join(getTaskDirectory(dataDirectory, task), 'images'));
  const path = join(directory, `${Date.now()}-${randomBytes(3).toString('hex')}.${image.type.replace('image/', '')}`);
  await writeFile(path, image.base64, { encoding: 'base64', mode: 0o600 });

  const evictedNames = (await readdir(directory)).sort().slice(0, -MAX_IMAGE_COUNT);
  await Promise.all(evictedNames.map((name) => rm(join(directory, name), { force: true })));
  return path;
}
