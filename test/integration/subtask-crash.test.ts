import { expect, test } from 'vitest';
import { runSubtaskChaosTest } from '../crash/subtask-run.ts';

test('no subtask is lost, repeated or half applied while the server is killed', { timeout: 300_000 }, async () => {
  const { faults, subtasks } = await runSubtaskChaosTest(1, 3);
  expect(faults).toEqual([]);
  expect(subtasks).toBeGreaterThan(0);
});
