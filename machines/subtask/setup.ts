/** The context, types and delays of the subtask chart. */
import { setup } from 'xstate';
import type { PreconditionMeta } from '../engine/preconditions.ts';
import type { Output } from '../outputs.ts';
import type { TextId, Verdict } from '../vocabulary.ts';
import type { ChildSummary, InterTaskEvent, ParentDirective, SubtaskChartEvent, SubtaskFailure } from './events.ts';

export interface SubtaskInput {
  name: string;
  /** The id of the child Task. */
  childId: string;
  title: TextId;
  agent: string;
  /** The instruction of the latest round, which may be yet to be sent. */
  instruction: TextId;
  projectRequiresApproval: boolean;
}

export type OutcomeKind = NonNullable<ChildSummary['outcome']> | 'rejected' | 'integrated' | 'cancelled' | 'notStarted';

/** What the planner has to be told of a subtask. */
export interface SubtaskOutcome {
  /** Unique within the parent. */
  id: string;
  kind: OutcomeKind;
  /** The planner Session to notify. A later Session is notified only by the `tell` action. */
  subscriberSessionId: string | null;
  isRead: boolean;
}

export interface SubtaskContext extends SubtaskInput {
  /** The number of the latest round that was requested of the child, from 1. */
  roundNumber: number;
  lastVerdict: { round: string; verdict: Verdict } | null;
  outcome: SubtaskOutcome | null;
  failure: SubtaskFailure | null;
  /** The merge queue takes the approved subtask with the lowest value first. */
  queueIndex: number;
  /** Counts its integrations and the preparations of its worktree, so that each has its own id. */
  attemptCount: number;

  child: ChildSummary | null;
  /** When `child` was received. */
  receivedAt: number;
  receivedSequence: number;
  /** The latest directive that was sent. */
  directive: ParentDirective | null;
  sentSequence: number;
  /** They are sent after the directive, so that a pause at the round limit reaches the child first. */
  pendingMessages: InterTaskEvent[];
}

export interface Arguments {
  context: SubtaskContext;
  event: SubtaskChartEvent;
}

export const baseSetup = setup({
  types: {
    context: {} as SubtaskContext,
    input: {} as SubtaskInput,
    events: {} as SubtaskChartEvent,
    emitted: {} as Output,
    meta: {} as PreconditionMeta,
  },
  delays: {
    /** Each Git process enforces its own timeout, and a repeated effect waits for the one that is running. */
    effectRetryTimeout: 10 * 60_000,
  },
});
