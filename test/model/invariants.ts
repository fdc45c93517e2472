/** What must hold in every state, and across every step. None of it calls a guard. */
import { blockerCatalog } from '#machines/blocker-catalog';
import { isPending } from '#machines/selectors/derived-state';
import { selectTaskStatus } from '#machines/selectors/task-state';
import { checkPreconditions } from '#machines/engine/step';
import { selectDeliveryBlocker, selectBlockers } from '#machines/selectors/blockers';
import { exchangeStateInvariants, exchangeStepInvariants } from './exchange.ts';
import { createRemedyEvent } from './recovery-policy.ts';
import { getExpectedSlotState, getExpectedTaskState, getExpectedTaskStatus } from './expected-state.ts';
import { formatResult, listExpectedResults, canFollow, getRequestedStatus } from './expected-errors.ts';
import {
  isVerdictPending,
  findDelivery,
  hasUnreadNote,
  isLive,
  isWithExecutor,
  listNewNotices,
  findSlotProcess,
  findSessionProcess,
  isShowingOtherConversation,
  listSlots,
  findActiveProcess,
} from './model-state.ts';
import { shellStateInvariants, shellStepInvariants } from './shell-model.ts';
import { phaseStateInvariants, phaseStepInvariants } from './turn-model.ts';
import { undoStateInvariants, undoStepInvariants } from './undo-model.ts';
import { changesWithCall, waitingStateInvariants, waitingStepInvariants } from './waiting-calls.ts';

const isAllowed = (modelState, blocker) => {
  const event = createRemedyEvent(blocker, modelState.round?.id);
  return !event || !checkPreconditions(modelState.system, event, modelState.derived);
};
const listPendingDeliveries = (modelState) =>
  modelState.derived.deliveries.filter(isPending).map(({ id }) => findDelivery(modelState, id));
const isIdle = (modelState, slot) => findActiveProcess(modelState, slot)?.screen === 'idle';

const hasPendingEffect = ({ outbox }, type) => outbox.some((effect) => effect.type === type);

const stateInvariants = {
  ...exchangeStateInvariants,
  "The Task's state follows its processes": (modelState) =>
    modelState.derived.state === getExpectedTaskState(modelState),
  "The Task's status follows its processes": (modelState) =>
    selectTaskStatus(modelState.derived) === getExpectedTaskStatus(modelState),
  "Each slot's state follows its process": (modelState) =>
    listSlots(modelState).every(
      (slot) => modelState.derived.slots[slot].state === getExpectedSlotState(modelState, slot),
    ),
  'A slot never has two processes': ({ processes }) =>
    new Set(processes.map(({ slot }) => slot)).size === processes.length,
  'A Task that is not open is ending all its processes': ({ lifecycle, processes }) =>
    lifecycle === 'open' || processes.every(({ isStopping }) => isStopping),
  'A launch waits for nothing but the end of the process before it': (modelState) =>
    modelState.pendingLaunchSlots.every((slot) => findSlotProcess(modelState, slot)?.isStopping),

  'A setup that has not ended runs while, and only while, the Task is open': (modelState) =>
    hasPendingEffect(modelState, 'runSetup') === (modelState.isSetupPending && modelState.lifecycle === 'open'),
  'A Git action that has no result is running, and never during a removal': (modelState) =>
    hasPendingEffect(modelState, 'runGitAction') === (modelState.gitAction !== null) &&
    !(modelState.gitAction && modelState.isRemovingWorktree),
  'A worktree is removed only on request, and with no process in it': (modelState) =>
    hasPendingEffect(modelState, 'removeWorktree') === modelState.isRemovingWorktree &&
    (!modelState.isRemovingWorktree || modelState.processes.length === 0),
  "A provisional Task is hidden, and its worktree's creation or rollback is pending": (modelState) =>
    modelState.derived.isProvisional === (modelState.lifecycle === 'provisional') &&
    (modelState.lifecycle !== 'provisional' || modelState.outbox.length + modelState.system.timers.length === 1),
  'A provisional Task has not given up on identifying its Conversation': ({ lifecycle, derived }) =>
    lifecycle !== 'provisional' || derived.conversation.state === 'identifying',

  "The Task's UUID is the first that it was given or shown": ({ derived, conversation }) =>
    derived.conversation.id === conversation,
  'A conflict is latched by another primary Conversation, and lasts until the user returns': ({ derived, conflict }) =>
    (derived.conversation.state === 'conflict') === conflict,

  'The round and the Revision are what the Timeline says': ({ derived, round, revision }) =>
    derived.revision === revision && derived.round?.id === round?.id && derived.round?.status === round?.status,
  'A round is interrupted when, and only when, its executor ended first': ({ derived, round }) =>
    derived.round?.interrupted === round?.interrupted,
  'Deliveries are paused by the user or by the round limit': ({ derived, paused }) => derived.paused === paused,
  "A live planner is notified of a round's outcome once the evidence is in": ({ derived, isOutcomeNoticePending }) =>
    !isOutcomeNoticePending || derived.round.isCollectingArtifacts,
  'A planner whose dispatch came early is notified when the Task is ready': (modelState) =>
    !modelState.isReadyNoticePending || modelState.derived.state !== 'READY' || hasUnreadNote(modelState),
  "The user's text is on its way to the planner, or is offered to the user, until it arrives or is dismissed": (
    modelState,
    blockers,
  ) =>
    // A provisional Task's first request has not been acknowledged.
    modelState.lifecycle === 'provisional' ||
    Object.keys(modelState.undelivered).every((text) =>
      modelState.derived.deliveries.some(
        (delivery) =>
          delivery.text === text &&
          (isPending(delivery) ||
            (modelState.lifecycle === 'open'
              ? blockers.some(
                  (blocker) => blocker.delivery === delivery.id && blockerCatalog[blocker.code].remedy === 'resend',
                )
              : delivery.isOffered)),
      ),
    ),
  'Only an undelivered text is offered': ({ derived, undelivered }) =>
    derived.deliveries.every(({ text, isOffered }) => !isOffered || text in undelivered),
  'An executor that works on a cancelled round is flagged': (modelState, blockers) =>
    !modelState.round?.isRunningAfterCancel ||
    findActiveProcess(modelState, 'executor').screen !== 'working' ||
    blockers.some(({ code }) => code === 'executorOverrun'),

  "One round's capture is held at most, while that round is open or its executor may write on": (modelState) =>
    modelState.heldCaptures.length <= 1 &&
    modelState.heldCaptures.every(({ round, executor }) => {
      const isCurrent = round === modelState.round?.id;
      if (isCurrent && modelState.round.status !== 'CANCELLED')
        return isWithExecutor(modelState) || isVerdictPending(modelState);
      const isTyping = modelState.derived.deliveries.some(
        ({ slot, state }) => slot === 'executor' && state === 'typing',
      );
      const isReleaseDue = modelState.system.timers.some(({ name }) => name.includes('releaseTimeout'));
      return (
        findActiveProcess(modelState, 'executor')?.session === executor &&
        (!isIdle(modelState, 'executor') || isTyping || isReleaseDue)
      );
    }),

  'A delivery waits only for the current Session of its slot': (modelState) =>
    listPendingDeliveries(modelState).every(({ slot, generation }) =>
      modelState.pendingLaunchSlots.includes(slot)
        ? generation > findSlotProcess(modelState, slot).generation
        : findActiveProcess(modelState, slot)?.generation === generation,
    ),
  'An instruction waits only while its round is with the executor': (modelState) =>
    modelState.derived.deliveries.every(
      ({ kind, state, round }) =>
        kind !== 'instruction' || state !== 'queued' || (round === modelState.round?.id && isWithExecutor(modelState)),
    ),
  'No delivery is queued twice': (modelState) => {
    const waiting = modelState.derived.deliveries
      .filter(({ state }) => state === 'queued')
      .map(({ id }) => findDelivery(modelState, id));
    return (
      new Set(waiting.map(({ slot, kind, text, notice }) => [slot, kind, text, notice].join())).size === waiting.length
    );
  },

  'A Task that is not READY has a blocker': ({ derived }, blockers) => derived.state === 'READY' || blockers.length > 0,
  'A waiting delivery has a blocker': (modelState) =>
    modelState.derived.deliveries.every(({ id }) => {
      const actor = modelState.system.actors[`delivery:${id}`];
      return !('queued.waiting' in actor.since) || selectDeliveryBlocker(actor, modelState.derived);
    }),
  // A removal is bounded by the timeouts of its Git commands.
  'Every blocker has a timeout or a remedy': ({ system, isRemovingWorktree }, blockers) =>
    isRemovingWorktree ||
    blockers.length === 0 ||
    system.timers.length > 0 ||
    blockers.some(({ code }) => blockerCatalog[code].remedy),
  // In FAILED only the first blocker's remedy must be allowed: it also relaunches the other terminal.
  'A remedy that is offered is allowed': (modelState, blockers) =>
    blockers
      .slice(0, modelState.derived.state === 'FAILED' ? 1 : undefined)
      .every((blocker) => isAllowed(modelState, blocker)),
  'A stalled round has a blocker or a timer': (modelState, blockers) => {
    const isStalled =
      (isWithExecutor(modelState) && isIdle(modelState, 'executor')) ||
      ((isVerdictPending(modelState) || (modelState.round?.interrupted && modelState.round.status !== 'CANCELLED')) &&
        isIdle(modelState, 'planner'));
    return !isStalled || blockers.length > 0 || modelState.system.timers.length > 0;
  },
  ...phaseStateInvariants,
  ...waitingStateInvariants,
  ...undoStateInvariants,
  ...shellStateInvariants,
};

const listEffects = ({ effects }, type) => effects.filter((effect) => effect.type === type);
const listNewDeliveries = ({ before, after }) => after.derived.deliveries.filter(({ id }) => !findDelivery(before, id));

const slotsEndedBy = { return: ['planner'], replaceExecutor: ['executor'], 'fallback.selected': ['executor'] };
const stopAllEventTypes = ['close', 'archive', 'handOver', 'restart'];

const deliveryStatesAfter = {
  queued: ['queued', 'typing', 'withdrawn'],
  typing: ['typing', 'submitted', 'uncertain'],
  uncertain: ['uncertain', 'submitted'],
  submitted: ['submitted'],
  withdrawn: ['withdrawn'],
};

function canTypeSafely(modelState, { session, delivery, mode }) {
  const process = findSessionProcess(modelState, session);
  const { slot, kind, generation } = findDelivery(modelState, delivery);
  if (process !== findActiveProcess(modelState, slot) || !isLive(modelState, slot) || process.generation !== generation)
    return false;
  if (['dialog', 'draft', 'loading'].includes(process.screen) || (kind !== 'role' && !process.isStartupComplete))
    return false;
  if (slot === 'planner' && (modelState.conflict || isShowingOtherConversation(modelState))) return false;
  return (
    mode !== 'automatic' ||
    (process.screen === 'idle' && (kind === 'role' || !(process.interrupted || modelState.paused)))
  );
}

const stepInvariants = {
  ...exchangeStepInvariants,
  "A repeated verdict delivers the user's note, and leaves the round as it is": ({ event, ruling, before, after }) =>
    !event.hasNote ||
    !ruling ||
    ruling.refusal ||
    (after.derived.revision === before.derived.revision && listNewDeliveries({ before, after }).length === 1),
  "No round opens while the user's note is unread": ({ before, timelineEntries }) =>
    !hasUnreadNote(before) || timelineEntries.every(({ status }) => status !== 'SENT'),
  'The Timeline records each message that is withdrawn with no copy waiting': ({ before, after, timelineEntries }) =>
    after.derived.deliveries.every(({ id, kind, state, text }) => {
      const wasWithdrawn = before.derived.deliveries.some((old) => old.id === id && old.state === 'withdrawn');
      if (kind !== 'message' || state !== 'withdrawn' || wasWithdrawn) return true;
      const hasCopy = listPendingDeliveries(after).some((copy) => copy.text === text);
      return hasCopy || timelineEntries.some((entry) => entry.type === 'messageWithdrawn' && entry.text === text);
    }),
  'A rejected event, or a repeat without a note, changes nothing': ({
    event,
    ruling,
    before,
    after,
    effects,
    timelineEntries,
  }) =>
    !ruling ||
    (event.hasNote && !ruling.refusal) ||
    (JSON.stringify(before.derived) === JSON.stringify(after.derived) &&
      effects.length === 0 &&
      timelineEntries.every(({ type }) => type === 'reportRefused')),
  'A queued report that is refused is on the Timeline': ({ event, ruling, timelineEntries }) =>
    timelineEntries.some(({ type }) => type === 'reportRefused') === Boolean(event.queued && ruling?.refusal),

  'Only what the user asked for is launched, each time under a new generation': (step) =>
    listEffects(step, 'launch').every(
      ({ slot, generation }) =>
        step.before.pendingLaunchSlots.includes(slot) ||
        ([
          'create',
          'worktree.created',
          'reopen',
          'return',
          'restart',
          'restartEnded',
          'replaceExecutor',
          'fallback.selected',
        ].includes(step.event.type) &&
          generation > step.before.derived.slots[slot].generation),
    ),
  "A planner resumes the Task's Conversation, and nothing else resumes any": (step) =>
    listEffects(step, 'launch').every(
      ({ slot, resume }) => resume === (slot === 'planner' ? step.after.conversation : null),
    ),
  'A process is ended only by an action that says so, or when it is lost': (step) =>
    listEffects(step, 'stop').every(
      ({ session }) =>
        stopAllEventTypes.includes(step.event.type) ||
        slotsEndedBy[step.event.type]?.includes(findSessionProcess(step.before, session).slot) ||
        (step.event.type === 'session.lost' && step.event.session === session) ||
        step.event.actor === `session:${session}`,
    ),

  'Text is typed only where it is safe': (step) =>
    listEffects(step, 'type').every((effect) => canTypeSafely(step.after, effect)),
  'One text at a time is typed into a terminal': ({ after }) =>
    listSlots(after).every(
      (slot) =>
        after.derived.deliveries.filter((candidate) => candidate.slot === slot && candidate.state === 'typing')
          .length <= 1,
    ),
  'A delivery is typed again only if nothing of it was typed': (step) =>
    step.before.derived.deliveries.every(({ id, state }) => {
      if (changesWithCall(step, id)) return true;
      if (state === 'typing' && step.event.type === 'delivery.notTyped' && step.event.delivery === id) return true;
      const nextState = step.after.derived.deliveries.find((candidate) => candidate.id === id)?.state ?? state;
      const isTyped = listEffects(step, 'type').some(({ delivery }) => delivery === id);
      return (
        deliveryStatesAfter[state].includes(nextState) && isTyped === (state === 'queued' && nextState === 'typing')
      );
    }),
  'A delivery counts as submitted only on evidence': ({ before, event, after }) =>
    after.derived.deliveries.every(({ id, slot, kind, state }) => {
      if (state !== 'submitted' || before.derived.deliveries.some((old) => old.id === id && old.state === state))
        return true;
      if (event.type === 'delivery.submitted' || event.isReceived) return event.delivery === id;
      if (event.type === 'report' || event.type === 'ask') return kind === 'instruction';
      if (event.type === 'session.turnStarted' || event.type === 'session.toolCalled')
        return findActiveProcess(after, slot).keyPressedOn.includes(id);
      return findActiveProcess(after, slot).screen === 'working' && findActiveProcess(after, slot).pasted.includes(id);
    }),
  'A lost role is typed with each delivery, until one of them is submitted': (step) => {
    const [before, after] = [step.before, step.after].map(({ derived }) => derived.slots.executor);
    const includesRole = (id) => findDelivery(step.after, id).includesRole;
    const isRoleSubmitted = step.after.derived.deliveries.some(
      ({ id, state }) => state === 'submitted' && includesRole(id),
    );
    return (
      (!before.isRoleLost || after.isRoleLost || after.process !== 'running' || isRoleSubmitted) &&
      listEffects(step, 'type').every(
        ({ delivery, session }) =>
          includesRole(delivery) ===
          (session === after.session
            ? after.isRoleLost
            : session === step.after.derived.slots.planner.session && step.after.derived.isPlannerRoleMissing),
      )
    );
  },
  "The planner's role is missing from a deferred launch until a delivery with it has left the queue": ({
    before,
    after,
    event,
  }) => {
    if (event.type === 'session.started' && event.session === before.derived.slots.planner.session)
      return (
        after.derived.conversation.id !== null ||
        before.derived.slots.planner.process !== 'launching' ||
        after.derived.isPlannerRoleMissing === Boolean(event.isRoleDeferred)
      );
    const listRoleStates = ({ derived }) =>
      derived.deliveries.flatMap(({ slot, generation, includesRole, state }) =>
        slot === 'planner' && includesRole && generation === derived.slots.planner.generation ? state : [],
      );
    const states = listRoleStates(after);
    if (after.derived.isPlannerRoleMissing) return before.derived.isPlannerRoleMissing && !states.includes('submitted');
    return !before.derived.isPlannerRoleMissing || states.includes('submitted') || states.includes('uncertain');
  },
  'A role is queued once, when its process starts': (step) =>
    listNewDeliveries(step).every(({ kind }) => kind !== 'role' || step.event.requiresRoleInput),
  'Closing, reopening and restarting the server send nothing': (step) =>
    !['close', 'reopen', 'return', 'archive', 'unarchive', 'server.restarted'].includes(step.event.type) ||
    listNewDeliveries(step).every(({ notice }) => notice === 'userAnsweredLate'),
  'The planner is told of an outcome once, unless the user asks': ({ before, event, after }) =>
    !listNewNotices(before, after).some((notice) => ['done', 'failed', 'interrupted'].includes(notice)) ||
    before.isOutcomeNoticePending ||
    ['tell', 'resend'].includes(event.type),

  "An instruction is typed only after its round's start capture has finished or is aborted": (step) =>
    listEffects(step, 'type').every(
      ({ delivery }) =>
        findDelivery(step.after, delivery).kind !== 'instruction' ||
        (step.event.type === 'delivery.captured' && step.event.delivery === delivery) ||
        listEffects(step, 'abortCapture').some((effect) => effect.delivery === delivery),
    ),
  "No round's start is captured during a Git action": (step) =>
    step.after.gitAction === null || listEffects(step, 'captureStart').length === 0,
  'Each Git action that ends leaves one Timeline entry': ({ before, after, timelineEntries }) =>
    timelineEntries.filter(({ action }) => action).length ===
    Number(before.gitAction !== null && after.gitAction === null),
  "No round's start is captured before the setup has ended": (step) =>
    !step.after.isSetupPending || listEffects(step, 'captureStart').length === 0,
  'The capture of a cancelled round is not released while its executor works on': (step) =>
    listEffects(step, 'releaseCapture').every(
      ({ round }) =>
        round !== step.after.round?.id ||
        !step.after.round.isRunningAfterCancel ||
        findActiveProcess(step.after, 'executor').screen !== 'working',
    ),
  'A check that is due is either run or recorded as not run': (step) =>
    listEffects(step, 'check').length + listEffects(step, 'skipCheck').length ===
    Number(step.event.type === 'round.captured' && step.event.checkSeconds !== null),

  'Each change of a round raises the Revision by one, and is an allowed one': ({ before, timelineEntries }) =>
    timelineEntries
      .filter(({ type }) => type === 'round')
      .every(({ status, revision }, index, changes) => {
        const previous = changes[index - 1]?.status ?? before.round?.status;
        const isInOrder = status === 'SENT' ? !canFollow('CANCELLED', previous) : canFollow(status, previous);
        const skipsReview = previous === 'DONE' && ['APPROVED', 'CHANGES_REQUESTED'].includes(status);
        return revision === before.revision + index + 1 && isInOrder && !skipsReview;
      }),
  'A report, a verdict or a cancellation that is accepted takes effect': ({ event, ruling, after }) =>
    Boolean(ruling) ||
    !['dispatch', 'report', 'review', 'cancel'].includes(event.type) ||
    after.round.status === getRequestedStatus(event),
  ...phaseStepInvariants,
  ...waitingStepInvariants,
  ...undoStepInvariants,
  ...shellStepInvariants,
};

const findFirstViolation = (invariants, ...args) => Object.keys(invariants).find((name) => !invariants[name](...args));

export const findStateViolation = (modelState) =>
  modelState.lifecycle === 'new' || modelState.lifecycle === 'deleted'
    ? undefined
    : findFirstViolation(stateInvariants, modelState, selectBlockers(modelState.system, modelState.derived));

export function findResultMismatch(modelState, event, ruling) {
  const expected = listExpectedResults(modelState, event);
  return expected.includes(formatResult(ruling))
    ? undefined
    : `The result of ${event.type} is ${formatResult(ruling)}; expected ${expected.join(' or ')}`;
}

export const findStepViolation = (step) =>
  findResultMismatch(step.before, step.event, step.ruling) ?? findFirstViolation(stepInvariants, step);
