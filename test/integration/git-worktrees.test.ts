import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, vi } from 'vitest';
import { diffWorkingTree } from '../../apps/server/git/changes.ts';
import { readWorktreeProgress } from '../../apps/server/git/branch-status.ts';
import { commitWorktree } from '../../apps/server/git/commit.ts';
import { mergeWorktree } from '../../apps/server/git/merge.ts';
import { previewRemoval } from '../../apps/server/git/removal-preview.ts';
import { addWorktree, removeWorktree } from '../../apps/server/git/worktree.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';
import { commitFiles, createProjectContext, sampleTask, test } from '../support/worktree.ts';

function commitWork(project, worktree, files) {
  writeFiles(worktree.path, files);
  return commitWorktree(project, worktree, { message: 'Work' });
}

const readRepositoryState = (repository) =>
  runGit(repository, 'show-ref') + runGit(repository, 'status', '--ignored') + runGit(repository, 'diff', 'HEAD');

test('a worktree gets a branch named after any title, and leaves the Project as it is', ({ repository, worktree }) => {
  expect(worktree).toMatchObject({ branch: 'tandem/fix-登录-page-lock-0a1b2c3d', base: 'main' });
  expect(runGit(worktree.path, 'branch', '--show-current').trim()).toBe(worktree.branch);
  expect(runGit(repository, 'status', '--short', '--branch')).toBe('## main\n');
});

test('a repository with no commit gets no worktree', async ({ tempDirectory }) => {
  runGit(tempDirectory, 'init', '--quiet', 'empty');
  await expect(
    addWorktree(createProjectContext(join(tempDirectory, 'empty')), tempDirectory, sampleTask),
  ).rejects.toMatchObject({
    code: 'WORKTREE_NO_COMMIT',
  });
});

test('its changes are against its base, and leave out what the base did since', async ({
  project,
  tempDirectory,
  repository,
  worktree,
}) => {
  await commitWork(project, worktree, { 'committed.txt': 'text\n' });
  writeFiles(worktree.path, { 'uncommitted.txt': 'text\n' });
  commitFiles(repository, { 'elsewhere.txt': 'text\n' });

  const { files } = await diffWorkingTree(worktree.path, join(tempDirectory, 'live'), worktree.base);

  expect(files.map(({ path }) => path)).toEqual(['committed.txt', 'uncommitted.txt']);
  expect(await readWorktreeProgress(worktree)).toEqual({ ahead: 1, uncommitted: 1 });
});

test('files under a filter are checked out and committed through it, and do not pass for modified', async ({
  project,
  tempDirectory,
  repository,
}) => {
  for (const way of ['clean', 'smudge']) runGit(repository, 'config', `filter.cipher.${way}`, 'tr a-z n-za-m');
  commitFiles(repository, { '.gitattributes': '*.secret filter=cipher\n', 'key.secret': 'abc\n' });

  const worktree = await addWorktree(project, join(tempDirectory, 'trees'), sampleTask);

  expect(readFileSync(join(worktree.path, 'key.secret'), 'utf8')).toBe('abc\n');
  expect((await diffWorkingTree(worktree.path, join(tempDirectory, 'live'), worktree.base)).files).toEqual([]);
  await commitWork(project, worktree, { 'key.secret': 'def\n' });
  await mergeWorktree(project, worktree);
  expect(runGit(repository, 'show', 'main:key.secret')).toBe('qrs\n');
});

describe('Commit', () => {
  test('keeps the message as it was written', async ({ project, worktree }) => {
    writeFiles(worktree.path, { 'a.txt': 'edited\n' });
    await commitWorktree(project, worktree, { message: '#12 --amend $(date)\r\n\r\nWhy.' });
    expect(runGit(worktree.path, 'log', '-1', '--format=%B').trim()).toBe('#12 --amend $(date)\n\nWhy.');
    await expect(commitWorktree(project, worktree, { message: 'Again' })).rejects.toMatchObject({
      code: 'NOTHING_TO_COMMIT',
    });
  });

  test('stages nothing when Git does not know who commits', async ({ project, repository, worktree }) => {
    runGit(repository, 'config', 'user.useConfigOnly', 'true');
    vi.stubEnv('GIT_COMMITTER_EMAIL', undefined);
    await expect(commitWork(project, worktree, { 'new.txt': 'text\n' })).rejects.toThrow('user.email');
    expect(runGit(worktree.path, 'status', '--short')).toBe('?? new.txt\n');
  });
});

describe('Merge', () => {
  test('moves the base forward, or makes a merge commit', async ({ project, repository, worktree }) => {
    const first = await commitWork(project, worktree, { 'first.txt': 'text\n' });
    expect((await mergeWorktree(project, worktree)).commit).toBe(first.commit);
    await expect(mergeWorktree(project, worktree)).rejects.toMatchObject({ code: 'NOTHING_TO_MERGE' });

    commitFiles(repository, { 'elsewhere.txt': 'text\n' });
    const second = await commitWork(project, worktree, { 'second.txt': 'text\n' });
    await mergeWorktree(project, worktree);

    expect(runGit(repository, 'rev-parse', 'main^2').trim()).toBe(second.commit);
    expect(runGit(repository, 'ls-files')).toContain('elsewhere.txt\nfirst.txt\nsecond.txt');
    expect(runGit(repository, 'status', '--short')).toBe('');
  });

  test.for([
    ['a conflict', 'MERGE_CONFLICT', 'a.txt', (root) => commitFiles(root, { 'a.txt': 'theirs\n' })],
    ['an edit in the Project', 'UNCOMMITTED_WORK', '.gitignore', (root) => writeFiles(root, { '.gitignore': '' })],
    ['an edit in the worktree', 'UNCOMMITTED_WORK', 'late.txt', (_, path) => writeFiles(path, { 'late.txt': '' })],
    ['an untracked file in its way', 'UNCOMMITTED_WORK', 'new.txt', (root) => writeFiles(root, { 'new.txt': 'mine' })],
    ['an ignored file in its way', 'UNCOMMITTED_WORK', 'kept.log', (root) => writeFiles(root, { 'kept.log': 'mine' })],
    [
      'an ignored file in the way of a merge commit',
      'UNCOMMITTED_WORK',
      'kept.log',
      (root) => [commitFiles(root, { 'other.txt': '' }), writeFiles(root, { 'kept.log': 'mine' })],
    ],
    ['another branch', 'WRONG_BRANCH', 'other', (root) => runGit(root, 'switch', '--quiet', '--create', 'other')],
  ])(
    'is refused over %s, with nothing changed',
    async ([, code, cause, prepare], { project, repository, worktree }) => {
      commitFiles(worktree.path, {
        'a.txt': 'ours\n',
        'new.txt': 'ours\n',
        '.gitignore': '',
        'kept.log': 'ours\n',
      });
      prepare(repository, worktree.path);
      const before = [readRepositoryState(repository), readRepositoryState(worktree.path)];

      await expect(mergeWorktree(project, worktree)).rejects.toMatchObject({
        code,
        detail: expect.stringContaining(cause),
      });
      expect([readRepositoryState(repository), readRepositoryState(worktree.path)]).toEqual(before);
    },
  );
});

describe('removal', () => {
  test('first lists what would be lost', async ({ project, worktree }) => {
    const { token } = await previewRemoval(project, worktree);
    runGit(worktree.path, 'switch', '--quiet', '--detach');
    runGit(worktree.path, 'commit', '--quiet', '--allow-empty', '--message=Stray');
    writeFiles(worktree.path, { 'a.txt': 'edited\n', 'src/new.txt': '', 'debug.log': '', 'ignored/deep/key': '' });

    const losses = await previewRemoval(project, worktree);

    expect(losses.files.map(({ kind, path }) => `${kind} ${path}`)).toEqual([
      'modified a.txt',
      'untracked src/new.txt',
      'ignored debug.log',
      'ignored ignored/',
    ]);
    expect(losses.strayCommits).toBe(1);
    expect(losses.token).not.toBe(token);
  });

  test('follows no link, and keeps a branch that is not merged', async ({
    project,
    tempDirectory,
    repository,
    worktree,
  }) => {
    await commitWork(project, worktree, { 'new.txt': 'text\n' });
    writeFiles(tempDirectory, { 'outside/file': 'kept' });
    symlinkSync(join(tempDirectory, 'outside'), join(worktree.path, 'link'));

    await removeWorktree(project, worktree);

    expect(existsSync(worktree.path)).toBe(false);
    expect(readFileSync(join(tempDirectory, 'outside/file'), 'utf8')).toBe('kept');
    expect(runGit(repository, 'show', `${worktree.branch}:new.txt`)).toBe('text\n');
  });

  test("takes only the link when one stands in the directory's place, and drops a merged branch", async ({
    project,
    repository,
    worktree,
  }) => {
    rmSync(worktree.path, { recursive: true });
    symlinkSync(repository, worktree.path);

    await removeWorktree(project, worktree);

    expect(existsSync(join(repository, 'a.txt'))).toBe(true);
    expect(runGit(repository, 'worktree', 'list')).not.toContain('trees');
    expect(runGit(repository, 'branch')).toBe('* main\n');
  });
});
