/** Lists a directory's Conversations: those in Codex's index, and those that only have a rollout file. */
import { existsSync, statSync } from 'node:fs';
import { isExecutorPrompt } from '#shared/prompts/prompts';
import type { ConversationSummary } from '../conversation-adapter.ts';
import { readHeader } from './rollout-header.ts';
import { isPrimary } from './rollouts.ts';
import { findIndexedThreads } from './thread-index.ts';
import { readFirstPrompt, readThreadNames } from './thread-titles.ts';
import { findUnindexedFiles } from './unindexed-files.ts';

/** Subagents, side chats and executors are recognised only by their records, so there are more candidates than `limit`. */
const CANDIDATE_FACTOR = 4;

/** Of a directory's unindexed files, only this many of the latest created are candidates. Each costs a `stat`. */
const MAX_UNINDEXED_FILES = 5000;

interface Candidate {
  id: string;
  path: string;
  title?: string;
  firstPrompt?: string;
  updatedAt: number;
}

const getUpdateTime = (path: string) => Math.round(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);

/** Most recently updated first, with the latest file of each Conversation. */
async function listCandidates(home: string, directory: string, limit: number): Promise<Candidate[]> {
  const threads = findIndexedThreads(home, directory, limit);
  const unindexedFiles = await findUnindexedFiles(home, directory, threads !== undefined);
  const indexedFiles = (threads ?? []).map(
    ({ id, rollout_path: path, name, title, first_user_message: firstMessage }) => ({
      id,
      path: existsSync(path) ? path : `${path}.zst`,
      title: name || title,
      firstPrompt: firstMessage || title,
    }),
  );
  const candidates = [...indexedFiles, ...unindexedFiles.slice(-MAX_UNINDEXED_FILES)]
    .map((file) => ({ ...file, updatedAt: getUpdateTime(file.path) }))
    .sort((a, b) => b.updatedAt - a.updatedAt);

  const candidatesById = new Map<string, Candidate>();
  for (const candidate of candidates) candidatesById.getOrInsert(candidate.id, candidate);
  return candidatesById.values().take(limit).toArray();
}

/** Empty unless the Conversation is primary, and not an executor's. */
async function summarizeCandidate(
  { id, path, title, firstPrompt, updatedAt }: Candidate,
  name?: string,
): Promise<ConversationSummary[]> {
  const header = await readHeader(path);
  if (typeof header !== 'object' || header.id !== id || !isPrimary(header)) return [];
  const prompt = firstPrompt || (await readFirstPrompt(path));
  if (prompt && isExecutorPrompt(prompt)) return [];
  return [{ id, title: title || (name ?? prompt ?? null), updatedAt, directory: header.cwd }];
}

/** Omits the archived ones, as Codex's own picker does. */
export async function listConversations(query: { home: string; directory: string; limit: number }) {
  const { home, directory, limit } = query;
  const candidates = await listCandidates(home, directory, CANDIDATE_FACTOR * limit);
  const names = await readThreadNames(home, new Set(candidates.flatMap(({ id, title }) => (title ? [] : id))));

  const summaries: ConversationSummary[] = [];
  while (candidates.length > 0 && summaries.length < limit) {
    const batch = candidates.splice(0, limit - summaries.length);
    summaries.push(
      ...(await Promise.all(batch.map((candidate) => summarizeCandidate(candidate, names.get(candidate.id))))).flat(),
    );
  }
  return summaries;
}
