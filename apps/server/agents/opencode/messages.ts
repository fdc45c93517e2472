/** Converts the messages and the status of an opencode session to signals. */
import * as z from 'zod';
import { classifyError } from '../error-kind.ts';
import { TokenCount, type AgentSignal, type TurnError, type UsageSignal } from '../signals.ts';

/** opencode's own backoff is at most 30 s. A longer wait is the provider's `Retry-After`. */
const MIN_LIMIT_WAIT_MS = 60_000;

const EpochMs = z.number().nonnegative().max(8.64e15);

export const SessionError = z.object({
  name: z.string(),
  data: z
    .object({ message: z.string().optional(), statusCode: z.number().optional(), isRetryable: z.boolean().optional() })
    .catch({}),
});
export type SessionError = z.infer<typeof SessionError>;

/** `input` excludes `cache`, and `output` excludes `reasoning`. */
const Tokens = z.object({
  input: TokenCount,
  output: TokenCount,
  reasoning: TokenCount,
  cache: z.object({ read: TokenCount, write: TokenCount }),
});

export const Message = z.object({
  info: z.object({
    id: z.string().max(200),
    role: z.string(),
    /** The prompt that an assistant message responds to. */
    parentID: z.string().optional(),
    time: z.object({ created: EpochMs, completed: EpochMs.optional() }),
    tokens: Tokens.optional().catch(undefined),
    error: SessionError.optional().catch(undefined),
  }),
  parts: z.array(z.object({ type: z.string(), text: z.string().optional() })),
});
export type Message = z.infer<typeof Message>;

export const SessionStatus = z.object({
  type: z.string(),
  message: z.string().default(''),
  /** When opencode retries the request. */
  next: EpochMs.optional(),
  /** Set for the limits of opencode's own plans. */
  action: z.unknown().optional(),
});
export type SessionStatus = z.infer<typeof SessionStatus>;

/** The latest turn that was reported. */
export const TurnState = z.object({
  promptId: z.string(),
  status: z.enum(['running', 'limited', 'ended']),
  retryAt: z.number().optional(),
});
export type TurnState = z.infer<typeof TurnState>;

export const isCompletedResponse = ({ info }: Message): boolean =>
  info.role === 'assistant' && info.time.completed !== undefined;

/** A failed or aborted request has only zeros, and is not counted. */
export function parseUsage({ info: { id, time, tokens } }: Message): UsageSignal[] {
  if (!tokens) return [];
  const inputTokens = tokens.input + tokens.cache.read + tokens.cache.write;
  const outputTokens = tokens.output + tokens.reasoning;
  if (inputTokens + outputTokens === 0) return [];
  return [
    { type: 'usage', requestId: id, at: time.created, inputTokens, cachedInputTokens: tokens.cache.read, outputTokens },
  ];
}

/** Undefined if the user aborted the turn. */
function toTurnError({ name, data: { message = name, statusCode, isRetryable } }: SessionError): TurnError | undefined {
  if (name === 'MessageAbortedError') return undefined;
  const kind = name === 'ProviderAuthError' ? 'auth' : classifyError(message, statusCode);
  return { kind: kind === 'other' && isRetryable ? 'server' : kind, message };
}

/** Undefined for a short backoff, during which the turn counts as running. */
function toLimitError({ type, message, next, action }: SessionStatus, now: number): TurnError | undefined {
  if (type !== 'retry' || next === undefined) return undefined;
  const isLimit = action !== undefined || next - now >= MIN_LIMIT_WAIT_MS || classifyError(message) === 'usageLimit';
  return isLimit ? { kind: 'usageLimit', message, resetsAt: next, continuesByItself: true } : undefined;
}

export interface SessionSnapshot {
  /** Undefined if the session is idle. Read before `lastMessage`. */
  status: SessionStatus | undefined;
  lastMessage: Message;
  /** From the event stream. An error before the first request, such as an unknown model, is in no message. */
  eventError: SessionError | undefined;
}

/** Returns the signals that take the reported `turn` to `snapshot`. Any number of events can have been missed. */
export function reconcileTurn(
  turn: TurnState | undefined,
  { status, lastMessage, eventError }: SessionSnapshot,
  now: number,
): { signals: AgentSignal[]; turn: TurnState | undefined } {
  const { info, parts } = lastMessage;
  const promptId = info.parentID ?? info.id;
  const current = turn?.promptId === promptId ? turn : undefined;
  const startSignals: AgentSignal[] = current?.status === 'running' ? [] : [{ type: 'turnStarted' }];

  if (status && status.type !== 'idle') {
    if (current?.status === 'limited' && current.retryAt === status.next) return { signals: [], turn };
    const error = toLimitError(status, now);
    if (!error) return { signals: startSignals, turn: { promptId, status: 'running' } };
    return {
      signals: [...startSignals, { type: 'turnEnded', error }],
      turn: { promptId, status: 'limited', retryAt: status.next },
    };
  }

  // After an error the session is idle before its message is complete.
  const sessionError = info.role === 'assistant' ? info.error : eventError;
  if (current?.status === 'ended' || !(sessionError || isCompletedResponse(lastMessage))) return { signals: [], turn };
  const text = parts.flatMap((part) => (part.type === 'text' ? (part.text ?? []) : [])).join('\n');
  const error = sessionError && toTurnError(sessionError);
  const fields = error ? { error } : { lastMessage: text, ...(sessionError && { isInterrupted: true as const }) };
  return {
    signals: [...startSignals, { type: 'turnEnded', ...fields }],
    turn: { promptId, status: 'ended' },
  };
}
