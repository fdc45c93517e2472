import { api } from '../api/client.ts';
import { useNoteDraft } from '../review/UnsentNotes.tsx';
import { TextArea } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { useMessages } from './messages.ts';

/** Opens the next round of a rejected subtask. `id` is its parent's. */
export function RepairDialog({ id, round }: { id: string; round: string }) {
  const t = useMessages();
  const draft = useNoteDraft({ id, round });
  const submit = () => api('roundReview', { id, round, verdict: 'changes-requested', summary: draft.text });

  return (
    <FormDialog
      title={t('repair.action')}
      description={t('repair.description')}
      action={t('repair.action')}
      disabled={draft.text.trim() === ''}
      submit={() => submit().then(() => draft.discard())}
    >
      <TextArea label={t('repair.instruction')} rows={4} value={draft.text} onChange={draft.edit} />
    </FormDialog>
  );
}
