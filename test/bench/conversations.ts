/** The time of the picker's request beside 50,000 rollout files, and beside 50,000 transcripts. */
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { writeThreadIndex } from '../support/codex-index.ts';
import { createTandem } from '../support/tandem.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { computeMedian, measureDuration, type Row, type Section } from './section.ts';

const ROLLOUT_COUNT = 50_000;

/** Every hundredth record is the Project's. They alone have a header of the real size, since only they are read whole. */
const OWN_INTERVAL = 100;
const BASE_INSTRUCTIONS = 'x'.repeat(22_000);

const rowNames = {
  indexed: 'List Conversations beside 50,000 records',
  indexedFirst: 'List Conversations beside 50,000 records, first request',
  unindexed: "List Conversations beside 50,000 records, without Codex's index",
  unindexedFirst: "List Conversations beside 50,000 records, without Codex's index, first request",
  transcripts: 'List Conversations of 50,000 Claude Code transcripts in one directory',
  transcriptsFirst: 'List Conversations of 50,000 Claude Code transcripts in one directory, first request',
};

function writeRollouts(codexHomeDirectory: string, repository: string) {
  return Array.from({ length: ROLLOUT_COUNT }, (_, index) => {
    const isOwn = index % OWN_INTERVAL === 0;
    const thread = {
      id: randomUUID(),
      cwd: isOwn ? repository : `/code/project-${index % 97}`,
      title: `Request ${index}`,
    };
    const day = new Date(Date.now() - (index % 365) * 86_400_000).toISOString().slice(0, 10);
    const payload = { ...thread, source: 'cli', base_instructions: isOwn ? BASE_INSTRUCTIONS : '' };
    const path = `sessions/${day.replaceAll('-', '/')}/rollout-${day}T10-00-00-${thread.id}.jsonl`;
    writeFiles(codexHomeDirectory, { [path]: `${JSON.stringify({ type: 'session_meta', payload })}\n` });
    return { ...thread, path: join(codexHomeDirectory, path) };
  });
}

function writeTranscripts(homeDirectory: string, cwd: string): void {
  const directory = join(homeDirectory, '.claude/projects', cwd.replaceAll(/[^a-zA-Z\d]/g, '-'));
  for (let index = 0; index < ROLLOUT_COUNT; index++) {
    const prompt = { type: 'user', turnOrigin: 'human', message: { content: `Request ${index}` } };
    const record = { ...prompt, cwd, sessionId: randomUUID() };
    writeFiles(directory, { [`${record.sessionId}.jsonl`]: `${JSON.stringify(record)}\n` });
  }
}

export const measureConversationList: Section = async ({ quick, isSelected }) => {
  if (!Object.values(rowNames).some((name) => isSelected(name))) return [];
  const tandem = createTandem();
  const rows: Row[] = [];

  async function measureRequests(layout: 'indexed' | 'unindexed' | 'transcripts') {
    await tandem.start();
    const { id } = await tandem.api('projectOpen', { path: tandem.repository });
    async function listConversations() {
      const { conversations } = await tandem.api('conversationList', {
        id,
        agent: layout === 'transcripts' ? 'claude' : undefined,
      });
      if (conversations.length !== 50) throw new Error(`Expected 50 Conversations, and got ${conversations.length}.`);
    }
    const target = { atMost: 200 };
    const firstTime = await measureDuration(listConversations);
    rows.push({
      name: rowNames[`${layout}First`],
      unit: 'ms',
      value: firstTime,
      ...(layout === 'indexed' && { target }),
    });

    const times: number[] = [];
    while (times.length < (quick ? 3 : 21)) times.push(await measureDuration(listConversations));
    rows.push({ name: rowNames[layout], unit: 'ms', value: computeMedian(times), target });
    await tandem.kill('SIGTERM');
  }

  try {
    const threads = writeRollouts(tandem.scripted.codexHome, tandem.repository);
    await measureRequests('unindexed');
    writeThreadIndex(tandem.scripted.codexHome, threads);
    await measureRequests('indexed');
    writeTranscripts(tandem.homeDirectory, tandem.repository);
    await measureRequests('transcripts');
    return rows;
  } finally {
    await tandem.dispose();
  }
};
