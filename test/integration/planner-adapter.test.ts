import { randomUUID } from 'node:crypto';
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReadyPair } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';

test("errors, blockers and the CLI's output use the planner's label", async () => {
  const tandem = createTestTandem();
  tandem.configure({ agents: { codex: { ...tandem.scripted.agents.codex, label: 'Navigator' } } });
  await tandem.start();
  await expect(tandem.createTask({ conversation: randomUUID() })).rejects.toThrow(
    'Navigator has no record of that Conversation. Check CODEX_HOME and',
  );

  const pair = await createReadyPair(tandem);
  expect(pair.first.planner).toEqual({ label: 'Navigator', resumeCommand: 'codex resume', homeVariable: 'CODEX_HOME' });
  expect((await tandem.runCli(['task', 'return', pair.id])).stderr).toContain(
    'Navigator has not left the saved Conversation.',
  );

  await pair.planner.fork();
  const { why } = await pair.waitUntil('FAILED');
  expect(why.reason).toBe('Navigator switched to another Conversation.');
  expect((await tandem.runCli(['task', 'show', pair.id])).stdout).toContain(', but Navigator switched to ');
});

test('a running planner whose profile is in format 1 still has its Conversation verified', async () => {
  const tandem = createTestTandem();
  await tandem.start();
  const pair = await createReadyPair(tandem);
  await tandem.kill();

  const homes = globSync(join(tandem.dataDirectory, 'tasks/*/sessions/*/profile.json')).flatMap((path) => {
    const { home, ...profile } = JSON.parse(readFileSync(path, 'utf8'));
    writeFileSync(path, JSON.stringify({ ...profile, codexHome: home }));
    return home ?? [];
  });
  expect(homes).toEqual([tandem.scripted.codexHome]);

  await tandem.start();
  expect(await pair.dispatch()).toBe('round-1');
  const other = await pair.planner.fork();
  expect((await pair.waitUntil('FAILED')).conversation).toMatchObject({ id: pair.conversation, other });
});

test('a long variable that is named like an id does not fail a tool call', async () => {
  const tandem = createTestTandem();
  await tandem.start();
  const pair = await createReadyPair(tandem);

  const result = await pair.runTool(
    'planner',
    'dispatch',
    { instruction: 'Work.' },
    { WEB_SESSION_ID: 'x'.repeat(500) },
  );
  expect(result).toMatchObject({ status: 'SENT' });
});
