import { listSessionDeliveries } from '../selectors/derived-state.ts';
import { isCustomTerminal, isPromptScreen } from '../vocabulary.ts';
import { baseSetup, getOwnSlot, type Arguments } from './setup.ts';

export const findRoleDelivery = ({ context, event }: Arguments) =>
  listSessionDeliveries(event.derived, context.slot).find(({ kind }) => kind === 'role');

/**
 * A planner can discard its first prompt, the role, when the user leaves its startup for the list of Conversations.
 * Whichever it opens from there is another Task's, or lacks the role. A planner that resumes was given no first prompt.
 */
const isRoleDiscarded = (slot: Arguments) =>
  getOwnSlot(slot).dialog === 'conversationList' &&
  (slot.context.slot !== 'planner' || slot.event.derived.conversation.id === null);

export const setupWithGuards = baseSetup.extend({
  guards: {
    processIsGone: (slot) => ['none', 'ended', 'failed'].includes(getOwnSlot(slot).process),
    processFailed: (slot) => getOwnSlot(slot).process === 'failed',
    isProcessEnding: (slot) => getOwnSlot(slot).process === 'stopping' || getOwnSlot(slot).process === 'ended',
    plainTerminalRuns: (slot) => getOwnSlot(slot).process === 'running' && isCustomTerminal(slot.context.slot),
    agentRunsWithoutRole: (slot) => getOwnSlot(slot).process === 'running' && getOwnSlot(slot).requiresRoleInput,
    agentRuns: (slot) => getOwnSlot(slot).process === 'running',
    // A role is typed only at a recognised prompt, or at one that the user marked ready.
    startupIsFinished: (slot) =>
      getOwnSlot(slot).requiresRoleInput
        ? findRoleDelivery(slot)?.state === 'submitted' && getOwnSlot(slot).dialog !== 'conversationLocked'
        : isPromptScreen(getOwnSlot(slot).screen),
    roleIsUncertain: (slot) => findRoleDelivery(slot)?.state === 'uncertain' || isRoleDiscarded(slot),
    isRoleInputRequired: (slot) => getOwnSlot(slot).requiresRoleInput,
    showsDialog: (slot) => getOwnSlot(slot).screen === 'dialog',
    dialogIsGone: (slot) => getOwnSlot(slot).screen !== 'dialog',
    conversationIsLocked: (slot) => getOwnSlot(slot).dialog === 'conversationLocked',
  },
});
