import { join } from 'node:path';
import type { ProjectContext } from '../../apps/server/git/user-git.ts';
import { addWorktree, type Worktree } from '../../apps/server/git/worktree.ts';
import { test as base } from './repository.ts';
import { runGit, writeFiles } from './temp-directory.ts';

export const sampleTask = { id: '0a1b2c3d-4e5f', title: '--Fix "登录" ../ page.lock' };

export const createProjectContext = (path: string): ProjectContext => ({ path, environment: process.env });

/** Adds the repository as a Project, and a worktree of it. */
export const test = base.extend<{ project: ProjectContext; worktree: Worktree }>({
  project: ({ repository }, use) => use(createProjectContext(repository)),
  worktree: async ({ tempDirectory, project }, use) =>
    use(await addWorktree(project, join(tempDirectory, 'trees'), sampleTask)),
});

export function commitFiles(repository: string, files: Record<string, string> = {}) {
  writeFiles(repository, files);
  runGit(repository, 'add', '--all');
  runGit(repository, '-c', 'core.hooksPath=/dev/null', 'commit', '--quiet', '--message=Change files');
}
