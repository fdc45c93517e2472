import { useState } from 'react';
import { MAX_TITLE_LENGTH } from '#protocol/limits';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { TextArea, TextField } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { useDraft } from '../ui/useDraft.ts';
import { useMessages } from './messages.ts';

interface ConfirmationProps {
  task: Task;
  action: 'close' | 'restart' | 'archive' | 'delete';
  submit: () => Promise<unknown>;
}

export function Confirmation({ task, action, submit }: ConfirmationProps) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const consequenceKey = action === 'close' && task.conversation.id === null ? 'closeUnsaved' : action;

  return (
    <FormDialog
      danger
      title={t(`confirm.${action}`, { title: task.title })}
      description={t(`consequence.${consequenceKey}`, {}, task.planner)}
      action={tCommon(`action.${action}`)}
      submit={submit}
    />
  );
}

export function RenameDialog({ task }: { task: Task }) {
  const t = useMessages();
  const [title, setTitle] = useState(task.title);

  return (
    <FormDialog
      title={t('renameTask')}
      action={t('rename')}
      disabled={title.trim() === ''}
      submit={async () => title !== task.title && (await api('workspaceTaskRename', { id: task.id, title }))}
    >
      <TextField
        label={t('title')}
        maxLength={MAX_TITLE_LENGTH}
        value={title}
        onChange={setTitle}
        onFocus={({ target }) => target.select()}
      />
    </FormDialog>
  );
}

export function MessageDialog({ task }: { task: Task }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const draft = useDraft(`message to ${task.id}`);
  const { text } = draft;

  return (
    <FormDialog
      title={tCommon('action.say', {}, task.planner)}
      action={t('send')}
      disabled={text.trim() === ''}
      submit={() => api('workspaceTaskSay', { id: task.id, text }).then(() => draft.discard())}
    >
      <TextArea
        rows={5}
        label={t('message')}
        hint={t('messageHint', {}, task.planner)}
        value={text}
        onChange={draft.edit}
      />
    </FormDialog>
  );
}
