/**
 * The protocol between a parent and its child Tasks. The child owns its rounds, and the parent owns the child's
 * lifecycle. Each sends the other its whole state with a `sequence`, so a repeated message is ignored.
 */
import * as z from 'zod';
import { blockerCatalog, type BlockerCode } from '../blocker-catalog.ts';
import { errorCatalog, type ErrorCode } from '../error-catalog.ts';
import { defineEvent, round, subtask, text } from '../event-schema.ts';
import type { EventOf, StabilizeMessage, WithDerivedState } from '../events.ts';
import { checkOutcomes, phases, roundStatuses, type TextId } from '../vocabulary.ts';

/** What a parent requires of a child. */
const parentDirective = z.object({
  lifecycle: z.enum(['open', 'closed', 'archived']),
  /** The subtask is integrated or cancelled. */
  hasEnded: z.boolean(),
  paused: z.boolean(),
  approveRounds: z.boolean(),
  /** A change means that the parent was reopened, which also recovers the child's executor. */
  plannerGeneration: z.number(),
});
export type ParentDirective = z.infer<typeof parentDirective>;

/** What a parent knows of a child. */
const childSummary = z.object({
  /** The `sequence` of the latest directive that the child has applied. */
  directiveSequence: z.number(),
  /** True while it is open, or has processes. */
  isActive: z.boolean(),
  agent: z.string(),
  round: round.nullable(),
  status: z.enum(roundStatuses).nullable(),
  revision: z.number(),
  /** What the round needs the planner for, once its artifacts are complete. */
  outcome: z.enum(['done', 'failed', 'interrupted', 'question', 'needsInstruction']).nullable(),
  questionCount: z.number(),
  check: z.enum(checkOutcomes).nullable(),
  isCollectingArtifacts: z.boolean(),
  phase: z.enum(phases),
  /** Its first blocker that needs the user. */
  blocker: z.enum(Object.keys(blockerCatalog) as BlockerCode[]).nullable(),
  resetsAt: z.number().nullable(),
});
export type ChildSummary = z.infer<typeof childSummary>;

export const subtaskEventSchemas = [
  defineEvent('parent.updated', { sequence: z.number(), directive: parentDirective }),
  /** `roundNumber` counts from 1. The child opens the round once its executor is ready. */
  defineEvent('parent.dispatched', { roundNumber: z.number(), text, projectRequiresApproval: z.boolean() }),
  /** `notes` are the user's texts for the planner. `hasUserActed` resets the count of unattended rounds. */
  defineEvent('subtask.updated', {
    subtask,
    sequence: z.number(),
    summary: childSummary,
    notes: z.array(text),
    hasUserActed: z.boolean(),
  }),
  /** The child Task exists, with its worktree. */
  defineEvent('subtask.created', { subtask }),
  /** The child's worktree has the merged tree. `text` is the next instruction, with a note that says so. */
  defineEvent('subtask.prepared', { subtask, text }),
  /** The effect `createSubtask` or `prepareSubtask` failed. */
  defineEvent('subtask.failed', {
    subtask,
    code: z.enum(Object.keys(errorCatalog) as ErrorCode[]),
    text: text.optional(),
  }),
  defineEvent('subtask.removed', { subtask }),
  /** A message found the child's record missing or unreadable. */
  defineEvent('subtask.lost', { subtask }),
] as const;

/** The events that one Task sends to another. */
export type InterTaskEvent = EventOf<
  'parent.updated' | 'parent.dispatched' | 'subtask.updated' | 'review' | 'cancel' | 'answer'
>;

export interface SubtaskFailure {
  code: ErrorCode;
  text?: TextId;
}

export type SubtaskMessage = { type: 'integration.ended'; failure: SubtaskFailure | null };

export type SubtaskChartEvent = WithDerivedState<
  | EventOf<'reviewSubtask' | 'cancelSubtask' | 'answerSubtask'>
  | Extract<z.infer<(typeof subtaskEventSchemas)[number]>, { subtask: string }>
  | SubtaskMessage
  | StabilizeMessage
>;
