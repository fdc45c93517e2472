import type { DerivedState } from '#machines/selectors/derived-state';
import type { Round } from '#protocol/task';

/**
 * `round` as the executor may read it. An instruction or an answer reaches the executor only through its delivery:
 * otherwise a tool would bypass a pause or the user's approval.
 */
export function withholdUndelivered(round: Round, derived: DerivedState): Round {
  const state = derived.round?.id === round.id ? derived.round.instruction?.state : undefined;
  const isWithheld = round.approval === 'withheld' || round.interrupted || state === 'queued' || state === 'withdrawn';
  const countQueuedAnswers = (number: number) =>
    derived.deliveries.filter((each) => each.round === round.id && each.question === number && each.state === 'queued')
      .length;

  return {
    ...round,
    instruction: isWithheld ? null : round.instruction,
    originalInstruction: null,
    // The note of a rejection is written for the planner, and often quotes the instruction.
    verdict: round.approval === 'withheld' ? null : round.verdict,
    questions: round.questions.map((question, index) => {
      const answers = question.answers.filter(({ withdrawn }) => !withdrawn);
      return { ...question, answers: answers.slice(0, Math.max(0, answers.length - countQueuedAnswers(index + 1))) };
    }),
  };
}

const isOverruled = (round: Round | undefined) =>
  round !== undefined && (round.approval === 'withheld' || round.originalInstruction !== null);

/**
 * `rounds`, newest first, as the executor may read them. A verdict's summary often says what the next instruction does,
 * so it is withheld unless the user has let that instruction through unchanged.
 */
export const withholdFromRounds = (rounds: Round[], derived: DerivedState): Round[] =>
  rounds.map((round, index) => ({
    ...withholdUndelivered(round, derived),
    ...(isOverruled(rounds[index - 1]) && { verdict: null }),
  }));
