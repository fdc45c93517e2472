import { useMutation } from '@tanstack/react-query';
import { History, Pencil, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { formatLineRange } from '#shared/diff/patch';
import type { Comment } from '#protocol/review';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { useMessages as useUiMessages } from '../ui/messages.ts';
import { showFailure } from '../ui/toasts.ts';
import {
  discardCommentEdit,
  ignoreMissingComment,
  saveCommentEdit,
  setCommentEdit,
  useEditedText,
} from './commentEdits.ts';
import { createEditorKeyHandler } from './editingKeys.ts';
import { refreshComments } from './feedback.ts';
import { useMessages } from './messages.ts';

export function CommentCard({ task, comment }: { task: Task; comment: Comment }) {
  const t = useMessages();
  const tUi = useUiMessages();
  const text = useEditedText(task.id, comment.id);
  // A card that is remounted by scrolling does not take the focus.
  const [shouldFocus, setShouldFocus] = useState(false);
  const setText = (edited: string) => setCommentEdit(task.id, comment, edited);
  const cancel = () => discardCommentEdit(task.id, comment.id);

  const callbacks = { onError: showFailure, onSettled: refreshComments };
  const edit = useMutation({ mutationFn: saveCommentEdit, ...callbacks });
  const deletion = useMutation({
    mutationFn: () => api('commentDelete', { id: task.id, comment: String(comment.id) }).catch(ignoreMissingComment),
    onSuccess: cancel,
    ...callbacks,
  });
  const save = () => text?.trim() && !edit.isPending && edit.mutate({ task: task.id, comment, text });

  function startEditing() {
    setShouldFocus(true);
    setText(text ?? comment.text);
  }

  return (
    <article className="review-comment">
      <header className="row">
        <span className="grow truncate mono muted">{formatLineRange(comment)}</span>
        {comment.currentLine === null && (
          <Badge tone="warning" icon={History}>
            {t('comments.stale')}
          </Badge>
        )}
        <IconButton size="small" icon={Pencil} label={t('comments.edit')} onClick={startEditing} />
        <IconButton size="small" icon={Trash2} label={t('comments.drop')} onClick={() => deletion.mutate()} />
      </header>
      {text === undefined ? (
        <p className="prose">{comment.text}</p>
      ) : (
        <>
          <textarea
            className="input"
            aria-label={t('comments.text')}
            autoFocus={shouldFocus}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onKeyDown={createEditorKeyHandler(save, cancel)}
          />
          <div className="review-actions row">
            <Button size="small" onClick={cancel}>
              {tUi('cancel')}
            </Button>
            <Button size="small" variant="primary" busy={edit.isPending} disabled={!text.trim()} onClick={save}>
              {tUi('save')}
            </Button>
          </div>
        </>
      )}
    </article>
  );
}
