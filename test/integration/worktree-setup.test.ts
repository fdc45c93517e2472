import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getFixturePath, moveProject, NEUTRAL_DIRECTORY } from '../databases/stored.ts';
import { queryDatabase, withDatabase } from '../support/database.ts';
import { createPairDriver } from '../support/pair.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { createTestTandem, startTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

const gatedSetup = 'echo run >> ../runs.txt; until [ -e ../go ]; do sleep 0.05; done; echo made > generated.txt';

async function startTaskInSetup() {
  const tandem = await startTestTandem();
  await tandem.runCli(['project', 'setup', gatedSetup]);
  const task = await createReviewFixture(tandem, { worktree: true });
  await tandem.waitUntilIdle(task.id);
  const waitForRuns = (runCount: number) =>
    expect.poll(() => readFileSync(join(task.cwd, '../runs.txt'), 'utf8')).toBe('run\n'.repeat(runCount));
  await waitForRuns(1);
  return { tandem, task, waitForRuns };
}

test('the first instruction waits for the setup with a blocker, also across a crash', async () => {
  const { tandem, task, waitForRuns } = await startTaskInSetup();
  const { id, cwd } = task;
  await createPairDriver(tandem, id).runTool('planner', 'dispatch', { instruction: 'Do the work.' });
  await tandem.kill();
  await tandem.start();
  await waitForRuns(2);

  const { deliveries } = await tandem.waitUntil(id, ({ why }) => why.code === 'waitsForSetup');
  const { id: delivery } = deliveries.find(({ kind }) => kind === 'instruction');
  await expect(tandem.api('deliverySendNow', { id, delivery })).rejects.toMatchObject({ code: 'SETUP_RUNNING' });
  writeFiles(cwd, { '../go': '' });
  await tandem.waitUntil(id, ({ round }) => round.delivery === 'submitted');

  writeFiles(cwd, { 'limit.ts': 'export {};\n' });
  expect(await task.listDiffPaths({ round: 'round-1' })).toEqual(['limit.ts']);
  expect(await task.listDiffPaths()).toEqual(['generated.txt', 'limit.ts']);
});

test('Commit and Merge are refused for the setup while it runs, also with an instruction waiting', async () => {
  const { tandem, task } = await startTaskInSetup();
  const { id, cwd } = task;
  writeFiles(cwd, { 'generated.txt': 'half' });
  const commitWorktree = () => tandem.api('worktreeCommit', { id, message: 'Add a file' });
  await expect(commitWorktree()).rejects.toMatchObject({ code: 'SETUP_RUNNING' });
  await expect(tandem.api('worktreeMerge', { id })).rejects.toMatchObject({ code: 'SETUP_RUNNING' });

  await createPairDriver(tandem, id).runTool('planner', 'dispatch', { instruction: 'Do the work.' });
  await expect(commitWorktree()).rejects.toMatchObject({ code: 'SETUP_RUNNING' });
});

test('a setup that Close stops runs again at Reopen, also after a refused removal', async () => {
  const { tandem, task, waitForRuns } = await startTaskInSetup();
  const { id, cwd } = task;
  await tandem.api('workspaceTaskClose', { id });
  expect((await tandem.api('worktreeGet', { id })).setup).toMatchObject({ outcome: 'notRun' });
  await expect(tandem.api('worktreeRemove', { id, token: 'stale' })).rejects.toMatchObject({
    code: 'WORKTREE_CHANGED',
  });

  await tandem.api('workspaceTaskResume', { id });
  await waitForRuns(2);
  writeFiles(cwd, { '../go': '' });
  await expect.poll(async () => (await tandem.api('worktreeGet', { id })).setup.outcome).toBe('passed');
});

test('a Task that takes over the worktree takes over its unfinished setup', async () => {
  const { tandem, task, waitForRuns } = await startTaskInSetup();
  await tandem.scripted.getAgent(task.id, 'planner').fork();
  await tandem.waitUntil(task.id, ({ conversation }) => conversation.state === 'conflict');

  const { id } = await tandem.api('workspaceTaskHandOver', { id: task.id });

  await waitForRuns(2);
  expect((await tandem.api('worktreeGet', { id })).setup).toMatchObject({ outcome: 'running' });
});

test('a setup that a server of format 1 did not finish runs again, unless a round has been captured since', async () => {
  const tandem = createTestTandem();
  cpSync(getFixturePath('version-1.db'), join(tandem.dataDirectory, 'tandem.db'));
  const { tasks } = JSON.parse(readFileSync(getFixturePath('version-1.json'), 'utf8'));
  const [id, capturedId] = [tasks[0].task.id, tasks.at(-1).task.id];
  withDatabase(tandem, (database) => {
    moveProject(database, NEUTRAL_DIRECTORY, tandem.repository);
    database.exec(`UPDATE projects SET settings = json_set(settings, '$.setup', 'true')`);
    database.exec(`INSERT INTO setups SELECT id, '{"outcome":"running"}' FROM tasks`);
    database.prepare('DELETE FROM evidence WHERE task = ?').run(id);
  });

  await tandem.start();

  const selectOutcome = `SELECT run ->> 'outcome' AS outcome FROM setups WHERE task = ?`;
  await expect.poll(() => queryDatabase(tandem, selectOutcome, id)[0].outcome).toBe('passed');
  const { system } = await tandem.api('workspaceTaskInspect', { id: capturedId });
  expect(system.actors.task.value.workingDirectory).toBe('present');
});
