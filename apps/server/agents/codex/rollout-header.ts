import { createReadStream } from 'node:fs';
import { createZstdDecompress } from 'node:zlib';
import * as z from 'zod';
import { isAbsent } from './rollout-files.ts';

/** The first line holds Codex's base instructions, about 22 KB. The limit allows for much longer custom ones. */
const MAX_HEADER_BYTES = 4 * 1024 * 1024;

const FirstLine = z.object({
  type: z.literal('session_meta'),
  payload: z.object({
    id: z.string(),
    cwd: z.string(),
    source: z.union([z.string(), z.object({})]),
    originator: z.string().optional(),
    thread_source: z.string().nullish(),
    forked_from_id: z.string().nullish().catch(undefined),
  }),
});
export type RolloutHeader = z.infer<typeof FirstLine>['payload'];

/** A header is `missing` while Codex has yet to write it, or has just moved its file. */
export type HeaderResult = RolloutHeader | 'missing' | 'unreadable';

async function readFirstLine(path: string): Promise<string> {
  const file = createReadStream(path);
  const source: AsyncIterable<Uint8Array> = path.endsWith('.zst') ? file.compose(createZstdDecompress()) : file;
  const chunks: Uint8Array[] = [];
  let length = 0;

  for await (const chunk of source) {
    const end = chunk.indexOf(0x0a);
    chunks.push(end < 0 ? chunk : chunk.subarray(0, end));
    length += chunk.length;
    if (end >= 0 || length > MAX_HEADER_BYTES) break;
  }
  return Buffer.concat(chunks).toString();
}

/** Reads the Conversation's metadata from the first line of the rollout file at `path`. */
export async function readHeader(path: string): Promise<HeaderResult> {
  try {
    const line = await readFirstLine(path);
    return line ? FirstLine.parse(JSON.parse(line)).payload : 'missing';
  } catch (error) {
    return isAbsent(error) ? 'missing' : 'unreadable';
  }
}
