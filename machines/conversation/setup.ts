/** The context, types and delays of the Conversation chart. */
import { setup } from 'xstate';
import type { Output } from '../outputs.ts';
import type { RecordVerdict } from '../vocabulary.ts';
import type { ConversationChartEvent } from './events.ts';

export interface ConversationContext {
  /** The binding, or the reserved target. Once set, it never changes. */
  id: string | null;
  /** Whether `id` has been seen live, which makes it a binding. */
  confirmed: boolean;
  /** The Session that last nominated `id`. */
  lastSeenSessionId: string | null;
  /** The Conversation that caused the conflict. */
  other: string | null;
  because: RecordVerdict | 'taken' | 'noEvidence' | null;
  /** The Session in which the user attested the Conversation. */
  attestedSessionId: string | null;
}

export const baseSetup = setup({
  types: { context: {} as ConversationContext, events: {} as ConversationChartEvent, emitted: {} as Output },
  delays: {
    /**
     * The planner writes its record within a second of its first prompt. A nomination after this timeout still binds.
     */
    nominationTimeout: 20_000,
  },
});
