import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getFixturePath, moveProject, NEUTRAL_DIRECTORY } from '../databases/stored.ts';
import { withDatabase } from '../support/database.ts';
import { createReadyPair, getCliErrorCode } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';

test('search finds the Tasks of a format-1 database, and each text of a new Task until it is deleted', async () => {
  const tandem = createTestTandem();
  cpSync(getFixturePath('version-1.db'), join(tandem.dataDirectory, 'tandem.db'));
  withDatabase(tandem, (database) => moveProject(database, NEUTRAL_DIRECTORY, tandem.repository));
  await tandem.start();
  const findSources = async (text: string) =>
    (await tandem.api('search', { text })).results.map(({ kind, round }) => `${round} ${kind}`);

  expect(await tandem.runCliJson('search', '拼写')).toMatchObject([
    { taskId: '1142d5c522bc', title: 'Two rounds', round: 'round-2', snippet: '改正拼写。' },
  ]);
  expect((await tandem.runCli(['search', 'greet', 'add'])).stdout).toMatch(/^1142d5c522bc {2}Two rounds\n {2}round-1 /);
  expect(await getCliErrorCode(tandem, 'search', ' ')).toBe('INVALID_INPUT');

  const pair = await createReadyPair(tandem, { title: 'Shop' });
  await pair.planner.behave({ answer: 'Which aardvark?' });
  await pair.runAction('Say', { text: 'Feed the quokka.' });
  await pair.waitUntil(({ phase }) => phase === 'waiting');
  expect(await findSources('aardvark')).toEqual(['null message']);
  await pair.dispatch('Build a burrow.');
  expect(await findSources('burrow')).toEqual(['round-1 instruction']);
  // More files than a round's outline lists.
  for (let index = 10; index < 40; index++) writeFileSync(join(tandem.repository, `wombat${index}.ts`), `${index}`);
  await pair.report('done', { summary: 'Dug a tunnel.' });
  await pair.waitForPlannerPrompts(2);
  await pair.review('approved', { summary: 'Sturdy.' });
  await pair.runTool('planner', 'finish', { title: 'House a marsupial', summary: 'It is cosy.' });

  const words = ['quokka', 'tunnel', 'wombat39.ts', 'sturdy', 'marsupial', 'cosy'];
  expect((await Promise.all(words.map(findSources))).flat()).toEqual([
    'null message',
    'round-1 report',
    'round-1 path',
    'round-1 verdict',
    'null result',
    'null result',
  ]);

  await pair.runAction('Archive');
  await pair.runAction('Delete');
  const indexFiles = readdirSync(tandem.dataDirectory).filter((name) => name.startsWith('search.db'));
  const contents = indexFiles.map((name) => readFileSync(join(tandem.dataDirectory, name), 'latin1')).join('');
  expect([/greeting/.test(contents), /uokka|ardvark|urrow|ombat|arsupial/.test(contents)]).toEqual([true, false]);
});
