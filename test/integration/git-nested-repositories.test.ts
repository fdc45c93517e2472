import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { commitWorktree } from '../../apps/server/git/commit.ts';
import { mergeWorktree } from '../../apps/server/git/merge.ts';
import { previewRemoval } from '../../apps/server/git/removal-preview.ts';
import { addWorktree, removeWorktree } from '../../apps/server/git/worktree.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';
import { commitFiles, sampleTask, test as base } from '../support/worktree.ts';

const message = 'Work';
const runSubmodule = (root, ...args) =>
  runGit(root, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', ...args);

/** The worktree has the submodule `lib`, not checked out, and a tracked directory `src`. */
const test = base.extend({
  worktree: async ({ tempDirectory, project }, use) => {
    runSubmodule(project.path, 'add', createRepository(join(tempDirectory, 'lib')), 'lib');
    commitFiles(project.path, { 'src/main.ts': '' });
    await use(await addWorktree(project, join(tempDirectory, 'trees'), sampleTask));
  },
});

function initSubmodule(root) {
  runSubmodule(root, 'update', '--init');
  return join(root, 'lib');
}

const listLosses = async (project, worktree) =>
  (await previewRemoval(project, worktree)).files.map(({ kind, path }) => `${kind} ${path}`);

describe('Commit and Merge', () => {
  test.for([
    ['with a commit', (root) => createRepository(join(root, 'service'))],
    ['with no commit', (root) => runGit(root, 'init', '--quiet', 'service')],
    ['that is staged', (root) => [createRepository(join(root, 'service')), runGit(root, 'add', 'service')]],
  ])('leave out a nested repository %s, and name it', async ([, create], { project, worktree }) => {
    create(worktree.path);
    writeFiles(worktree.path, { 'new.txt': '', 'service/draft.txt': '' });
    const excluded = [{ path: 'service', reason: 'nested' }];

    expect(await commitWorktree(project, worktree, { message })).toMatchObject({ excluded });
    await expect(commitWorktree(project, worktree, { message })).rejects.toThrow('Left out: service');
    expect(await mergeWorktree(project, worktree)).toMatchObject({ excluded });

    expect(runGit(project.path, 'diff', '--name-only', 'HEAD^')).toBe('new.txt\n');
    expect(await listLosses(project, worktree)).toEqual(['repository service/']);
  });

  test("take a submodule's commit only once it is pushed", async ({ project, worktree }) => {
    const submodule = initSubmodule(worktree.path);
    writeFiles(submodule, { 'new.txt': '' });
    await expect(commitWorktree(project, worktree, { message })).rejects.toThrow('lib, a submodule with uncommitted');
    commitFiles(submodule);
    await expect(commitWorktree(project, worktree, { message })).rejects.toThrow('lib, a submodule whose commit');

    runGit(submodule, 'push', '--quiet', 'origin', 'HEAD:refs/heads/feature');

    expect(await commitWorktree(project, worktree, { message })).toMatchObject({ excluded: [] });
    await mergeWorktree(project, worktree);
    expect(runGit(project.path, 'rev-parse', 'HEAD:lib')).toBe(runGit(submodule, 'rev-parse', 'HEAD'));
  });

  test.for([
    ['service', (root) => createRepository(join(root, 'service'))],
    ['lib', (root) => commitFiles(initSubmodule(root), { 'new.txt': '' })],
  ])(
    'refuse to merge the dangling gitlink %s that an agent committed',
    async ([path, create], { project, worktree }) => {
      create(worktree.path);
      commitFiles(worktree.path);

      await expect(mergeWorktree(project, worktree)).rejects.toMatchObject({
        code: 'GITLINK_DANGLING',
        detail: expect.stringContaining(path),
      });
    },
  );
});

describe('removal', () => {
  const editFlaggedFile = (flag) => (root) => [
    runGit(root, 'update-index', flag, 'a.txt'),
    writeFiles(root, { 'a.txt': 'ONE\ntwo\nthree\n' }),
  ];

  test.for([
    [
      'a file in an empty submodule directory',
      'untracked lib/a/b.txt',
      (root) => writeFiles(root, { 'lib/a/b.txt': '' }),
    ],
    ['an edited skip-worktree file', 'modified a.txt', editFlaggedFile('--skip-worktree')],
    ['an edited assume-unchanged file', 'modified a.txt', editFlaggedFile('--assume-unchanged')],
    ['a repository in a tracked directory', 'repository src/.git/', (root) => runGit(root, 'init', '--quiet', 'src')],
    [
      'a repository that is committed as a gitlink',
      'repository service/.git/',
      (root) => [createRepository(join(root, 'service')), commitFiles(root)],
    ],
    [
      'an edit in a submodule',
      'modified lib/README.md',
      (root) => writeFiles(initSubmodule(root), { 'README.md': '' }),
    ],
    [
      "a submodule's stash",
      'unpushed .git/modules/lib/',
      (root) => [writeFiles(initSubmodule(root), { 'README.md': '' }), runGit(join(root, 'lib'), 'stash')],
    ],
    [
      "a submodule's commit that `git submodule update` has left",
      'unpushed .git/modules/lib/',
      (root) => [commitFiles(initSubmodule(root), { 'new.txt': '' }), initSubmodule(root)],
    ],
    [
      "a deinitialized submodule's commit",
      'unpushed .git/modules/lib/',
      (root) => [commitFiles(initSubmodule(root), { 'new.txt': '' }), runSubmodule(root, 'deinit', '--force', 'lib')],
    ],
  ])('lists %s', async ([, expectedLoss, change], { project, worktree }) => {
    change(worktree.path);
    expect(await listLosses(project, worktree)).toEqual([expectedLoss]);
  });

  test('counts commits of a detached HEAD that was left again', async ({ project, worktree }) => {
    runGit(worktree.path, 'switch', '--quiet', '--detach');
    commitFiles(worktree.path, { 'new.txt': '' });
    runGit(worktree.path, 'switch', '--quiet', worktree.branch);
    expect(await previewRemoval(project, worktree)).toMatchObject({ total: 0, strayCommits: 1 });
  });

  test('lists nothing for a clean submodule, or for flagged files that are unchanged or absent', async ({
    project,
    worktree,
  }) => {
    initSubmodule(worktree.path);
    runGit(worktree.path, 'update-index', '--skip-worktree', 'a.txt', 'src/main.ts');
    rmSync(join(worktree.path, 'src'), { recursive: true });

    expect(await previewRemoval(project, worktree)).toMatchObject({ total: 0, strayCommits: 0 });
    await removeWorktree(project, worktree);
    expect(existsSync(worktree.path)).toBe(false);
  });

  test("lists every file once the Project's repository is gone", async ({ project, worktree }) => {
    rmSync(project.path, { recursive: true });
    expect(await listLosses(project, worktree)).toContain('untracked src/main.ts');
  });
});
