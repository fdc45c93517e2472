/** The reference model of questions, answers and approval, with its expected errors and invariants. */

import { isWithExecutor } from './round-status.ts';

export const hasOpenQuestion = (modelState) => isWithExecutor(modelState) && modelState.round.isQuestionOpen === true;
const awaitsApproval = (modelState) => isWithExecutor(modelState) && modelState.round.isUnapproved === true;

/** Call it for an accepted `event`, after the round's status is tracked. */
export function trackExchange(modelState, event) {
  const updateRound = (changes) => (modelState.round = { ...modelState.round, ...changes });
  if (event.type === 'create') modelState.approveRounds = event.approveRounds;
  if (event.type === 'setApproval') modelState.approveRounds = event.enabled;
  if (event.type === 'dispatch')
    updateRound({ isUnapproved: Boolean(modelState.approveRounds || event.projectRequiresApproval) });
  if (event.type === 'accept') updateRound({ isUnapproved: false });
  if (event.type === 'ask') updateRound({ isQuestionOpen: true, hasQuestion: true });
  if (event.type === 'answer') updateRound({ isQuestionOpen: false });
}

const namesAnotherRound = (modelState, { round }) => round !== modelState.round?.id;

export const exchangeErrors = [
  ['ROUND_STALE', ['ask', 'answer', 'accept', 'reject'], namesAnotherRound],
  ['INSTRUCTION_UNAPPROVED', ['ask', 'report'], awaitsApproval],
  ['NOTHING_TO_APPROVE', ['accept', 'reject'], (modelState) => !awaitsApproval(modelState)],
  ['ROUND_TRANSITION', ['ask'], (modelState) => !isWithExecutor(modelState)],
  ['QUESTION_OPEN', ['ask', 'nudge'], (modelState, { isRepeat }) => hasOpenQuestion(modelState) && !isRepeat],
  ['NO_QUESTION', ['answer'], ({ round }) => !round?.hasQuestion],
];

export const exchangeNoOpPredicates = {
  ask: hasOpenQuestion,
  answer: (modelState, { caller }) => caller !== undefined && !hasOpenQuestion(modelState),
};

export const exchangeStateInvariants = {
  'A question is open until it is answered, or its round leaves the executor': (modelState) =>
    Boolean(modelState.derived.round?.question) === hasOpenQuestion(modelState),
  'An executor that waits for an answer is not reminded to report': (modelState, blockers) =>
    !hasOpenQuestion(modelState) ||
    (blockers.every(({ code }) => code !== 'executorQuiet') &&
      modelState.derived.deliveries.every(({ notice, state }) => notice !== 'nudge' || state !== 'queued')),
  'An instruction that awaits approval is a blocker': (modelState, blockers) =>
    blockers.some(({ code }) => code === 'awaitsApproval') === awaitsApproval(modelState),
  'An instruction that was not accepted has no delivery': ({ round, derived }) =>
    !round?.isUnapproved || derived.round.instruction === undefined,
};

const listDeliveries = (modelState, text) => modelState.derived.deliveries.filter((each) => each.text === text);

export const exchangeStepInvariants = {
  'An answer that is accepted is queued': ({ event, ruling, after }) =>
    event.type !== 'answer' || Boolean(ruling) || listDeliveries(after, event.text).length === 1,
  "A user's answer that Tandem withdraws goes to the planner": ({ before, event, after }) =>
    before.derived.deliveries.every(
      ({ id, by, state, text }) =>
        by !== 'user' ||
        state === 'withdrawn' ||
        event.type === 'withdraw' ||
        after.derived.deliveries.find((each) => each.id === id)?.state !== 'withdrawn' ||
        listDeliveries(after, text).some(({ slot }) => slot === 'planner'),
    ),
  'The executor gets the text that the user accepted': ({ event, ruling, after }) =>
    event.type !== 'accept' ||
    Boolean(ruling) ||
    after.derived.round.instruction.text === (event.text ?? 'instruction'),
};
