/** Titles for the Conversations that Codex's index lacks. */
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as z from 'zod';

/** The tail of `session_index.jsonl` that is searched: about 10,000 names. */
const MAX_NAME_BYTES = 2 ** 20;

/** The head of a rollout file that is searched. The instructions before the first prompt take about 40 KB. */
const MAX_HEAD_BYTES = 128 * 1024;

const NameRecord = z.object({ id: z.string(), thread_name: z.string() });

const PromptRecord = z.object({
  payload: z.union([
    z.object({ type: z.literal('user_message'), message: z.string() }).transform(({ message }) => message),
    z
      .object({ role: z.literal('user'), content: z.array(z.object({ text: z.string().optional() })) })
      .transform(({ content }) => content.find((part) => part.text)?.text),
  ]),
});

/** The messages that Codex itself adds in the user's role. */
const contextPattern = /^(<\w+|# AGENTS\.md)/;

const readLines = async (path: string, range: { start?: number; end?: number }) =>
  (await text(createReadStream(path, range)).catch(() => '')).split('\n');

function parseLine<Value>(line: string, schema: z.ZodType<Value>): Value | undefined {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** The latest name of each of `ids` that has one. */
export async function readThreadNames(codexHomeDirectory: string, ids: Set<string>): Promise<Map<string, string>> {
  const names = new Map<string, string>();
  if (ids.size === 0) return names;
  const path = join(codexHomeDirectory, 'session_index.jsonl');
  const size = (await stat(path).catch(() => null))?.size ?? 0;
  for (const line of await readLines(path, { start: Math.max(0, size - MAX_NAME_BYTES) })) {
    const record = ids.has(/[\da-f-]{36}/.exec(line)?.[0] ?? '') && parseLine(line, NameRecord);
    if (record) names.set(record.id, record.thread_name);
  }
  return names;
}

export async function readFirstPrompt(rolloutPath: string): Promise<string | undefined> {
  for (const line of await readLines(rolloutPath, { end: MAX_HEAD_BYTES })) {
    const prompt = line.includes('"user') && parseLine(line, PromptRecord)?.payload;
    if (prompt && !contextPattern.test(prompt)) return prompt;
  }
  return undefined;
}
