import * as z from 'zod';
import { defineEvent, delivery } from '../event-schema.ts';
import type { StabilizeMessage, UserEvent, WithDerivedState } from '../events.ts';
import { uncertainties } from '../vocabulary.ts';

export const deliveryEventSchemas = [
  defineEvent('delivery.captured', { delivery }),
  defineEvent('delivery.submitted', { delivery }),
  defineEvent('delivery.notTyped', { delivery }),
  defineEvent('delivery.uncertain', { delivery, because: z.enum(uncertainties) }),
  /** `isReceived` is true if the waiting call `callId` returned the notice. */
  defineEvent('delivery.returned', { delivery, callId: z.string(), isReceived: z.boolean() }),
] as const;

export type DeliveryMessage =
  | { type: 'delivery.userConfirmed' }
  | { type: 'delivery.acknowledged' }
  | { type: 'delivery.submitKeyPressed' }
  /** The agent started a turn or called a tool. */
  | { type: 'delivery.agentActive' };

export type DeliveryChartEvent = WithDerivedState<
  | Extract<UserEvent, { delivery: string }>
  | z.infer<(typeof deliveryEventSchemas)[number]>
  | DeliveryMessage
  | StabilizeMessage
>;
