import { navigate } from 'wouter/use-browser-location';
import type { ActionName, SimpleActionName } from '#machines/user-actions';
import { getActionOperationId } from '#protocol/action-routes';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { storeTasks } from '../api/workspace.ts';
import { showRemoveDialog } from '../finish/dialogs.tsx';
import { recovery } from '../recovery/recovery.ts';
import { getProjectRoute, getTaskRoute } from '../shell/routes.ts';
import { openPanel } from '../shell/view.ts';
import { showDialog } from '../ui/dialogs.ts';
import { showFailure } from '../ui/toasts.ts';
import { Confirmation, MessageDialog } from './dialogs.tsx';
import { isExecutorRemovedError, ReplaceExecutor, showSelectExecutorDialog } from './executorDialogs.tsx';

/** Deduplicates a double click, whose second request would be rejected or would notify an agent twice. */
const pendingActions = new Set<string>();

const isShown = (task: Task) => location.pathname === getTaskRoute(task.id);
const hasProcess = ({ slots, shells, run }: Task) =>
  [...Object.values(slots), ...shells, run].some((each) => each?.pid);

async function handOverTask(task: Task) {
  const successor = await api('workspaceTaskHandOver', { id: task.id });
  storeTasks([successor]);
  if (isShown(task)) navigate(getTaskRoute(successor.id));
}

async function restartPair(task: Task) {
  const restart = (executor?: string) => api('workspaceTaskRestart', { id: task.id, executor });
  await restart().catch((error: unknown) => {
    if (!isExecutorRemovedError(error)) throw error;
    showSelectExecutorDialog(task, restart);
  });
}

async function deleteData(task: Task) {
  await api('workspaceTaskDelete', { id: task.id });
  if (isShown(task)) navigate(getProjectRoute(task.projectId, 'archived'), { replace: true });
}

/** Performs `action` on `task`. Asks for confirmation first if it would end an agent or delete data. */
export function performAction(task: Task, action: ActionName): void {
  const sendRequest = (name: SimpleActionName) => api(getActionOperationId(name), { id: task.id });

  function sendOnce(send: () => Promise<unknown>) {
    const key = `${action} ${task.id}`;
    if (pendingActions.has(key)) return;
    pendingActions.add(key);
    void send()
      .catch(showFailure)
      .finally(() => pendingActions.delete(key));
  }

  switch (action) {
    case 'reopen':
      if (!isShown(task)) navigate(getTaskRoute(task.id));
      return recovery.send({ type: 'reopen', task });
    case 'close':
      return showDialog(<Confirmation task={task} action={action} submit={() => sendRequest(action)} />);
    case 'restart':
    case 'archive': {
      const submit = () => (action === 'restart' ? restartPair(task) : sendRequest(action));
      return hasProcess(task)
        ? showDialog(<Confirmation task={task} action={action} submit={submit} />)
        : sendOnce(submit);
    }
    case 'delete':
      if (task.worktree)
        return showRemoveDialog(task, task.worktree, () => performAction({ ...task, worktree: null }, action));
      return showDialog(<Confirmation task={task} action={action} submit={() => deleteData(task)} />);
    case 'handOver':
      return sendOnce(() => handOverTask(task));
    case 'say':
      return showDialog(<MessageDialog task={task} />);
    case 'setApproval':
      return sendOnce(() => api('workspaceTaskSetApproval', { id: task.id, enabled: !task.approveRounds }));
    case 'replaceExecutor':
      return showDialog(<ReplaceExecutor task={task} />);
    case 'approve':
    case 'requestChanges':
    case 'cancel':
    case 'answer':
    case 'accept':
    case 'reject':
      return openPanel('rounds');
    default:
      return sendOnce(() => sendRequest(action));
  }
}
