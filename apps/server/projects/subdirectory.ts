import { realpath } from 'node:fs/promises';
import { resolve, sep } from 'node:path';
import { AppError } from '#protocol/errors';
import { getPathInside } from '../git/paths.ts';
import { findRepositoryRoot } from '../git/repository.ts';

/**
 * Returns `directory`, absolute or relative to `root`, as a Task stores it: undefined for `root` itself. Throws unless it
 * is a directory of the working tree at `root`, and not of a repository that is nested in it.
 */
export async function resolveSubdirectory(root: string, directory: string): Promise<string | undefined> {
  const path = resolve(root, directory);
  if (path === root) return undefined;
  const ownRoot = await findRepositoryRoot(path);
  if (ownRoot !== root) throw new AppError('INVALID_INPUT', `${path} is in the repository ${ownRoot}, not in ${root}.`);
  return getPathInside(root, await realpath(path))?.replaceAll(sep, '/') || undefined;
}
