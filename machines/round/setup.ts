/** The context, types and delays of the round chart. */
import { setup } from 'xstate';
import type { Output } from '../outputs.ts';
import type { PreconditionMeta } from '../engine/preconditions.ts';
import { CAPTURE_TIMEOUT_MS, type CheckOutcome, type RoundStatus, type TextId, type UserInput } from '../vocabulary.ts';
import type { RoundChartEvent } from './events.ts';

interface RoundRecord {
  id: string;
  /** The id of the executor Session that the round was sent to. */
  executor: string;
  /** Every status that the round has had, which distinguishes a repeated request from a backward transition. */
  statusHistory: RoundStatus[];
}

export interface RoundContext {
  revision: number;
  /** How many rounds the Task has had. */
  count: number;
  current: RoundRecord | null;
  previous: RoundRecord | null;
  interrupted: boolean;
  /** The planner Session to notify of the round's outcome. A later Session is notified only by the `tell` action. */
  subscriberSessionId: string | null;
  checkSeconds: number | null;
  check: CheckOutcome | null;
  /** The outcome of the last check of an earlier round. */
  earlierCheck: CheckOutcome | null;
  /** The round whose captures are held, and its executor's Session. After a cancellation it may be an earlier round. */
  captured: { round: string; executor: string } | null;
  /** The Task's own setting. The Project's comes with each dispatch. */
  approveRounds: boolean;
  /** The current round's instruction: the planner's text, or the user's edit of it. */
  instruction: TextId | null;
  isInstructionEdited: boolean;
  /** The open question, and how many the current round has had. */
  question: TextId | null;
  questionCount: number;
  /** What the Timeline already records for the current round. */
  userInputs: readonly UserInput[];
  /** The planner's tool call that waits for a notice. */
  waitingCallId: string | null;
}

export interface Arguments {
  context: RoundContext;
  event: RoundChartEvent;
}

/** Longer than the pause that a CLI makes between two steps of one turn. */
export const IDLE_TIMEOUT_MS = 3000;

/** A reminder costs a turn, so it leaves the agent or the user time to go on without it. */
export const REMINDER_TIMEOUT_MS = 10_000;

export const baseSetup = setup({
  types: {
    context: {} as RoundContext,
    events: {} as RoundChartEvent,
    emitted: {} as Output,
    meta: {} as PreconditionMeta,
  },
  delays: {
    idleTimeout: ({ event: { derived } }) =>
      derived.round?.isReminded || derived.round?.question ? IDLE_TIMEOUT_MS : REMINDER_TIMEOUT_MS,
    releaseTimeout: IDLE_TIMEOUT_MS,
    captureTimeout: CAPTURE_TIMEOUT_MS,
    /** The check enforces `checkSeconds` itself. This timeout covers an effect that never responds. */
    checkTimeout: ({ context }) => ((context.checkSeconds ?? 0) + 30) * 1000,
  },
});
