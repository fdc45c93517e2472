import { useMemo } from 'react';
import type { Feedback } from '#protocol/review';
import type { Task } from '#protocol/task';
import { invalidateOperation, useApiQuery } from '../api/queries.ts';
import { useEditedComments } from './commentEdits.ts';
import { useOnScreen } from './useOnScreen.ts';

const noFeedback: Feedback = { comments: [], message: '', language: 'en' };

/** A Task's unsent comments. One with an unsaved edit is included even if another client has sent or deleted it. */
export function useFeedback({ id, mode }: Task): Omit<Feedback, 'message'> {
  const enabled = useOnScreen() && mode === 'default';
  const { comments, language } =
    useApiQuery('commentList', { id }, { enabled, refreshOn: ['files'] }).data ?? noFeedback;
  const editedComments = useEditedComments(id);
  return useMemo(() => {
    const missing = editedComments.filter((edited) => !comments.some((comment) => comment.id === edited.id));
    return { comments: [...comments, ...missing], language };
  }, [comments, editedComments, language]);
}

export const refreshComments = () => invalidateOperation('commentList');
