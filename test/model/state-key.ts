/**
 * Gives two model states the same key when they differ only in counters and obsolete data. The charts compare
 * generations, Revisions and ids only for equality, so the key records only which are current. That makes the graph
 * finite with no bound on the number of reopens or rounds.
 */
import { isOutstanding } from '#machines/selectors/derived-state';
import { findDelivery, listSlots } from './model-state.ts';

/** Lists the deliveries that can still change state, or that a chart or a command can still refer to. */
function listRelevantDeliveries(modelState, { canResend }) {
  const { deliveries, slots, round } = modelState.derived;
  return deliveries.filter((delivery) => {
    const { id, slot, kind, generation, state } = delivery;
    if (isOutstanding(delivery)) return true;
    if (canResend && delivery === deliveries.findLast((other) => other.slot === slot)) return true;
    if (kind === 'instruction' && delivery.round === round?.id) return delivery === round.instruction;
    if (generation !== slots[slot].generation) return false;
    const isFlagged = 'uncertain.flagged' in modelState.system.actors[`delivery:${id}`].since;
    return kind === 'role' || modelState.mode === 'custom' || (state === 'uncertain' && isFlagged);
  });
}

function getDeliveryKey(modelState, { id }) {
  const { generation, revision, slot, kind, text, notice, round, mode, uncertainty } = findDelivery(modelState, id);
  const { value, context } = modelState.system.actors[`delivery:${id}`];
  const { remainsAsDraft, isSubmitKeyPressed, includesRole } = context;
  const isCurrent = generation === modelState.derived.slots[slot].generation;
  const isFresh = kind === 'notice' && revision === modelState.revision;
  const typingFields = ['submitted', 'withdrawn', 'unsent'].includes(value)
    ? []
    : [
        mode,
        uncertainty === 'leftToUser',
        remainsAsDraft,
        isSubmitKeyPressed,
        includesRole,
        value === 'returning' && context.callId,
      ];
  const { by, question } = findDelivery(modelState, id);
  const answerFields = by && [by, question === modelState.system.actors.round.context.questionCount];
  return [id, value, slot, kind, text, notice, round, isCurrent, isFresh, answerFields, typingFields];
}

function getSlotKey({ system, processes }, slot, { isConformance }) {
  const { value, context } = system.actors[`slot:${slot}`];
  const session = system.actors[`session:${context.session}`];
  const { requiresRoleInput, hasOutput, reading, titlePrefix, interrupted, isRoleLost } = session?.value.running
    ? session.context
    : {};
  const process = processes.find((candidate) => candidate.slot === slot);
  return [
    [
      value,
      context.session,
      session?.value,
      requiresRoleInput,
      hasOutput,
      reading?.dialog,
      reading?.hasQueuedPrompt,
      reading?.duringTurn,
      reading?.hasBackgroundCommand,
      titlePrefix,
      interrupted,
      isRoleLost,
    ],
    process?.isStopping
      ? 'ending'
      : [process?.role, process?.isStartupComplete, process?.overdue && !process.isStartupComplete],
    isConformance && !process?.isStopping && [process?.hasOpened, Boolean(process?.resume)],
  ];
}

function getRoundKey({ system, round, derived }) {
  const { value, context } = system.actors.round;
  const isOver = 'status.ended' in system.actors.round.since;
  const subscriber = isOver && !derived.round.isCollectingArtifacts ? null : context.subscriberSessionId;
  const exchangeFields = [context.approveRounds, context.questionCount > 0];
  return [
    value,
    exchangeFields,
    context.interrupted,
    subscriber,
    round?.executor,
    !isOver && round?.statusHistory,
    context.captured,
    context.waitingCallId,
  ];
}

/** The regions `progress` and `terminalPrompt` affect no other, unless a turn fails, so most scenarios omit them. */
function getTaskStateKey({ system, derived }, { tracksProgress }) {
  const { value, context } = system.actors.task;
  if (!tracksProgress) return { ...value, progress: undefined, terminalPrompt: undefined };
  const errors = Object.entries(context.turns).map(([slot, { error }]) => {
    const isCounted = error?.revision === derived.revision && error.session === derived.slots[slot].session;
    return [derived.turnErrors[slot], isCounted && [Math.min(error.count, 3), error.kind === 'usageLimit']];
  });
  return [value, errors];
}

const isTyping = ({ derived }, deliveryId) =>
  derived.deliveries.some(({ id, state }) => id === deliveryId && state === 'typing');

const identifiers = /t-\w+-\d+|round-\d+|message-\d+|"d\d+"/g;

export function getStateKey(modelState, scenario) {
  const { task, conversation } = modelState.system.actors;
  const { request, reopening, unattendedRoundCount, rejectedPlannerSessionId } = task.context;
  const { id, confirmed, lastSeenSessionId } = conversation.context;
  const text = JSON.stringify([
    [
      getTaskStateKey(modelState, scenario),
      request,
      reopening,
      rejectedPlannerSessionId,
      modelState.roundLimit < Infinity && [unattendedRoundCount, modelState.unattendedRoundCount],
    ],
    [conversation.value, id, confirmed, !confirmed && lastSeenSessionId],
    listSlots(modelState).map((slot) => getSlotKey(modelState, slot, scenario)),
    getRoundKey(modelState),
    modelState.shells.map(({ kind, process, isOwned }) => [kind, process, isOwned]),
    listRelevantDeliveries(modelState, scenario).map((delivery) => getDeliveryKey(modelState, delivery)),
    modelState.outbox
      .map(({ type, session, delivery, round, check, callId }) => [type, session, round, check, delivery, callId])
      .sort(compareEffects),
    [modelState.isOutcomeNoticePending, modelState.isReadyNoticePending, modelState.fault, modelState.gitAction],
    [task.context.gitAction?.by, task.context.undoneRounds],
    task.context.undoNotes.map(({ slot, round, missedBy }) => [slot, round, isTyping(modelState, missedBy)]),
  ]);

  const aliases = new Map(listSlots(modelState).map((slot) => [modelState.derived.slots[slot].session, slot]));
  aliases.set(modelState.round?.id, 'round');
  return text.replace(identifiers, (identifier) => {
    if (aliases.has(identifier)) return aliases.get(identifier);
    if (identifier.startsWith('t-')) return `old-${identifier.split('-')[1]}`;
    if (identifier.startsWith('round-')) return 'old-round';
    return aliases.set(identifier, `#${aliases.size}`).get(identifier);
  });
}

/** Sorts by effect type and slot. Effects with the same type and slot complete in order, the others in any order. */
function compareEffects([typeA, sessionA = ''], [typeB, sessionB = '']) {
  const [a, b] = [typeA + sessionA.replace(/\d+$/, ''), typeB + sessionB.replace(/\d+$/, '')];
  return Number(a > b) - Number(a < b);
}
