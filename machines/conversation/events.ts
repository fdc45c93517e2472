import * as z from 'zod';
import { conversation, defineEvent, session } from '../event-schema.ts';
import type { StabilizeMessage, UserEvent, WithDerivedState } from '../events.ts';
import { recordVerdicts } from '../vocabulary.ts';

export const conversationEventSchemas = [
  defineEvent('conversation.seen', { session, conversation, record: z.enum(recordVerdicts), taken: z.boolean() }),
] as const;

export type ConversationChartEvent = WithDerivedState<
  UserEvent | z.infer<(typeof conversationEventSchemas)[number]> | StabilizeMessage
>;
