import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseLog, replayLog } from '#shared/log/replay';

test('a log of format 1 in which Close dropped a queued and an uncertain message replays as recorded', () => {
  const file = new URL('../../fixtures/logs/format-1-unsent-messages.json', import.meta.url);
  expect(replayLog(parseLog(readFileSync(file, 'utf8')))).toMatchObject({ same: true, state: 'READY' });
});
