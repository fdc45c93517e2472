/** Full-text search of many Tasks, and the cost of indexing them. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { addRound } from '../support/search.ts';
import { openStore } from '../support/store.ts';
import { createTandem, type Tandem } from '../support/tandem.ts';
import { Samples, measureDuration, measureLongestStall, type Row, type Section } from './section.ts';
import { addClosedTasks, formatTaskId } from './stored.ts';

const ROUNDS_PER_TASK = 10;
const POLL_INTERVAL_MS = 500;
const VOCABULARY_SIZE = 20_000;
const COMMON_WORDS = 'the to and a of in test is that for implementation with route limit login check'.split(' ');

const queries = {
  'a word of every round': 'the',
  'one letter': 's',
  'five common words': 'the test limit and implementation',
  'a common word, and one of the oldest Task': 'the zanzibar',
  'words of different texts': 'instructed reported',
  'two common words that no Task has together': 'evenword oddword',
  'part of a path': 'src/login/rou',
  'one Chinese character': '限',
  'Chinese words': '登录接口限流',
};

async function seedDatabase(tandem: Tandem, taskCount: number): Promise<void> {
  const { projects } = await (await tandem.start()).api('projectList', {});
  await tandem.kill();

  // Word frequencies follow Zipf's law, from a fixed seed.
  let seed = 1;
  function pickWord(): string {
    seed = (seed * 48_271) % 2_147_483_647;
    const rank = Math.floor(VOCABULARY_SIZE ** (seed / 2_147_483_647)) - 1;
    const letters = ((rank * 2_654_435_761) % 26 ** 7).toString(26).slice(0, 4 + (rank % 4));
    return COMMON_WORDS[rank] ?? letters.replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  }
  const createProse = (wordCount: number) => Array.from({ length: wordCount }, pickWord).join(' ');

  const store = openStore(tandem.dataDirectory);
  store.database.transaction(() => {
    addClosedTasks(store, projects[0], taskCount);
    for (let index = 0; index < taskCount; index++) {
      for (let round = 1; round <= ROUNDS_PER_TASK; round++) {
        addRound(store, formatTaskId(index), `round-${round}`, {
          instruction: `The instructed ${createProse(40)} ${index % 2 ? 'oddword' : 'evenword'}`,
          report: `The reported ${createProse(25)} ${round % 3 ? '' : '给登录接口加上限流。'}`,
          verdict: `The ${createProse(8)} ${index === 0 ? 'zanzibar' : ''}`,
          paths: [`src/${pickWord()}/${pickWord()}.ts`, `test/${pickWord()}.test.ts`],
        });
      }
    }
  });
  store.database.close();
}

export const measureSearch: Section = async ({ quick }) => {
  const taskCount = quick ? 300 : 10_000;
  const size = `${taskCount.toLocaleString('en')} Tasks, ${(taskCount * ROUNDS_PER_TASK).toLocaleString('en')} rounds`;
  const samples = new Samples();
  const tandem = createTandem();

  try {
    await seedDatabase(tandem, taskCount);
    await tandem.start();
    const indexing = measureDuration(async () => {
      for (let remainingCount = taskCount; remainingCount > 0; await pause(POLL_INTERVAL_MS)) {
        const start = performance.now();
        remainingCount = (await tandem.api('search', { text: 'the' })).unindexedTaskCount;
        samples.add(`Search: a word of every round, while indexing, ${size}`, performance.now() - start);
      }
    });
    samples.add(
      `Search: longest stall of a request while indexing, ${size}`,
      await measureLongestStall(tandem, indexing),
    );

    for (const [name, text] of Object.entries(queries)) {
      const { results } = await tandem.api('search', { text });
      if ((results.length === 0) !== text.includes('oddword'))
        throw new Error(`"${text}" has ${results.length} results.`);
      for (let repeat = 0; repeat < (quick ? 2 : 11); repeat++)
        samples.add(`Search: ${name}, ${size}`, await measureDuration(() => tandem.api('search', { text })), {
          atMost: 50,
        });
    }
    const rows: Row[] = [
      { name: `Search: the first indexing, ${size}`, unit: 's', value: (await indexing) / 1000 },
      {
        name: `Search: search.db, ${size}`,
        unit: 'MB',
        value: statSync(join(tandem.dataDirectory, 'search.db')).size / 1e6,
      },
    ];
    return [...samples.toRows(), ...rows];
  } finally {
    await tandem.dispose();
  }
};
