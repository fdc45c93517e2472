import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { splitSnippet } from '#shared/snippet';
import { searchTasks } from '../../apps/server/search/matching.ts';
import { addRound, addTask, createIndexer } from '../support/search.ts';
import { openStore } from '../support/store.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

function createSearchFixture() {
  const { path: directory, remove } = createTempDirectory();
  const store = openStore(directory);
  store.database.exec('PRAGMA synchronous = OFF');
  const { sources, indexer } = createIndexer(store, directory);
  onTestFinished(async () => {
    await indexer.update();
    indexer.close();
    store.database.close();
    remove();
  });

  const search = (text: string, limit = 20) =>
    indexer.read((index) => searchTasks({ index, sources, tasks: store.tasks }, text, limit));
  const findIds = async (text: string, limit?: number) => (await search(text, limit)).map(({ taskId }) => taskId);
  return { directory, store, indexer, search, findIds };
}

const listMatches = (result) => splitSnippet(result).flatMap(({ text, isMatch }) => (isMatch ? text : []));

test('finds words, prefixes and parts of paths and identifiers, in English and Chinese', async () => {
  const { store, search } = createSearchFixture();
  addTask(store, 'task-1', 'Shop', [
    { instruction: 'Limit the Café’s login attempts in parseHTTPHeader.', report: '给登录接口加上限流，用Redis存储。' },
    { verdict: 'Approved: ＦＵＬＬ coverage 🎉', paths: ['src/auth/rate-limit.ts', 'docs/使用说明.md'] },
  ]);

  const cases = [
    ['attempts LOGIN', 'round-1 instruction', ['login', 'attempts']],
    ['attem', 'round-1 instruction', ['attem']],
    ['cafe', 'round-1 instruction', ['Café']],
    ['header', 'round-1 instruction', ['Header']],
    ['parsehttp', 'round-1 instruction', ['parseHTTP']],
    ['限', 'round-1 report', ['限']],
    ['储', 'round-1 report', ['储']],
    ['限流 登录', 'round-1 report', ['登录', '限流']],
    ['限流登录', 'round-1 report', ['登录', '限流']],
    ['redis存储', 'round-1 report', ['Redis存储']],
    ['full 🎉', 'round-2 verdict', ['ＦＵＬＬ', '🎉']],
    ['auth/rate-lim', 'round-2 path', ['auth', 'rate', 'lim']],
    ['说明.md', 'round-2 path', ['说明', 'md']],
  ];
  for (const [query, source, matches] of cases) {
    const results = (await search(query)).map((result) => [`${result.round} ${result.kind}`, listMatches(result)]);
    expect(results, query).toEqual([[source, matches]]);
  }
  for (const query of ['login missing', '录登', 'docs/rate-limit.ts', 'login OR missing', 'tokens:login', '*', '¶'])
    expect(await search(query), query).toEqual([]);
});

test('lists titles first, then single texts, then Tasks whose words are in several texts, each newest first', async () => {
  const { store, findIds } = createSearchFixture();
  addTask(store, 'title', 'Limit the login');
  addTask(store, 'older', 'One', [{ report: 'A login limit.' }]);
  addTask(store, 'newer', 'Two', [{ report: 'A limit on each login.' }]);
  addTask(store, 'spread', 'Login', [{ paths: ['limit.ts'] }]);
  addTask(store, 'partial', 'Three', [{ report: 'A login.' }]);
  addTask(store, 'hidden', 'Login limit', [], 'removed-project');
  store.database.run(`UPDATE projects SET removed = 1 WHERE id = 'removed-project'`);

  expect(await findIds('login limit')).toEqual(['title', 'newer', 'older', 'spread']);
  expect(await findIds('login limit', 2)).toEqual(['title', 'newer']);
  expect(await findIds('spre')).toEqual(['spread']);
});

test('finds a word behind more matching passages than one lookup reads', async () => {
  const { store, findIds } = createSearchFixture();
  const paths = Array.from({ length: 600 }, (_, index) => `src/${index}.ts`);
  addTask(store, 'older', 'One', [{ paths: ['src/main.ts'], report: 'cache' }]);
  addTask(store, 'newer', 'Two', [{ paths }]);
  expect([await findIds('src'), await findIds('src cache')]).toEqual([['newer', 'older'], ['older']]);
});

test('finds each word of a long text, also at the boundary of its passages', async () => {
  const { store, search } = createSearchFixture();
  const [english, chinese] = [
    `${'filler '.repeat(285)}boundary ${'filler '.repeat(9000)}last`,
    `${'的'.repeat(1999)}限流`,
  ];
  addTask(store, 'task-1', 'Long', [{ instruction: english, report: chinese }]);
  for (const word of ['boundary', 'last', '限流']) {
    const [result] = await search(word);
    expect([listMatches(result), result.snippet.length < 200]).toEqual([[word], true]);
  }
});

test('a query is text: no input is an error, and each text is found by its own words', async () => {
  const { store, findIds } = createSearchFixture();
  const syntax = fc.constantFrom('"', '*', '^', '(', ')', ':', '-', '+', '{', '}', ' ', ' OR ', ' NOT ', 'NEAR(', '\0');
  const unit = fc.oneof(syntax, fc.constantFrom('½', '⑴', 'İ', 'ΟΣ', '\ud800', '登录', 'aB1', '‼', '𠀀'));
  const text = fc.string({ unit: fc.oneof(unit, fc.string({ unit: 'binary', maxLength: 2 })), maxLength: 12 });
  let taskCount = 0;

  await fc.assert(
    fc.asyncProperty(text, async (content) => {
      const id = `task-${++taskCount}`;
      addTask(store, id, 'Title', [{ report: `marker${taskCount}x ${content}` }]);
      await findIds(content);
      expect(await findIds(`${content} marker${taskCount}x`)).toEqual([id]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('a renamed or deleted Task leaves no text and no token in the files, also if no indexer ran meanwhile', async () => {
  const { directory, store, indexer, findIds } = createSearchFixture();
  const readIndexFiles = () =>
    readdirSync(directory)
      .filter((name) => name.startsWith('search.db'))
      .map((name) => readFileSync(join(directory, name), 'latin1'))
      .join('');
  // Enough interleaved tokens that those of the deleted Task become keys of pages that survive.
  const createWords = (suffix: string) => Array.from({ length: 300 }, (_, index) => `w${index}${suffix}`).join(' ');
  addTask(store, 'kept', 'Kept', [{ report: `shared word ${createWords('z')}` }]);
  const report = `shared quokkaword ${createWords('quokkaa')} ${createWords('quokkab')}`;
  addTask(store, 'deleted', 'Zanzibar', [{ report, paths: ['xylophone.ts'] }]);
  expect(await findIds('zanzibar quokka')).toEqual(['deleted']);

  store.database.run(
    `UPDATE tasks SET record = json_set(record, '$.title', 'Yosemite'), search = '' WHERE id = 'deleted'`,
  );
  indexer.scheduleUpdate('deleted');
  expect([await findIds('zanzibar'), await findIds('yosemite')]).toEqual([[], ['deleted']]);
  expect(readIndexFiles()).toContain('quokkaword');
  for (const suffix of process.platform === 'win32' ? [] : ['', '-wal', '-shm'])
    expect(statSync(join(directory, `search.db${suffix}`)).mode & 0o077).toBe(0);

  indexer.close();
  store.tasks.delete('deleted');
  expect(await findIds('shared')).toEqual(['kept']);
  await indexer.update();
  expect(readIndexFiles()).not.toMatch(/anzib|osemi|uokka|yloph|deleted/i);
});

test('the index follows a restored backup, and is rebuilt if it is damaged', async () => {
  const { directory, store, indexer, findIds } = createSearchFixture();
  addTask(store, 'task-1', 'One', [{ report: 'earlier' }]);
  addRound(store, 'task-1', 'round-2', { report: 'later' });
  store.database.run('UPDATE tasks SET version = 9');
  expect(await findIds('later')).toEqual(['task-1']);

  indexer.close();
  store.database.exec(`DELETE FROM timeline WHERE round = 'round-2'; UPDATE tasks SET version = 5`);
  expect([await findIds('later'), await findIds('earlier')]).toEqual([[], ['task-1']]);

  await indexer.update();
  indexer.close();
  writeFileSync(join(directory, 'search.db'), 'not a database'.repeat(100));
  expect(await findIds('earlier')).toEqual(['task-1']);

  indexer.close();
  const connection = new DatabaseSync(join(directory, 'search.db'));
  connection.exec('DROP TABLE passages');
  connection.close();
  expect(await findIds('earlier')).toEqual(['task-1']);
});

test('a search and a deletion do not wait for a long backlog, which is indexed newest first', async () => {
  const { store, indexer, findIds } = createSearchFixture();
  const ids = Array.from({ length: 80 }, (_, index) => `task-${index}`);
  for (const id of ids) addTask(store, id, 'Title', [{ report: 'cache' }]);
  expect(await indexer.read(() => indexer.backlogCount)).toBe(80);

  store.tasks.delete('task-0');
  await indexer.removeTask('task-0');
  expect(indexer.backlogCount).toBeGreaterThan(0);
  const partialIds = await findIds('cache', 100);
  expect(partialIds).toEqual(ids.toReversed().slice(0, partialIds.length));

  await indexer.update();
  expect([indexer.backlogCount, await findIds('cache', 100)]).toEqual([0, ids.slice(1).toReversed()]);
});
