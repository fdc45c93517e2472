/** Runs the hooks of `git merge`, for a merge that is written without that command. */
import { readFile, writeFile } from 'node:fs/promises';
import { AppError } from '#protocol/errors';
import { getHooksConfig } from './hooks.ts';
import type { ProjectContext } from './user-git.ts';
import type { WorkingTree } from './working-tree.ts';

/** Every exit code, because a hook's is that of `git hook run`. */
const HOOK_EXIT_CODES = Array.from({ length: 255 }, (_, index) => index + 1);

export function createMergeHooks(project: ProjectContext, tree: WorkingTree, noVerify = false) {
  async function runHook(name: string, ...args: string[]) {
    if (noVerify) return { code: 0, stderr: '' };
    return tree.git(['hook', 'run', '--ignore-missing', name, '--', ...args], {
      runsHooks: true,
      config: await getHooksConfig(project, tree.root),
      env: { GIT_EDITOR: ':' },
      allowedExitCodes: HOOK_EXIT_CODES,
    });
  }

  async function requireHookSuccess(name: string, ...args: string[]): Promise<void> {
    const { code, stderr } = await runHook(name, ...args);
    if (code !== 0) throw new AppError('GIT_FAILED', `The ${name} hook exited with ${code}. ${stderr}`.trim());
  }

  return {
    /** Returns `message` as the hooks edit it in the file `path`. */
    async editMessage(message: string, path: string): Promise<string> {
      await writeFile(path, `${message}\n`);
      await requireHookSuccess('prepare-commit-msg', path, 'merge');
      await requireHookSuccess('commit-msg', path);
      return readFile(path, 'utf8');
    },
    /** Call it once the files and the index are merged. */
    runPreMergeCommit: () => requireHookSuccess('pre-merge-commit'),
    /** Returns the hook's output. Its exit code changes nothing. */
    runPostMerge: async () => (await runHook('post-merge', '0')).stderr,
  };
}

export type MergeHooks = ReturnType<typeof createMergeHooks>;
