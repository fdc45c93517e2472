/** Opens the dialogs that end a Task's work. They are loaded on demand. */
import type { Task } from '#protocol/task';
import { showDialog } from '../ui/dialogs.ts';
import { showFailure } from '../ui/toasts.ts';

export function showPullRequestDialog(task: Task): void {
  import('./PullRequestDialog.tsx').then(
    ({ PullRequestDialog }) => showDialog(<PullRequestDialog task={task} />),
    showFailure,
  );
}

/** `onRemoved` continues the action that needs the worktree to be gone. */
export function showRemoveDialog(task: Task, worktree: NonNullable<Task['worktree']>, onRemoved?: () => void): void {
  import('./RemoveDialog.tsx').then(
    ({ RemoveDialog }) => showDialog(<RemoveDialog task={task} worktree={worktree} onRemoved={onRemoved} />),
    showFailure,
  );
}
