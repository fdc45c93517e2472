import * as z from 'zod';
import { errorCatalog, type ErrorCode } from '../error-catalog.ts';
import { defineEvent, session, text } from '../event-schema.ts';
import type { EventOf, StabilizeMessage, TaskEvent, WithDerivedState } from '../events.ts';
import type { DeliveryRequest } from '../outputs.ts';
import type { ChildSummary } from '../subtask/events.ts';
import type { TextId } from '../vocabulary.ts';

export const taskEventSchemas = [
  defineEvent('worktree.created', { needsSetup: z.boolean() }),
  /** The setup command passed, failed or timed out. One that was stopped has not ended. */
  defineEvent('worktree.setupEnded', {}),
  /** A creation, a rollback or a removal failed. */
  defineEvent('worktree.failed', {}),
  defineEvent('worktree.removed', {}),
  /** `request` is the `text` of the event that started the Git action. `text` is that of its Timeline entry. */
  defineEvent('git.succeeded', {
    request: text,
    text: text.optional(),
    /** Whether `text` is also a message to the planner. */
    isForPlanner: z.boolean().optional(),
    /** Whether it brought commits of the base into the working tree. */
    isUpdated: z.boolean().optional(),
    /** Whether the Project's check has passed on the working tree that it leaves. */
    isChecked: z.boolean().optional(),
  }),
  defineEvent('git.failed', {
    request: text,
    code: z.enum(Object.keys(errorCatalog) as ErrorCode[]),
    text: text.optional(),
  }),
  /** `agent` is the fallback for the executor's `session`, if there is one. */
  defineEvent('fallback.selected', { session, agent: z.string().optional() }),
  defineEvent('server.restarted', {}),
] as const;

export type TaskMessage =
  /** Sent in place of an event that a precondition rejected. */
  | { type: 'rejected'; code: ErrorCode; attempt: TaskEvent }
  /** Sent in place of an event that a precondition ignored. */
  | { type: 'repeated'; attempt: TaskEvent }
  | { type: 'deliver'; order: DeliveryRequest }
  | { type: 'delivery.consumed'; text: TextId | undefined }
  /** A subtask gets an instruction or an answer, which counts toward `roundLimit`. */
  | { type: 'subtask.instructed'; roundLimit: number }
  /** Starts the Git action that integrates `round`. `text` only identifies the run. */
  | { type: 'integrate'; text: TextId; round: string }
  /** Sent to a subtask at the end of each step. */
  | { type: 'summarize'; summary: ChildSummary };

/** The user's actions that a subtask sends itself, to follow its parent. */
export type DirectedEvent = EventOf<'close' | 'reopen' | 'archive' | 'unarchive' | 'pause' | 'unpause'>;

/** The Task receives the events of every chart. `step` turns a `deadline` into the `after` event of one actor. */
export type TaskChartEvent = WithDerivedState<
  Exclude<TaskEvent, { type: 'deadline' }> | TaskMessage | StabilizeMessage
>;
