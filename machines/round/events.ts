import * as z from 'zod';
import { defineEvent, round, session } from '../event-schema.ts';
import type { AgentEvent, EventOf, StabilizeMessage, UserEvent, WithDerivedState } from '../events.ts';
import { checkOutcomes } from '../vocabulary.ts';

export const roundEventSchemas = [
  /** `checkSeconds` is the time limit of the Project's check, if it has one. */
  defineEvent('round.captured', { round, checkSeconds: z.number().nullable() }),
  defineEvent('round.checked', { round, outcome: z.enum(checkOutcomes) }),
  /** One of the planner's tool calls begins to wait for a notice. */
  defineEvent('call.waiting', { callId: z.string(), session }),
  /** Its connection closed: the CLI cancelled the call, or the helper process ended. */
  defineEvent('call.closed', { callId: z.string() }),
] as const;

export type RoundMessage =
  | { type: 'capture.requested'; delivery: string }
  | { type: 'instruction.withdrawn' }
  | { type: 'call.answered' };

export type RoundChartEvent = WithDerivedState<
  | UserEvent
  | AgentEvent
  | EventOf<'server.restarted' | 'session.turnEnded' | 'session.input' | 'session.screen'>
  | z.infer<(typeof roundEventSchemas)[number]>
  | RoundMessage
  | StabilizeMessage
>;
