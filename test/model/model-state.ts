/**
 * The model state: a Task's actors, its pending effects, its processes and a reference model of its history. The
 * reference model is derived from events, effects and Timeline entries, never from the charts' states, so that the
 * invariants can compare the two.
 */
import { gitActionTypes } from '#machines/events';
import { selectDerivedState } from '#machines/selectors/task-state';
import { createSystem, step } from '#machines/engine/step';
import { slotsByMode } from '#machines/vocabulary';
import { trackTurns } from './turn-model.ts';
import { trackExchange } from './exchange.ts';
import { isWithExecutor } from './round-status.ts';
import { concernsShell, trackShells } from './shell-model.ts';
import { trackWaitingCall } from './waiting-calls.ts';
import { trackUndo } from './undo-model.ts';

export function createModelState({ mode = 'default', roundLimit = Infinity }) {
  const system = createSystem({ id: 't', mode, agents: ['codex', 'antigravity'] }, 0);
  return {
    system,
    derived: selectDerivedState(system),
    mode,
    roundLimit,
    outbox: [],
    processes: [],
    shells: [],
    lifecycle: 'new',
    /** The injected fault: `hostStalled`, `executorMissing` or null. */
    fault: null,
    /** Slots whose next process has been asked for and not yet launched. */
    pendingLaunchSlots: [],
    /** Slots whose latest launch failed. */
    failed: [],
    reopening: false,
    worktreeRemoved: false,
    /** True from when a worktree needs its setup until the command has ended by itself. */
    isSetupPending: false,
    isRemovingWorktree: false,
    /** The type of the Git action that was accepted and has no result yet. */
    gitAction: null,
    undoneRounds: [],
    untold: [],
    conversation: null,
    conflict: false,
    round: null,
    previousRound: null,
    /** The rounds whose start capture was requested and that are not released, each with its executor's Session. */
    heldCaptures: [],
    revision: 0,
    unattendedRoundCount: 0,
    paused: false,
    /** Notices that the running planner has yet to receive: the round's outcome, and that the Task is ready. */
    isOutcomeNoticePending: false,
    isReadyNoticePending: false,
    /** The user's texts for the planner that have neither arrived nor been dismissed, and whether each is a note. */
    undelivered: {},
    openCallId: null,
  };
}

export const listSlots = (modelState) => slotsByMode[modelState.mode];
export const findSlotProcess = (modelState, slot) => modelState.processes.find((process) => process.slot === slot);
export const findSessionProcess = (modelState, session) =>
  modelState.processes.find((process) => process.session === session);
export const findDelivery = (modelState, id) => modelState.system.actors[`delivery:${id}`]?.context;

/** The slot's process, unless it is being ended. It may still be launching. */
export const findActiveProcess = (modelState, slot) =>
  modelState.processes.find((process) => process.slot === slot && !process.isStopping);
export const isLive = (modelState, slot) => findActiveProcess(modelState, slot)?.running === true;
export const isDown = (modelState, slot) =>
  listSlots(modelState).includes(slot) &&
  !findActiveProcess(modelState, slot) &&
  !modelState.pendingLaunchSlots.includes(slot);

export const isShowingOtherConversation = (modelState) =>
  modelState.conversation !== null &&
  !modelState.conversation.startsWith(findActiveProcess(modelState, 'planner')?.title ?? '');

export { isWithExecutor };
export const isVerdictPending = ({ round }) => ['DONE', 'REVIEWING'].includes(round?.status);

const lifecycleByEventType = {
  create: 'open',
  'worktree.created': 'open',
  reopen: 'open',
  return: 'open',
  restart: 'open',
  close: 'closed',
  handOver: 'closed',
  unarchive: 'closed',
  archive: 'archived',
  delete: 'deleted',
};

/** The slots that an action gives a new process. */
function listRelaunchedSlots(modelState, { type, agent, session }) {
  const missing = listSlots(modelState).filter((slot) => isDown(modelState, slot));
  if (['create', 'worktree.created', 'restart'].includes(type)) return listSlots(modelState);
  if (type === 'return') return ['planner', ...missing];
  if (type === 'replaceExecutor') return ['executor'];
  if (type === 'fallback.selected') {
    const executor = findActiveProcess(modelState, 'executor');
    const isAwaited = 'fallback.selecting' in modelState.system.actors.task.since;
    const hasFailed = modelState.derived.turnErrors.executor !== undefined;
    return agent && isAwaited && hasFailed && executor?.session === session ? ['executor'] : [];
  }
  return type === 'reopen' || type === 'restartEnded' ? missing : [];
}

const isUserEvent = (event) =>
  event.type === 'session.input' ? event.key === 'submit' : !event.caller && !/\.|^deadline$/.test(event.type);

function trackWorktree(modelState, { type, worktree, needsSetup }) {
  if (worktree === 'new') modelState.lifecycle = 'provisional';
  if (needsSetup || worktree === 'needsSetup') modelState.isSetupPending = true;
  if (type === 'worktree.setupEnded' && !modelState.isRemovingWorktree) modelState.isSetupPending = false;
  if (['removeWorktree', 'worktree.failed', 'worktree.removed'].includes(type))
    modelState.isRemovingWorktree = type === 'removeWorktree' && !modelState.worktreeRemoved;
  if (type !== 'worktree.removed') return;
  if (modelState.lifecycle === 'provisional') modelState.lifecycle = 'deleted';
  Object.assign(modelState, { worktreeRemoved: true, isSetupPending: false });
}

function trackAction(modelState, event) {
  const { type } = event;
  modelState.lifecycle = lifecycleByEventType[type] ?? modelState.lifecycle;
  trackWorktree(modelState, event);
  if (gitActionTypes.includes(type)) modelState.gitAction = type;
  if (resultEventTypes.runGitAction.includes(type)) modelState.gitAction = null;
  const pendingLaunchSlots = [...modelState.pendingLaunchSlots, ...listRelaunchedSlots(modelState, event)];
  modelState.pendingLaunchSlots = listSlots(modelState).filter(
    (slot) => modelState.lifecycle === 'open' && pendingLaunchSlots.includes(slot),
  );

  if (type === 'create' || type === 'reopen') modelState.conversation ??= event.conversation ?? null;
  if (type === 'reopen' || type === 'return' || type === 'restart') modelState.reopening = type !== 'restart';
  if (type === 'return') modelState.conflict = false;
  if (type === 'pause' || type === 'unpause') modelState.paused = type === 'pause';
  if (event.roundLimit !== undefined && !modelState.paused)
    modelState.paused = ++modelState.unattendedRoundCount > modelState.roundLimit;
  if (isUserEvent(event)) modelState.unattendedRoundCount = 0;
}

function trackEvidence(modelState, { session, conversation, record, taken }) {
  if (session !== modelState.derived.slots.planner.session) return;
  if (findSessionProcess(modelState, session)) findSessionProcess(modelState, session).hasAnnounced = true;
  if (modelState.conversation === null && record === 'valid' && !taken) modelState.conversation = conversation;
  const isPrimary = record === 'valid' || record === 'wrongProject';
  if (modelState.conversation !== null && modelState.conversation !== conversation && isPrimary)
    modelState.conflict = true;
}

function trackScreen(process, { reading, titlePrefix }) {
  Object.assign(process, { screen: reading.kind, dialog: reading.dialog, title: titlePrefix });
  process.hasQueuedPrompt = reading.hasQueuedPrompt;
  process.duringTurn = reading.duringTurn;
  process.flaggedScreen = (reading.duringTurn || reading.hasBackgroundCommand) && reading.rule;
  if (reading.kind === 'idle' || reading.kind === 'unknown') process.hasOpened = true;
  if (reading.kind === 'idle') Object.assign(process, { pasted: [], keyPressedOn: [] });
  if (reading.kind === 'dialog') process.overdue = false;
  if (['idle', 'draft', 'working'].includes(reading.kind) && process.role === 'given') process.isStartupComplete = true;
  if (process.role === 'typed') process.isStartupComplete = true;
  if (reading.dialog === 'conversationLocked') process.isStartupComplete = false;
}

/** A text that is typed at the user's request is their next prompt after an interrupt. */
function trackRequestedTyping(modelState, effects) {
  for (const { type, mode, session } of effects) {
    const process = type === 'type' && mode !== 'automatic' && findSessionProcess(modelState, session);
    if (process) process.interrupted = false;
  }
}

/** Records a delivery whose text was left in the prompt. */
function trackPaste(modelState, { delivery, because }) {
  const process = findActiveProcess(modelState, findDelivery(modelState, delivery)?.slot);
  if (process && (because === 'leftToUser' || (because === 'noEvidence' && process.screen === 'draft')))
    process.pasted = [...process.pasted, delivery];
}

function trackProcess(modelState, process, event) {
  switch (event.type) {
    case 'session.started':
      process.running = true;
      process.role = event.requiresRoleInput ? 'toType' : 'given';
      process.isStartupComplete = modelState.mode === 'custom';
      break;
    case 'session.output':
      process.hasOutput = true;
      break;
    case 'session.screen':
      trackScreen(process, event);
      break;
    case 'session.input':
      if (event.key === 'submit') process.keyPressedOn = process.pasted;
      process.interrupted =
        event.key === 'interrupt' &&
        (process.interrupted || process.screen === 'working' || ['permission', 'question'].includes(process.dialog));
      break;
    case 'session.failed':
    case 'session.exited':
      if (event.type === 'session.failed' && !process.isStopping)
        modelState.failed = [...modelState.failed, process.slot];
      modelState.processes = modelState.processes.filter((other) => other !== process);
      break;
  }
}

/** Updates a slot's startup after `markReady`, a timeout, or the result of typing its role. */
function trackStartup(modelState, event) {
  const role = event.type.startsWith('delivery.') ? findDelivery(modelState, event.delivery) : undefined;
  const timerActorParts = event.type === 'deadline' ? event.actor.split(':') : [];
  const timedOutDelivery = timerActorParts[0] === 'delivery' ? findDelivery(modelState, timerActorParts[1]) : undefined;

  for (const process of modelState.processes) {
    const isOwnRole = (delivery) =>
      delivery?.kind === 'role' && delivery.slot === process.slot && delivery.generation === process.generation;
    if (event.type === 'markReady' && event.slot === process.slot) process.isStartupComplete = process.role === 'given';
    if (timerActorParts[0] === 'slot' && timerActorParts[1] === process.slot) process.overdue = true;
    if (process.role !== 'toType') continue;
    if (isOwnRole(timedOutDelivery) || (isOwnRole(role) && event.type === 'delivery.uncertain'))
      process.role = 'uncertain';
    if (isOwnRole(role) && event.type === 'delivery.submitted') {
      Object.assign(process, { role: 'typed', isStartupComplete: process.dialog !== 'conversationLocked' });
    }
  }
}

const resultEventTypes = {
  launch: ['session.started', 'session.failed', 'session.exited', 'session.lost'],
  stop: ['session.exited'],
  type: ['delivery.submitted', 'delivery.notTyped', 'delivery.uncertain'],
  returnToCall: ['delivery.returned'],
  captureStart: ['delivery.captured'],
  captureEnd: ['round.captured'],
  check: ['round.checked'],
  selectFallback: ['fallback.selected'],
  createWorktree: ['worktree.created', 'worktree.failed'],
  discardWorktree: ['worktree.removed', 'worktree.failed'],
  runGitAction: ['git.succeeded', 'git.failed'],
  runSetup: ['worktree.setupEnded'],
  removeWorktree: ['worktree.removed', 'worktree.failed'],
};

const getSubjectId = ({ callId, delivery, session, round }) => callId ?? delivery ?? session ?? round;

function trackEffects(modelState, event, effects) {
  const isCompleted = (effect) =>
    resultEventTypes[effect.type].includes(event.type) && getSubjectId(effect) === getSubjectId(event);
  modelState.outbox = modelState.outbox.filter((effect) => !isCompleted(effect));

  for (const effect of effects) {
    const { type, session, slot, generation, resume } = effect;
    const isRequested = modelState.outbox.some(
      (other) => other.type === type && getSubjectId(other) === getSubjectId(effect),
    );
    if (type in resultEventTypes && !isRequested) modelState.outbox.push(effect);
    if (type === 'stopSetup') modelState.outbox = modelState.outbox.filter((other) => other.type !== 'runSetup');
    if (type === 'stop' && findSessionProcess(modelState, session))
      findSessionProcess(modelState, session).isStopping = true;
    if (type !== 'launch') continue;
    modelState.processes.push({
      session,
      slot,
      generation,
      resume,
      running: false,
      isStopping: false,
      screen: 'blank',
      pasted: [],
      keyPressedOn: [],
    });
    modelState.pendingLaunchSlots = modelState.pendingLaunchSlots.filter((other) => other !== slot);
  }
  modelState.failed = modelState.failed.filter((slot) => modelState.lifecycle === 'open' && isDown(modelState, slot));
}

function trackRounds(modelState, event, timelineEntries) {
  for (const { round: id, status } of timelineEntries.filter(({ type }) => type === 'round')) {
    if (status === 'SENT') {
      modelState.previousRound = modelState.round;
      modelState.round = {
        id,
        executor: findActiveProcess(modelState, 'executor')?.session,
        statusHistory: [],
        interrupted: false,
      };
    }
    modelState.round = { ...modelState.round, status, statusHistory: [...modelState.round.statusHistory, status] };
    modelState.revision++;
    modelState.isOutcomeNoticePending =
      status === 'DONE' || status === 'FAILED' || (status === 'REVIEWING' && modelState.isOutcomeNoticePending);
  }
  if (isWithExecutor(modelState) && findActiveProcess(modelState, 'executor')?.session !== modelState.round.executor) {
    modelState.round = { ...modelState.round, interrupted: true };
    modelState.isOutcomeNoticePending = true;
  }
  if (event.type === 'restart')
    Object.assign(modelState, { round: null, previousRound: null, isOutcomeNoticePending: false });
}

function trackCaptures(modelState, effects) {
  for (const { type, round } of effects) {
    if (type !== 'captureStart' && type !== 'releaseCapture') continue;
    modelState.heldCaptures = modelState.heldCaptures.filter((held) => held.round !== round);
    if (type === 'captureStart') modelState.heldCaptures.push({ round, executor: modelState.round.executor });
  }
}

/** Tracks whether the executor has received the round, and whether it is still running after a cancellation. */
function trackExecutor(modelState, before) {
  const { round, derived } = modelState;
  if (!round) return;
  const executor = findActiveProcess(modelState, 'executor');
  const isSentInstruction = ({ round: id, kind, state }) =>
    kind === 'instruction' && id === round.id && state !== 'queued' && state !== 'withdrawn';
  const hasReachedExecutor = round.status === 'WORKING' || derived.deliveries.some(isSentInstruction);
  const wasBusy = isWithExecutor(before) ? before.round.hasReachedExecutor : round.isRunningAfterCancel;
  const isRunningAfterCancel =
    round.status === 'CANCELLED' && wasBusy && executor?.session === round.executor && executor.screen !== 'idle';
  modelState.round = { ...round, hasReachedExecutor, isRunningAfterCancel };
}

/** The notices that one step queued. */
export const listNewNotices = (before, after) =>
  after.derived.deliveries
    .filter(({ id, kind }) => kind === 'notice' && !findDelivery(before, id))
    .map(({ id }) => findDelivery(after, id).notice);

export const hasUnreadNote = ({ undelivered }) => Object.values(undelivered).includes('note');

/** A text is undelivered from when it is accepted until it is submitted, or the user withdraws or dismisses it. */
function trackUserTexts(modelState, before, event, ruling) {
  const undelivered = { ...before.undelivered };
  const namedDelivery = findDelivery(before, event.delivery);
  const isNamedMessage = !ruling && namedDelivery?.kind === 'message' && namedDelivery.slot === 'planner';
  if (event.hasNote && !ruling?.refusal) undelivered[event.text] = 'note';
  if (!ruling && (event.type === 'say' || event.isForPlanner || (event.type === 'create' && event.request)))
    undelivered[event.text ?? event.request] = 'message';
  if (isNamedMessage && event.type === 'resend')
    undelivered[namedDelivery.text] = namedDelivery.notice ? 'note' : 'message';
  if (isNamedMessage && event.type === 'withdraw') delete undelivered[namedDelivery.text];

  for (const { id, state, text, notice } of modelState.derived.deliveries) {
    const previous = before.derived.deliveries.find((candidate) => candidate.id === id);
    if (notice === 'userAnsweredLate' && !previous) undelivered[text] = 'note';
    if (state === 'submitted' && previous?.state !== 'submitted') delete undelivered[text];
  }
  modelState.undelivered = undelivered;
}

function trackNotices(modelState, before, event) {
  const notices = listNewNotices(before, modelState);
  if (!isLive(modelState, 'planner') || notices.some((notice) => ['done', 'failed', 'interrupted'].includes(notice))) {
    modelState.isOutcomeNoticePending = false;
  }
  const isReadyNoticeQueued = modelState.derived.deliveries.some(
    ({ id, state }) =>
      findDelivery(modelState, id).notice === 'ready' && (state === 'queued' || !findDelivery(before, id)),
  );
  const isWokenByNote =
    event.type === 'delivery.submitted' &&
    before.derived.state === 'READY' &&
    hasUnreadNote(before) &&
    !hasUnreadNote(modelState);
  if (!findActiveProcess(modelState, 'planner') || isReadyNoticeQueued || isWokenByNote)
    modelState.isReadyNoticePending = false;
  if (modelState.derived.state === 'READY') modelState.reopening = false;
}

/** Applies `event` with the production `step`. The time is fixed at 0: a timeout is an ordinary event. */
export function applyModelEvent(before, event, charts) {
  if (event.type === 'fault') {
    return { before, event, effects: [], timelineEntries: [], reactions: [], after: { ...before, fault: event.fault } };
  }
  const { effects, ...stepResult } = step(before.system, event, 0, charts);
  const shellEffects = effects.filter(concernsShell);
  const outcome = { ...stepResult, shellEffects, effects: effects.filter((effect) => !concernsShell(effect)) };
  const modelState = { ...before, processes: before.processes.map((process) => ({ ...process })) };

  if (!outcome.ruling) {
    const process = event.type.startsWith('session.') && findSessionProcess(modelState, event.session);
    if (process) trackProcess(modelState, process, event);
    if (event.type === 'conversation.seen') trackEvidence(modelState, event);
    if (event.type === 'delivery.uncertain') trackPaste(modelState, event);
    trackStartup(modelState, event);
    trackTurns(modelState, event);
    trackAction(modelState, event);
    trackShells(modelState, event, shellEffects);
    trackEffects(modelState, event, outcome.effects);
    trackRequestedTyping(modelState, outcome.effects);
    trackRounds(modelState, event, outcome.timelineEntries);
    trackExchange(modelState, event);
    trackWaitingCall(modelState, event);
    trackCaptures(modelState, outcome.effects);
  } else {
    // A repeated verdict can start the typing of its note.
    modelState.outbox = [...modelState.outbox, ...outcome.effects];
  }
  if (event.type === 'dispatch' && ['TASK_NOT_READY', 'USER_NOTE_UNREAD'].includes(outcome.ruling?.refusal))
    modelState.isReadyNoticePending = true;

  modelState.system = outcome.system;
  modelState.derived = outcome.reactions.length > 0 ? selectDerivedState(outcome.system) : before.derived;
  trackExecutor(modelState, before);
  trackUserTexts(modelState, before, event, outcome.ruling);
  trackNotices(modelState, before, event);
  trackUndo(modelState, before, event, outcome.timelineEntries);
  return { before, event, ...outcome, after: modelState };
}
