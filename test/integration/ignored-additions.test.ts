import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { commitWorktree } from '../../apps/server/git/commit.ts';
import { listIgnoredAdditions } from '../../apps/server/git/ignored-additions.ts';
import { mergeWorktree } from '../../apps/server/git/merge.ts';
import { startTestTandem } from '../support/running.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';
import { commitFiles, test } from '../support/worktree.ts';

const message = 'Work';

test('Commit names the files that a rewritten .gitignore adds, and takes only the confirmed list', async ({
  project,
  worktree,
}) => {
  writeFiles(worktree.path, { '.gitignore': 'dist\n', ':!密钥.log': '', 'ignored/a/key': '', 'new.txt': '' });
  const stale = await listIgnoredAdditions(project, worktree, 'commit');
  expect(stale.files).toEqual([':!密钥.log', 'ignored/a/key']);
  writeFiles(worktree.path, { 'late.log': '' });
  const expectedStatus = runGit(worktree.path, 'status');

  await expect(commitWorktree(project, worktree, { message, ignoredToken: stale.token })).rejects.toMatchObject({
    code: 'IGNORED_FILES_ADDED',
    detail: expect.stringContaining('late.log'),
  });
  expect(runGit(worktree.path, 'status')).toBe(expectedStatus);

  const { token } = await listIgnoredAdditions(project, worktree, 'commit');
  await commitWorktree(project, worktree, { message, ignoredToken: token });
  await mergeWorktree(project, worktree);
  expect(runGit(project.path, 'ls-files')).toContain('late.log');
});

test('Commit names a force-added file, and one that only a commit of the branch ignored', async ({
  project,
  worktree,
}) => {
  commitFiles(worktree.path, { 'app/.gitignore': '/.env\n' });
  writeFiles(worktree.path, { 'app/.gitignore': '', 'app/.env': '', '.env': '', 'forced.log': '' });
  runGit(worktree.path, 'add', '--force', 'forced.log');

  expect((await listIgnoredAdditions(project, worktree, 'commit')).files).toEqual(['app/.env', 'forced.log']);
});

test('Merge names an ignored file that the executor committed, even if it deleted it again', async ({
  project,
  worktree,
}) => {
  commitFiles(worktree.path, { '.gitignore': '', 'deleted.log': 'a', 'kept.log': 'b' });
  rmSync(join(worktree.path, 'deleted.log'));
  commitFiles(worktree.path);

  await expect(mergeWorktree(project, worktree, { noVerify: true })).rejects.toThrow('deleted.log, kept.log');
});

test('`commit` refuses an ignored file by name, and adds it with `--include-ignored`', async () => {
  const tandem = await startTestTandem();
  commitFiles(tandem.repository, { '.gitignore': '.env\n' });
  const { id, cwd } = await tandem.createTask({ custom: ['cat', 'cat'], worktree: true });
  writeFiles(cwd, { '.gitignore': 'dist\n', '.env': 'KEY=1\n' });

  expect(await tandem.runCli(['task', 'commit', id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('.env'),
  });
  expect(await tandem.runCli(['task', 'commit', id, '--include-ignored'])).toMatchObject({ code: 0 });
  expect(await tandem.runCli(['task', 'merge', id])).toMatchObject({ code: 0 });
});
