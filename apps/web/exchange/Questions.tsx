import { Send } from 'lucide-react';
import type { FormEvent } from 'react';
import type { Round, Task } from '#protocol/task';
import { useOperation } from '../api/queries.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { TextSection } from '../review/TextSection.tsx';
import { useNoteDraft } from '../review/UnsentNotes.tsx';
import { Button } from '../ui/Button.tsx';
import { TextArea } from '../ui/Field.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Time } from '../ui/Time.tsx';
import { useMessages } from './messages.ts';

interface QuestionProps {
  task: Task;
  round: Round;
  question: Round['questions'][number];
  /** From 1. */
  number: number;
}

function Question({ task, round, question, number }: QuestionProps) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const draft = useNoteDraft({ id: task.id, round: round.id, field: `answer-${number}` });
  const answer = useOperation('roundAnswer', { inline: true });

  const current = task.round?.id === round.id ? task.round : undefined;
  const isWithExecutor = (round.status === 'SENT' || round.status === 'WORKING') && !round.interrupted;
  const isAnswered = question.answers.some(({ withdrawn }) => !withdrawn);
  // A draft keeps the form open after the planner has answered.
  const hasForm = current !== undefined && (draft.text !== '' || (isWithExecutor && !isAnswered));
  const hint = !isWithExecutor ? 'lateHint' : isAnswered ? 'overrideHint' : 'answerHint';

  function submit(event: FormEvent) {
    event.preventDefault();
    const request = { id: task.id, round: round.id, question: number, text: draft.text };
    answer.mutateAsync(request).then(
      () => draft.discard(),
      () => {},
    );
  }

  return (
    <>
      <TextSection title={t('question', { number })} text={question.text}>
        {tCommon('party.executor')} · <Time at={question.at} />
      </TextSection>
      {question.answers.map(({ text, by, at, withdrawn }) => (
        <TextSection key={`${by} ${at}`} title={t('answer')} text={text}>
          {tCommon(`party.${by}`)} · {withdrawn && `${t('notReceived')} · `}
          <Time at={at} />
        </TextSection>
      ))}
      {!hasForm && question.answers.length === 0 && <p className="muted">{t('unanswered')}</p>}
      {hasForm && (
        <form className="field" onSubmit={submit}>
          <TextArea label={t('yourAnswer')} hint={t(hint, {}, task.planner)} value={draft.text} onChange={draft.edit} />
          <ErrorNotice error={answer.error} />
          <div className="row">
            <Button
              type="submit"
              variant="primary"
              size="small"
              icon={Send}
              busy={answer.isPending}
              disabled={!draft.text.trim()}
            >
              {t('sendAnswer')}
            </Button>
          </div>
        </form>
      )}
    </>
  );
}

/** A round's questions with their answers, the form for the user's answer, and the user's input to the executor. */
export function Questions({ task, round }: { task: Task; round: Round }) {
  const t = useMessages();
  return (
    <>
      {round.questions.map((question, index) => (
        <Question key={`${round.id} ${question.at}`} task={task} round={round} question={question} number={index + 1} />
      ))}
      {round.userInputs.map((input) => (
        <p key={input} className="muted">
          {t(`userInput.${input}`)}
        </p>
      ))}
    </>
  );
}
