/** Finds a directory's most recently modified transcripts, without a `stat` of each on every request. */
import { statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import * as z from 'zod';
import { isUuid } from '#machines/vocabulary';
import { readRecords } from '../jsonl-tail.ts';
import { getTranscriptId, listNames, type TranscriptFile } from './transcript-files.ts';

/** Claude Code truncates a longer directory name, and appends a hash. */
const MAX_ENCODED_LENGTH = 200;

/** Of each project directory, this many of the most recently modified transcripts are candidates. */
const MAX_CANDIDATE_COUNT = 2000;

/** The tail of `history.jsonl` that is searched for resumed Conversations: about 1,000 prompts. */
const HISTORY_BYTES = 256 * 1024;

/** A synchronous `stat` takes a tenth of the time of an asynchronous one. The event loop runs between batches. */
const STAT_BATCH_SIZE = 1000;

const HistoryRecord = z.object({ sessionId: z.string() });

/** The names in a project directory that were too old to be candidates, by the directory's path. */
const oldNamesByDirectory = new Map<string, Set<string>>();

/** Undefined if `path` is missing or inaccessible. */
function readStats(path: string) {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The file names of the transcripts that were recently prompted. An append does not change its directory's listing. */
async function listPromptedNames(home: string): Promise<string[]> {
  const path = join(home, 'history.jsonl');
  const offset = Math.max(0, (readStats(path)?.size ?? 0) - HISTORY_BYTES);
  const { records } = await readRecords({ path, offset }).catch(() => ({ records: [] }));
  return records
    .flatMap((record) => HistoryRecord.safeParse(record).data ?? [])
    .map((each) => `${each.sessionId}.jsonl`);
}

const compareByRecency = (one: TranscriptFile, other: TranscriptFile) => other.modifiedAt - one.modifiedAt;

async function listCandidates(home: string, directory: string): Promise<TranscriptFile[]> {
  const oldNames = oldNamesByDirectory.get(directory) ?? new Set();
  if (oldNames.size > 0) for (const name of await listPromptedNames(home)) oldNames.delete(name);

  const files: TranscriptFile[] = [];
  for (const name of await listNames(directory)) {
    if (oldNames.has(name) || !name.endsWith('.jsonl')) continue;
    const [id, path] = [getTranscriptId(name), directory + sep + name];
    const stats = isUuid(id) ? readStats(path) : undefined;
    if (!stats?.isFile()) continue;
    files.push({ id, path, size: stats.size, modifiedAt: Math.round(stats.mtimeMs) });
    if (files.length % STAT_BATCH_SIZE === 0) await yieldToEventLoop();
  }
  for (const { id } of files.sort(compareByRecency).splice(MAX_CANDIDATE_COUNT)) oldNames.add(`${id}.jsonl`);
  if (oldNames.size > 0) oldNamesByDirectory.set(directory, oldNames);
  return files;
}

/** Those of `directory` and its subdirectories, newest first. The encoding is lossy, so other directories can match too. */
export async function listRecentTranscripts(home: string, directory: string): Promise<TranscriptFile[]> {
  const prefix = directory.replaceAll(/[^a-zA-Z\d]/g, '-').slice(0, MAX_ENCODED_LENGTH);
  const projects = (await listNames(join(home, 'projects'))).filter((project) => project.startsWith(prefix));
  const files = await Promise.all(projects.map((project) => listCandidates(home, join(home, 'projects', project))));
  return files.flat().sort(compareByRecency);
}
