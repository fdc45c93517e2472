import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../support/store.ts';
import { createText } from '../../apps/server/database/text-repository.ts';
import { Runtime } from '../../apps/server/runtime/runtime.ts';
import { createLoggedTask } from '../support/logged.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

function createRuntime() {
  const directory = createTempDirectory();
  const store = openStore(directory.path);
  onTestFinished(() => {
    store.database.close();
    directory.remove();
  });
  createLoggedTask(store);
  return { store, runtime: new Runtime(store) };
}

test('the text of an accepted event is stored although no Timeline entry references it', async () => {
  const { store, runtime } = createRuntime();
  const text = createText('No entry references this.');
  const { timelineEntries } = await runtime.executeCommand('t', { event: { type: 'pause' }, text });
  expect(timelineEntries.map((entry) => entry.text)).toEqual([undefined]);
  expect(store.texts.read('t', text.id)).toBe(text.content);
});

test('the text of a rejected event is not stored', async () => {
  const { store, runtime } = createRuntime();
  await runtime.executeCommand('t', { event: { type: 'close' } });
  const text = createText('Too late.');
  const change = await runtime.recordEvent('t', { event: { type: 'say', text: text.id }, text });
  expect(change.ruling.refusal).toBe('TASK_CLOSED');
  expect(store.texts.read('t', text.id)).toBeUndefined();
});

test.for([
  ['accepted', 'pause', 1],
  ['ignored', 'unpause', 0],
  ['rejected', 'unarchive', 0],
])('an %s event completes its job, and calls `onAccepted` only if accepted', async ([, type, callCount]) => {
  const { store, runtime } = createRuntime();
  const job = store.outbox.add('t', { type: 'stop', session: 'ended' });
  const onAccepted = vi.fn();
  await runtime.recordEvent('t', { event: { type }, completedJobId: job.id, onAccepted });
  expect(onAccepted).toHaveBeenCalledTimes(callCount);
  expect(store.outbox.list('t')).not.toContainEqual(job);
});
