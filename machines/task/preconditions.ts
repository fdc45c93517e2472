import { rejectWhen, ignoreWhen } from '../engine/preconditions.ts';
import { taskSetup } from './actions.ts';

const requireUnarchived = rejectWhen('isArchived', 'TASK_ARCHIVED');
export const requireOpen = [requireUnarchived, rejectWhen('isClosed', 'TASK_CLOSED')] as const;
const requireDefaultMode = rejectWhen('isCustom', 'TASK_CUSTOM');
const requireWorkingDirectory = rejectWhen('isWorktreeUnavailable', 'WORKTREE_REMOVED');
const requireNoConflict = rejectWhen('conflictIsLatched', 'CONVERSATION_CONFLICT');
const requireNoWriter = [
  rejectWhen('isSetupRunning', 'SETUP_RUNNING'),
  rejectWhen('isExecutorBusy', 'EXECUTOR_BUSY'),
] as const;
/** A round's capture and its check must not see files that a Git action is writing. */
const requireIdleDirectory = [...requireNoWriter, rejectWhen('isCheckPending', 'CHECK_RUNNING')] as const;
const requireWritableFiles = [requireUnarchived, requireWorkingDirectory, ...requireIdleDirectory] as const;
const requireQueueCapacity = rejectWhen('queueIsFull', 'DELIVERY_QUEUE_FULL');
const requireMessageToPlanner = [
  ...requireOpen,
  requireDefaultMode,
  requireNoConflict,
  rejectWhen('plannerIsDown', 'SLOT_NOT_LIVE'),
  requireQueueCapacity,
] as const;
const requireNoteCapacity = rejectWhen('noteExceedsQueueLimit', 'DELIVERY_QUEUE_FULL');

const requireOwnUuid = [
  rejectWhen('uuidIsMalformed', 'CONVERSATION_INVALID'),
  rejectWhen('uuidIsNotOwn', 'CONVERSATION_MISMATCH'),
] as const;

const requireValidRecord = [
  rejectWhen('recordIsMissing', 'CONVERSATION_NOT_FOUND'),
  rejectWhen('recordIsAmbiguous', 'CONVERSATION_AMBIGUOUS'),
  rejectWhen('recordIsUnreadable', 'CONVERSATION_UNREADABLE'),
  rejectWhen('recordIsNotPrimary', 'CONVERSATION_NOT_PRIMARY'),
  rejectWhen('recordIsInAnotherDirectory', 'CONVERSATION_WRONG_PROJECT'),
] as const;

const requireNoOrphan = rejectWhen('directoryHasOrphan', 'SESSION_ORPHANED');
const requireResumable = [
  ...requireValidRecord,
  rejectWhen('uuidIsAnotherTasks', 'CONVERSATION_TAKEN'),
  requireNoOrphan,
] as const;

const requireCurrentCaller = [...requireOpen, requireDefaultMode, rejectWhen('callerIsStale', 'CLAIMS_STALE')] as const;
const requirePlanner = [...requireCurrentCaller, rejectWhen('callerIsNotPlanner', 'CLAIMS_WRONG_SLOT')] as const;
const requireOwnThread = rejectWhen('threadIsNotOwn', 'CONVERSATION_MISMATCH');

const requireReadyPlanner = [
  ...requirePlanner,
  requireNoConflict,
  requireOwnThread,
  rejectWhen('callerIsStillStarting', 'TASK_NOT_READY'),
] as const;
const requireKnownSubtask = rejectWhen('namesNoSubtask', 'ROUND_NOT_FOUND');

const requireLiveSlot = [
  ...requireOpen,
  rejectWhen('namesNoSlot', 'SLOT_NOT_FOUND'),
  rejectWhen('namedSlotIsNotLive', 'SLOT_NOT_LIVE'),
] as const;
const requireKnownDelivery = [...requireOpen, rejectWhen('namesNoDelivery', 'DELIVERY_NOT_FOUND')] as const;

/** The preconditions of each action, in the order in which they are checked. */
export const preconditions = taskSetup.createStateConfig({
  description: 'What each action needs. The first guard that holds refuses it.',
  on: {
    create: [
      rejectWhen('isCustomWithAgentOptions', 'TASK_CUSTOM'),
      rejectWhen('resumesInNewWorktree', 'CONVERSATION_WRONG_PROJECT'),
      requireWorkingDirectory,
      rejectWhen('uuidIsMalformed', 'CONVERSATION_INVALID'),
      ...requireResumable,
    ],
    close: [requireUnarchived, ignoreWhen('isClosed')],
    reopen: [
      requireUnarchived,
      requireDefaultMode,
      requireWorkingDirectory,
      requireNoConflict,
      ...requireOwnUuid,
      ignoreWhen('joinsReopen'),
      rejectWhen('nothingIsMissing', 'NOTHING_TO_RECOVER'),
      rejectWhen('hasNothingToResume', 'CONVERSATION_REQUIRED'),
      ...requireResumable,
    ],
    continue: [
      ...requireOpen,
      requireDefaultMode,
      rejectWhen('roleIsUncertain', 'ROLE_UNCERTAIN'),
      rejectWhen('nothingIsStarting', 'NOTHING_TO_CONTINUE'),
    ],
    restart: [
      requireUnarchived,
      requireWorkingDirectory,
      requireNoConflict,
      rejectWhen('holdsConversation', 'RESTART_BOUND'),
    ],
    restartEnded: [...requireOpen, rejectWhen('hasNoEndedTerminal', 'NO_ENDED_TERMINAL')],
    return: [
      requireUnarchived,
      requireDefaultMode,
      requireWorkingDirectory,
      rejectWhen('isInOwnConversation', 'NO_CONFLICT'),
      ...requireValidRecord,
      requireNoOrphan,
    ],
    handOver: [
      requireUnarchived,
      requireDefaultMode,
      requireWorkingDirectory,
      rejectWhen('noConflictIsLatched', 'NO_CONFLICT'),
      ...requireResumable,
    ],
    archive: requireUnarchived,
    unarchive: rejectWhen('isNotArchived', 'TASK_NOT_ARCHIVED'),
    delete: [
      rejectWhen('isNotArchived', 'TASK_NOT_ARCHIVED'),
      rejectWhen('isStillClosing', 'TASK_CLOSING'),
      rejectWhen('hasWorktree', 'WORKTREE_PRESENT'),
    ],
    commit: requireNoWriter,
    merge: requireNoWriter,
    pullRequest: requireNoWriter,
    update: requireWritableFiles,
    resolve: [...requireMessageToPlanner, ...requireIdleDirectory],
    undo: [
      requireDefaultMode,
      rejectWhen('callerIsStale', 'CLAIMS_STALE'),
      rejectWhen('callerIsNotPlanner', 'CLAIMS_WRONG_SLOT'),
      requireOwnThread,
      ...requireWritableFiles,
    ],
    redo: [requireDefaultMode, ...requireWritableFiles],
    receiveMerge: rejectWhen('roundCoversEdits', 'DIRECTORY_BUSY'),
    removeWorktree: rejectWhen('isActive', 'WORKTREE_IN_USE'),
    comment: requireDefaultMode,
    pause: [requireUnarchived, ignoreWhen('isPaused')],
    unpause: [requireUnarchived, ignoreWhen('isNotPaused')],
    replaceExecutor: [...requireOpen, requireDefaultMode],
    attest: [
      ...requireOpen,
      requireDefaultMode,
      rejectWhen('attestsAnotherSession', 'CLAIMS_STALE'),
      requireNoConflict,
      ...requireOwnUuid,
      rejectWhen('holdsNoConversation', 'CONVERSATION_REQUIRED'),
    ],

    markReady: [
      ...requireLiveSlot,
      rejectWhen('namedSlotsRoleIsUncertain', 'ROLE_UNCERTAIN'),
      rejectWhen('namedSlotIsReady', 'NOTHING_TO_CONTINUE'),
      rejectWhen('namedSlotShowsDialog', 'SLOT_BLOCKED'),
    ],
    prompt: [...requireLiveSlot, ignoreWhen('promptWasSent')],
    say: requireMessageToPlanner,
    tell: [...requireOpen, requireDefaultMode, requireNoConflict, rejectWhen('plannerIsNotLive', 'SLOT_NOT_LIVE')],
    nudge: [...requireOpen, requireDefaultMode],
    setApproval: [requireUnarchived, requireDefaultMode],
    accept: [...requireOpen, requireDefaultMode],
    reject: [...requireOpen, requireDefaultMode, requireNoteCapacity],
    retry: [...requireOpen, rejectWhen('nothingToRetry', 'NOTHING_TO_RETRY')],
    sendNow: requireKnownDelivery,
    withdraw: requireKnownDelivery,
    resend: requireKnownDelivery,

    read: requireCurrentCaller,
    dispatch: [
      ...requirePlanner,
      requireNoConflict,
      requireOwnThread,
      rejectWhen('isNotReady', 'TASK_NOT_READY'),
      rejectWhen('noteIsUnread', 'USER_NOTE_UNREAD'),
    ],
    review: [...requireReadyPlanner, requireNoteCapacity],
    cancel: [...requirePlanner, requireOwnThread, requireNoteCapacity],
    finish: [...requireReadyPlanner, rejectWhen('messageIsUnread', 'USER_MESSAGE_UNREAD')],
    report: [...requireCurrentCaller, rejectWhen('callerIsNotExecutor', 'CLAIMS_WRONG_SLOT')],
    ask: [...requireCurrentCaller, rejectWhen('callerIsNotExecutor', 'CLAIMS_WRONG_SLOT')],
    answer: [...requirePlanner, requireOwnThread, rejectWhen('answerExceedsQueueLimit', 'DELIVERY_QUEUE_FULL')],
    delegate: [...requireReadyPlanner, rejectWhen('noteIsUnread', 'USER_NOTE_UNREAD')],
    reviewSubtask: [...requireReadyPlanner, rejectWhen('nextIgnoresNote', 'USER_NOTE_UNREAD'), requireKnownSubtask],
    cancelSubtask: [...requirePlanner, requireOwnThread, requireNoteCapacity, requireKnownSubtask],
    answerSubtask: [...requirePlanner, requireOwnThread, requireKnownSubtask],
  },
});
