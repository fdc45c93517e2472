/** Notes, answers and edited instructions that were typed and not sent, on rounds that take no verdict any more. */
import { Trash2 } from 'lucide-react';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { TextArea } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { useDraft, useDraftKeys } from '../ui/useDraft.ts';
import { useMessages } from './messages.ts';

interface NoteProps {
  id: string;
  round: string;
  /** Names a draft other than the verdict's note. */
  field?: string;
}

const getKeyPrefix = (id: string) => `note/${id}/`;

export function useNoteDraft({ id, round, field }: NoteProps) {
  const t = useMessages();
  const draft = useDraft(getKeyPrefix(id) + (field ? `${round}/${field}` : round));
  const sendAsMessage = () =>
    api('workspaceTaskSay', { id, text: `${t('rounds.noteMessage', { round })}\n${draft.text}` });
  return { ...draft, sendAsMessage };
}

export function UnsentNotes({ task: { id, round: current, actions } }: { task: Task }) {
  const openRound = actions.approve.allowed || actions.cancel.allowed ? current?.id : undefined;
  return useDraftKeys(getKeyPrefix(id)).map((key) => {
    const [round = '', field] = key.split('/');
    return round !== openRound && <UnsentNote key={key} id={id} round={round} field={field} />;
  });
}

function UnsentNote({ id, round, field }: NoteProps) {
  const t = useMessages();
  const note = useNoteDraft({ id, round, field });
  return (
    <div className="review-unsent row">
      <span className="grow truncate">{t('rounds.unsentNote', { round })}</span>
      <IconButton size="small" icon={Trash2} label={t('rounds.deleteNote')} onClick={() => note.discard()} />
      <Button size="small" onClick={() => showDialog(<NoteDialog id={id} round={round} field={field} />)}>
        {t('rounds.openNote')}
      </Button>
    </div>
  );
}

function NoteDialog({ id, round, field }: NoteProps) {
  const t = useMessages();
  const note = useNoteDraft({ id, round, field });
  const isBlank = note.text.trim() === '';
  return (
    <FormDialog
      title={t('rounds.unsentNote', { round })}
      description={t('rounds.noteStillSent')}
      action={t('rounds.sendNote')}
      disabled={isBlank}
      submit={() => note.sendAsMessage().then(() => note.discard())}
    >
      <TextArea label={t('rounds.noteText')} rows={4} value={note.text} onChange={note.edit} />
    </FormDialog>
  );
}
