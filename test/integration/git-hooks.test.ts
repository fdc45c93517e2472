import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { commitWorktree } from '../../apps/server/git/commit.ts';
import { listHookChanges } from '../../apps/server/git/hooks.ts';
import { mergeWorktree } from '../../apps/server/git/merge.ts';
import { addWorktree } from '../../apps/server/git/worktree.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';
import { writeScript } from '../support/script.ts';
import { commitFiles, sampleTask, test } from '../support/worktree.ts';

const message = 'Work';
const createWorktree = (project) => addWorktree(project, join(project.path, '../trees'), sampleTask);
const writeHook = (root, name, body) => writeScript(join(root, '.git/hooks', name), body);
const readState = (root) =>
  runGit(root, 'rev-parse', 'HEAD') + runGit(root, 'status') + runGit(root, 'ls-files', '--stage');

test('a failing pre-commit hook stops Commit with its output and an unchanged index, unless `noVerify` is set', async ({
  project,
}) => {
  writeHook(project.path, 'pre-commit', `! git grep --cached SECRET -- '*.txt'`);
  writeHook(project.path, 'post-commit', 'echo post-commit ran');
  const worktree = await createWorktree(project);
  writeFiles(worktree.path, { 'a.txt': 'staged\n' });
  runGit(worktree.path, 'add', 'a.txt');
  writeFiles(worktree.path, { 'a.txt': 'unstaged\n', 'key.txt': 'SECRET=1\n' });
  const expectedState = readState(worktree.path);

  await expect(commitWorktree(project, worktree, { message })).rejects.toThrow('key.txt:SECRET=1');
  expect(readState(worktree.path)).toBe(expectedState);

  expect(await commitWorktree(project, worktree, { message, noVerify: true })).toMatchObject({ output: '' });
  expect(runGit(worktree.path, 'status', '--short')).toBe('');
});

test('Commit and Merge run the hooks that `git` runs, and return their output', async ({ project }) => {
  const commitHooks = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];
  const mergeHooks = ['pre-merge-commit', 'prepare-commit-msg', 'commit-msg', 'post-merge'];
  for (const name of [...commitHooks, ...mergeHooks]) writeHook(project.path, name, `echo ${name}`);
  const worktree = await createWorktree(project);
  commitFiles(project.path, { 'other.txt': '' });
  writeFiles(worktree.path, { 'new.txt': '' });

  expect((await commitWorktree(project, worktree, { message })).output).toBe(commitHooks.join('\n'));
  expect((await mergeWorktree(project, worktree)).output).toBe(mergeHooks.join('\n'));
});

test('Commit returns although a hook leaves a process running', async ({ tempDirectory, project }) => {
  writeHook(project.path, 'post-commit', `while [ -d '${tempDirectory}' ]; do sleep 0.1; done &`);
  const worktree = await createWorktree(project);
  writeFiles(worktree.path, { 'new.txt': '' });

  expect((await commitWorktree(project, worktree, { message })).commit).toBe(
    runGit(worktree.path, 'rev-parse', 'HEAD').trim(),
  );
});

test.for([
  ['pre-merge-commit fails', 'rejected', (root) => writeHook(root, 'pre-merge-commit', 'echo rejected; exit 1')],
  ['commit-msg fails', 'rejected', (root) => writeHook(root, 'commit-msg', 'echo rejected; exit 1')],
  [
    'signing fails',
    'failed to sign',
    (root) => [runGit(root, 'config', 'commit.gpgSign', 'true'), runGit(root, 'config', 'gpg.program', 'false')],
  ],
])('Merge changes nothing when %s', async ([, expectedOutput, configure], { project, worktree }) => {
  commitFiles(project.path, { 'other.txt': '' });
  commitFiles(worktree.path, { 'new.txt': '', 'a.txt': 'edited\n' });
  configure(project.path);
  const { token } = await listHookChanges(project, worktree.path);
  const expectedState = readState(project.path);

  await expect(mergeWorktree(project, worktree, { hooksToken: token })).rejects.toThrow(expectedOutput);
  expect(readState(project.path)).toBe(expectedState);
});

describe('a changed hook', () => {
  function installTrackedHooks(root) {
    writeScript(join(root, '.githooks/pre-commit'), 'sh scripts/scan.sh');
    commitFiles(root, { 'scripts/scan.sh': 'true\n', '.pre-commit-config.yaml': '' });
    runGit(root, 'config', 'core.hooksPath', '.githooks');
  }

  function installHusky(root) {
    writeScript(join(root, '.husky/_/pre-commit'), 'sh "$(dirname "$0")/../pre-commit"');
    writeFiles(root, { '.husky/_/.gitignore': '*\n' });
    runGit(root, 'config', 'core.hooksPath', '.husky/_');
  }

  test.for([
    ['.githooks/pre-commit', (path) => writeScript(path, 'true')],
    ['.githooks/pre-commit', (path) => rmSync(path)],
    ['.githooks/pre-commit', (path) => chmodSync(path, 0o644)],
    ['.githooks/post-merge', (path) => writeScript(path, 'true')],
    ['scripts/scan.sh', (path) => writeScript(path, 'exit 0')],
    ['.pre-commit-config.yaml', (path) => writeScript(path, '')],
  ])('is found in %s (%#)', async ([name, change], { project }) => {
    installTrackedHooks(project.path);
    const worktree = await createWorktree(project);
    writeFiles(worktree.path, { 'a.txt': 'edited\n' });
    expect((await listHookChanges(project, worktree.path)).files).toEqual([]);

    change(join(worktree.path, name));

    expect((await listHookChanges(project, worktree.path)).files).toContain(name);
  });

  test("is found among Husky's files, which a setup command may reinstall", async ({ project }) => {
    commitFiles(project.path, { '.husky/pre-commit': 'true\n' });
    installHusky(project.path);
    const worktree = await createWorktree(project);
    installHusky(worktree.path);
    expect((await listHookChanges(project, worktree.path)).files).toEqual([]);

    writeFiles(worktree.path, { '.husky/pre-commit': 'false\n', '.husky/_/pre-commit': '' });

    expect((await listHookChanges(project, worktree.path)).files).toEqual(['.husky/_/pre-commit', '.husky/pre-commit']);
  });

  test('is found in core.hooksPath itself', async ({ project, worktree }) => {
    runGit(worktree.path, 'config', 'core.hooksPath', '/dev/null');
    expect((await listHookChanges(project, worktree.path)).files).toEqual(['git config core.hookspath']);
  });

  test('that .git/hooks links to stops Merge', async ({ project }) => {
    writeScript(join(project.path, 'tools/after-merge'), 'true');
    commitFiles(project.path);
    symlinkSync('../../tools/after-merge', join(project.path, '.git/hooks/post-merge'));
    const worktree = await createWorktree(project);
    commitFiles(worktree.path, { 'tools/after-merge': '#!/bin/sh\necho changed\n' });

    await expect(mergeWorktree(project, worktree)).rejects.toThrow('tools/after-merge');
    expect(await mergeWorktree(project, worktree, { noVerify: true })).toMatchObject({ output: '' });
  });

  test('runs only once its present content is confirmed', async ({ tempDirectory, project, worktree }) => {
    const markerPath = join(tempDirectory, 'marker');
    writeFiles(worktree.path, { 'new.txt': '' });
    writeHook(project.path, 'pre-commit', `echo first > '${markerPath}'`);
    const { token: staleToken } = await listHookChanges(project, worktree.path);
    writeHook(project.path, 'pre-commit', `echo second > '${markerPath}'`);

    await expect(commitWorktree(project, worktree, { message, hooksToken: staleToken })).rejects.toMatchObject({
      code: 'HOOKS_CHANGED',
      detail: expect.stringContaining('.git/hooks/pre-commit'),
    });
    expect(existsSync(markerPath)).toBe(false);
    expect(runGit(worktree.path, 'status', '--short')).toBe('?? new.txt\n');

    const { token } = await listHookChanges(project, worktree.path);
    await commitWorktree(project, worktree, { message, hooksToken: token });
    expect(readFileSync(markerPath, 'utf8')).toBe('second\n');
    expect((await listHookChanges(project, worktree.path)).files).toEqual([]);
  });
});
