import * as z from 'zod';
import { defineEvent, session, text } from '../event-schema.ts';
import type { WithDerivedState } from '../events.ts';
import { dialogKinds, screenKinds, turnErrorKinds } from '../vocabulary.ts';

const reading = z.object({
  kind: z.enum(screenKinds),
  dialog: z.enum(dialogKinds).optional(),
  rule: z.string(),
  duringTurn: z.literal(true).optional(),
  hasQueuedPrompt: z.literal(true).optional(),
  hasBackgroundCommand: z.literal(true).optional(),
});

const turnError = z.object({
  kind: z.enum(turnErrorKinds),
  /** When a usage limit resets, in epoch milliseconds. */
  resetsAt: z.number().nullable(),
  /** True if the CLI retries the turn without a prompt. */
  continuesByItself: z.boolean(),
});

export const sessionEventSchemas = [
  defineEvent('session.started', {
    session,
    pid: z.number(),
    requiresRoleInput: z.boolean(),
    /** The role was left out of the launch, and is typed with the first delivery. */
    isRoleDeferred: z.boolean().optional(),
    startupSeconds: z.number(),
  }),
  defineEvent('session.failed', { session, text }),
  defineEvent('session.output', { session }),
  /** `titlePrefix` is the start of the UUID in the terminal's title, and `text` is the question that a dialog asks. */
  defineEvent('session.screen', { session, reading, titlePrefix: z.string().nullable(), text: text.optional() }),
  /** `isRecorded` is set on an interrupt that the CLI itself recorded. */
  defineEvent('session.input', {
    session,
    key: z.enum(['submit', 'interrupt']),
    isRecorded: z.literal(true).optional(),
  }),
  defineEvent('session.turnStarted', { session }),
  /** `text` is the agent's last message or, with `error`, the CLI's error message. */
  defineEvent('session.turnEnded', { session, text: text.optional(), error: turnError.optional() }),
  /** The agent called one of Tandem's tools. It is recorded only while a delivery needs it as evidence. */
  defineEvent('session.toolCalled', { session }),
  /** The agent discarded its context, with the prompt that gave it its role. */
  defineEvent('session.contextCleared', { session }),
  /** The Session Host that ran it is gone. */
  defineEvent('session.lost', { session }),
  defineEvent('session.exited', { session, code: z.number().nullable(), signal: z.string().nullable() }),
] as const;

export type SessionMessage =
  | { type: 'session.stop' }
  | { type: 'session.roleDelivered' }
  | { type: 'session.prompted' };

/** A Session depends on no other actor, so it is not sent `stabilize`. */
export type SessionChartEvent = WithDerivedState<z.infer<(typeof sessionEventSchemas)[number]> | SessionMessage>;
