/** The time to validate one Conversation's rollout file among 50,000 others. */
import { randomUUID } from 'node:crypto';
import { checkRecord } from '../../apps/server/agents/codex/rollouts.ts';
import { RolloutStore, generateThreadId } from '../../apps/demo/agents/codex-rollouts.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';
import { computeMedian, measureDuration, type Row, type Section } from './section.ts';

const OTHER_ROLLOUT_COUNT = 50_000;

const formatDateDaysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

const layouts = {
  'Find a record beside 50,000, in a year of daily folders': (day: string) => `sessions/${day.replaceAll('-', '/')}`,
  'Find a record beside 50,000, all archived': () => 'archived_sessions',
};

async function measureLookup(getDirectory: (day: string) => string, repeatCount: number): Promise<number> {
  const tempDirectory = createTempDirectory();
  const codexHomeDirectory = tempDirectory.path;
  try {
    const query = { home: codexHomeDirectory, id: generateThreadId(), cwd: codexHomeDirectory };
    new RolloutStore(codexHomeDirectory).create(query);
    for (let index = 0; index < OTHER_ROLLOUT_COUNT; index += 1) {
      const day = formatDateDaysAgo(index % 365);
      writeFiles(codexHomeDirectory, { [`${getDirectory(day)}/rollout-${day}T10-00-00-${randomUUID()}.jsonl`]: '' });
    }
    if ((await checkRecord(query)) !== 'valid')
      throw new Error(`No valid rollout file was found for Conversation ${query.id}.`);

    const times: number[] = [];
    while (times.length < repeatCount) times.push(await measureDuration(() => checkRecord(query)));
    return computeMedian(times);
  } finally {
    tempDirectory.remove();
  }
}

export const measureRolloutLookup: Section = async ({ quick, isSelected }) => {
  const rows: Row[] = [];
  for (const [name, getDirectory] of Object.entries(layouts).filter(([row]) => isSelected(row))) {
    rows.push({ name, unit: 'ms', value: await measureLookup(getDirectory, quick ? 3 : 21), target: { atMost: 50 } });
  }
  return rows;
};
