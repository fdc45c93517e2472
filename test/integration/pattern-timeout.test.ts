import { expect, test } from 'vitest';
import { createReadyPair } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';

function configurePatterns(tandem, patterns) {
  const { plain } = tandem.scripted.agents;
  tandem.configure({ agents: { plain: { ...plain, screens: { ...plain.screens, ...patterns } } } });
}

test('a pattern that backtracks on any sentence is refused by name', async () => {
  const tandem = await createTestTandem().start();
  const pattern = String.raw`^(\w+\s?)+\?$`;
  for (const key of ['prompt', 'working', 'dialog']) {
    configurePatterns(tandem, { [key]: pattern });
    await expect(tandem.createTask({ executor: 'plain' })).rejects.toThrow(
      `agents.plain.screens.${key}: Pattern timeout: /${pattern}/`,
    );
  }
});

test("a pattern that backtracks only on an agent's output hangs neither this server nor the next", async () => {
  const tandem = createTestTandem();
  const pattern = '(z+)+!$';
  configurePatterns(tandem, { dialog: pattern });
  await tandem.start();
  const pair = await createReadyPair(tandem, { executor: 'plain' });

  await tandem.api('slotKeys', { id: pair.id, slot: 'executor', text: 'z'.repeat(60) });
  const task = await pair.waitUntil(({ slots }) => slots.executor.reading.kind === 'unknown');
  expect(task.slots.executor.reading.rule).toContain(pattern);
  expect(tandem.readLog()).toContain(pattern);
  await pair.runTool('planner', 'dispatch', { instruction: 'Do the work.' });
  await pair.waitUntil(({ concerns }) => concerns.some(({ detail }) => detail?.includes(pattern)));
  await pair.runTool('planner', 'cancel', { round: 'round-1' });
  await expect(tandem.createTask({ executor: 'plain' })).rejects.toThrow(pattern);

  await tandem.kill();
  configurePatterns(tandem, {});
  await tandem.start();
  const { rules } = await tandem.api('slotEvidence', { id: pair.id, slot: 'executor' });
  expect(rules[0].looksFor).toContain(`Pattern timeout: /${pattern}/`);
  expect(JSON.stringify(await tandem.api('workspaceTaskExport', { id: pair.id }))).not.toContain(pattern);
  await pair.runAction('ReplaceExecutor');
  await pair.waitUntilIdle();
});
