/** The paragraphs of a round's evidence about its instruction, its questions, its report and the user's input. */
import type { UserInput } from '#machines/vocabulary';
import type { Round } from '#protocol/task';

const userInputNotes: Record<UserInput, string> = {
  userPromptedExecutor:
    'The user wrote to the executor during this round, so the diff may hold work that the instruction did not ask for.',
  userAnsweredDialog: "The user answered a dialog in the executor's terminal during this round.",
};

export const listUserInputNotes = ({ userInputs }: Round): string[] => userInputs.map((type) => userInputNotes[type]);

/** Tandem's `heading`, and the `text` that an agent or the user wrote, which is shown as a code block. */
export interface Quote {
  heading: string;
  text?: string;
}

function listInstructionQuotes({ instruction, originalInstruction }: Round): Quote[] {
  if (instruction === null) return [];
  const heading =
    originalInstruction === null
      ? '## The instruction\n\n'
      : '## The instruction that was sent\n\nThe user edited yours. Review against this text.\n\n';
  return [{ heading, text: instruction }];
}

const listQuestionQuotes = ({ questions }: Round): Quote[] =>
  questions.flatMap(({ text, answers }, index) => [
    { heading: `## The executor's question ${index + 1}\n\n`, text: text.trim() },
    ...(answers.length === 0 ? [{ heading: 'It has no answer.' }] : []),
    ...answers.map((answer) => ({
      heading: `The ${answer.by}'s answer${answer.withdrawn ? ', which the executor did not receive' : ''}:\n`,
      text: answer.text.trim(),
    })),
  ]);

export const listQuotes = (round: Round): Quote[] => [
  ...listInstructionQuotes(round),
  ...listQuestionQuotes(round),
  {
    heading: `## The executor's report\n\n${round.report ? `${round.report.status}\n` : 'There is none.'}`,
    text: round.report?.summary,
  },
];
