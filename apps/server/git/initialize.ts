import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { AppError } from '#protocol/errors';
import { getPathInside } from './paths.ts';
import { findRepositoryRoot } from './repository.ts';
import { runGit } from './run.ts';

/** Runs `git init` in the directory `path`, unless it is in a working tree. Commits nothing. Returns the root. */
export async function initializeRepository(path: string, environment: NodeJS.ProcessEnv): Promise<string> {
  try {
    return await findRepositoryRoot(path);
  } catch (error) {
    if (!(error instanceof AppError) || error.code !== 'NOT_A_REPOSITORY') throw error;
  }

  // Each round would capture every file of the user's.
  if (getPathInside(await realpath(path), await realpath(homedir()).catch(homedir)) !== undefined)
    throw new AppError('INVALID_INPUT', `${path} is or contains your home directory, so no repository was created.`);
  const options = { projectEnvironment: environment, isUserAction: true };
  const { code } = await runGit(path, ['rev-parse', '--git-dir'], { ...options, allowedExitCodes: [128] });
  if (code === 0) throw new AppError('INVALID_INPUT', `${path} is in a bare repository or a .git directory.`);

  await runGit(path, ['init', '--quiet'], options);
  return findRepositoryRoot(path);
}
