/** Claude Code's signals come from its transcripts. The hooks that are added for one launch say where they are. */
import * as z from 'zod';
import type { Screen } from '#protocol/screen';
import { FileOffsets, moveToEnd, readRecordFiles } from '../record-files.ts';
import type { AgentSignal, SignalBatch, SignalContext, SignalSource } from '../signals.ts';
import { getHookLogPath } from './hooks.ts';
import { findRegistryEntries, readRegistryEntry } from './process-registry.ts';
import { findTranscriptFiles, getTranscriptId, listSidechainPaths } from './transcript-files.ts';
import {
  endTurn,
  parseTranscriptRecord,
  parseUsage,
  reportLimit,
  TranscriptState,
  type ParseResult,
} from './transcript-records.ts';

/** The most recently opened transcripts whose files are followed. */
const MAX_TRANSCRIPTS = 16;

/** Claude Code appends to a transcript every 100 ms, and later on a busy machine. */
const MAX_LAG_MS = 750;

/** How long a usage limit is withheld for the line that says that Claude Code continues by itself, 1 ms later. */
const CONTINUATION_TIMEOUT_MS = 300;

const Cursor = z.object({
  /** The last is the current one. */
  transcripts: z.array(z.string()),
  offsets: FileOffsets,
  state: TranscriptState,
  /** A planner's latest entry in the process registry. */
  process: z.object({ pid: z.int(), sessionId: z.string() }).optional(),
});
type Cursor = z.infer<typeof Cursor>;

const HookRecord = z.object({ source: z.string(), transcript_path: z.string().endsWith('.jsonl') });

/** Ends a turn for which the transcript will get no further line. */
function resolvePendingTurn(state: TranscriptState, screen: Screen | undefined): ParseResult {
  const { limit, turn } = state;
  if (limit && !limit.isReported && Date.now() - limit.at > CONTINUATION_TIMEOUT_MS) return reportLimit(state, false);
  // The status signal stands in for a missing `turn_duration` line, so that the last message is not lost.
  if (turn?.isAnswered && /\bstate=(done|idle)\b/.test(screen?.status ?? '')) return endTurn(state);
  return { signals: [], state };
}

/** Makes `path` the current transcript. If `/cd` has moved its file, reading continues at the same offset. */
function followTranscript(cursor: Cursor, path: string): void {
  const previousPath = cursor.transcripts.find((other) => getTranscriptId(other) === getTranscriptId(path));
  const offset = previousPath && cursor.offsets[previousPath];
  if (offset) cursor.offsets[path] ??= offset;
  const otherPaths = cursor.transcripts.filter((other) => other !== previousPath);
  cursor.transcripts = moveToEnd(otherPaths, path, MAX_TRANSCRIPTS);
}

/** Only a planner's `config` has `home`, and `conversation`, which is the id in its launch arguments. */
export function createClaudeSignalSource({ sessionDirectory, launchedAt, config }: SignalContext): SignalSource {
  const { home, conversation } = config;

  /** Until its pid is known, the planner's entry is the one that this launch has created for `conversation`. */
  async function readOwnEntry(previous: Cursor['process']): Promise<Cursor['process']> {
    if (!home || !conversation) return undefined;
    const entry = previous
      ? await readRegistryEntry(home, previous.pid)
      : (await findRegistryEntries(home, conversation)).find(({ startedAt }) => startedAt >= launchedAt);
    return entry ? { pid: entry.pid, sessionId: entry.sessionId } : previous;
  }

  async function read(storedCursor: unknown, screen: Screen | undefined): Promise<SignalBatch> {
    const cursor: Cursor = Cursor.safeParse(storedCursor).data ?? { transcripts: [], offsets: {}, state: {} };
    const signals: AgentSignal[] = [];
    function applyResult(result: ParseResult): void {
      signals.push(...result.signals);
      cursor.state = result.state;
    }

    const hookLog = await readRecordFiles([getHookLogPath(sessionDirectory)], cursor.offsets, launchedAt);
    cursor.offsets = hookLog.offsets;
    const hookRecords = hookLog.records.flatMap(({ record }) => HookRecord.safeParse(record).data ?? []);
    const openedPaths = hookRecords.map((record) => record.transcript_path);
    if (hookRecords.some(({ source }) => source === 'clear')) signals.push({ type: 'contextCleared' });
    // The registry shows a switch before a hook's process has started, and the user's settings can disable all hooks.
    const previousId = cursor.process?.sessionId;
    cursor.process = await readOwnEntry(cursor.process);
    const openId = cursor.process?.sessionId ?? conversation;
    const isFollowed = [...cursor.transcripts, ...openedPaths].some((path) => getTranscriptId(path) === openId);
    if (home && openId && !isFollowed)
      openedPaths.push(...(await findTranscriptFiles(home, openId)).map(({ path }) => path));
    for (const path of openedPaths) followTranscript(cursor, path);

    const { transcripts } = cursor;
    const paths = [...(await Promise.all(transcripts.map((path) => listSidechainPaths(path)))).flat(), ...transcripts];
    const { records, offsets, hasMore } = await readRecordFiles(paths, cursor.offsets, launchedAt);
    for (const { path, record, at = launchedAt } of records) {
      if (transcripts.includes(path)) applyResult(parseTranscriptRecord(record, at, cursor.state));
      else signals.push(...parseUsage(record, at));
    }
    if (!hasMore) applyResult(resolvePendingTurn(cursor.state, screen));
    if (conversation) {
      // A transcript is created by its first prompt, so an earlier nomination has found no record.
      const hasTurnSignal = signals.some(({ type }) => type === 'turnStarted' || type === 'turnEnded');
      const ids = new Set([...openedPaths, ...(hasTurnSignal ? transcripts.slice(-1) : [])].map(getTranscriptId));
      if (cursor.process && cursor.process.sessionId !== previousId) ids.add(cursor.process.sessionId);
      for (const id of ids) signals.push({ type: 'conversationOpen', id });
    }
    return { signals, cursor: { ...cursor, offsets }, hasMore: hasMore || hookLog.hasMore };
  }

  return { read, maxLagMs: MAX_LAG_MS, switchLagMs: conversation ? MAX_LAG_MS : undefined };
}
