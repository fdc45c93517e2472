import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDatabase } from '../support/database.ts';
import { isRunning } from '../support/host.ts';
import { createReadyPair, killProcess, listPids } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();

/** Sets a `notifyCommand`, and returns a function that lists its calls. */
function recordNotifications(settings = {}) {
  const path = join(tandem.rootDirectory, 'notifications');
  rmSync(path, { force: true });
  const script = `printf '%s|%s|%s|%s\\0' "$TANDEM_TASK_URL" "$TANDEM_PHASE" "$0" "$1" >> '${path}'`;
  tandem.configure({ notifyCommand: { command: 'sh', args: ['-c', script] }, ...settings });
  return () => (existsSync(path) ? readFileSync(path, 'utf8').split('\0').slice(0, -1) : []);
}

/** Ends the server, the Session Host and the agents of `pairs`, and calls `configure` before the next start. */
async function simulateReboot<Result>(pairs, configure: () => Result): Promise<Result> {
  const { host } = await tandem.api('serverGet', {});
  const pids = (await Promise.all(pairs.map((pair) => pair.getTask()))).flatMap(listPids).filter(Boolean);
  await tandem.kill();
  await killProcess(host.pid!);
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  const result = configure();
  await tandem.start();
  return result;
}

test('a reboot sends one message, and with reopenOnStart its Tasks come back and their planners are told once', async () => {
  const pairs = await Promise.all(['a', 'b', 'c', 'd'].map((title) => createReadyPair(tandem, { title })));
  const [working, reported, idle, quit] = pairs;
  await Promise.all([working.dispatch(), reported.dispatch()]);
  await reported.report();
  await reported.waitForPlannerPrompts(1);
  await quit.planner.exit();
  await quit.waitUntil('FAILED');

  const origins = ['https://tandem.example'];
  const listFirstMessages = await simulateReboot(pairs, () => recordNotifications({ origins }));
  await expect
    .poll(listFirstMessages)
    .toEqual([expect.stringMatching(/^https:\/\/tandem\.example\/\|blocked\|Tandem: 4 Tasks\|(• \w: .+\n?){4}$/)]);

  await tandem.kill();
  tandem.configure({ reopenOnStart: true });
  await tandem.start();
  expect(await working.waitForPlannerPrompts(1)).toEqual([expect.stringContaining('round-1')]);
  expect((await reported.waitForPlannerPrompts(2))[1]).toContain('round-1');
  await Promise.all([working, reported, idle].map((pair) => pair.waitUntilIdle()));

  // A restart of the server alone reopens nothing, and tells nobody.
  await tandem.kill();
  await tandem.start();
  await working.runAction('Say', { text: 'Go on.' });
  expect((await working.waitForPlannerPrompts(2))[1]).toContain('Go on.');
  expect(pairs.map((pair) => pair.listLaunches('planner').length)).toEqual([2, 2, 2, 1]);
  expect(pairs.map((pair) => pair.listPrompts('planner').length)).toEqual([2, 2, 0, 0]);
});

test('a Task that reopenOnStart brings back sends no message', async () => {
  const pair = await createReadyPair(tandem, { title: 'Shop' });
  const listMessages = await simulateReboot([pair], () => recordNotifications({ reopenOnStart: true }));
  await pair.waitUntilIdle();
  await pair.executor.show('permission');

  const url = `${tandem.readAddress().url}/tasks/${pair.id}`;
  await expect.poll(listMessages).toEqual([`${url}|blocked|Tandem: Shop|Antigravity is asking for your permission.`]);
});

test('a planner is told once if the server was killed between its Reopen and the notice', async () => {
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  await simulateReboot([pair], () => {});
  await tandem.runCli(['task', 'reopen', pair.id]);
  await pair.waitUntil(({ why }) => why.code === 'roundInterrupted');

  await tandem.kill();
  const sql = `UPDATE tasks SET record = json_set(record, '$.isRebootNoticeDue', json('true')) WHERE id = ?`;
  withDatabase(tandem, (database) => database.prepare(sql).run(pair.id));
  tandem.configure({ reopenOnStart: true });
  await tandem.start();
  expect(await pair.waitForPlannerPrompts(1)).toEqual([expect.stringContaining('round-1')]);
});

test('a failed round that the planner leaves reaches the user, also if the server stops before the message', async () => {
  const listMessages = recordNotifications();
  const pair = await createReadyPair(tandem, { title: 'Shop' });
  await pair.planner.behave({ answer: 'I give up.' });
  await pair.dispatch();
  await pair.report('failed');
  await pair.waitUntil(({ phase, stoppedAt }) => phase === 'waiting' && stoppedAt !== null);
  await tandem.kill('SIGTERM');
  await tandem.start();
  await expect
    .poll(() => listMessages()[0])
    .toContain('|waiting|Tandem: Shop|Its last round, round-1, failed. It is your turn. I give up.');
});

test('`tandem notification test` runs notifyCommand, and names the cause of a failure', async () => {
  const runTest = () => tandem.runCliJson('notification', 'test');
  expect((await runTest()).error).toMatchObject({ code: 'NOTIFY_FAILED', detail: 'No notifyCommand is set.' });

  tandem.configure({ notifyCommand: { command: 'sh', args: ['-c', 'echo "no such topic" >&2; exit 3'] } });
  expect((await runTest()).error.detail).toBe('notifyCommand failed (exit code 3). no such topic');

  const listMessages = recordNotifications();
  expect(await runTest()).toEqual({});
  expect(listMessages()).toEqual([`${tandem.readAddress().url}/|waiting|Tandem: test|Notifications work.`]);
});
