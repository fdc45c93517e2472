import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTestTandem } from '../support/running.ts';
import { createRepository, writeFiles } from '../support/temp-directory.ts';
import { writeScript } from '../support/script.ts';

test('`commit` names a nested repository, and `remove-worktree` keeps it without `--force`', async () => {
  const tandem = await startTestTandem();
  const { id, cwd } = await tandem.createTask({ custom: ['cat', 'cat'], worktree: true });
  createRepository(join(cwd, 'service'));
  writeFiles(cwd, { 'new.txt': '', 'service/draft.txt': '' });

  expect((await tandem.runCli(['task', 'commit', id])).stdout).toContain('Left out: service');
  expect(await tandem.runCli(['task', 'merge', id])).toMatchObject({ code: 0 });
  await tandem.api('workspaceTaskClose', { id });

  expect((await tandem.runCli(['task', 'remove-worktree', id])).stderr).toMatch(/repository +service\//);
  expect(existsSync(join(cwd, 'service/draft.txt'))).toBe(true);
  expect(await tandem.runCliJson('task', 'remove-worktree', id, '--force')).toMatchObject({ worktree: null });
});

test('a changed hook is named, runs with `--trust-hooks`, and is skipped with `--no-verify`', async () => {
  const tandem = await startTestTandem();
  const { id, cwd } = await tandem.createTask({ custom: ['cat', 'cat'], worktree: true });
  writeFiles(cwd, { 'new.txt': '' });
  writeScript(join(tandem.repository, '.git/hooks/pre-commit'), 'echo found a secret; exit 1');
  const runCommit = (...flags) => tandem.runCli(['task', 'commit', id, ...flags]);

  expect(await runCommit()).toMatchObject({ code: 1, stderr: expect.stringContaining('.git/hooks/pre-commit') });
  expect(await runCommit('--trust-hooks')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('found a secret'),
  });
  expect(await runCommit('--no-verify')).toMatchObject({ code: 0 });
});
