import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createReadyPair, killProcess } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { listSessionEvents } from '../support/session-events.ts';

const tandem = createSharedTandem();

function appendRecord(conversation, type, payload) {
  const record = { timestamp: new Date().toISOString(), type, payload };
  appendFileSync(tandem.scripted.findRolloutFile(conversation), `${JSON.stringify(record)}\n`);
}

test('a turn that fails while no server runs is reported once, and not again after a restart or a Reopen', async () => {
  const { id, planner, waitUntil, waitUntilIdle, runAction } = await createReadyPair(tandem);
  await tandem.kill();
  await planner.behave({ turnError: { kind: 'auth', message: 'Sign in again.' } });
  await planner.submit('Plan it.');
  await expect.poll(() => tandem.scripted.listEntries('turnEnded', { task: id, slot: 'planner' })).toHaveLength(2);

  await tandem.start();
  expect(await waitUntil(({ phase }) => phase === 'blocked')).toMatchObject({
    concerns: [{ code: 'signInFailed', detail: 'Sign in again.' }],
  });
  await tandem.kill();
  await tandem.start();
  await planner.behave({ turnError: null, answer: 'Planned.' });
  await planner.submit('Again.');
  await waitUntil(({ lastMessage }) => lastMessage === 'Planned.');

  await runAction('Close');
  await runAction('Resume');
  await waitUntilIdle();
  const errorKinds = (await listSessionEvents(tandem, id, 'planner', 'session.turnEnded')).map(
    ({ error }) => error?.kind,
  );
  expect(errorKinds).toEqual([undefined, 'auth', undefined]);
});

test('the last requests of an agent that ended while no server ran are counted', async () => {
  const { conversation, first, waitUntil } = await createReadyPair(tandem);
  await tandem.kill();
  const usage = { input_tokens: 100, cached_input_tokens: 30, output_tokens: 7 };
  appendRecord(conversation, 'token_usage_record', { response_id: 'resp_1', usage });
  await killProcess(first.slots.planner.pid);

  await tandem.start();
  expect((await waitUntil((task) => task.usage.planner)).usage.planner).toEqual({
    inputTokens: 100,
    cachedInputTokens: 30,
    outputTokens: 7,
    requestCount: 1,
  });
});

test('a turn whose end has an unknown format ends with the screen', async () => {
  const { id, conversation, planner, waitUntil, listPrompts } = await createReadyPair(tandem);
  await planner.behave({ records: 'unknown' });
  appendRecord(conversation, 'event_msg', { type: 'task_started' });
  appendRecord(conversation, 'event_msg', { type: 'task_finished_v2' });
  await planner.submit('Plan it.');
  await expect.poll(() => listSessionEvents(tandem, id, 'planner', 'session.turnEnded')).toHaveLength(2);

  await tandem.api('workspaceTaskSay', { id, text: 'Go on.' });
  await expect.poll(() => listPrompts('planner')).toEqual(['Plan it.', 'Go on.']);
  await waitUntil(({ phase }) => phase === 'waiting');
});

test('a turn goes on while the user types a draft, and its end is seen behind the draft', async () => {
  const { id, planner, waitUntil } = await createReadyPair(tandem);
  await planner.behave({ holdTurns: true, answer: 'Planned.' });
  await tandem.api('workspaceTaskSay', { id, text: 'Plan it.' });
  await waitUntil(
    ({ slots, deliveries }) =>
      slots.planner.activity === 'working' && deliveries.every(({ state }) => state !== 'typing'),
  );
  await tandem.api('slotKeys', { id, slot: 'planner', text: 'And also' });
  expect(await waitUntil(({ slots }) => slots.planner.reading.kind === 'draft')).toMatchObject({
    phase: 'working',
    slots: { planner: { activity: 'working' } },
  });

  await planner.finishTurn();
  expect(await waitUntil(({ phase }) => phase === 'waiting')).toMatchObject({
    lastMessage: 'Planned.',
    slots: { planner: { activity: 'idle', reading: { kind: 'draft' } } },
  });
});
