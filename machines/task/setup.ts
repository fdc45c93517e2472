/** The context, types and delays of the Task chart. */
import { setup } from 'xstate';
import type { Output } from '../outputs.ts';
import type { PreconditionMeta } from '../engine/preconditions.ts';
import type { ChildSummary, ParentDirective } from '../subtask/events.ts';
import {
  SETUP_TIMEOUT_MS,
  type AgentSlotName,
  type RunningGitAction,
  type ShellKind,
  type TaskMode,
  type TextId,
  type UndoNote,
  type TurnErrorKind,
} from '../vocabulary.ts';
import type { TaskChartEvent } from './events.ts';

export interface TaskInput {
  id: string;
  mode: TaskMode;
  /** For a subtask: its parent's id, its own name there, and the agent that plans there. */
  parent?: { id: string; name: string; planner: string } | null;
}

/** A subtask's side of the protocol with its parent. */
export interface ParentLink {
  directive: ParentDirective | null;
  receivedSequence: number;
  /** The number of the latest round that the parent has requested, and its instruction until the round opens. */
  roundNumber: number;
  instruction: { text: TextId; projectRequiresApproval: boolean } | null;
  /** The latest summary that was sent, and what goes with the next. */
  summary: ChildSummary | null;
  sentSequence: number;
  notes: TextId[];
  hasUserActed: boolean;
}

/** A turn that ended with an error. It is kept until a turn succeeds, to count the failures in a row. */
interface FailedTurn {
  session: string;
  kind: TurnErrorKind;
  /** The CLI's error message. */
  text: TextId | null;
  resetsAt: number | null;
  continuesByItself: boolean;
  /** The number of failures in a row at `revision`. */
  count: number;
  revision: number;
}

interface LastTurn {
  lastMessage: { session: string; text: TextId } | null;
  error: FailedTurn | null;
}

export interface TaskContext extends Required<TaskInput> {
  /** The first request, until it has been typed or withdrawn. Restart Pair queues it again. */
  request: TextId | null;
  /** True while a Reopen is in progress, which a second Reopen joins. */
  reopening: boolean;
  /** The number of rounds since the user's last prompt or action. */
  unattendedRoundCount: number;
  /** The planner Session whose dispatch was rejected because the Task was not ready, or a note was unread. */
  rejectedPlannerSessionId: string | null;
  deliveryCount: number;
  turns: Record<AgentSlotName, LastTurn>;
  /** The executors that have reached a usage limit in this Task, which are no fallback until `resetsAt`. */
  limitedAgents: { agent: string; resetsAt: number | null }[];
  /** The round that the last switch to a fallback executor interrupted. */
  fallbackRound: string | null;
  /** The last call of `finish`. `text` is its summary. */
  result: { text: TextId; hasCheck: boolean } | null;
  gitAction: RunningGitAction | null;
  /** In the order in which they were undone. */
  undoneRounds: string[];
  undoNotes: UndoNote[];
  /**
   * What changed files while `round` was the current one, or '' without one: `update`, and each round that was undone,
   * redone or integrated. If `isChecked`, they follow an integration that passed the check.
   */
  treeEdits?: { round: string; sources: string[]; isChecked?: boolean };
  /** The Session ids of the shells and of the latest run, oldest first. */
  shells: string[];
  /** How many Sessions of each kind were launched. */
  shellCounts: Record<ShellKind, number>;
  /** The settings at the planner's latest call about subtasks. Queued subtasks start without a call. */
  parallelLimit: number;
  roundLimit: number;
  /** The subtasks' outcomes that the planner was last reminded of. */
  remindedOutcomeIds: string[];
  parentLink: ParentLink;
}

export interface Arguments {
  context: TaskContext;
  event: TaskChartEvent;
}

export const baseSetup = setup({
  types: {
    context: {} as TaskContext,
    input: {} as TaskInput,
    events: {} as TaskChartEvent,
    emitted: {} as Output,
    meta: {} as PreconditionMeta,
  },
  delays: {
    rollbackRetryTimeout: 10 * 60_000,
    /** The setup command enforces `SETUP_TIMEOUT_MS` itself. */
    setupRetryTimeout: SETUP_TIMEOUT_MS + 30_000,
    /** Each Git process enforces its own timeout, and a repeated effect waits for the one that is running. */
    gitActionRetryTimeout: 10 * 60_000,
  },
});
