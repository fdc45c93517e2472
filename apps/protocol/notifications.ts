import * as z from 'zod';
import { EmptyObject } from './fields.ts';

/** What a page sends on the stream: `isActive` is true after input in a focused tab, and false when it loses the focus. */
export const PresenceMessage = z.object({ type: z.literal('presence'), isActive: z.boolean() });
export type PresenceMessage = z.infer<typeof PresenceMessage>;

export const notificationOperations = {
  notificationTest: { summary: 'Run `notifyCommand` with a test message, and wait for its exit', output: EmptyObject },
};
