import { and, not, or } from 'xstate';
import type { BlockerCode } from '../blocker-catalog.ts';
import { isAtUsageLimit } from '../selectors/activity.ts';
import {
  isDown,
  isLive,
  isRoundInProgress,
  listPendingDeliveries,
  type DerivedState,
} from '../selectors/derived-state.ts';
import { isSubtaskNoticeDue } from '../selectors/subtasks.ts';
import { getScreenBlocker } from './screen-rules.ts';
import { baseSetup, isInPrompt, type Arguments, type DeliveryContext } from './setup.ts';

const hasLeftConversation = ({ slot }: DeliveryContext, { conversation }: DerivedState) =>
  slot === 'planner' && (conversation.showsOther || conversation.state === 'conflict');

const isUnsafe = (delivery: DeliveryContext, derived: DerivedState) =>
  ['draft', 'dialog'].includes(derived.slots[delivery.slot].screen) || hasLeftConversation(delivery, derived);

/** The blocker that prevents a queued `delivery` from being typed now, or null if there is none. */
export function getDeliveryBlocker(delivery: DeliveryContext, derived: DerivedState): BlockerCode | null {
  const slot = derived.slots[delivery.slot];
  const pending = listPendingDeliveries(derived, delivery.slot);
  const screenBlocker = getScreenBlocker(slot.screen, delivery.mode);

  if (delivery.kind === 'role' ? !isLive(slot) : slot.state !== 'READY') return 'waitsForStartup';
  if (pending.some(({ state }) => state === 'typing')) return 'waitsForEarlier';
  if (hasLeftConversation(delivery, derived)) return 'otherConversation';
  if (slot.screen === 'loading') return 'waitsForStartup';
  if (delivery.kind === 'instruction' && derived.setup !== null) return 'waitsForSetup';
  if (delivery.kind === 'instruction' && derived.gitAction !== null) return 'waitsForGit';
  if (delivery.mode !== 'automatic') return screenBlocker;
  // A role has no "Send now", so any screen that requires no user action counts as part of the startup.
  if (delivery.kind === 'role') {
    return slot.screen === 'idle' || isUnsafe(delivery, derived) ? screenBlocker : 'waitsForStartup';
  }

  if (derived.paused) return 'paused';
  if (isAtUsageLimit(derived, delivery.slot)) return 'waitsForLimit';
  if (delivery.notice === 'ready' && derived.state !== 'READY') return 'waitsForTask';
  if (pending.find(({ state }) => state === 'queued')?.id !== delivery.id) return 'waitsForEarlier';
  // A turn that the CLI signals ends by itself, whatever its screen shows meanwhile.
  if (slot.screen === 'unknown' && slot.isInTurn) return 'waitsForTurn';
  return screenBlocker ?? (slot.interrupted ? 'waitsForPrompt' : null);
}

const isSessionEnded = ({ context, event: { derived } }: Arguments) =>
  derived.slots[context.slot].generation !== context.generation || isDown(derived.slots[context.slot]);

/** True for the planner's answer to a question that the user has answered too. */
const isSuperseded = ({ by, round, question }: DeliveryContext, { deliveries }: DerivedState) =>
  by === 'planner' &&
  deliveries.some(
    (other) =>
      other.by === 'user' && other.round === round && other.question === question && other.state !== 'withdrawn',
  );

/** The agent has started another turn, or it is the executor and no longer has a round. */
const isContinuationOutdated = ({ slot }: DeliveryContext, derived: DerivedState) =>
  (derived.slots[slot].screen === 'working' && !derived.turnErrors[slot]) ||
  (slot === 'executor' && !isRoundInProgress(derived));

/** True if the delivery's round has left the executor, or if the Revision has changed since a notice was queued. */
const isOutdatedByRound = ({ context, event: { derived } }: Arguments) =>
  (['instruction', 'answer'].includes(context.kind) &&
    !(derived.round?.id === context.round && isRoundInProgress(derived))) ||
  isSuperseded(context, derived) ||
  (context.notice === 'question' && !derived.round?.question) ||
  (context.notice === 'nudge' && Boolean(derived.round?.question)) ||
  (context.notice === 'continue'
    ? isContinuationOutdated(context, derived)
    : context.kind === 'notice' && context.notice !== 'question' && derived.revision !== context.revision) ||
  (context.notice === 'nudge' && !isRoundInProgress(derived));

/** A notice about subtasks lasts while it has an outcome to report. One with a user's note is never outdated. */
function isOutdated(delivery: Arguments): boolean {
  const { notice, kind, outcomeIds } = delivery.context;
  if (notice !== 'subtasks') return isOutdatedByRound(delivery);
  const { derived } = delivery.event;
  const hasOwnOutcome = derived.subtasks.some(({ outcome }) => outcome && outcomeIds?.includes(outcome.id));
  return kind === 'notice' && !hasOwnOutcome && !isSubtaskNoticeDue(derived);
}

/** True if a delivery with the same kind and text is pending for the slot. Notices have no text, so any two match. */
const isPendingAgain = ({ context, event }: Arguments) =>
  listPendingDeliveries(event.derived, context.slot).some(
    ({ kind, text }) => kind === context.kind && text === context.text,
  );

/** Another delivery carries this message's text. */
export const hasPendingCopy = ({ context, event }: Arguments) =>
  listPendingDeliveries(event.derived, context.slot).some(({ id, text }) => id !== context.id && text === context.text);

/** The slot's current screen, if the text is in its prompt. */
const getScreenAfterPaste = ({ context, event }: Arguments) =>
  isInPrompt(context) && !isSessionEnded({ context, event }) ? event.derived.slots[context.slot].screen : undefined;

const canType = ({ context, event }: Arguments) => getDeliveryBlocker(context, event.derived) === null;

export const setupWithGuards = baseSetup.extend({
  guards: {
    canType,
    canReturnToCall: ({ context, event: { derived } }) =>
      derived.waitingCallId !== null &&
      context.notice !== undefined &&
      listPendingDeliveries(derived, 'planner').every(({ state }) => state === 'queued') &&
      listPendingDeliveries(derived, 'planner')[0]?.id === context.id,
    isReceivedByCall: ({ context, event }) =>
      event.type === 'delivery.returned' && event.callId === context.callId && event.isReceived,
    namesOwnCall: ({ context, event }) => event.type === 'delivery.returned' && event.callId === context.callId,
    isCallAborted: (delivery) => isSessionEnded(delivery) || delivery.event.derived.slots.planner.interrupted,
    canTypeInstruction: (delivery) => delivery.context.kind === 'instruction' && canType(delivery),
    isSessionEnded,
    isOutdated,
    isInstruction: ({ context }) => context.kind === 'instruction',
    isRole: ({ context }) => context.kind === 'role',
    isUnsafe: ({ context, event }) => isUnsafe(context, event.derived),
    slotIsNotReady: ({ context, event }) => event.derived.slots[context.slot].state !== 'READY',
    slotIsDown: ({ context, event }) => isDown(event.derived.slots[context.slot]),
    isPendingAgain,
    // A Custom Terminal's only message is its Custom Prompt, which each new Session is offered anyway.
    isPlannerMessage: ({ context }) => context.kind === 'message' && context.slot === 'planner',
    // Restart Pair queues a copy of the first request, which leaves nothing to offer.
    outlivesSession: and(['isPlannerMessage', not(hasPendingCopy)]),
    endsWithSession: and(['isSessionEnded', not('outlivesSession')]),
    isUserAnswer: ({ context }) => context.by === 'user',
    isObsoleteUserAnswer: and(['isUserAnswer', or(['isSessionEnded', 'isOutdated'])]),
    isObsolete: or(['endsWithSession', 'isOutdated', 'isPendingAgain']),
    // Only an automatic delivery starts at an idle prompt, so only then is a later turn evidence of its submission.
    leavesDraft: ({ context, event }) =>
      event.type === 'delivery.uncertain' &&
      event.because === 'noEvidence' &&
      context.mode === 'automatic' &&
      event.derived.slots[context.slot].screen === 'draft',
    isSubmitKeyPressed: ({ context }) => context.isSubmitKeyPressed,
    awaitsSubmitKey: ({ context }) => !context.isSubmitKeyPressed,
    userPressedEnter: (delivery) => getScreenAfterPaste(delivery) === 'working',
    // Once the prompt has been empty, a running turn is no evidence that this text was submitted.
    isPasteCleared: (delivery) => getScreenAfterPaste(delivery) === 'idle',
    isNotWaiting: () => true,
  },
});
