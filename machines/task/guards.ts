import { assertEvent } from 'xstate';
import { getInitiator, hasUserNote } from '../events.ts';
import {
  isActive,
  listSessionDeliveries,
  isExecutorBusy,
  hasShellEnded,
  hasUnreadNote,
  isDown,
  isLive,
  isOpen,
  isOutstanding,
  isStarting,
  isUserNote,
  isWorktreeUnavailable,
  hasMatchingSlot,
  roundCoversEdits,
} from '../selectors/derived-state.ts';
import { canRetry, hasUnreadMessage } from '../selectors/activity.ts';
import { isStartAtRoundLimit, isSubtaskSettled } from '../selectors/subtasks.ts';
import { isUuid, slotsByMode } from '../vocabulary.ts';
import type { TaskChartEvent } from './events.ts';
import { baseSetup, type Arguments } from './setup.ts';

/**
 * The limit on a Task's outstanding deliveries: more than a user queues by hand, and few enough to list in the page.
 */
const MAX_WAITING_DELIVERIES = 20;

const getProvidedConversation = (event: TaskChartEvent) => ('conversation' in event ? event.conversation : undefined);
const getPreflightResult = (event: TaskChartEvent) => ('preflightResult' in event ? event.preflightResult : undefined);
const getRequestedWorktree = (event: TaskChartEvent) => (event.type === 'create' ? event.worktree : undefined);
const getCaller = (event: TaskChartEvent) => ('caller' in event ? event.caller : undefined);
const getNamedSlot = (event: TaskChartEvent) => event.derived.slots['slot' in event ? event.slot : 'planner'];
const listOwnSlots = ({ context, event }: Arguments) =>
  slotsByMode[context.mode].map((name) => event.derived.slots[name]);

/** An action of the user's, or a prompt in a terminal. */
export const isUserInput = (event: TaskChartEvent): boolean =>
  getInitiator(event) === 'user' || (event.type === 'session.input' && event.key === 'submit');

const isQueueFull = ({ event }: Arguments) =>
  event.derived.deliveries.filter(isOutstanding).length >= MAX_WAITING_DELIVERIES;

export const setupWithGuards = baseSetup.extend({
  guards: {
    // The Task's lifecycle.
    isArchived: ({ event }) => event.derived.archived,
    isNotArchived: ({ event }) => !event.derived.archived,
    isStillClosing: ({ event }) => event.derived.state === 'CLOSING',
    isOpen: ({ event }) => isOpen(event.derived),
    isActive: ({ event }) => isActive(event.derived),
    isClosed: ({ event }) => !isOpen(event.derived),
    isCustom: ({ context }) => context.mode === 'custom',
    isCustomWithAgentOptions: ({ context, event }) =>
      event.type === 'create' &&
      context.mode === 'custom' &&
      ((event.request ?? event.conversation) !== undefined ||
        event.hasExecutor === true ||
        event.approveRounds === true),
    isNotReady: ({ event }) => event.derived.state !== 'READY',
    isPaused: ({ event }) => event.derived.paused,
    isNotPaused: ({ event }) => !event.derived.paused,
    isExecutorBusy: ({ event }) => isExecutorBusy(event.derived),
    isCheckPending: ({ event }) => event.derived.round?.isCollectingArtifacts === true,
    roundCoversEdits: ({ event }) => roundCoversEdits(event.derived),
    joinsReopen: ({ context, event }) => context.reopening && !hasMatchingSlot(event.derived, isDown),

    // The worktree.
    hasWorktree: ({ event }) => event.type === 'delete' && event.hasWorktree,
    hasWorkingDirectory: ({ event }) => getRequestedWorktree(event) !== 'new',
    resumesInNewWorktree: ({ event }) =>
      getRequestedWorktree(event) === 'new' && getProvidedConversation(event) !== undefined,
    isWorktreeUnavailable: ({ event }) =>
      isWorktreeUnavailable(event.derived) || getRequestedWorktree(event) === 'removed',
    isSetupRunning: ({ event }) => event.derived.setup === 'running',
    needsSetup: ({ event }) =>
      event.type === 'worktree.created' ? event.needsSetup : getRequestedWorktree(event) === 'needsSetup',
    namesQueuedInstruction: ({ event }) => {
      const instruction = event.derived.round?.instruction;
      return 'delivery' in event && event.delivery === instruction?.id && instruction.state === 'queued';
    },

    // Slots.
    nothingIsMissing: ({ event }) => !hasMatchingSlot(event.derived, isDown),
    nothingIsStarting: ({ event }) =>
      !hasMatchingSlot(event.derived, (slot) => isStarting(slot) || slot.state === 'LAUNCHING'),
    plannerIsDown: ({ event }) => isDown(event.derived.slots.planner),
    plannerIsNotLive: ({ event }) => !isLive(event.derived.slots.planner),
    executorIsDown: ({ event }) => isDown(event.derived.slots.executor),
    bothTerminalsAreDown: (task) => listOwnSlots(task).every(isDown),
    hasNoEndedTerminal: ({ context, event }) => context.mode !== 'custom' || !hasMatchingSlot(event.derived, isDown),
    oneTerminalIsDown: ({ event }) => hasMatchingSlot(event.derived, isDown),
    roleIsUncertain: ({ event }) => hasMatchingSlot(event.derived, ({ state }) => state === 'ROLE_UNCERTAIN'),
    slotAwaitsInput: ({ event }) => hasMatchingSlot(event.derived, ({ state }) => state === 'AWAITING_INPUT'),
    slotIsOverdue: ({ event }) => hasMatchingSlot(event.derived, ({ state }) => state === 'OVERDUE'),
    slotIsStarting: (task) => listOwnSlots(task).some(({ state }) => state !== 'READY'),
    processesAreGone: (task) =>
      listOwnSlots(task).every(({ state }) => state === 'CLOSED') &&
      task.event.derived.shells.every(hasShellEnded) &&
      task.event.derived.subtasks.every(isSubtaskSettled),
    nothingToRetry: ({ event }) => !slotsByMode.default.some((slot) => canRetry(event.derived, slot)),
    namesNoSlot: ({ event }) => getNamedSlot(event).state === null,
    namedSlotIsNotLive: ({ event }) => !isLive(getNamedSlot(event)),
    namedSlotsRoleIsUncertain: ({ event }) => getNamedSlot(event).state === 'ROLE_UNCERTAIN',
    namedSlotIsReady: ({ event }) => getNamedSlot(event).state === 'READY',
    namedSlotShowsDialog: ({ event }) => getNamedSlot(event).screen === 'dialog',

    // The Conversation.
    conflictIsLatched: ({ event }) => event.derived.conversation.state === 'conflict',
    noConflictIsLatched: ({ event }) => event.derived.conversation.state !== 'conflict',
    isInOwnConversation: ({ event: { derived } }) =>
      derived.conversation.state !== 'conflict' && !derived.conversation.showsOther,
    holdsConversation: ({ event }) => event.derived.conversation.id !== null,
    holdsNoConversation: ({ event }) => event.derived.conversation.id === null,
    hasNothingToResume: ({ event }) =>
      isDown(event.derived.slots.planner) && (getProvidedConversation(event) ?? event.derived.conversation.id) === null,
    uuidIsMalformed: ({ event }) =>
      getProvidedConversation(event) !== undefined && !isUuid(getProvidedConversation(event) ?? ''),
    uuidIsNotOwn: ({ event }) =>
      getProvidedConversation(event) !== undefined &&
      event.derived.conversation.id !== null &&
      getProvidedConversation(event) !== event.derived.conversation.id,
    recordIsMissing: ({ event }) => getPreflightResult(event)?.record === 'missing',
    recordIsAmbiguous: ({ event }) => getPreflightResult(event)?.record === 'ambiguous',
    recordIsUnreadable: ({ event }) => getPreflightResult(event)?.record === 'unreadable',
    recordIsNotPrimary: ({ event }) => getPreflightResult(event)?.record === 'notPrimary',
    recordIsInAnotherDirectory: ({ event }) => getPreflightResult(event)?.record === 'wrongProject',
    uuidIsAnotherTasks: ({ event }) => getPreflightResult(event)?.taken === true,
    directoryHasOrphan: ({ event }) => getPreflightResult(event)?.orphaned === true,
    attestsAnotherSession: ({ event }) => {
      assertEvent(event, 'attest');
      const { planner } = event.derived.slots;
      return !isLive(planner) || event.session !== planner.session || event.generation !== planner.generation;
    },

    // The caller. An event without a `caller` is the user's, and passes these guards.
    callerIsStale: ({ event }) => {
      const claims = getCaller(event);
      if (!claims) return false;
      const slot = event.derived.slots[claims.slot];
      return isDown(slot) || claims.session !== slot.session || claims.generation !== slot.generation;
    },
    callerIsNotPlanner: ({ event }) => (getCaller(event)?.slot ?? 'planner') !== 'planner',
    callerIsNotExecutor: ({ event }) => getCaller(event)?.slot !== 'executor',
    callerIsStillStarting: ({ event }) =>
      getCaller(event) !== undefined && !event.derived.isSubtask && event.derived.slots.planner.state !== 'READY',
    threadIsNotOwn: ({ event }) =>
      getCaller(event) !== undefined &&
      event.derived.conversation.id !== null &&
      getCaller(event)?.thread !== event.derived.conversation.id,

    // Deliveries.
    namesNoDelivery: ({ event }) =>
      !event.derived.deliveries.some(({ id }) => 'delivery' in event && id === event.delivery),
    queueIsFull: isQueueFull,
    noteExceedsQueueLimit: (task) => hasUserNote(task.event) && isQueueFull(task),
    answerExceedsQueueLimit: (task) => getCaller(task.event) === undefined && isQueueFull(task),
    noteIsUnread: ({ event }) => hasUnreadNote(event.derived),
    messageIsUnread: ({ event }) => hasUnreadMessage(event.derived),
    repeatHasNote: ({ event }) => event.type === 'repeated' && hasUserNote(event.attempt),
    // A message is then the user's next prompt, and precedes the deliveries that wait for one.
    awaitsPromptAfterInterrupt: ({ event: { derived } }) => derived.slots.planner.interrupted && !derived.paused,
    promptWasSent: ({ event }) =>
      event.type === 'prompt' && listSessionDeliveries(event.derived, event.slot).length > 0,
    consumesRequest: ({ context, event }) => event.type === 'delivery.consumed' && event.text === context.request,
    passesRoundLimit: ({ context, event }) =>
      'roundLimit' in event && context.unattendedRoundCount >= (event.roundLimit ?? Infinity),
    isPlannerCall: ({ event }) => getCaller(event) !== undefined,
    isUserActivity: ({ context, event }) =>
      context.unattendedRoundCount > 0 &&
      (isUserInput(event) || (event.type === 'subtask.updated' && event.hasUserActed)),

    // Subtasks.
    namesNoSubtask: ({ event }) =>
      !event.derived.subtasks.some(({ name }) => 'subtask' in event && name === event.subtask),
    nextIgnoresNote: ({ event }) => 'next' in event && event.next !== undefined && hasUnreadNote(event.derived),
    isSubtaskStartAtRoundLimit: ({ event }) => isStartAtRoundLimit(event.derived),

    // Consequences of a rejected event.
    wasDispatchRejectedAsEarly: ({ event }) =>
      event.type === 'rejected' &&
      event.attempt.type === 'dispatch' &&
      (event.code === 'TASK_NOT_READY' || event.code === 'USER_NOTE_UNREAD'),
    isReadyNoticeQueued: ({ event }) =>
      event.derived.deliveries.some(({ notice, state }) => notice === 'ready' && state === 'queued'),
    reportWasQueued: ({ event }) => event.type === 'rejected' && 'queued' in event.attempt && event.attempt.queued,
    hasRejectedPlannerEnded: ({ context, event: { derived } }) =>
      context.rejectedPlannerSessionId !== derived.slots.planner.session || isDown(derived.slots.planner),
    isReady: ({ event }) => event.derived.state === 'READY' && !hasUnreadNote(event.derived),
    lastNoteNotifiesPlanner: ({ event }) => {
      assertEvent(event, 'delivery.submitted');
      const [first, ...others] = event.derived.deliveries.filter(isUserNote).filter(isOutstanding);
      const isSubmitted = first?.id === event.delivery && first.state === 'typing';
      return event.derived.state === 'READY' && isSubmitted && others.length === 0;
    },
  },
});
