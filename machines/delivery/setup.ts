/** The context, types and delays of the delivery chart. */
import { setup } from 'xstate';
import type { Output, NumberedDeliveryRequest } from '../outputs.ts';
import type { PreconditionMeta } from '../engine/preconditions.ts';
import { CAPTURE_TIMEOUT_MS, type TypingMode, type Uncertainty } from '../vocabulary.ts';
import type { DeliveryChartEvent } from './events.ts';

export interface DeliveryContext extends NumberedDeliveryRequest {
  mode: TypingMode;
  uncertainty: Uncertainty | null;
  /** Enter did not submit the text, which has been the prompt's draft since. */
  remainsAsDraft: boolean;
  /** The user pressed the submit key while the text was in the prompt. */
  isSubmitKeyPressed: boolean;
  /** The role is typed with the text, because the executor has lost it or the planner has not had it. */
  includesRole: boolean;
  /** The waiting call that it was last given to. */
  callId?: string;
}

/** True if the text was pasted, and the user can still submit it. */
export const isInPrompt = ({ uncertainty, remainsAsDraft }: DeliveryContext): boolean =>
  uncertainty === 'leftToUser' || remainsAsDraft;

export interface Arguments {
  context: DeliveryContext;
  event: DeliveryChartEvent;
}

export const baseSetup = setup({
  types: {
    context: {} as DeliveryContext,
    input: {} as NumberedDeliveryRequest,
    events: {} as DeliveryChartEvent,
    emitted: {} as Output,
    meta: {} as PreconditionMeta,
  },
  delays: {
    captureTimeout: CAPTURE_TIMEOUT_MS,
    /** `submitPrompt` has shorter timeouts of its own. This one covers an effect that never responds. */
    typingTimeout: 60_000,
    /** The effect has a shorter timeout of its own, and can be repeated. */
    returnRetryTimeout: 60_000,
  },
});
