import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addRemote } from '../support/github.ts';
import { writeScript } from '../support/script.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';
import { commitFiles } from '../support/worktree.ts';

const tandem = createSharedTandem();
let projectCount = 0;

async function createProject() {
  const project = createRepository(join(tandem.rootDirectory, `project-${++projectCount}`), { 'a.txt': 'one\n' });
  await tandem.api('projectOpen', { path: project, environment: tandem.env });
  return project;
}

const createTask = (project: string, request = {}) =>
  tandem.createTask({ project, title: 'Limits', custom: ['cat', 'cat'], worktree: true, ...request });

const listSubjects = (repository: string, ref: string) =>
  runGit(repository, 'log', '--format=%s', ref).trim().split('\n');

describe('New task', () => {
  test("starts from the base, which Merge moves without touching the Project's checkout", async () => {
    const project = await createProject();
    addRemote(project, 'origin', 'https://github.com/acme/shop');
    runGit(project, 'switch', '--quiet', '--create', 'develop');
    commitFiles(project, { 'develop.txt': '' });
    runGit(project, 'push', '--quiet', 'origin', 'develop');
    runGit(project, 'switch', '--quiet', 'main');
    runGit(project, 'branch', '--delete', '--force', 'develop');
    writeFiles(project, { 'a.txt': 'mine\n' });

    const flags = ['--project', project, '--custom', 'cat', '--custom', 'cat'];
    const { id, cwd, worktree } = await tandem.runCliJson(
      'task',
      'new',
      ...flags,
      '--base',
      'origin/develop',
      '--branch',
      'me/登录',
    );
    expect(worktree).toMatchObject({ base: 'develop', branch: 'me/登录' });
    expect(existsSync(join(cwd, 'develop.txt'))).toBe(true);

    commitFiles(cwd, { 'limit.ts': '' });
    const { commit } = await tandem.api('worktreeMerge', { id, noVerify: true });
    expect(runGit(project, 'rev-parse', 'develop').trim()).toBe(commit);
    expect(runGit(project, 'status', '--porcelain', '--branch')).toBe('## main\n M a.txt\n');
    expect((await tandem.getTask(id)).merged).toEqual({ base: 'develop', commit });
  });

  test("with a bad name is refused, and leaves the user's branches", async () => {
    const project = await createProject();
    runGit(project, 'branch', 'team/taken');
    const before = runGit(project, 'show-ref');
    const cases = [
      [{ branch: '-f' }, 'BRANCH_INVALID'],
      [{ branch: 'a..b' }, 'BRANCH_INVALID'],
      [{ branch: '@{-1}' }, 'BRANCH_INVALID'],
      [{ branch: 'a\0b' }, 'INVALID_INPUT'],
      [{ branch: 'team/taken' }, 'BRANCH_EXISTS'],
      [{ branch: 'team' }, 'BRANCH_EXISTS'],
      [{ base: 'missing', branch: 'team/taken' }, 'BASE_NOT_FOUND'],
      [{ base: '--all' }, 'BASE_NOT_FOUND'],
    ] as const;
    for (const [request, code] of cases) await expect(createTask(project, request)).rejects.toMatchObject({ code });
    expect(runGit(project, 'show-ref')).toBe(before);
    expect(runGit(project, 'worktree', 'list').trim().split('\n')).toHaveLength(1);
  });
});

test('a squash makes one commit, a rejected one changes nothing, and a second one adds only what is new', async () => {
  const project = await createProject();
  const hookPath = join(project, '.git/hooks/pre-commit');
  writeScript(hookPath, 'echo edit >> a.txt; git add a.txt; echo Not today; exit 1');
  const { id, cwd } = await createTask(project);
  commitFiles(cwd, { 'a.txt': 'two\n' });
  commitFiles(cwd, { 'a.txt': 'three\n' });
  commitFiles(project, { 'other.txt': '' });

  await expect(tandem.api('worktreeMerge', { id, squash: true })).rejects.toThrow('Not today');
  expect(runGit(project, 'status', '--porcelain')).toBe('');
  expect(existsSync(join(project, '.git/SQUASH_MSG'))).toBe(false);

  await tandem.runCliJson('task', 'merge', id, '--squash', '--no-verify');
  expect(listSubjects(project, 'main')).toEqual(['Limits', 'Change files', 'Start']);
  expect(await tandem.api('worktreeGet', { id })).toMatchObject({ ahead: 0 });
  await expect(tandem.api('worktreeMerge', { id, squash: true })).rejects.toMatchObject({ code: 'NOTHING_TO_MERGE' });

  writeFiles(cwd, { 'a.txt': 'four\n' });
  await tandem.api('worktreeCommit', { id, message: 'Four', noVerify: true });
  expect((await tandem.getTask(id)).merged).toBeNull();
  await tandem.api('worktreeMerge', { id, squash: true, message: 'Again', noVerify: true });
  expect(listSubjects(project, 'main')).toEqual(['Again', 'Limits', 'Change files', 'Start']);
  expect(readFileSync(join(project, 'a.txt'), 'utf8')).toBe('four\n');
});

test('a rename of the branch or of its base is followed, and a switch to another branch is not', async () => {
  const project = await createProject();
  const { id, cwd } = await createTask(project, { branch: 'first' });
  writeFiles(cwd, { 'limit.ts': '' });
  const commit = () => tandem.api('worktreeCommit', { id, message: 'Add limits' });

  runGit(cwd, 'switch', '--quiet', '--create', 'other');
  await expect(commit()).rejects.toMatchObject({ code: 'WRONG_BRANCH' });
  runGit(cwd, 'switch', '--quiet', 'first');
  runGit(cwd, 'branch', '--move', 'second');
  runGit(cwd, 'branch', '--move', 'third');
  runGit(project, 'branch', '--move', 'trunk');
  await commit();
  await tandem.api('worktreeMerge', { id });
  expect((await tandem.getTask(id)).worktree).toMatchObject({ branch: 'third', base: 'trunk' });
  expect(listSubjects(project, 'trunk')).toEqual(['Add limits', 'Start']);

  runGit(cwd, 'switch', '--quiet', '--detach');
  runGit(cwd, 'branch', '--delete', 'third');
  await expect(commit()).rejects.toMatchObject({
    code: 'BRANCH_MISSING',
    detail: expect.stringContaining('switch -c third'),
  });
});

test('a Task that started from a detached HEAD is merged into the base that the user chooses', async () => {
  const project = await createProject();
  runGit(project, 'switch', '--quiet', '--create', 'release');
  commitFiles(project, { 'release.txt': '' });
  runGit(project, 'switch', '--quiet', '--detach', 'main');
  const { id, cwd } = await createTask(project);
  commitFiles(cwd, { 'limit.ts': '' });

  await expect(tandem.api('worktreeMerge', { id })).rejects.toMatchObject({ code: 'BASE_REQUIRED' });
  await expect(tandem.api('worktreeMerge', { id, base: 'missing' })).rejects.toMatchObject({ code: 'BASE_NOT_FOUND' });
  await tandem.runCliJson('task', 'merge', id, '--base', 'release');
  expect(runGit(project, 'ls-tree', '--name-only', 'release')).toBe('a.txt\nlimit.ts\nrelease.txt\n');
  expect(runGit(project, 'rev-list', '--merges', '--count', 'release')).toBe('1\n');
  expect((await tandem.getTask(id)).worktree).toMatchObject({ base: 'release' });
});

describe('a removal', () => {
  test('says where the unmerged commits stay', async () => {
    const { id, cwd } = await createTask(await createProject(), { branch: 'limits' });
    commitFiles(cwd, { 'limit.ts': '' });
    await tandem.api('workspaceTaskClose', { id });
    const keptBranch = { name: 'limits', commitCount: 1 };
    expect(await tandem.api('worktreeLosses', { id })).toMatchObject({ total: 0, keptBranch });
    expect((await tandem.runCli(['task', 'remove-worktree', id])).stdout).toContain('stays on the branch limits');
    expect(await tandem.getTask(id)).toMatchObject({ worktree: null, keptBranch });
  });

  test.each(['deleted', 'replaced'])("works after the Project's directory was %s", async (change) => {
    const project = await createProject();
    const { id, cwd } = await createTask(project);
    await tandem.api('workspaceTaskArchive', { id });
    await tandem.waitUntil(id, 'ARCHIVED');
    rmSync(project, { recursive: true });
    if (change === 'replaced') createRepository(project);

    expect(await tandem.runCliJson('task', 'remove-worktree', id, '--force')).toMatchObject({ worktree: null });
    expect(existsSync(cwd)).toBe(false);
    await tandem.api('workspaceTaskDelete', { id });
  });
});
