/** Unsaved edits of comments. They outlive a card, which the viewer unmounts when it scrolls away, and the tab. */
import { useShallow } from 'zustand/react/shallow';
import { AppError } from '#protocol/errors';
import type { Comment } from '#protocol/review';
import { api } from '../api/client.ts';
import { queries } from '../api/queries.ts';
import { createDraftStore } from '../ui/draftStore.ts';

interface CommentEdit {
  task: string;
  /** As it was when the edit began. */
  comment: Comment;
  text: string;
}

const useEditStore = createDraftStore<{ edits: CommentEdit[] }>('tandem.commentEdits', { edits: [] });

const isEditOf = (task: string, id: number) => (edit: CommentEdit) => edit.task === task && edit.comment.id === id;

export const useCommentEdits = (task: string) =>
  useEditStore(useShallow(({ edits }) => edits.filter((edit) => edit.task === task)));

/** Unlike `useCommentEdits`, it does not render on a keystroke. */
export const useEditedComments = (task: string) =>
  useEditStore(useShallow(({ edits }) => edits.filter((edit) => edit.task === task).map(({ comment }) => comment)));

export const useEditedText = (task: string, id: number) =>
  useEditStore(({ edits }) => edits.find(isEditOf(task, id))?.text);

export function setCommentEdit(task: string, comment: Comment, text: string) {
  useEditStore.setState(({ edits }) => {
    const previous = edits.find(isEditOf(task, comment.id));
    if (!previous) return { edits: [...edits, { task, comment, text }] };
    return { edits: edits.with(edits.indexOf(previous), { ...previous, text }) };
  });
}

export function discardCommentEdit(task: string, id: number) {
  useEditStore.setState(({ edits }) => ({ edits: edits.filter((edit) => !isEditOf(task, id)(edit)) }));
}

/** Rethrows any error but `COMMENT_NOT_FOUND`: another client can send or delete a comment that is being edited. */
export function ignoreMissingComment(error: unknown): undefined {
  if (!(error instanceof AppError && error.code === 'COMMENT_NOT_FOUND')) throw error;
}

/** If the comment no longer exists, `text` becomes a new comment on the same lines. */
export async function saveCommentEdit({ task, comment, text }: CommentEdit): Promise<void> {
  const { id, currentLine, isAfterCancellation: _, ...fields } = comment;
  const edited = await api('commentEdit', { id: task, comment: String(id), text }).catch(ignoreMissingComment);
  const line = fields.round ? fields.line : (currentLine ?? fields.line);
  const feedback = edited ?? (await api('commentAdd', { ...fields, id: task, line, text }));
  queries.setQueryData(['commentList', { id: task }], feedback);
  // Text that was typed during the request stays an edit.
  if (useEditStore.getState().edits.find(isEditOf(task, id))?.text === text) discardCommentEdit(task, id);
}
