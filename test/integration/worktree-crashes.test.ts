import { globSync, renameSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listWorktreeLeaks } from '../crash/worktree-audit.ts';
import { queryDatabase, withDatabase } from '../support/database.ts';
import { installGitFaults } from '../support/git-faults.ts';
import { createTestTandem } from '../support/running.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';

const nodeArgs = ['--import', new URL('../crash/fault-injector.ts', import.meta.url).href];

/** A kill point is `before` or `after`, then an event whose commit it is, or `git` and a subcommand. */
function createCrashFixture() {
  const tandem = createTestTandem();
  const injectGitFault = installGitFaults(tandem);

  function startWithKillPoint(killPoint: string) {
    const [timing, subject, ...subcommand] = killPoint.split(' ');
    if (subject !== 'git') return tandem.start({ nodeArgs, env: { FAULT_INJECTION: `event:${subject} ${timing} 1` } });
    injectGitFault(subcommand.join(' '), `${timing === 'after' ? 'run_git;' : ''} kill -KILL $PPID`);
    return tandem.start();
  }

  /** Starts a server, sends `request`, and waits until the server is killed at `killPoint`. */
  async function crashAt(killPoint: string, request: () => Promise<unknown> = async () => {}) {
    await startWithKillPoint(killPoint).catch(() => {});
    await request().catch(() => {});
    expect(await tandem.waitForExit()).toBe('SIGKILL');
  }

  const listTasks = async () => (await tandem.api('workspaceTaskList', { show: 'all' })).items;

  async function expectNoTaskOrWorktree() {
    expect(await listTasks()).toEqual([]);
    await expect.poll(() => queryDatabase(tandem, 'SELECT id FROM tasks')).toEqual([]);
    expect(await listWorktreeLeaks(tandem)).toEqual([]);
    expect(tandem.scripted.listEntries('launch')).toEqual([]);
  }

  const createTask = () => tandem.createTask({ worktree: true, prompt: 'Add limits.' });
  return { tandem, injectGitFault, crashAt, createTask, listTasks, expectNoTaskOrWorktree };
}

describe('a creation leaves no Task, worktree or branch', () => {
  test.each(['before create', 'after create', 'after git worktree add', 'before worktree.created'])(
    'if the server is killed %s',
    async (killPoint) => {
      const { tandem, crashAt, createTask, expectNoTaskOrWorktree } = createCrashFixture();
      await crashAt(killPoint, createTask);
      await tandem.start();
      await expectNoTaskOrWorktree();
    },
  );

  test('nor the temporary file of an interrupted write beside the worktree', async () => {
    const { tandem, crashAt, createTask, expectNoTaskOrWorktree } = createCrashFixture();
    await crashAt('before worktree.created', createTask);
    const [baselinePath] = globSync(join(tandem.dataDirectory, 'worktrees/*.hooks.json'));
    renameSync(baselinePath, `${baselinePath}.123`);
    await tandem.start();
    await expectNoTaskOrWorktree();
  });

  test.each(['after worktree.failed', 'after git worktree remove', 'after git branch --delete'])(
    'if the next server is killed during the rollback, %s',
    async (killPoint) => {
      const { tandem, crashAt, createTask, expectNoTaskOrWorktree } = createCrashFixture();
      await crashAt('before worktree.created', createTask);
      expect(runGit(tandem.repository, 'branch')).toContain('tandem/');
      await crashAt(killPoint);
      await tandem.start();
      await expectNoTaskOrWorktree();
    },
  );

  test('if Git fails with the worktree still locked', async () => {
    const { tandem, injectGitFault, createTask, expectNoTaskOrWorktree } = createCrashFixture();
    injectGitFault('worktree add', 'run_git --lock; echo "No space left on device" >&2; exit 128');
    await tandem.start();
    await expect(createTask()).rejects.toMatchObject({
      code: 'GIT_FAILED',
      message: expect.stringContaining('No space left'),
    });
    await expectNoTaskOrWorktree();
  });

  test('and no client sees the Task before Git has failed', async () => {
    const { tandem, injectGitFault, createTask, listTasks, expectNoTaskOrWorktree } = createCrashFixture();
    const gatePath = join(tandem.rootDirectory, 'gate');
    injectGitFault('worktree add', `touch '${gatePath}'; until [ -s '${gatePath}' ]; do sleep 0.02; done; exit 1`);
    await tandem.start();
    const creation = createTask().catch(({ code }) => code);
    await expect.poll(() => existsSync(gatePath)).toBe(true);

    const { id } = withDatabase(tandem, (database) => database.prepare('SELECT id FROM tasks').get());
    expect(await listTasks()).toEqual([]);
    await expect(tandem.api('workspaceTaskRestart', { id })).rejects.toMatchObject({ code: 'TASK_NOT_FOUND' });
    writeFiles(tandem.rootDirectory, { gate: 'open' });

    expect(await creation).toBe('GIT_FAILED');
    await expectNoTaskOrWorktree();
  });
});

test.each([
  ['after worktree.created', 1],
  ['before worktree.setupEnded', 2],
  ['after worktree.setupEnded', 1],
])('a Task opens with its setup and first request if the server is killed %s', async (killPoint, runCount) => {
  const { tandem, crashAt, createTask, listTasks } = createCrashFixture();
  await crashAt(killPoint, () => tandem.runCli(['project', 'setup', 'echo run >> runs.txt']).then(createTask));
  await tandem.start();

  const [{ id, cwd }] = await listTasks();
  await expect
    .poll(async () => (await tandem.api('workspaceTaskInspect', { id })).system.actors.task.value.workingDirectory)
    .toBe('present');
  expect(readFileSync(join(cwd, 'runs.txt'), 'utf8')).toBe('run\n'.repeat(runCount));
  expect((await tandem.api('worktreeGet', { id })).setup).toMatchObject({ outcome: 'passed' });
  await expect.poll(() => tandem.scripted.listPrompts({ task: id, slot: 'planner' })).toContain('Add limits.');
  expect(await listWorktreeLeaks(tandem)).toEqual([]);
});

describe('a removal', () => {
  async function crashDuringRemoval(killPoint: string) {
    const { tandem, crashAt } = createCrashFixture();
    await tandem.start();
    const { id, cwd } = await tandem.createTask({ worktree: true });
    await tandem.api('workspaceTaskClose', { id });
    const { token } = await tandem.api('worktreeLosses', { id });
    await tandem.kill();
    await crashAt(killPoint, () => tandem.api('worktreeRemove', { id, token }));
    return { tandem, id, cwd };
  }

  test.each([
    'after removeWorktree',
    'after git worktree remove',
    'after git branch --delete',
    'before worktree.removed',
  ])('is completed if the server is killed %s', async (killPoint) => {
    const { tandem, id } = await crashDuringRemoval(killPoint);
    await tandem.start();
    await tandem.waitUntil(id, ({ worktree, why }) => worktree === null && why.code === 'worktreeRemoved');
    expect(await listWorktreeLeaks(tandem)).toEqual([]);
  });

  test('is abandoned if the worktree changed while no server ran', async () => {
    const { tandem, id, cwd } = await crashDuringRemoval('after removeWorktree');
    writeFiles(cwd, { 'unseen.txt': 'work' });
    await tandem.start();

    const task = await tandem.waitUntil(id, ({ actions }) => actions.restart.code !== 'WORKTREE_REMOVED');
    expect(task.worktree).toMatchObject({ path: cwd });
    expect(readFileSync(join(cwd, 'unseen.txt'), 'utf8')).toBe('work');
  });
});
