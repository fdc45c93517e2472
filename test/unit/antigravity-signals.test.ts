/** agy can't be installed for tests. These screens and outputs follow its published reports. */
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { antigravity } from '../../apps/server/agents/antigravity/adapter.ts';
import { parseQuota } from '../../apps/server/agents/antigravity/quota.ts';
import { parseResetTime } from '../../apps/server/agents/antigravity/signals.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';

const BORDER = '─'.repeat(40);
const LIMIT_ROWS = ['⚠ Individual quota reached.', 'Resets in 2h40m11s.'];

const createScreen = (status: string | null, transcript: string[] = [], footer = '? for shortcuts') => ({
  status,
  lines: ['> Fix the login.', '', ...transcript, '', BORDER, '>', BORDER, footer],
});

function createReader(config = {}, requestRead = () => {}) {
  const source = antigravity.signals({ config, cwd: process.cwd(), requestRead });
  onTestFinished(() => source.close());
  let cursor;
  return async (screen) => {
    const batch = await source.read(cursor, screen);
    cursor = batch.cursor;
    return batch.signals;
  };
}

test('the status signal starts and ends a turn, and a dialog does neither', async () => {
  const readSignals = createReader();
  const signals = [];
  for (const state of ['idle', 'working', 'blocked', 'working', 'done', 'idle'])
    signals.push(await readSignals(createScreen(`state=${state}`, ['⚠ A plugin failed to load.'])));
  expect(signals).toEqual([[], [{ type: 'turnStarted' }], [], [], [{ type: 'turnEnded' }], []]);
});

test('a failed turn has the text of the status signal if the screen has none', async () => {
  const signals = await createReader()(createScreen(`state=error:msg=${btoa('The model is overloaded.')}`));
  expect(signals).toEqual([{ type: 'turnEnded', error: { kind: 'server', message: 'The model is overloaded.' } }]);
});

test('a usage limit is read from the screen once, even without a status signal', async () => {
  const readSignals = createReader();
  expect(await readSignals(createScreen(null, [], 'esc to cancel'))).toEqual([]);
  const earliestReset = Date.now() + 9_611_000;
  const [{ error }] = await readSignals(createScreen(null, LIMIT_ROWS));
  expect(error).toMatchObject({ kind: 'usageLimit', message: 'Individual quota reached. Resets in 2h40m11s.' });
  expect(error.resetsAt).toSatisfy((time) => time >= earliestReset && time <= Date.now() + 9_611_000);
  expect(await readSignals(createScreen(null, LIMIT_ROWS))).toEqual([]);

  const transcript = [...LIMIT_ROWS, '', '> Continue.'];
  expect(await readSignals(createScreen(null, transcript, 'esc to cancel'))).toEqual([{ type: 'turnStarted' }]);
  expect(await readSignals(createScreen(null, [...transcript, '', 'Finished.']))).toEqual([{ type: 'turnEnded' }]);
});

test("the quota is queried after a turn, with the agent's account variables", async () => {
  const directory = createTempDirectory();
  onTestFinished(() => directory.remove());
  const buckets = [{ id: 'gemini-5h', window: '5h', remaining_fraction: 0.25, reset_time: '2027-01-09T12:00:00Z' }];
  writeFiles(directory.path, {
    agy: '#!/bin/sh\n[ "$*" = "usage --json" ] && cat "$HOME/usage.json"\n',
    'usage.json': JSON.stringify({ command: { data: { groups: [{ buckets }] } } }),
  });
  const command = join(directory.path, 'agy');
  chmodSync(command, 0o700);
  const { signalConfig } = await antigravity.launch({
    command,
    args: [],
    env: { HOME: directory.path, TANDEM_SECRET: 'secret' },
  });
  expect(signalConfig).toEqual({ command, HOME: directory.path });
  const proxyEnv = { HTTPS_PROXY: 'http://user:password@proxy' };
  expect((await antigravity.launch({ command, args: [], env: proxyEnv })).signalConfig).toEqual({});

  const readRequest = Promise.withResolvers<void>();
  const readSignals = createReader(signalConfig, readRequest.resolve);
  for (const state of ['working', 'done']) await readSignals(createScreen(`state=${state}`));
  await readRequest.promise;
  expect(await readSignals(createScreen('state=done'))).toEqual([
    {
      type: 'quota',
      windows: [{ name: 'gemini-5h', windowMinutes: 300, usedPercent: 75, resetsAt: Date.UTC(2027, 0, 9, 12) }],
    },
  ]);
});

test('any delay is parsed to its reset time', async () => {
  await fc.assert(
    fc.property(fc.nat(200), fc.nat(59), fc.nat(59), (hours, minutes, seconds) => {
      const message = `Quota reached. Resets in ${hours ? `${hours}h` : ''}${minutes}m${seconds}s.`;
      expect(parseResetTime(message, 5)).toBe(5 + 1000 * (3600 * hours + 60 * minutes + seconds));
    }),
    { seed: 1 },
  );
});

test('any output yields only windows with a valid percentage and time', async () => {
  const bucket = fc.record({
    id: fc.string(),
    remaining_fraction: fc.oneof(fc.double({ min: -1, max: 2 }), fc.jsonValue()),
    reset_time: fc.jsonValue(),
  });
  const output = fc.array(bucket).map((buckets) => ({ command: { data: { groups: [{ buckets }] } } }));
  await fc.assert(
    fc.property(fc.oneof(output, fc.jsonValue()), (each) => {
      for (const { usedPercent, resetsAt = 0 } of parseQuota(each)?.windows ?? [])
        expect(usedPercent >= 0 && usedPercent <= 100 && Number.isFinite(resetsAt)).toBe(true);
    }),
    { seed: 1 },
  );
});
