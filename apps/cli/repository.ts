import { AppError } from '#protocol/errors';
import { resolveUserPath } from '#shared/node/paths';
import { loadInitializer, loadRepositories } from '../server/entry.ts';
import { confirm } from './confirm.ts';

/** Returns the root of the repository of `directory`. In a terminal, it offers `git init` for a plain directory. */
export async function requireRepository(directory: string): Promise<string> {
  const path = resolveUserPath(directory);
  try {
    return await (await loadRepositories()).findRepositoryRoot(path);
  } catch (error) {
    if (!(error instanceof AppError) || error.code !== 'NOT_A_REPOSITORY') throw error;
    if (
      !(await confirm(`${path} is not in a Git repository, which Tandem needs for its diffs.`, 'Run `git init` there?'))
    )
      throw error;
    return (await loadInitializer()).initializeRepository(path, process.env);
  }
}
