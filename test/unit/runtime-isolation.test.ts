import { expect, onTestFinished, test } from 'vitest';
import { watchDeadlines } from '../../apps/server/runtime/deadlines.ts';
import { Runtime } from '../../apps/server/runtime/runtime.ts';
import { openStore } from '../support/store.ts';
import { createLoggedTask } from '../support/logged.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

function createStoredTask() {
  const directory = createTempDirectory();
  const store = openStore(directory.path);
  onTestFinished(() => {
    store.database.close();
    directory.remove();
  });
  return { store, task: createLoggedTask(store) };
}

test('a `change` listener that throws is reported, and stops neither other listeners nor the batch', async () => {
  const { store } = createStoredTask();
  const runtime = new Runtime(store);
  const error = new Error('listener failed');
  const [errors, pausedValues] = [[], []];
  runtime.on('unexpectedError', (error) => errors.push(error));
  runtime.on('change', () => {
    throw error;
  });
  runtime.on('change', ({ task }) => pausedValues.push(task.derived.paused));

  await Promise.all(['pause', 'unpause'].map((type) => runtime.executeCommand('t', { event: { type } })));
  expect({ errors, pausedValues }).toEqual({ errors: [error, error], pausedValues: [true, false] });
});

test('a stored timer that its chart does not know is dropped, and blocks no later timer', async () => {
  const { store, task } = createStoredTask();
  const knownTimers = task.system.timers.map(({ name, due }) => ({ name, due }));
  expect(knownTimers).not.toEqual([]);
  store.database.run(`INSERT INTO timers (task, actor, name, due) VALUES ('t', 'task', 'removedDeadline', 0)`);

  const runtime = new Runtime(store);
  onTestFinished(watchDeadlines(runtime));
  onTestFinished(() => runtime.stop());
  const readTimers = () => store.tasks.load('t').system.timers.map(({ name, due }) => ({ name, due }));
  await expect.poll(readTimers).not.toContainEqual(knownTimers[0]);
  expect(readTimers().map(({ name }) => name)).not.toContain('removedDeadline');
});
