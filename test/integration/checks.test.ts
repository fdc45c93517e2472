import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

/** A round that is DONE, with a check that runs until the test lets it end. */
async function startBlockedCheck() {
  const tandem = await startTestTandem();
  const command = 'echo $$ > ../pid; until [ -e ../go ]; do sleep 0.05; done; echo "2 tests failed"; exit 1';
  await tandem.runCli(['project', 'check', command, '--no-sandbox']);
  const task = await createReviewFixture(tandem);
  await task.dispatch();
  await task.report();

  async function waitForNextProcess() {
    const file = join(tandem.rootDirectory, 'pid');
    await expect.poll(() => readFileSync(file, 'utf8')).toMatch(/\d\n/);
    const pid = Number(readFileSync(file, 'utf8'));
    rmSync(file);
    return pid;
  }
  return { tandem, task, nextProcess: waitForNextProcess, finish: () => writeFiles(tandem.rootDirectory, { go: '' }) };
}

test('the planner is woken only when the check has ended, and a crash runs it again with nothing left over', async () => {
  const { tandem, task, nextProcess, finish } = await startBlockedCheck();
  const first = await nextProcess();
  expect(await task.callChangesTool()).toContain('is still running');

  await tandem.kill();
  await expect.poll(() => isRunning(first)).toBe(false);
  await tandem.start();
  await nextProcess();
  const { deliveries, round } = await tandem.getTask(task.id);
  expect(round.check).toBe('running');
  expect(deliveries.filter(({ kind }) => kind === 'notice')).toEqual([]);

  finish();
  await expect.poll(task.listPlannerPrompts).toEqual([expect.stringContaining("The Project's check failed.")]);
  expect(await task.callChangesTool()).toMatch(/failed with exit code 1\.\n```\n2 tests failed\n```/);
  expect((await task.getEvidence()).check).toMatchObject({ outcome: 'failed', sandboxed: false });
});

test('closing the Task ends its check', async () => {
  const { tandem, task, nextProcess } = await startBlockedCheck();
  const pid = await nextProcess();

  expect((await tandem.api('workspaceTaskClose', { id: task.id })).round.check).toBe('notRun');

  expect(isRunning(pid)).toBe(false);
  expect((await task.getEvidence()).check).toMatchObject({ outcome: 'notRun' });
});

test('a check runs only for DONE, within its time, and never outside a sandbox that the user has not lifted', async () => {
  const tandem = await startTestTandem();
  const task = await createReviewFixture(tandem);
  const getOutcome = async () =>
    (await tandem.waitUntil(task.id, ({ round }) => round.check && round.check !== 'running')).round.check;

  expect((await tandem.runCliJson('project', 'check', 'touch ../ran')).check).toMatchObject({ sandboxed: true });
  await task.dispatch();
  await task.report();
  expect(await getOutcome()).toBe('notRun');
  expect((await task.getEvidence()).check.output).toContain('has no sandbox');
  await task.review();

  await tandem.runCli(['project', 'check', 'touch ../ran', '--no-sandbox']);
  await task.dispatch();
  await task.report('No luck.', 'failed');
  await expect.poll(() => task.listPlannerPrompts().at(-1)).toContain('round-2 as failed');
  expect(existsSync(join(tandem.rootDirectory, 'ran'))).toBe(false);

  await tandem.runCli(['project', 'check', 'sleep 600', '--no-sandbox', '--timeout', '1']);
  await task.dispatch();
  await task.report();
  expect(await getOutcome()).toBe('timedOut');

  expect((await tandem.runCliJson('project', 'setup')).check).toMatchObject({ command: 'sleep 600' });
  expect((await tandem.runCliJson('project', 'check', '--clear')).check).toBeNull();
});
