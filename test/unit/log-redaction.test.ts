import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { parseLog, replayLog } from '#shared/log/replay';
import { exportLog } from '../../apps/server/inspector/export.ts';
import { openStore } from '../support/store.ts';
import { UUID } from '../support/charts.ts';
import { createLoggedTask } from '../support/logged.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

test('an export holds no chosen string, even one in the shape of an id, and replays', async () => {
  const directory = createTempDirectory();
  const store = openStore(directory.path);
  store.database.run('BEGIN');
  onTestFinished(() => {
    store.database.run('ROLLBACK');
    store.database.close();
    directory.remove();
  });

  const property = fc.asyncProperty(fc.stringMatching(/^[\w-]{0,20}$/), async (suffix) => {
    const secret = `SECRET${suffix}`;
    store.tasks.delete('t');
    const task = createLoggedTask(store);
    task.bringUp('planner', 'executor');
    task.see(UUID);
    task.dispatch();
    task.submit();
    const report = { caller: task.caller('executor'), status: 'done', text: `report-${secret}.json`, queued: true };
    for (const round of [`round-${secret}`, 'round-987654321'])
      expect(task.send('report', { ...report, round })).toBe('ROUND_STALE');
    task.send('attest', { conversation: UUID, session: `${secret}-planner-1`, generation: 1 });
    task.send('report', { ...report, round: 'round-1' });
    task.exit('executor');
    expect(task.send('replaceExecutor', { agent: secret })).toBeUndefined();

    const file = JSON.stringify(await exportLog(task.system, task.history()));
    expect(file).not.toMatch(/SECRET|987654321/);
    expect(file).toContain('"round":"round-1"');
    expect(replayLog(parseLog(file)).same).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});
