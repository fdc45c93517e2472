import { MessageSquare } from 'lucide-react';
import { buildFeedbackMessage } from '#shared/prompts/feedback-message';
import type { Comment } from '#protocol/review';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import { showToast } from '../ui/toasts.ts';
import { CommentCard } from './CommentCard.tsx';
import { saveCommentEdit, useCommentEdits } from './commentEdits.ts';
import { refreshComments, useFeedback } from './feedback.ts';
import { useMessages } from './messages.ts';

/** The count of unsent comments. Renders nothing if there are none. */
export function UnsentComments({ task, comments }: { task: Task; comments: Comment[] }) {
  const t = useMessages();
  const stale = comments.filter(({ currentLine }) => currentLine === null).length;
  if (comments.length === 0) return null;

  return (
    <div className="review-unsent row">
      <MessageSquare className="muted" />
      <span className="truncate">{t('comments.unsent', { count: comments.length })}</span>
      {stale > 0 && <Badge tone="warning">{t('comments.staleCount', { count: stale })}</Badge>}
      <span className="grow" />
      <Button variant="primary" size="small" onClick={() => showDialog(<SendDialog task={task} />)}>
        {t('comments.review')}
      </Button>
    </div>
  );
}

function SendDialog({ task }: { task: Task }) {
  const t = useMessages();
  const { comments, language } = useFeedback(task);
  const edits = useCommentEdits(task.id);
  const editedComments = comments.map((comment) => ({
    ...comment,
    text: edits.find((edit) => edit.comment.id === comment.id)?.text ?? comment.text,
  }));
  const message = buildFeedbackMessage(editedComments, language);

  /** The server rejects `message` unless the saved comments format to exactly that text. */
  async function sendComments() {
    for (const edit of edits) await saveCommentEdit(edit);
    return api('commentSend', { id: task.id, message });
  }

  return (
    <FormDialog
      wide
      title={t('comments.title')}
      action={t('comments.send')}
      disabled={comments.length === 0 || edits.some(({ text }) => !text.trim())}
      submit={() => sendComments().finally(refreshComments)}
      onDone={() => showToast(t('comments.sent'))}
    >
      <div className="review-comments">
        {comments.map((comment) => (
          <CommentCard key={comment.id} task={task} comment={comment} />
        ))}
      </div>
      <figure className="review-message">
        <figcaption>{t('comments.message')}</figcaption>
        <pre className="review-output prose" tabIndex={0}>
          {message}
        </pre>
      </figure>
    </FormDialog>
  );
}
