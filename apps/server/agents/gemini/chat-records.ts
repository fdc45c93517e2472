/** Converts the records of Gemini CLI's chat files to signals. */
import * as z from 'zod';
import { classifyError } from '../error-kind.ts';
import { limitMessage, TokenCount, type AgentSignal, type TurnError, type UsageSignal } from '../signals.ts';

/** A chat has no record for the end of a turn, so `outcome` is reported once the screen shows that it has ended. */
export const TurnState = z.object({
  status: z.enum(['idle', 'running', 'limited']),
  /** Set if the turn's latest record can be its last. */
  outcome: z
    .object({
      lastMessage: z.string().optional(),
      errorMessage: z.string().optional(),
      isInterrupted: z.literal(true).optional(),
    })
    .optional(),
});
export type TurnState = z.infer<typeof TurnState>;

export interface ParseResult {
  signals: AgentSignal[];
  state: TurnState;
}

const Content = z.union([
  z.string().transform((text) => [{ text, functionResponse: undefined }]),
  z.array(z.object({ text: z.string().optional(), functionResponse: z.unknown().optional() })),
]);

const Message = z.object({ type: z.string(), content: Content, toolCalls: z.array(z.unknown()).default([]) });

/** `input` includes `cached`, but not `tool`. `output` does not include `thoughts`. */
const Response = z.object({
  type: z.literal('gemini'),
  id: z.string().max(200),
  tokens: z.object({
    input: TokenCount,
    output: TokenCount,
    cached: TokenCount.default(0),
    thoughts: TokenCount.default(0),
    tool: TokenCount.default(0),
  }),
});

const joinText = ({ content }: z.infer<typeof Message>) => content.map(({ text = '' }) => text).join('');

/** The text of `record` if it is a prompt. Tool results and the CLI's own preamble also have the type `user`. */
export function parsePrompt(record: unknown): string | undefined {
  const message = Message.safeParse(record).data;
  if (message?.type !== 'user' || message.content.some(({ functionResponse }) => functionResponse)) return undefined;
  const text = joinText(message);
  return text.startsWith('<session_context>') ? undefined : text;
}

/** A response is written again as its tool calls advance, with the same `id` and figures. */
export function parseUsage(record: unknown, at: number): UsageSignal[] {
  const response = Response.safeParse(record).data;
  if (!response) return [];
  const { input, output, cached, thoughts, tool } = response.tokens;
  return [
    {
      type: 'usage',
      requestId: response.id,
      at,
      inputTokens: input + tool,
      cachedInputTokens: cached,
      outputTokens: output + thoughts,
    },
  ];
}

export function parseChatRecord(record: unknown, at: number, state: TurnState): ParseResult {
  if (parsePrompt(record) !== undefined) return { signals: [{ type: 'turnStarted' }], state: { status: 'running' } };
  const message = Message.safeParse(record).data;
  if (!message) return { signals: [], state };
  const text = limitMessage(joinText(message));

  if (message.type === 'gemini') {
    const signals: AgentSignal[] = parseUsage(record, at);
    // A response after the limit menu: the user has chosen to retry, or another model.
    const hasResumed = state.status === 'limited' && signals.length > 0;
    if (state.status !== 'running' && !hasResumed) return { signals, state };
    if (hasResumed) signals.push({ type: 'turnStarted' });
    const outcome = message.toolCalls.length > 0 ? undefined : { lastMessage: text };
    return { signals, state: { status: 'running', outcome } };
  }

  if (state.status !== 'running') return { signals: [], state };
  if (message.type === 'error') return { signals: [], state: { ...state, outcome: { errorMessage: text } } };
  const isCancelled = message.type === 'info' && text === 'Request cancelled.';
  return { signals: [], state: isCancelled ? { ...state, outcome: { isInterrupted: true } } : state };
}

function toTurnError(message: string): TurnError {
  const statusCode = /"code\\?": ?(\d{3})\b/.exec(message)?.[1];
  // Gemini CLI appends advice to every 429, which mentions a quota even for a short rate limit.
  const [cause = '', advice] = message.split('\nPlease wait and try again later.');
  return { kind: classifyError(cause, Number(statusCode ?? (advice === undefined ? 0 : 429))), message };
}

/** Ends a running turn if its outcome is known. */
export function endTurn(state: TurnState): ParseResult {
  if (state.status !== 'running' || !state.outcome) return { signals: [], state };
  const { errorMessage, ...outcome } = state.outcome;
  const fields = errorMessage === undefined ? outcome : { error: toTurnError(errorMessage) };
  return { signals: [{ type: 'turnEnded', ...fields }], state: { status: 'idle' } };
}
