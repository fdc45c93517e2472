/** Derives a round's instruction, questions and user input from its Timeline events, oldest first. */
import { userInputs } from '#machines/vocabulary';
import type { Round, TimelineEvent } from '#protocol/task';

const findEvent = (events: TimelineEvent[], expectedType: TimelineEvent['type']) =>
  events.find(({ type }) => type === expectedType);

export function getInstructionFields(
  events: TimelineEvent[],
): Pick<Round, 'instruction' | 'originalInstruction' | 'approval'> {
  const dispatched = events.find(({ status }) => status === 'SENT')?.text ?? null;
  const edit = findEvent(events, 'instructionEdited');
  const isAccepted = (edit ?? findEvent(events, 'instructionAccepted')) !== undefined;
  return {
    instruction: edit?.text ?? dispatched,
    originalInstruction: edit ? dispatched : null,
    approval: findEvent(events, 'approvalRequested') ? (isAccepted ? 'accepted' : 'withheld') : null,
  };
}

export function listQuestions(events: TimelineEvent[]): Round['questions'] {
  /** The latest event that queued an answer, which is a resend if there was one, says whether it was withdrawn. */
  const isWithdrawn = ({ question, text }: TimelineEvent) =>
    events.findLast((event) => event.type !== 'question' && event.question === question && event.text === text)
      ?.withdrawn === true;

  return events
    .filter(({ type }) => type === 'question')
    .map(({ question, text = '', at }) => ({
      text,
      at,
      answers: events
        .filter((event) => event.type === 'answer' && event.question === question)
        .map((answer) => ({ text: answer.text ?? '', by: answer.by, at: answer.at, withdrawn: isWithdrawn(answer) })),
    }));
}

export const listUserInputs = (events: TimelineEvent[]): Round['userInputs'] =>
  userInputs.filter((type) => findEvent(events, type));
