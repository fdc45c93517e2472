import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReadyPair } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();

/** Sets a `notifyCommand`, and returns a function that lists its calls for one Task. */
function recordNotifications(settings = {}) {
  const file = join(tandem.rootDirectory, 'notifications');
  const script = `printf '%s|%s|%s|%s\\n' "$TANDEM_TASK" "$TANDEM_TASK_URL" "$TANDEM_PHASE" "$1" >> '${file}'`;
  tandem.configure({ notifyCommand: { command: 'sh', args: ['-c', script] }, ...settings });
  return (id: string) =>
    (existsSync(file) ? readFileSync(file, 'utf8') : '')
      .split('\n')
      .map((line) => line.split('|'))
      .filter(([task, url]) => task === id && url.endsWith(`/tasks/${id}`))
      .map((fields) => fields.slice(2).join(': '));
}

async function restartServer() {
  await tandem.kill();
  await tandem.start();
}

test('a Task notifies once of each stop, also across a restart, and not at all if it was never asked anything', async () => {
  const listNotifications = recordNotifications();
  const [unprompted, pair] = [await createReadyPair(tandem), await createReadyPair(tandem)];
  await pair.planner.behave({ answer: 'Which database?' });
  expect(await pair.runAction('Say', { text: 'Add a cache.' })).toMatchObject({
    phase: 'working',
    work: { slot: 'planner', on: 'prompt' },
    why: { reason: 'Codex is working on your request.' },
  });
  expect(await pair.waitUntil(({ phase }) => phase === 'waiting')).toMatchObject({ lastMessage: 'Which database?' });
  await expect.poll(() => listNotifications(pair.id)).toHaveLength(1);
  await restartServer();

  const result = { title: 'Add a cache', summary: 'It uses SQLite.' };
  await pair.dispatch();
  expect(await pair.runTool('planner', 'finish', result)).toBe('ROUND_OPEN');
  await pair.report();
  await pair.waitForPlannerPrompts(2);
  await pair.runTool('planner', 'finish', { ...result, round: 'round-1' });
  expect(await pair.getTask()).toMatchObject({
    phase: 'finished',
    result: { ...result, check: null },
    round: { status: 'APPROVED' },
  });
  expect((await tandem.runCli(['task', 'show', pair.id])).stdout).toMatch(/phase +finished.*It uses SQLite\./s);
  expect((await tandem.runCli(['task', 'list'])).stdout).toMatch(/READY +finished/);

  await expect
    .poll(() => listNotifications(pair.id))
    .toEqual(['waiting: It is your turn. Which database?', 'finished: Finished: Add a cache']);
  expect(await unprompted.getTask()).toMatchObject({ phase: 'waiting', stoppedAt: null });
  expect(listNotifications(unprompted.id)).toEqual([]);
  expect(await pair.runAction('Say', { text: 'Add a limit too.' })).toMatchObject({ phase: 'working', result: null });
});

test('a notification quotes both ends of a long last message, and a dialog notifies once', async () => {
  const listNotifications = recordNotifications();
  const pair = await createReadyPair(tandem);
  await pair.planner.behave({ answer: `I read it.\n${'Detail. '.repeat(100)}\nWhich database?` });
  await pair.runAction('Say', { text: 'Add a cache.' });
  await expect.poll(() => listNotifications(pair.id)).toHaveLength(1);
  await pair.planner.show('permission');
  await expect.poll(() => listNotifications(pair.id)).toHaveLength(2);
  expect((await pair.runAction('Say', { text: 'SQLite.' })).concerns).toHaveLength(2);
  await pair.executor.show('permission');

  await expect
    .poll(() => listNotifications(pair.id))
    .toEqual([
      expect.stringMatching(/^waiting: It is your turn\. I read it\. .{139}….{133} Which database\?$/),
      'blocked: Codex is asking for your permission.',
      'blocked: Antigravity is asking for your permission.',
    ]);
});

test('a planner at its usage limit is continued once after the reset, by the next server', async () => {
  const pair = await createReadyPair(tandem);
  const resetsAt = (Math.ceil(Date.now() / 1000) + 1) * 1000;
  await pair.planner.behave({ turnError: { kind: 'usageLimit', message: 'Out of quota.', resetsAt } });
  await pair.runAction('Say', { text: 'Add a cache.' });
  expect(await pair.waitUntil(({ phase }) => phase === 'limited')).toMatchObject({
    limit: { slot: 'planner', resetsAt },
    why: { code: 'plannerLimited', until: resetsAt, detail: 'Out of quota.' },
  });

  await pair.planner.behave({ turnError: null, answer: 'Continued.' });
  await restartServer();
  await pair.waitUntil(({ lastMessage }) => lastMessage === 'Continued.');
  expect(pair.listPrompts('planner')).toEqual(['Add a cache.', expect.stringContaining('`status`')]);
});

test('an executor at its usage limit is replaced by the first fallback that can run, and the planner is told why', async () => {
  const agents = { missing: { adapter: 'generic', command: 'no-such-agent' } };
  tandem.configure({ agents, fallbackExecutors: ['codex', 'missing', 'Antigravity'] });
  const pair = await createReadyPair(tandem, { executor: 'codex' });
  await pair.waitUntilIdle();
  await pair.executor.behave({ turnError: { kind: 'usageLimit', message: 'Out of quota.' } });
  await pair.runTool('planner', 'dispatch', { instruction: 'Do the work.' });

  expect((await pair.waitForPlannerPrompts(1))[0]).toContain('replaced it with a fallback executor');
  expect(await pair.waitUntil(({ state }) => state === 'READY')).toMatchObject({
    limit: null,
    round: { interrupted: true },
    slots: { executor: { agent: 'antigravity' } },
  });
  expect(await pair.listTimelineTypes()).toEqual(expect.arrayContaining(['limitReached', 'executorReplaced']));
});
