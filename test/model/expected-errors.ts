/**
 * The expected error code of each action. The charts list guards by action; this file lists conditions by error
 * code, over the reference model. If several conditions hold, any of their codes is correct.
 */
import { gitActionTypes } from '#machines/events';
import { isPending } from '#machines/selectors/derived-state';
import { isUuid } from '#machines/vocabulary';
import { exchangeErrors, exchangeNoOpPredicates, hasOpenQuestion } from './exchange.ts';
import { getExpectedSlotState, getExpectedTaskState } from './expected-state.ts';
import {
  isVerdictPending,
  findDelivery,
  hasUnreadNote,
  isDown,
  isLive,
  isWithExecutor,
  isShowingOtherConversation,
  listSlots,
  findActiveProcess,
} from './model-state.ts';
import { shellErrors, shellNoOpPredicates } from './shell-model.ts';
import { getTurnError } from './turn-model.ts';

const roundEventTypes = ['report', 'review', 'cancel'];
export const subtaskEventTypes = ['delegate', 'reviewSubtask', 'cancelSubtask', 'answerSubtask'];
const toolEventTypes = [
  ...subtaskEventTypes,
  'read',
  'dispatch',
  'finish',
  'ask',
  'answer',
  'accept',
  'reject',
  ...roundEventTypes,
];
const fileActionTypes = ['undo', 'redo', 'update', 'resolve'];
const deliveryEventTypes = ['sendNow', 'withdraw', 'resend'];
const resumeEventTypes = ['create', 'reopen', 'return', 'handOver'];
const defaultModeEventTypes = ['continue', 'replaceExecutor', 'attest', 'say', 'tell', 'nudge', ...toolEventTypes];
const openEventTypes = [
  ...defaultModeEventTypes,
  ...deliveryEventTypes,
  'resolve',
  'markReady',
  'restartEnded',
  'prompt',
  'retry',
  'openShell',
  'startRun',
];
const unarchivedEventTypes = [
  'setApproval',
  'close',
  'reopen',
  'restart',
  'return',
  'handOver',
  'archive',
  'pause',
  'unpause',
];

const hasDownSlot = (modelState) => listSlots(modelState).some((slot) => isDown(modelState, slot));
const isJoiningReopen = (modelState, { type }) => type === 'reopen' && modelState.reopening && !hasDownSlot(modelState);
const matchPreflight = (predicate) => (modelState, event) =>
  predicate(event.preflightResult) && !isJoiningReopen(modelState, event);

export const getRequestedStatus = ({ type, status, verdict }) =>
  (status ?? verdict ?? (type === 'cancel' ? 'cancelled' : 'sent')).toUpperCase().replace('-', '_');
const findNamedRound = (modelState, event) =>
  [modelState.round, modelState.previousRound].find((round) => round?.id === event.round);
const isRepeatedStatus = (modelState, event) =>
  findNamedRound(modelState, event)?.statusHistory.includes(getRequestedStatus(event)) ?? false;
const matchNewStatus = (predicate) => (modelState, event) =>
  !isRepeatedStatus(modelState, event) && predicate(modelState, event);

const statusesBefore = {
  WORKING: ['SENT'],
  DONE: ['SENT', 'WORKING'],
  FAILED: ['SENT', 'WORKING'],
  REVIEWING: ['DONE'],
  APPROVED: ['DONE', 'REVIEWING'],
  CHANGES_REQUESTED: ['DONE', 'REVIEWING'],
  CANCELLED: ['SENT', 'WORKING', 'DONE', 'REVIEWING'],
};
export const canFollow = (status, before) => statusesBefore[status].includes(before);

const listPendingDeliveries = ({ derived }, slot) =>
  derived.deliveries.filter((candidate) => candidate.slot === slot && isPending(candidate));

/** Applies `predicate` to the delivery that the event names. False if that delivery does not exist. */
const matchDelivery = (predicate) => (modelState, event) => {
  const actor = modelState.system.actors[`delivery:${event.delivery}`];
  if (!actor) return false;
  const isQueued = 'queued' in actor.since;
  const isFlagged = 'uncertain.flagged' in actor.since || 'unsent' in actor.since;
  const isOpenToUser = isQueued || (event.type === 'withdraw' && isFlagged);
  return predicate(modelState, { ...actor.context, isOpenToUser });
};

function isOutdated(modelState, { slot, kind, notice, round, revision }) {
  if (notice === 'continue') {
    const isInNewTurn =
      findActiveProcess(modelState, slot)?.screen === 'working' && !modelState.derived.turnErrors[slot];
    return isInNewTurn || (slot === 'executor' && !isWithExecutor(modelState));
  }
  if (notice === 'question') return !hasOpenQuestion(modelState);
  if (notice === 'nudge' && hasOpenQuestion(modelState)) return true;
  if (kind === 'instruction' || kind === 'answer') return round !== modelState.round?.id || !isWithExecutor(modelState);
  return kind === 'notice' && (revision !== modelState.revision || (notice === 'nudge' && !isWithExecutor(modelState)));
}

const isQueueFull = ({ derived }) =>
  derived.deliveries.filter((candidate) => isPending(candidate) || candidate.isOffered).length >= 20;

const hasOutcome = (modelState) =>
  hasOpenQuestion(modelState) ||
  isVerdictPending(modelState) ||
  modelState.round?.status === 'FAILED' ||
  (modelState.round?.interrupted && modelState.round.status !== 'CANCELLED');

const isExecutorBusy = (modelState) =>
  isWithExecutor(modelState) ||
  (modelState.round?.status === 'CANCELLED' &&
    getExpectedSlotState(modelState, 'executor') === 'READY' &&
    ['working', 'dialog'].includes(findActiveProcess(modelState, 'executor').screen));

const isCallerStale = (modelState, { caller }) =>
  caller && findActiveProcess(modelState, caller.slot)?.session !== caller.session;

/** In priority order: the first match overrides all later conditions, so an archived Task always gives TASK_ARCHIVED. */
const priorityErrors = [
  ['TASK_ARCHIVED', [...unarchivedEventTypes, ...openEventTypes], ({ lifecycle }) => lifecycle === 'archived'],
  ['TASK_CLOSED', openEventTypes, ({ lifecycle }) => lifecycle === 'closed'],
  [
    'TASK_CUSTOM',
    [...defaultModeEventTypes, 'reopen', 'return', 'handOver', 'comment', 'setApproval'],
    ({ mode }) => mode === 'custom',
  ],
  [
    'TASK_CUSTOM',
    ['create'],
    ({ mode }, { request, conversation, hasExecutor }) => mode === 'custom' && (request || conversation || hasExecutor),
  ],
  ['CONVERSATION_WRONG_PROJECT', ['create'], (_, { worktree, conversation }) => worktree === 'new' && conversation],
  ['WORKTREE_REMOVED', ['create'], (_, { worktree }) => worktree === 'removed'],
  [
    'WORKTREE_REMOVED',
    ['reopen', 'restart', 'return', 'handOver', 'commit', 'merge', 'pullRequest'],
    ({ isRemovingWorktree }) => isRemovingWorktree,
  ],
  ['WORKTREE_REMOVED', ['reopen', 'restart', 'return', 'handOver'], ({ worktreeRemoved }) => worktreeRemoved],
  ['SLOT_NOT_FOUND', ['markReady', 'prompt'], (modelState, { slot }) => !listSlots(modelState).includes(slot)],
  ['CLAIMS_STALE', toolEventTypes, isCallerStale],
  [
    'CLAIMS_STALE',
    ['attest'],
    (modelState, { session }) =>
      !isLive(modelState, 'planner') || findActiveProcess(modelState, 'planner').session !== session,
  ],
  ['CLAIMS_WRONG_SLOT', ['report', 'ask'], (_, { caller }) => caller.slot === 'planner'],
  [
    'CLAIMS_WRONG_SLOT',
    ['answer', 'dispatch', 'finish', 'review', 'cancel', ...subtaskEventTypes],
    (_, { caller }) => caller?.slot === 'executor',
  ],
  [
    'CONVERSATION_CONFLICT',
    ['reopen', 'restart', 'dispatch', 'finish', 'review', 'attest', 'say', 'tell', 'delegate', 'reviewSubtask'],
    ({ conflict }) => conflict,
  ],
  ['DELIVERY_QUEUE_FULL', ['answer'], (modelState, { caller }) => !caller && isQueueFull(modelState)],
  [
    'DELIVERY_QUEUE_FULL',
    ['review', 'cancel', 'reject'],
    (modelState, { hasNote }) => hasNote && isQueueFull(modelState),
  ],
  [
    'ROLE_UNCERTAIN',
    ['continue'],
    (modelState) => listSlots(modelState).some((slot) => findActiveProcess(modelState, slot)?.role === 'uncertain'),
  ],
  [
    'ROLE_UNCERTAIN',
    ['markReady'],
    (modelState, { slot }) => findActiveProcess(modelState, slot)?.role === 'uncertain',
  ],
  [
    'DELIVERY_ROLE',
    ['sendNow', 'withdraw'],
    matchDelivery((_, { kind, isOpenToUser }) => kind === 'role' && isOpenToUser),
  ],
  [
    'ROUND_NOT_YOURS',
    ['report', 'ask'],
    (modelState, event) =>
      findNamedRound(modelState, event) && findNamedRound(modelState, event).executor !== event.caller.session,
  ],
];

const hasFileActionError = (modelState, event) =>
  otherErrorsByType[event.type].some(
    ({ code, predicate }) => !['NOTHING_TO_REDO', 'GIT_ACTION_RUNNING'].includes(code) && predicate(modelState, event),
  );

const otherErrors = [
  ...exchangeErrors,
  ...shellErrors,
  ['TASK_NOT_ARCHIVED', ['unarchive', 'delete'], ({ lifecycle }) => lifecycle !== 'archived'],
  ['TASK_CLOSING', ['delete'], (modelState) => getExpectedTaskState(modelState) !== 'ARCHIVED'],
  ['SETUP_RUNNING', gitActionTypes, ({ isSetupPending, lifecycle }) => isSetupPending && lifecycle === 'open'],
  ['EXECUTOR_BUSY', gitActionTypes, isExecutorBusy],
  ['CHECK_RUNNING', fileActionTypes, ({ derived }) => derived.round?.isCollectingArtifacts],
  ['TASK_ARCHIVED', fileActionTypes, ({ lifecycle }) => lifecycle === 'archived'],
  ['WORKTREE_REMOVED', fileActionTypes, (modelState) => modelState.isRemovingWorktree || modelState.worktreeRemoved],
  ['TASK_CUSTOM', ['undo', 'redo', 'resolve'], ({ mode }) => mode === 'custom'],
  ['CONVERSATION_CONFLICT', ['resolve'], ({ conflict }) => conflict],
  ['CLAIMS_STALE', ['undo'], isCallerStale],
  ['CLAIMS_WRONG_SLOT', ['undo'], (_, { caller }) => caller && caller.slot !== 'planner'],
  [
    'CONVERSATION_MISMATCH',
    ['undo'],
    ({ conversation }, { caller }) => caller && conversation && caller.thread !== conversation,
  ],
  ['ROUND_UNDONE', ['undo'], ({ undoneRounds }, { round }) => undoneRounds.includes(round)],
  [
    'NOTHING_TO_REDO',
    ['redo'],
    (modelState, event) => !modelState.undoneRounds.includes(event.round) && !hasFileActionError(modelState, event),
  ],
  [
    'DIRECTORY_BUSY',
    ['receiveMerge'],
    (modelState) =>
      modelState.lifecycle === 'open' &&
      (isExecutorBusy(modelState) || isVerdictPending(modelState) || modelState.derived.round?.isCollectingArtifacts),
  ],
  [
    'WORKTREE_IN_USE',
    ['removeWorktree'],
    ({ lifecycle, processes, shells }) => lifecycle === 'open' || processes.length + shells.length > 0,
  ],
  [
    'SETUP_RUNNING',
    ['sendNow'],
    matchDelivery(
      ({ isSetupPending }, { kind, isOpenToUser }) => isSetupPending && kind === 'instruction' && isOpenToUser,
    ),
  ],
  ['GIT_ACTION_RUNNING', [...gitActionTypes, 'removeWorktree', 'delete'], ({ gitAction }) => gitAction !== null],
  [
    'GIT_ACTION_RUNNING',
    ['sendNow'],
    matchDelivery(({ gitAction }, { kind, isOpenToUser }) => gitAction && kind === 'instruction' && isOpenToUser),
  ],
  ['WORKTREE_PRESENT', ['delete'], (_, { hasWorktree }) => hasWorktree],

  ['NOTHING_TO_RECOVER', ['reopen'], (modelState) => !hasDownSlot(modelState) && !modelState.reopening],
  ['NO_ENDED_TERMINAL', ['restartEnded'], (modelState) => modelState.mode !== 'custom' || !hasDownSlot(modelState)],
  ['RESTART_BOUND', ['restart'], ({ conversation }) => conversation !== null],
  ['NO_CONFLICT', ['return'], (modelState) => !modelState.conflict && !isShowingOtherConversation(modelState)],
  ['NO_CONFLICT', ['handOver'], ({ conflict }) => !conflict],
  [
    'CONVERSATION_INVALID',
    ['create', 'reopen', 'attest'],
    (_, { conversation: id }) => id !== undefined && !isUuid(id),
  ],
  [
    'CONVERSATION_MISMATCH',
    ['reopen', 'attest'],
    (modelState, { conversation: id = '' }) =>
      isUuid(id) && modelState.conversation !== null && id !== modelState.conversation,
  ],
  [
    'CONVERSATION_REQUIRED',
    ['reopen'],
    (modelState, event) => isDown(modelState, 'planner') && !modelState.conversation && !event.conversation,
  ],
  ['CONVERSATION_REQUIRED', ['attest'], ({ conversation }) => conversation === null],
  ['CONVERSATION_NOT_FOUND', resumeEventTypes, matchPreflight(({ record }) => record === 'missing')],
  ['CONVERSATION_AMBIGUOUS', resumeEventTypes, matchPreflight(({ record }) => record === 'ambiguous')],
  ['CONVERSATION_UNREADABLE', resumeEventTypes, matchPreflight(({ record }) => record === 'unreadable')],
  ['CONVERSATION_NOT_PRIMARY', resumeEventTypes, matchPreflight(({ record }) => record === 'notPrimary')],
  ['CONVERSATION_WRONG_PROJECT', resumeEventTypes, matchPreflight(({ record }) => record === 'wrongProject')],
  ['CONVERSATION_TAKEN', resumeEventTypes, matchPreflight(({ taken }) => taken)],
  ['SESSION_ORPHANED', resumeEventTypes, matchPreflight(({ orphaned }) => orphaned)],

  [
    'NOTHING_TO_CONTINUE',
    ['continue'],
    (modelState) =>
      listSlots(modelState).every(
        (slot) => isDown(modelState, slot) || getExpectedSlotState(modelState, slot) === 'READY',
      ),
  ],
  [
    'NOTHING_TO_CONTINUE',
    ['markReady'],
    (modelState, { slot }) => findActiveProcess(modelState, slot)?.isStartupComplete,
  ],
  ['SLOT_BLOCKED', ['markReady'], (modelState, { slot }) => findActiveProcess(modelState, slot)?.screen === 'dialog'],
  ['SLOT_NOT_LIVE', ['markReady', 'prompt'], (modelState, { slot }) => !isLive(modelState, slot)],
  ['SLOT_NOT_LIVE', ['say', 'resolve'], (modelState) => isDown(modelState, 'planner')],
  ['SLOT_NOT_LIVE', ['tell'], (modelState) => !isLive(modelState, 'planner')],

  [
    'CONVERSATION_MISMATCH',
    ['answer', 'dispatch', 'finish', 'review', 'cancel', ...subtaskEventTypes],
    ({ conversation }, { caller }) => caller?.slot === 'planner' && conversation && caller.thread !== conversation,
  ],
  ['TASK_NOT_READY', ['dispatch'], (modelState) => getExpectedTaskState(modelState) !== 'READY'],
  [
    'TASK_NOT_READY',
    ['review', 'finish', 'delegate', 'reviewSubtask'],
    (modelState, { caller }) => caller && !findActiveProcess(modelState, 'planner')?.isStartupComplete,
  ],

  ['USER_NOTE_UNREAD', ['dispatch', 'delegate', 'reviewSubtask'], hasUnreadNote],
  ['DELIVERY_QUEUE_FULL', ['cancelSubtask'], isQueueFull],
  ['ROUND_OPEN', ['dispatch'], (modelState) => isWithExecutor(modelState) || isVerdictPending(modelState)],
  ['ROUND_STALE', roundEventTypes, matchNewStatus((modelState, { round }) => round !== modelState.round?.id)],
  [
    'REVISION_STALE',
    roundEventTypes,
    matchNewStatus((modelState, { revision = modelState.revision }) => revision !== modelState.revision),
  ],
  [
    'ROUND_TRANSITION',
    roundEventTypes,
    matchNewStatus(({ round }, event) => round && !canFollow(getRequestedStatus(event), round.status)),
  ],
  [
    'NOTHING_TO_TELL',
    ['tell'],
    (modelState) => !hasOutcome(modelState) || modelState.derived.round.isCollectingArtifacts,
  ],
  ['NOTHING_TO_TELL', ['nudge'], (modelState) => !isWithExecutor(modelState) || !modelState.round.hasReachedExecutor],

  [
    'NOTHING_TO_RETRY',
    ['retry'],
    (modelState) => !listSlots(modelState).some((slot) => getTurnError(modelState, slot)),
  ],
  [
    'USER_MESSAGE_UNREAD',
    ['finish'],
    (modelState) =>
      hasUnreadNote(modelState) || listPendingDeliveries(modelState, 'planner').some(({ kind }) => kind === 'message'),
  ],
  ['ROUND_STALE', ['finish'], (modelState, { round }) => round !== undefined && round !== modelState.round?.id],
  [
    'ROUND_OPEN',
    ['finish'],
    (modelState, { round }) =>
      ['SENT', 'WORKING'].includes(modelState.round?.status) || (isVerdictPending(modelState) && round === undefined),
  ],
  [
    'ROUND_TRANSITION',
    ['finish'],
    (modelState, { round }) =>
      round !== undefined && ['CHANGES_REQUESTED', 'FAILED', 'CANCELLED'].includes(modelState.round?.status),
  ],

  ['DELIVERY_QUEUE_FULL', ['say', 'resolve'], isQueueFull],
  ['DELIVERY_NOT_FOUND', deliveryEventTypes, (modelState, { delivery }) => !findDelivery(modelState, delivery)],
  ['DELIVERY_NOT_WAITING', ['sendNow', 'withdraw'], matchDelivery((_, { isOpenToUser }) => !isOpenToUser)],
  [
    'TASK_NOT_READY',
    ['sendNow'],
    matchDelivery((modelState, { slot }) => !findActiveProcess(modelState, slot)?.isStartupComplete),
  ],
  [
    'DELIVERY_UNSAFE',
    ['sendNow'],
    matchDelivery(
      (modelState, { slot }) =>
        ['dialog', 'draft'].includes(findActiveProcess(modelState, slot)?.screen) ||
        (slot === 'planner' && (modelState.conflict || isShowingOtherConversation(modelState))),
    ),
  ],
  ['ROLE_UNCERTAIN', ['resend'], matchDelivery((_, { kind }) => kind === 'role')],
  ['ROUND_STALE', ['resend'], matchDelivery(isOutdated)],
  ['SLOT_NOT_LIVE', ['resend'], matchDelivery((modelState, { slot }) => isDown(modelState, slot))],
  [
    'DELIVERY_PENDING',
    ['resend'],
    matchDelivery((modelState, { slot, kind, text }) =>
      listPendingDeliveries(modelState, slot).some(
        ({ id }) => findDelivery(modelState, id).kind === kind && findDelivery(modelState, id).text === text,
      ),
    ),
  ],
];

/** Conditions under which an action succeeds as a no-op. */
const noOpPredicates = {
  ...exchangeNoOpPredicates,
  ...shellNoOpPredicates,
  close: ({ lifecycle }) => lifecycle === 'closed',
  reopen: isJoiningReopen,
  removeWorktree: ({ isRemovingWorktree }) => isRemovingWorktree,
  pause: ({ paused }) => paused,
  unpause: ({ paused }) => !paused,
  prompt: ({ derived }, { slot }) =>
    derived.deliveries.some(
      (candidate) => candidate.slot === slot && candidate.generation === derived.slots[slot].generation,
    ),
  tell: (modelState) => listPendingDeliveries(modelState, 'planner').some(({ kind }) => kind === 'notice'),
  nudge: (modelState) => listPendingDeliveries(modelState, 'executor').some(({ kind }) => kind === 'notice'),
  report: isRepeatedStatus,
  review: isRepeatedStatus,
  cancel: isRepeatedStatus,
};

function indexByEventType(conditions) {
  const index = {};
  for (const [code, types, predicate] of conditions) {
    for (const type of types) (index[type] ??= []).push({ code, predicate });
  }
  return index;
}

const [priorityErrorsByType, otherErrorsByType] = [priorityErrors, otherErrors].map(indexByEventType);

export const formatResult = (ruling) => (ruling ? (ruling.refusal ?? 'a repeat') : 'accepted');

/** Lists the acceptable results of `event`, in the format of `formatResult`. */
export function listExpectedResults(modelState, event) {
  const isApplicable = ({ predicate }) => predicate(modelState, event);
  const first = priorityErrorsByType[event.type]?.find(isApplicable);
  const conditions = first ? [first] : (otherErrorsByType[event.type] ?? []).filter(isApplicable);
  if (conditions.length > 0) return conditions.map(({ code }) => code);
  if (subtaskEventTypes.includes(event.type))
    return [event.type === 'delegate' ? 'TOO_MANY_SUBTASKS' : 'ROUND_NOT_FOUND'];
  return [noOpPredicates[event.type]?.(modelState, event) ? 'a repeat' : 'accepted'];
}
