/** Reads what identifies a Conversation from both ends of its transcript. The cost does not depend on its length. */
import * as z from 'zod';
import { isExecutorPrompt } from '#shared/prompts/prompts';
import { MAX_READ_BYTES, readRecords } from '../jsonl-tail.ts';
import type { TranscriptFile } from './transcript-files.ts';

/** Claude Code repeats the title and the relocation within this distance from the end. */
const SAMPLE_BYTES = 64 * 1024;

/** How far the first message is searched. A prompt with images takes megabytes. */
const MAX_HEAD_BYTES = 8 * MAX_READ_BYTES;

/** A transcript has no header, but each message has these fields. */
const Message = z.object({
  sessionId: z.string(),
  cwd: z.string(),
  isSidechain: z.boolean().optional(),
  entrypoint: z.string().optional(),
});

const Prompt = z.object({
  type: z.literal('user'),
  turnOrigin: z.string(),
  message: z.object({
    content: z.union([
      z.string(),
      z.array(z.object({ text: z.string().optional() })).transform((blocks) => blocks.find(({ text }) => text)?.text),
    ]),
  }),
});

/** The instructions of the MCP servers. Tandem's are the role. */
const ServerInstructions = z.object({ attachment: z.object({ addedBlocks: z.array(z.string()) }) });

const TypedRecord = z.object({ type: z.string() });

export interface TranscriptMetadata {
  id: string;
  /** The directory in which the Conversation began. */
  initialDirectory: string;
  /** Differs from `initialDirectory` after `/cd`. */
  directory: string;
  /** False for a subagent's transcript, and for that of `claude --print` or the SDK. */
  isPrimary: boolean;
  /** The user's name for it, else the generated one. */
  name: string | undefined;
  firstPrompt: string | undefined;
  /** Whether Tandem started it for an executor. */
  isExecutor: boolean;
}

function findLastValue(records: object[], key: string): string | undefined {
  const value: unknown = records.map((record): unknown => Reflect.get(record, key)).findLast(Boolean);
  return typeof value === 'string' ? value : undefined;
}

async function readHead(path: string): Promise<object[]> {
  const hasMessage = (records: object[]) => records.some((record) => 'cwd' in record);
  let result = await readRecords({ path, offset: 0 }, SAMPLE_BYTES);
  if (hasMessage(result.records) || !result.hasMore) return result.records;

  result = await readRecords({ path, offset: 0 });
  while (!hasMessage(result.records) && result.hasMore && result.cursor.offset < MAX_HEAD_BYTES)
    result = await readRecords(result.cursor);
  return result.records;
}

async function parseTranscript({ path, size }: TranscriptFile) {
  const head = await readHead(path);
  const message = Message.safeParse(head.find((record) => 'cwd' in record)).data;
  if (!message) {
    const hasOnlySettings = head.every((record) => TypedRecord.safeParse(record).success && !('message' in record));
    return size === 0 || (head.length > 0 && hasOnlySettings) ? 'missing' : 'unreadable';
  }

  const tail = size > SAMPLE_BYTES ? (await readRecords({ path, offset: size - SAMPLE_BYTES })).records : [];
  const records = [...head, ...tail];
  const content = Prompt.safeParse(head.find((record) => 'turnOrigin' in record)).data?.message.content;
  const firstPrompt = content?.replace(/^\s*<pasted_content[^>]*>/, '').trim();
  const instructions = head
    .filter((record) => 'attachment' in record)
    .flatMap((record) => ServerInstructions.safeParse(record).data?.attachment.addedBlocks ?? [])
    .map((block) => block.replace(/^## tandem\n/, ''));
  return {
    id: message.sessionId,
    initialDirectory: message.cwd,
    directory: findLastValue(records, 'relocatedCwd') ?? message.cwd,
    isPrimary: !message.isSidechain && !message.entrypoint?.startsWith('sdk'),
    name: findLastValue(records, 'customTitle') ?? findLastValue(records, 'aiTitle'),
    firstPrompt,
    isExecutor: [firstPrompt ?? '', ...instructions].some(isExecutorPrompt),
  };
}

/** The result is `missing` while the transcript has no message, since Claude Code can't resume it then. */
export const readTranscriptMetadata = (file: TranscriptFile): Promise<TranscriptMetadata | 'missing' | 'unreadable'> =>
  parseTranscript(file).catch(() => 'unreadable');
