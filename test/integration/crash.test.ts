import { expect, it } from 'vitest';
import { runChaosTest } from '../crash/chaos-run.ts';

it('loses nothing and repeats nothing while the server is killed again and again', { timeout: 300_000 }, async () => {
  const { faults: errors, launches } = await runChaosTest(1, 10);
  expect(errors).toEqual([]);
  expect(launches).toBeGreaterThanOrEqual(6);
});
