/** The one form that is open in the inbox. It is kept outside its row, which remounts when it changes section. */
import { create } from 'zustand';
import type { Task } from '#protocol/task';

/** An answer names its question, so that the form outlasts the planner's own answer to it. */
export type RowForm =
  | { type: 'reply' }
  | { type: 'approval' }
  | { type: 'answer'; round: string; questionNumber: number; question: string };

interface OpenForm {
  /** The id of the row's Task. */
  rowId: string;
  /** The id of the Task that the form writes to: the row's, or one of its subtasks. */
  taskId: string;
  form: RowForm;
}

export const useOpenForm = create<OpenForm | null>(() => null);

export const getRowId = ({ id, parentId }: Task): string => parentId ?? id;

export const openForm = (task: Task, form: RowForm) =>
  useOpenForm.setState({ rowId: getRowId(task), taskId: task.id, form }, true);

export function closeForm(rowId: string): void {
  if (useOpenForm.getState()?.rowId === rowId) useOpenForm.setState(null, true);
}
