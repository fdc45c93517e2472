import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDatabase } from '../support/database.ts';
import { killProcess, createReadyPair } from '../support/pair.ts';
import { startTestTandem } from '../support/running.ts';

test('a queued report and an exit whose commits fail are kept, and commit in their order', async () => {
  const tandem = await startTestTandem();
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  await tandem.kill('SIGTERM');
  expect(await pair.report('done', { summary: 'Added.' })).toEqual({ queued: true });
  await killProcess(pair.first.slots.executor.pid);
  withDatabase(tandem, (database) =>
    database.exec(`CREATE TRIGGER fault BEFORE INSERT ON log BEGIN SELECT RAISE(ABORT, 'injected fault'); END`),
  );

  await tandem.start();
  await expect.poll(() => tandem.readLog()).toContain('injected fault');
  expect((await pair.getTask()).round.status).toBe('SENT');
  expect(readdirSync(join(tandem.dataDirectory, 'reports'))).toHaveLength(1);

  withDatabase(tandem, (database) => database.exec('PRAGMA busy_timeout = 10000; DROP TRIGGER fault'));
  const task = await pair.waitUntil(({ slots }) => slots.executor.exit);
  expect(task.slots.executor.exit).toMatchObject({ signal: 'SIGKILL' });
  expect(task.round).toMatchObject({ status: 'DONE', interrupted: false });
  await expect.poll(() => readdirSync(join(tandem.dataDirectory, 'reports'))).toEqual([]);
});
