/** Attributes a tool call from the transcripts, for a launch whose hooks are disabled. */
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { readRecords } from '../jsonl-tail.ts';
import { findTranscriptFiles, listSidechainPaths } from './transcript-files.ts';

/** The call's line is among the last of its transcript. */
const TAIL_BYTES = 1024 * 1024;

/** Claude Code appends to a transcript every 100 ms, so the line can follow the call. */
const RETRY_DELAYS_MS = [0, 60, 120, 300, 600, 1000];

/** A file that has not changed for this long can't have the line. */
const MAX_AGE_MS = 600_000;

const Message = z.object({ message: z.object({ content: z.array(z.object({ id: z.string().optional() })) }) });

async function hasToolUse(path: string, toolUseId: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats || Date.now() - stats.mtimeMs > MAX_AGE_MS) return false;
  const { records } = await readRecords({ path, offset: Math.max(0, stats.size - TAIL_BYTES) });
  return records.some((record) => Message.safeParse(record).data?.message.content.some(({ id }) => id === toolUseId));
}

/** Whether a subagent of Conversation `id` made the call `toolUseId`. Waits only if the Conversation has had a subagent. */
export async function isSubagentCall(home: string, id: string, toolUseId: string): Promise<boolean> {
  const [transcript] = await findTranscriptFiles(home, id);
  const subagentPaths = transcript ? await listSidechainPaths(transcript.path, '**/agent-*.jsonl') : [];
  if (!transcript || subagentPaths.length === 0) return false;
  for (const delayMs of RETRY_DELAYS_MS) {
    await sleep(delayMs);
    if (await hasToolUse(transcript.path, toolUseId)) return false;
    for (const path of subagentPaths) if (await hasToolUse(path, toolUseId)) return true;
  }
  return false;
}
