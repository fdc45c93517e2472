/** The reference model of failed turns, and the invariants of a Task's phase. */
import { selectPhase } from '#machines/selectors/phase';
import { selectBlockers } from '#machines/selectors/blockers';

const MAX_CONTINUATIONS = 3;

const findRunningProcess = ({ processes }, slot) =>
  processes.find((process) => process.slot === slot && process.running && !process.isStopping);

function trackFailure(process, { kind, resetsAt, continuesByItself }, revision) {
  const earlier = process.failures?.revision === revision ? process.failures : { count: 0 };
  const isRepeatedLimit = earlier.count > 0 && earlier.kind === 'usageLimit' && resetsAt === 0;
  const hasTimer = kind === 'server' ? earlier.count < MAX_CONTINUATIONS : resetsAt !== null && !isRepeatedLimit;
  process.failures = { count: earlier.count + 1, revision, kind };
  process.turnError = { kind, hasTimer, continuesByItself };
}

/** Sets `turnError` on a process from its failed turn, until a turn starts or its continuation is due. */
export function trackTurns(modelState, event) {
  for (const slot of ['planner', 'executor']) {
    const process = findRunningProcess(modelState, slot);
    if (!process) continue;
    const { turnError } = process;
    const isOwnEvent = event.session === process.session;
    const isOwnTimer = event.type === 'deadline' && event.timer.includes(`.${slot}Turn.`);
    const isRetried = event.type === 'retry' || (event.type === 'say' && slot === 'planner' && !turnError?.hasTimer);

    if (isOwnEvent && event.error) trackFailure(process, event.error, modelState.revision);
    else if (isOwnEvent && event.type === 'session.turnStarted') process.turnError = undefined;
    else if ((isOwnEvent && event.type === 'session.turnEnded') || (turnError && isRetried))
      Object.assign(process, { turnError: undefined, failures: undefined });
    else if (isOwnTimer)
      process.turnError = turnError.continuesByItself ? { ...turnError, hasTimer: false } : undefined;
  }
}

export const getTurnError = (modelState, slot) => findRunningProcess(modelState, slot)?.turnError;

const getPhase = ({ system, derived }) => selectPhase(derived, selectBlockers(system, derived));

/** Neither the identification of the Conversation nor the release of a capture advances a Task. */
const hasAdvancingTimer = ({ system }) =>
  system.timers.some(({ actor, name }) => actor !== 'conversation' && !name.includes('releaseTimeout'));

export const phaseStateInvariants = {
  'A Task is `working` only while a turn, an effect or a timer will advance it': (modelState, blockers) =>
    selectPhase(modelState.derived, blockers) !== 'working' ||
    modelState.outbox.length > 0 ||
    hasAdvancingTimer(modelState) ||
    modelState.processes.some(({ screen, duringTurn }) => screen === 'working' || screen === 'loading' || duringTurn),
  'An executor whose CLI signals a turn is flagged neither as stalled nor for its screen': (modelState, blockers) =>
    !findRunningProcess(modelState, 'executor')?.duringTurn ||
    blockers.every(
      ({ code, slot }) => slot !== 'executor' || !['stalled', 'executorQuiet', 'waitsForKnownScreen'].includes(code),
    ),
  'A Task is `closed` when, and only when, it is not open': ({ derived, lifecycle }, blockers) =>
    (selectPhase(derived, blockers) === 'closed') === (lifecycle !== 'open'),
  'A Task is `limited` only while a reset timer runs': ({ derived, system }, blockers) =>
    selectPhase(derived, blockers) !== 'limited' || system.timers.some(({ name }) => name.includes('ResetTimeout')),
  'A Task is neither `waiting` nor `finished` with an open round': ({ derived, round }, blockers) =>
    !['waiting', 'finished'].includes(selectPhase(derived, blockers)) ||
    !['SENT', 'WORKING', 'DONE', 'REVIEWING'].includes(round?.status),
  'A failed turn has a timer if, and only if, Tandem or its CLI will continue it': (modelState) =>
    ['planner', 'executor'].every(
      (slot) =>
        modelState.system.timers.some(({ name }) => name.includes(`.${slot}Turn.`)) ===
        (getTurnError(modelState, slot)?.hasTimer ?? false),
    ),
};

export const phaseStepInvariants = {
  "After the user's message, a Task is neither `waiting` nor `finished`": ({ event, ruling, after }) =>
    event.type !== 'say' || Boolean(ruling) || !['waiting', 'finished'].includes(getPhase(after)),
  'Nothing but a role is typed automatically into an agent at its usage limit': ({ effects, after }) =>
    effects.every(({ type, mode, delivery }) => {
      if (type !== 'type' || mode !== 'automatic') return true;
      const { slot, kind } = after.system.actors[`delivery:${delivery}`].context;
      return kind === 'role' || getTurnError(after, slot)?.kind !== 'usageLimit';
    }),
  '`finish` leaves no round open, and approves the one that it names': ({ event, ruling, after }) =>
    event.type !== 'finish' ||
    Boolean(ruling) ||
    (after.derived.progress === 'finished' && (event.round === undefined || after.round.status === 'APPROVED')),
};
