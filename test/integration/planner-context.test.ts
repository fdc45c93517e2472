import { expect, it } from 'vitest';
import { createPair, createReadyPair } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();

const listTexts = (type: 'role' | 'context', task: string) =>
  tandem.scripted.listEntries(type, { task, slot: 'planner' }).map(({ text }) => text);

it('gives the context with the role, and each change once, with a typed or a returned text', async () => {
  const pair = await createReadyPair(tandem);
  const { id, first } = pair;
  expect(listTexts('role', id)).toEqual([expect.stringMatching(/executor is `antigravity`.*no check.*own checkout/)]);
  await pair.dispatch();
  await pair.report('failed');
  await pair.waitForPlannerPrompts(1);
  expect(listTexts('context', id)).toEqual([]);

  await pair.runAction('ReplaceExecutor');
  await pair.waitUntil(({ state, slots }) => state === 'READY' && slots.executor.generation === 2);
  await pair.waitUntilIdle();
  expect(pair.listPrompts('planner')).toHaveLength(1);
  for (const text of ['First.', 'Second.']) await pair.runAction('Say', { text });
  await pair.waitForPlannerPrompts(3);
  expect(listTexts('context', id)).toEqual([
    expect.stringMatching(/^\[Tandem\] Context: The executor was replaced[^.]*\.$/),
  ]);

  await pair.waitUntilIdle();
  await tandem.api('projectUpdate', { id: first.projectId, check: { command: 'make test' } });
  const dispatched = pair.planner.call('dispatch', { instruction: 'Try again.', wait: true });
  await pair.waitUntil(
    ({ round, slots }) =>
      round.id === 'round-2' && round.delivery === 'submitted' && slots.planner.activity === 'waiting',
  );
  await pair.report('failed', { round: 'round-2' });
  expect((await dispatched).text).toMatch(/round-2 as failed.*\n\n\[Tandem\] Context: Tandem runs .*`make test`/);
  await pair.runAction('Say', { text: 'Third.' });
  await pair.waitForPlannerPrompts(4);
  expect(listTexts('context', id)).toHaveLength(1);
  expect((await pair.runTool('planner', 'status')).context).toEqual({
    executor: 'antigravity',
    check: 'make test',
    base: null,
  });
});

it("types a worktree's base with the first request, which Restart Pair sends after a Close at the trust screen", async () => {
  tandem.scripted.setBehaviour('planner', { startup: ['trust'] });
  const pair = await createPair(tandem, { prompt: 'Add a route', worktree: true });
  const { worktree } = await pair.waitUntil('AWAITING_INPUT');
  await pair.runAction('Close');
  await pair.waitUntil('CLOSED');
  tandem.scripted.setBehaviour('planner', {});
  await pair.runAction('Restart');
  await pair.runAction('Say', { text: 'And a test' });

  expect(await pair.waitForPlannerPrompts(2)).toEqual(['Add a route', 'And a test']);
  expect(listTexts('role', pair.id)).toEqual([expect.stringContaining(`its base is \`${worktree.base}\``)]);
  expect(listTexts('context', pair.id)).toEqual([]);
  expect(JSON.stringify(pair.listLaunches('planner').map(({ argv }) => argv))).not.toMatch(/Add a route|You are/);
});
