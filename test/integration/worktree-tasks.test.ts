import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { getErrorCode } from '../support/pair.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { createTestTandem, startTestTandem } from '../support/running.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';

test('a Task works in its own worktree, from the setup to the merge', async () => {
  const tandem = await startTestTandem();
  await tandem.runCli(['project', 'setup', 'until [ -e ../go ]; do sleep 0.05; done; echo made > generated.txt']);
  const task = await createReviewFixture(tandem, { title: 'Add limits', worktree: true });
  const { id, cwd } = task;
  expect(task.worktree).toEqual({ path: cwd, branch: expect.stringContaining('tandem/add-limits-'), base: 'main' });
  expect(cwd.startsWith(tandem.repository)).toBe(false);

  const dispatched = task.dispatch();
  await tandem.waitUntil(id, 'SENT');
  expect((await tandem.runCli(['task', 'worktree', id])).stdout).toContain('The setup command is still running');
  writeFiles(cwd, { '../go': '' });
  await dispatched;
  writeFiles(cwd, { 'limit.ts': 'export {};\n' });
  await task.report();
  expect(await task.listDiffPaths({ round: 'round-1' }), 'the setup is not the work of the round').toEqual([
    'limit.ts',
  ]);

  const { conversation } = await tandem.api('workspaceTaskClose', { id });
  await tandem.api('workspaceTaskResume', { id });
  expect((await tandem.waitUntilIdle(id)).conversation).toEqual(conversation);

  expect(await tandem.runCliJson('task', 'merge', id)).toMatchObject({ error: { code: 'UNCOMMITTED_WORK' } });
  await tandem.runCliJson('task', 'commit', id);
  expect(await task.listDiffPaths()).toEqual(['generated.txt', 'limit.ts']);
  await tandem.runCliJson('task', 'merge', id);
  expect(runGit(tandem.repository, 'log', '-1', '--format=%s')).toBe('Add limits\n');
  expect(await task.listDiffPaths()).toEqual([]);
});

test('a worktree outlasts Close, Archive and a restart, and goes only when the user has seen what it holds', async () => {
  const tandem = await startTestTandem();
  const task = await createReviewFixture(tandem, { worktree: true });
  const { id, cwd } = task;
  const getCommandError = async (...words) => (await tandem.runCliJson('task', ...words, id)).error;
  const files = { 'README.md': 'modified', '.gitignore': '.env', '.env': 'ignored' };
  await task.dispatch();
  writeFiles(cwd, files);
  await task.report();

  expect(await getCommandError('remove-worktree', '--force')).toMatchObject({ code: 'WORKTREE_IN_USE' });
  await tandem.api('workspaceTaskArchive', { id });
  await tandem.kill();
  await tandem.start();
  expect(await getCommandError('delete')).toMatchObject({ code: 'WORKTREE_PRESENT' });
  expect((await getCommandError('remove-worktree')).message).toMatch(
    /modified +README.md\n +untracked +.gitignore\n +ignored +.env/,
  );
  const { token } = await tandem.api('worktreeLosses', { id });
  writeFiles(cwd, { 'unseen.txt': '' });
  await expect(tandem.api('worktreeRemove', { id, token })).rejects.toMatchObject({ code: 'WORKTREE_CHANGED' });
  for (const [name, content] of Object.entries(files)) expect(readFileSync(join(cwd, name), 'utf8')).toBe(content);

  expect(await tandem.runCliJson('task', 'remove-worktree', id, '--force')).toMatchObject({ worktree: null });

  expect(existsSync(cwd)).toBe(false);
  expect(await task.listDiffPaths({ round: 'round-1' })).toEqual(['.gitignore', 'README.md']);
  const rejected = { allowed: false, code: 'WORKTREE_REMOVED' };
  expect(await tandem.api('workspaceTaskUnarchive', { id })).toMatchObject({
    recovery: null,
    actions: { reopen: rejected, restart: rejected, return: rejected, handOver: rejected },
    why: { code: 'worktreeRemoved', remedy: 'archive' },
  });
  expect(await getCommandError('reopen')).toMatchObject({ code: 'WORKTREE_REMOVED' });
  await tandem.api('workspaceTaskArchive', { id });
  expect(await getCommandError('delete')).toBeUndefined();
});

test('a Task that takes over a Conversation shares the worktree, and guards it too', async () => {
  const tandem = await startTestTandem();
  const { id, worktree } = await tandem.createReadyTask({ worktree: true });
  await tandem.scripted.getAgent(id, 'planner').fork();
  await tandem.waitUntil(id, ({ conversation }) => conversation.state === 'conflict');

  const successor = await tandem.api('workspaceTaskHandOver', { id });

  expect(successor.worktree).toEqual(worktree);
  await expect(tandem.api('worktreeLosses', { id })).rejects.toMatchObject({ code: 'WORKTREE_IN_USE' });
  await tandem.api('workspaceTaskClose', { id: successor.id });
  await tandem.runCli(['task', 'remove-worktree', id]);
  expect((await tandem.getTask(successor.id)).worktree).toBeNull();
});

test('a Task that is refused leaves no worktree and no branch', async () => {
  const tandem = await startTestTandem({ settings: { agents: { antigravity: { command: 'no-such-agent' } } } });
  await expect(tandem.createTask({ worktree: true })).rejects.toMatchObject({ code: 'AGENT_NOT_FOUND' });
  expect(runGit(tandem.repository, 'branch')).toBe('* main\n');
});

test('Reopen starts no agent in a worktree that is being removed, and waits for no other', async () => {
  const tandem = createTestTandem();
  const getFilePath = (name: string) => join(tandem.rootDirectory, name);
  const slowGit = `#!/bin/sh
    if [ "$1 $2" = 'worktree remove' ]; then
      touch '${getFilePath('removing')}'
      until [ -e '${getFilePath('go')}' ]; do sleep 0.02; done
    fi
    exec '${which.sync('git')}' "$@"`;
  mkdirSync(getFilePath('bin'));
  writeFileSync(getFilePath('bin/git'), slowGit, { mode: 0o755 });
  tandem.env.PATH = `${getFilePath('bin')}:${process.env.PATH}`;
  await tandem.start();
  const { id } = await tandem.createReadyTask({ worktree: true });
  await tandem.api('workspaceTaskClose', { id });
  const unaffected = await tandem.createReadyTask({ worktree: true });
  await tandem.api('workspaceTaskClose', { id: unaffected.id });

  const removal = tandem.runCliJson('task', 'remove-worktree', id);
  await expect.poll(() => existsSync(getFilePath('removing'))).toBe(true);
  const reopening = getErrorCode(tandem.api('workspaceTaskResume', { id }));
  await tandem.api('workspaceTaskResume', { id: unaffected.id });
  await tandem.waitUntilIdle(unaffected.id);
  writeFileSync(getFilePath('go'), '');

  expect(await reopening).toBe('WORKTREE_REMOVED');
  expect(await removal).toMatchObject({ state: 'CLOSED', worktree: null });
  expect(tandem.scripted.listEntries('launch', { task: id })).toHaveLength(2);
});
