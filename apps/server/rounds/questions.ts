/** Builds the events of questions and answers. The charts hold no text, so a repeated text is detected here. */
import type { EventOf } from '#machines/events';
import { isRoundInProgress } from '#machines/selectors/derived-state';
import type { Round } from '#protocol/task';
import { formatCodeBlock } from '#shared/prompts/markdown-code';
import { createText } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import type { Submission } from '../runtime/apply.ts';

/** `number` counts from 1, and defaults to the latest. */
const findQuestion = (round: Round | undefined, number = 0) => round?.questions.at(number - 1);

/** Call it inside the transaction. `content` is the text that `fields.text` refers to. */
export const createAskEvent = (
  timeline: TimelineRepository,
  taskId: string,
  fields: Omit<EventOf<'ask'>, 'type' | 'isRepeat'>,
  content: string,
): EventOf<'ask'> => ({
  type: 'ask',
  ...fields,
  isRepeat: timeline.getRound(taskId, fields.round)?.questions.some(({ text }) => text === content) ?? false,
});

export function createAnswerSubmission(
  timeline: TimelineRepository,
  round: string,
  { text: content, question }: { text: string; question?: number },
): Submission {
  const text = createText(content);
  return {
    text,
    event({ id, derived }) {
      const latest = findQuestion(timeline.getRound(id, round), question)?.answers.at(-1);
      const isRepeat = isRoundInProgress(derived)
        ? latest?.by === 'user' && latest.text === content && !latest.withdrawn
        : timeline.hasUserText(id, round, content);
      return { type: 'answer', round, question, text: text.id, isRepeat };
    },
  };
}

/** Tells the planner why its answer `content` was not sent. Undefined if it was. */
export function describeUnsentAnswer(round: Round | undefined, content: string, number?: number): string | undefined {
  const answer = findQuestion(round, number)?.answers.at(-1);
  if (answer?.by === 'planner' && answer.text === content) return undefined;
  if (!answer) return `Your answer was not sent, because the executor no longer has ${round?.id}. Call \`status\`.`;
  const author = answer.by === 'user' ? 'the user has' : 'you have';
  return `Your answer was not sent, because ${author} already answered:\n${formatCodeBlock(answer.text)}\nEnd your turn now. Tandem wakes you when the executor has reported.`;
}
