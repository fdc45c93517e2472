/** The reference model and the invariants of the planner's waiting calls. */

const listReturns = ({ effects }) => effects.filter(({ type }) => type === 'returnToCall');
const isReturning = ({ system }, id) => 'returning' in (system.actors[`delivery:${id}`]?.since ?? {});
const listQueued = ({ derived }) =>
  derived.deliveries.filter(({ slot, state }) => slot === 'planner' && state === 'queued');

/** `openCallId` is the call whose result the CLI would still give to the model without delay for the user. */
export function trackWaitingCall(modelState, event) {
  const { type, callId, session } = event;
  const isFromPlanner = session === modelState.derived.slots.planner.session;
  if (type === 'call.waiting' && isFromPlanner) modelState.openCallId = callId;
  const isEnded =
    type === 'server.restarted' ||
    (type === 'call.closed' && callId === modelState.openCallId) ||
    (isFromPlanner && ['session.input', 'session.turnEnded', 'session.exited'].includes(type));
  if (isEnded) modelState.openCallId = null;
}

/** True if delivery `id` is given to a call in `step`, or is taken back from one. The invariants below cover both. */
export const changesWithCall = ({ before, after }, id) => isReturning(before, id) !== isReturning(after, id);

export const waitingStateInvariants = {
  'A call waits only while the CLI would return its result': ({ derived, openCallId }) =>
    derived.waitingCallId === null || derived.waitingCallId === openCallId,
  "A call does not wait during a pause, or while the user's message is queued": (modelState) =>
    modelState.derived.waitingCallId === null ||
    (!modelState.paused && listQueued(modelState).every(({ notice }) => notice)),
  "A call does not wait while the CLI holds the user's prompt": ({ derived, processes }) =>
    derived.waitingCallId === null ||
    !processes.some(({ slot, hasQueuedPrompt }) => slot === 'planner' && hasQueuedPrompt),
  'A call waits only for a notice that is sure to come': (modelState) => {
    const { waitingCallId, round } = modelState.derived;
    const isWithExecutor = ['SENT', 'WORKING'].includes(round?.status) && !round.interrupted && !round.question;
    return waitingCallId === null || isWithExecutor || round.isCollectingArtifacts || listQueued(modelState).length > 0;
  },
};

export const waitingStepInvariants = {
  'A notice is given only to an open call, outside a pause, and is not typed too': (step) =>
    listReturns(step).every(
      ({ delivery, callId }) =>
        step.event.type === 'deadline' ||
        (callId === step.after.openCallId &&
          !step.after.paused &&
          step.effects.filter((effect) => effect.delivery === delivery).length === 1),
    ),
  'A notice that a call was given counts as heard if, and only if, the call returned it': ({ before, event, after }) =>
    after.derived.deliveries.every(({ id, state }) => {
      if (!isReturning(before, id) || isReturning(after, id)) return true;
      if (event.type === 'delivery.returned') return (state === 'submitted') === event.isReceived;
      return state !== 'submitted' && (event.key === 'interrupt' || after.derived.slots.planner.state !== 'READY');
    }),
};
