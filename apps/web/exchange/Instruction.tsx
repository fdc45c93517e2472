import { CircleSlash, Send } from 'lucide-react';
import { useState, type FormEvent } from 'react';
import type { Round, Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { useOperation } from '../api/queries.ts';
import { TextSection } from '../review/TextSection.tsx';
import { useNoteDraft } from '../review/UnsentNotes.tsx';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { Disclosure } from '../ui/Disclosure.tsx';
import { TextArea } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { LongText } from '../ui/LongText.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

interface InstructionProps {
  task: Task;
  round: Round;
}

function RejectDialog({ task, round }: InstructionProps) {
  const t = useMessages();
  const note = useNoteDraft({ id: task.id, round: round.id });
  return (
    <FormDialog
      title={t('rejectTitle', { round: round.id })}
      description={t('rejectText', {}, task.planner)}
      action={t('reject')}
      submit={() => api('roundReject', { id: task.id, round: round.id, note: note.text }).then(() => note.discard())}
    >
      <TextArea label={t('note')} rows={4} value={note.text} onChange={note.edit} />
    </FormDialog>
  );
}

function ApprovalForm({ task, round }: InstructionProps) {
  const t = useMessages();
  const draft = useNoteDraft({ id: task.id, round: round.id, field: 'instruction' });
  const accept = useOperation('roundAccept', { inline: true });
  // An empty draft is not stored, so it alone can't tell a cleared field from an untouched one.
  const [isCleared, setCleared] = useState(false);
  const original = round.instruction ?? '';
  const text = draft.text || (isCleared ? '' : original);
  const isEdited = text !== original;

  function editText(edited: string) {
    setCleared(edited === '');
    draft.edit(edited === original ? '' : edited);
  }

  function submit(event: FormEvent) {
    event.preventDefault();
    const request = { id: task.id, round: round.id, instruction: isEdited ? text : undefined };
    accept.mutateAsync(request).then(
      () => draft.discard(),
      () => {},
    );
  }

  return (
    <form className="field" onSubmit={submit}>
      <TextArea
        rows={10}
        label={t('instruction')}
        hint={t('instructionHint', {}, task.planner)}
        value={text}
        onChange={editText}
      />
      <ErrorNotice error={accept.error} />
      <div className="row">
        <Button
          type="submit"
          variant="primary"
          size="small"
          icon={Send}
          busy={accept.isPending}
          disabled={!text.trim()}
        >
          {t(isEdited ? 'sendEdited' : 'send')}
        </Button>
        <Button size="small" icon={CircleSlash} onClick={() => showDialog(<RejectDialog task={task} round={round} />)}>
          {t('reject')}
        </Button>
        {isEdited && (
          <Button variant="ghost" size="small" onClick={() => editText(original)}>
            {t('revert')}
          </Button>
        )}
      </div>
    </form>
  );
}

export const isAwaitingApproval = (task: Task, round: Round) =>
  task.round?.id === round.id && task.round.awaitsApproval;

/** A round's instruction, as a form while it awaits approval. */
export function Instruction({ task, round, fallbackText }: InstructionProps & { fallbackText: string }) {
  const t = useMessages();
  if (isAwaitingApproval(task, round)) return <ApprovalForm key={round.id} task={task} round={round} />;

  const { instruction, originalInstruction, approval } = round;
  const title = approval === 'withheld' ? 'notSent' : originalInstruction === null ? 'instruction' : 'edited';
  return (
    <>
      <TextSection title={t(title)} text={instruction} fallbackText={fallbackText} />
      {originalInstruction !== null && (
        <Disclosure title={t('original')}>
          <LongText text={originalInstruction} />
        </Disclosure>
      )}
    </>
  );
}
