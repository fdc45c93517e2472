/** Converts the lines of a rollout file to signals. A line of an unknown shape yields none. */
import * as z from 'zod';
import { EpochSeconds, TokenCount, type AgentSignal, type QuotaSignal, type TurnError } from '../signals.ts';

const QuotaWindow = z
  .object({ used_percent: z.number(), window_minutes: z.number().nullish(), resets_at: EpochSeconds.nullish() })
  .nullish();

/** A name, or an object whose only key is the name. */
const ErrorInfo = z.union([
  z.string().transform((name) => ({ name, status: undefined })),
  z.record(z.string(), z.object({ http_status_code: z.number().nullish() })).transform((info) => ({
    name: Object.keys(info)[0] ?? '',
    status: Object.values(info)[0]?.http_status_code ?? undefined,
  })),
]);

const TaskError = z.object({
  message: z.string().catch(''),
  codex_error_info: ErrorInfo.catch({ name: 'other', status: undefined }),
});

const RolloutEvent = z.discriminatedUnion('type', [
  z.object({ type: z.literal('task_started') }),
  z.object({ type: z.literal('turn_aborted'), reason: z.unknown().optional() }),
  z.object({
    type: z.literal('task_complete'),
    last_agent_message: z.string().nullish(),
    error: TaskError.nullish(),
  }),
  z.object({
    type: z.literal('token_count'),
    rate_limits: z.object({ limit_id: z.string().nullish(), primary: QuotaWindow, secondary: QuotaWindow }),
  }),
  z.object({ type: z.literal('item_completed'), item: z.object({ receiver_thread_ids: z.array(z.uuid()) }) }),
]);
type RolloutEvent = z.infer<typeof RolloutEvent>;

const RolloutRecord = z.discriminatedUnion('type', [
  z.object({ type: z.literal('event_msg'), payload: RolloutEvent }),
  // `token_count` has usage figures too, but repeats them around a compaction and after a refusal.
  z.object({
    type: z.literal('token_usage_record'),
    payload: z.object({
      response_id: z.string().min(1),
      usage: z.object({ input_tokens: TokenCount, cached_input_tokens: TokenCount, output_tokens: TokenCount }),
    }),
  }),
]);

/** What the parser retains between lines. */
export const RolloutState = z.object({
  /** When the last of the current turn's exhausted quota windows resets. */
  resetsAt: z.number().optional(),
});
export type RolloutState = z.infer<typeof RolloutState>;

const transientErrorPattern =
  /^(internal_server_error|server_overloaded|rate_limit_exceeded|http_connection_failed|response_)/;

function getErrorKind({ message, codex_error_info: { name, status } }: z.infer<typeof TaskError>): TurnError['kind'] {
  if (name === 'usage_limit_exceeded') return 'usageLimit';
  if (name === 'unauthorized' || status === 401) return 'auth';
  if (status !== undefined) return status >= 500 || status === 408 || status === 429 ? 'server' : 'other';
  // Codex reports a dropped or refused connection as `other`.
  return transientErrorPattern.test(name) || message.startsWith('stream disconnected') ? 'server' : 'other';
}

function toQuotaWindows({ rate_limits: limits }: RolloutEvent & { type: 'token_count' }): QuotaSignal['windows'] {
  // A model with a quota of its own has another `limit_id`.
  const prefix = limits.limit_id && limits.limit_id !== 'codex' ? `${limits.limit_id}.` : '';
  return (['primary', 'secondary'] as const).flatMap((name) => {
    const window = limits[name];
    if (!window) return [];
    return {
      name: prefix + name,
      usedPercent: window.used_percent,
      windowMinutes: window.window_minutes ?? undefined,
      resetsAt: window.resets_at ?? undefined,
    };
  });
}

export interface ParsedRecord {
  signal?: AgentSignal;
  /** The ids of the subagents that the line names. */
  subagentIds?: string[];
  state: RolloutState;
}

function parseEvent(event: RolloutEvent, at: number, state: RolloutState): ParsedRecord {
  switch (event.type) {
    case 'task_started':
      return { signal: { type: 'turnStarted' }, state: {} };
    case 'turn_aborted':
      return { signal: { type: 'turnEnded', ...(event.reason === 'interrupted' && { isInterrupted: true }) }, state };
    case 'item_completed':
      return { subagentIds: event.item.receiver_thread_ids, state };
    case 'token_count': {
      const windows = toQuotaWindows(event);
      if (windows.length === 0) return { state };
      const resetTimes = windows.flatMap(({ usedPercent, resetsAt = 0 }) =>
        usedPercent >= 100 && resetsAt > at ? resetsAt : [],
      );
      return {
        signal: { type: 'quota', windows },
        state: resetTimes.length > 0 ? { resetsAt: Math.max(...resetTimes) } : {},
      };
    }
    case 'task_complete': {
      if (!event.error)
        return { signal: { type: 'turnEnded', lastMessage: event.last_agent_message ?? undefined }, state };
      const kind = getErrorKind(event.error);
      const error = {
        kind,
        message: event.error.message,
        resetsAt: kind === 'usageLimit' ? state.resetsAt : undefined,
      };
      return { signal: { type: 'turnEnded', error }, state };
    }
  }
}

/** `at` is the line's time, in epoch milliseconds. */
export function parseRolloutRecord(line: unknown, at: number, state: RolloutState): ParsedRecord {
  const record = RolloutRecord.safeParse(line).data;
  if (!record) return { state };
  if (record.type === 'event_msg') return parseEvent(record.payload, at, state);

  const { response_id: requestId, usage } = record.payload;
  const { input_tokens: inputTokens, cached_input_tokens: cachedInputTokens, output_tokens: outputTokens } = usage;
  return { signal: { type: 'usage', requestId, at, inputTokens, cachedInputTokens, outputTokens }, state };
}
