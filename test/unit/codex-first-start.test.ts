import { setImmediate as everythingPending } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FirstLaunchGate } from '../../apps/server/agents/codex/first-launch-gate.ts';

function createFixture() {
  const started: string[] = [];
  let show: (title?: string) => void;
  const cursor = { row: 0, column: 0, visible: true, dim: false };
  const starts = new FirstLaunchGate({
    waitForScreenAfter: (_, version) =>
      new Promise((resolve) => {
        show = (title) => resolve(title === undefined ? undefined : { version: version + 1, lines: [], cursor, title });
      }),
  });

  return {
    started,
    launch: (id: string, home = '/one', result: () => unknown = () => ({ outcome: 'started', pid: 1 })) => {
      return starts.launch({ id, cwd: '/', env: { CODEX_HOME: home } }, async () => {
        started.push(id);
        return result();
      });
    },
    /** The first Codex draws a screen with this title, or exits. */
    shows: async (title?: string) => {
      await everythingPending();
      show(title);
      await everythingPending();
    },
  };
}

test('the first Codex in a home opens its databases before the others start', async () => {
  const { started, launch, shows } = createFixture();
  const launches = ['first', 'second', 'third'].map((id) => launch(id));

  await shows('');
  expect(started).toEqual(['first']);
  await shows('Ready');
  expect(started).toEqual(['first', 'second', 'third']);
  await Promise.all(launches);
});

test('a Codex in another home waits for nothing', async () => {
  const { started, launch } = createFixture();
  await Promise.all([launch('first'), launch('elsewhere', '/two')]);
  expect(started).toEqual(['first', 'elsewhere']);
});

test('a first Codex that ends, or fails to launch, holds nobody up', async () => {
  const { started, launch, shows } = createFixture();
  const failing = launch('failing', '/two', () => Promise.reject(new Error('No host')));
  await expect(failing).rejects.toThrow('No host');
  await launch('after the failure', '/two');

  await Promise.all([launch('ending'), launch('after the end'), shows(undefined)]);
  expect(started).toEqual(['failing', 'after the failure', 'ending', 'after the end']);
});

test('when the first launch fails, the next one goes ahead of the rest', async () => {
  const { started, launch, shows } = createFixture();
  const failing = launch('failing', '/one', () => ({ outcome: 'failed', reason: 'No such file' }));
  const launches = [failing, launch('second'), launch('third')];

  await shows('');
  expect(started).toEqual(['failing', 'second']);
  await shows('Ready');
  expect(started).toEqual(['failing', 'second', 'third']);
  await Promise.all(launches);
});
