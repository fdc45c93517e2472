import { realpath, stat } from 'node:fs/promises';
import { AppError } from '#protocol/errors';
import { runGit } from './run.ts';

/** Returns the canonical root of the working tree that contains the directory `path`. */
export async function findRepositoryRoot(path: string): Promise<string> {
  const stats = await stat(path).catch(() => null);
  if (!stats?.isDirectory()) {
    throw new AppError('FOLDER_NOT_FOUND', stats ? `${path} is a file, not a folder.` : `There is no folder ${path}.`);
  }

  try {
    // The Project, and thus its environment, is unknown until the root is resolved.
    const { text } = await runGit(path, ['rev-parse', '--show-toplevel'], { projectEnvironment: process.env });
    return await realpath(text);
  } catch (error) {
    if (error instanceof AppError && /not a git repository|must be run in a work tree/.test(error.message)) {
      throw new AppError('NOT_A_REPOSITORY', `${path} is not in the working tree of a Git repository.`);
    }
    throw error;
  }
}
