import { onTestFinished } from 'vitest';
import { createTandem } from './tandem.ts';

/** A Tandem for one test, disposed of when the test ends. It is not started yet. */
export function createTestTandem(options = {}, onFinished = onTestFinished) {
  const tandem = createTandem(options);
  onFinished(() => tandem.dispose());
  return tandem;
}

/** Like `createTestTandem`, with its server running. A concurrent test passes its own `onTestFinished`. */
export const startTestTandem = (options = {}, onFinished = onTestFinished) =>
  createTestTandem(options, onFinished).start();
