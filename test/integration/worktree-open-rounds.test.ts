import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { writeScript } from '../support/script.ts';
import { commitFiles } from '../support/worktree.ts';

async function createMergeableTask(tandem) {
  const { id, cwd } = await tandem.createTask({ custom: ['cat', 'cat'], worktree: true });
  commitFiles(cwd, { 'merged.txt': '' });
  return id;
}

test('Commit and Merge are refused until the executor stops, even if its round is cancelled', async () => {
  const tandem = await startTestTandem();
  tandem.scripted.setBehaviour('executor', { holdTurns: true });
  const task = await createReviewFixture(tandem, { worktree: true });
  const { id } = task;
  const listErrorCodes = async () => [
    (await tandem.runCliJson('task', 'commit', id)).error?.code,
    (await tandem.runCliJson('task', 'merge', id)).error?.code,
  ];
  await task.dispatch();
  await tandem.waitUntil(id, ({ slots }) => slots.executor.activity === 'working');
  writeFiles(task.cwd, { 'new.txt': 'half' });
  expect(await listErrorCodes()).toEqual(['EXECUTOR_BUSY', 'EXECUTOR_BUSY']);

  await tandem.api('roundCancel', { id, round: 'round-1' });
  expect(await listErrorCodes()).toEqual(['EXECUTOR_BUSY', 'EXECUTOR_BUSY']);

  await task.executor.finishTurn();
  await tandem.waitUntil(id, ({ slots }) => slots.executor.activity === 'idle');
  expect(await listErrorCodes()).toEqual([undefined, undefined]);
});

test("Merge is refused until another Task's round in the Project's directory has its verdict", async () => {
  const tandem = await startTestTandem();
  const id = await createMergeableTask(tandem);
  const other = await createReviewFixture(tandem, { title: 'Other work' });
  const expectedError = { code: 'DIRECTORY_BUSY', detail: expect.stringContaining('Other work') };

  await other.dispatch();
  await expect(tandem.api('worktreeMerge', { id })).rejects.toMatchObject(expectedError);
  await other.report();
  await expect(tandem.api('worktreeMerge', { id })).rejects.toMatchObject(expectedError);
  await other.review();

  await tandem.api('worktreeMerge', { id });
  expect(existsSync(join(tandem.repository, 'merged.txt'))).toBe(true);
});

test('a round that opens during a Merge starts after it', async () => {
  const tandem = await startTestTandem();
  const hook = 'touch ../started; until [ -e ../released ]; do sleep 0.02; done; touch generated.txt';
  writeScript(join(tandem.repository, '.git/hooks/post-merge'), hook);
  const id = await createMergeableTask(tandem);
  const other = await createReviewFixture(tandem);

  const merging = tandem.api('worktreeMerge', { id });
  await expect.poll(() => existsSync(join(tandem.rootDirectory, 'started'))).toBe(true);
  const dispatching = other.dispatch();
  await tandem.waitUntil(other.id, 'SENT');
  expect(await other.getEvidence()).toMatchObject({ capture: 'none' });
  writeFiles(tandem.rootDirectory, { released: '' });
  await Promise.all([merging, dispatching]);
  await other.report();

  expect(await other.listDiffPaths({ round: 'round-1' })).toEqual([]);
});
