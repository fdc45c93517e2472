import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { withMutex } from '#shared/node/mutex';

test('an action that throws synchronously releases its mutex', async () => {
  const error = new Error('refused');
  await expect(
    withMutex('throwing', () => {
      throw error;
    }),
  ).rejects.toBe(error);
  expect(await withMutex('throwing', () => 'acquired')).toBe('acquired');
});

test('actions of one name run in order, and block no other name', async () => {
  const events: string[] = [];
  const { promise: released, resolve: release } = Promise.withResolvers<void>();
  const first = withMutex('shared', () => released.then(() => events.push('first')));
  const second = withMutex('shared', () => events.push('second'));
  await withMutex('other', () => nextTurn().then(() => events.push('other')));

  release();
  await Promise.all([first, second]);
  expect(events).toEqual(['other', 'first', 'second']);
});
