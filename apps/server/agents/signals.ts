/** What a CLI itself reports about its turns, its usage and its account's quota. */
import * as z from 'zod';
import type { TurnErrorKind } from '#machines/vocabulary';
import type { Screen } from '#protocol/screen';

/** The length of a last message or an error message that is kept, in UTF-16 code units. */
export const MAX_MESSAGE_LENGTH = 16 * 1024;

/** Keeps the end of a long `message`, which is where an agent concludes or asks. */
export const limitMessage = (message: string): string =>
  message.length > MAX_MESSAGE_LENGTH ? `…${message.slice(1 - MAX_MESSAGE_LENGTH).toWellFormed()}` : message;

export const TokenCount = z.int().nonnegative();

/** Parses epoch seconds, within the range of `Date`, to epoch milliseconds. */
export const EpochSeconds = z
  .number()
  .positive()
  .max(8.64e12)
  .transform((seconds) => Math.round(seconds * 1000));

export interface TurnError {
  kind: TurnErrorKind;
  /** The CLI's own text. */
  message: string;
  /** When a usage limit resets, in epoch milliseconds. */
  resetsAt?: number;
  /** Whether the CLI retries the turn without a prompt. */
  continuesByItself?: boolean;
}

/** One model request. */
export interface UsageSignal {
  type: 'usage';
  /** Identifies the request, which can be reported more than once. The last report has its final figures. */
  requestId: string;
  /** In epoch milliseconds. */
  at: number;
  /** Includes `cachedInputTokens`. */
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
}

export interface QuotaSignal {
  type: 'quota';
  /** `resetsAt` is in epoch milliseconds. */
  windows: { name: string; windowMinutes?: number; usedPercent: number; resetsAt?: number }[];
}

export type AgentSignal =
  | { type: 'turnStarted' }
  /** `isInterrupted` is set if the user ended the turn, with whichever key. */
  | { type: 'turnEnded'; lastMessage?: string; error?: TurnError; isInterrupted?: true }
  /** `/clear` or its equivalent: the agent has lost a role that was a prompt. */
  | { type: 'contextCleared' }
  /** The planner's process has Conversation `id` open. It is a nomination, and can be repeated. */
  | { type: 'conversationOpen'; id: string }
  | UsageSignal
  | QuotaSignal;

export interface SignalBatch {
  signals: AgentSignal[];
  /** A JSON value that describes the position after `signals`. It is stored in the transaction that applies them. */
  cursor: unknown;
  /** If true, `read` is called again at once. */
  hasMore?: boolean;
}

/** The signals of one Session. */
export interface SignalSource {
  /**
   * Returns the signals after `cursor`, which is that of the last applied batch, also across a restart, or undefined at
   * first. It is called after screen changes, periodically during a turn, on `requestRead`, and after the process has
   * exited, and never concurrently. A rejection counts as no signals. `screen` is the latest one, if any is known.
   */
  read(cursor: unknown, screen: Screen | undefined): Promise<SignalBatch>;
  /** How long after the screen shows a turn's end its signal can take to be readable, if its start may be as late. */
  maxLagMs?: number;
  /** How long after the screen is idle a `conversationOpen` for a switch can take to be readable. */
  switchLagMs?: number;
  close?(): void;
}

export interface SignalContext {
  /** `LaunchCommand.signalConfig`, as the adapter returned it for this Session. */
  config: Record<string, string>;
  cwd: string;
  sessionDirectory: string;
  /** In epoch milliseconds. Earlier records belong to another Session. */
  launchedAt: number;
  /** Schedules a `read`, for a source that is notified of new signals. */
  requestRead(): void;
}

/** Creates a Session's source: after its launch, and again in each later server process. */
export type SignalSourceFactory = (context: SignalContext) => SignalSource;

/** Receives `usage` and `quota` signals, inside the database transaction that stores the source's cursor. */
export type UsageListener = (
  signal: UsageSignal | QuotaSignal,
  origin: { taskId: string; slot: string; session: string; agent: string },
) => void;
