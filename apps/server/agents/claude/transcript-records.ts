/** Converts the lines of a transcript to signals. A line of an unknown shape yields none. */
import * as z from 'zod';
import {
  EpochSeconds,
  limitMessage,
  TokenCount,
  type AgentSignal,
  type TurnError,
  type UsageSignal,
} from '../signals.ts';

/** `input_tokens` excludes the cache. */
const Usage = z
  .object({
    input_tokens: TokenCount,
    cache_read_input_tokens: TokenCount.nullish(),
    cache_creation_input_tokens: TokenCount.nullish(),
    output_tokens: TokenCount,
  })
  .transform((usage) => ({
    inputTokens: usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0),
    cachedInputTokens: usage.cache_read_input_tokens ?? 0,
    outputTokens: usage.output_tokens,
  }));

const Content = z.union([
  z.string(),
  z
    .array(z.object({ text: z.string().optional() }))
    .transform((blocks) => blocks.flatMap(({ text }) => text ?? []).join('\n')),
]);

/** Each content block is a line of its own, which repeats its message's `id` and `usage`. */
const AssistantRecord = z.object({
  type: z.literal('assistant'),
  message: z.object({
    id: z.string().min(1),
    model: z.string().optional(),
    content: Content,
    stop_reason: z.string().nullish(),
    usage: Usage.optional().catch(undefined),
  }),
  isApiErrorMessage: z.boolean().optional(),
  apiErrorStatus: z.number().nullish(),
  error: z.string().optional().catch(undefined),
  quotaLimits: z
    .object({ resetsAt: EpochSeconds.optional(), rateLimitType: z.string().optional() })
    .optional()
    .catch(undefined),
});
type AssistantRecord = z.infer<typeof AssistantRecord>;

const TranscriptRecord = z.discriminatedUnion('type', [
  AssistantRecord,
  /** Only the line that starts a turn has `turnOrigin`. Tool results and local commands are `user` lines too. */
  z.object({ type: z.literal('user'), turnOrigin: z.string().optional(), message: z.object({ content: Content }) }),
  z.object({ type: z.literal('system'), subtype: z.string(), content: z.string().catch('') }),
  /** An interrupt before the first response removes the prompt. */
  z.object({ type: z.literal('rewind') }),
  /** A request outside the conversation, such as that of a compaction. */
  z.object({
    type: z.literal('attachment'),
    uuid: z.string().min(1),
    attachment: z.object({ type: z.literal('model_call'), came: z.object({ usage: Usage }) }),
  }),
]);
type TranscriptRecord = z.infer<typeof TranscriptRecord>;

/** What the parser retains between lines. */
export const TranscriptState = z.object({
  /** Present during a turn. `isAnswered` is true if its last response called no tool. */
  turn: z.object({ lastMessage: z.string().optional(), isAnswered: z.boolean() }).optional(),
  /** Present from a usage limit to the next turn. A later line says whether Claude Code continues by itself. */
  limit: z
    .object({ message: z.string(), resetsAt: z.number().optional(), at: z.number(), isReported: z.boolean() })
    .optional(),
});
export type TranscriptState = z.infer<typeof TranscriptState>;

export interface ParseResult {
  signals: AgentSignal[];
  state: TranscriptState;
}

/** The `model` of a line that Claude Code wrote without a request. */
const SYNTHETIC_MODEL = '<synthetic>';

/** "Usage limit reset" starts the line that precedes the continuation itself, which is no further limit. */
const continuationPattern = /^(?!Usage limit reset\b).*\bcontinu(e|ing) automatically\b/i;
const continuationEndPattern = /^Automatic continue .*(cancelled|stopped|turned off|did not run)/;

const windowMinutesByName: Record<string, number> = { five_hour: 5 * 60, seven_day: 7 * 24 * 60 };

/** `/branch` copies the earlier lines, and marks each with `forkedFrom`. */
const parseRecord = (line: object): TranscriptRecord | undefined =>
  'forkedFrom' in line ? undefined : TranscriptRecord.safeParse(line).data;

function toUsageSignals(record: TranscriptRecord | undefined, at: number): UsageSignal[] {
  if (record?.type === 'attachment')
    return [{ type: 'usage', requestId: record.uuid, at, ...record.attachment.came.usage }];
  if (record?.type !== 'assistant') return [];
  const { id, model, usage } = record.message;
  return usage && model !== SYNTHETIC_MODEL ? [{ type: 'usage', requestId: id, at, ...usage }] : [];
}

/** For the file of a subagent, whose turns are not the Session's. */
export const parseUsage = (line: object, at: number): UsageSignal[] => toUsageSignals(parseRecord(line), at);

/** A 429 without `quotaLimits` is an API key's rate limit, which passes within a minute. */
function getErrorKind({ error, apiErrorStatus: status, quotaLimits }: AssistantRecord): TurnError['kind'] {
  if (error === 'rate_limit') return quotaLimits ? 'usageLimit' : 'server';
  if (error === 'authentication_failed' || status === 401) return 'auth';
  return error === 'server_error' || error === 'overloaded' || (status ?? 0) >= 500 ? 'server' : 'other';
}

function parseError(record: AssistantRecord, at: number): ParseResult {
  const kind = getErrorKind(record);
  const message = limitMessage(record.message.content);
  if (kind !== 'usageLimit') return { signals: [{ type: 'turnEnded', error: { kind, message } }], state: {} };

  const { resetsAt, rateLimitType: name } = record.quotaLimits ?? {};
  const windowMinutes = name && Object.hasOwn(windowMinutesByName, name) ? windowMinutesByName[name] : undefined;
  return {
    signals: name ? [{ type: 'quota', windows: [{ name, windowMinutes, usedPercent: 100, resetsAt }] }] : [],
    state: { limit: { message, resetsAt, at, isReported: false } },
  };
}

/** Ends the turn with the usage limit in `state`. It is reported again whenever `continuesByItself` changes. */
export function reportLimit(state: TranscriptState, continuesByItself: boolean): ParseResult {
  if (!state.limit) return { signals: [], state };
  const { message, resetsAt } = state.limit;
  return {
    signals: [{ type: 'turnEnded', error: { kind: 'usageLimit', message, resetsAt, continuesByItself } }],
    state: { limit: { ...state.limit, isReported: true } },
  };
}

export const endTurn = (state: TranscriptState, fields: { isInterrupted?: true } = {}): ParseResult =>
  state.turn
    ? { signals: [{ type: 'turnEnded', lastMessage: state.turn.lastMessage, ...fields }], state: {} }
    : { signals: [], state };

function parseResponse(record: AssistantRecord, at: number, state: TranscriptState): ParseResult {
  if (record.isApiErrorMessage) return parseError(record, at);
  const { model, content, stop_reason: stopReason } = record.message;
  if (model === SYNTHETIC_MODEL) return { signals: [], state };

  const lastMessage = limitMessage(content) || state.turn?.lastMessage;
  return {
    // A response without a prompt follows a Stop hook's objection, or Claude Code's own retry.
    signals: [...(state.turn ? [] : [{ type: 'turnStarted' } as const]), ...toUsageSignals(record, at)],
    state: { turn: { lastMessage, isAnswered: stopReason === 'end_turn' } },
  };
}

/** `at` is the line's time, in epoch milliseconds. */
export function parseTranscriptRecord(line: object, at: number, state: TranscriptState): ParseResult {
  const record = parseRecord(line);
  if (record?.type === 'assistant') return parseResponse(record, at, state);
  if (record?.type === 'rewind') return endTurn(state, { isInterrupted: true });
  if (record?.type === 'user') {
    if (record.turnOrigin) return { signals: [{ type: 'turnStarted' }], state: { turn: { isAnswered: false } } };
    if (record.message.content.startsWith('[Request interrupted by user'))
      return endTurn(state, { isInterrupted: true });
  }
  if (record?.type === 'system') {
    if (record.subtype === 'turn_duration') return endTurn(state);
    if (continuationEndPattern.test(record.content)) return reportLimit(state, false);
    if (continuationPattern.test(record.content)) return reportLimit(state, true);
  }
  return { signals: toUsageSignals(record, at), state };
}
