import { showDialog } from '../ui/dialogs.ts';
import { showFailure } from '../ui/toasts.ts';

/** Opens the New task dialog, which is loaded on demand. */
export function startNewTask(project: string): void {
  import('./NewTask.tsx').then(({ NewTask }) => showDialog(<NewTask project={project} />), showFailure);
}
