import { Link } from 'wouter';
import type { Subtask, Task } from '#protocol/task';
import { useWorkspace } from '../api/workspace.ts';
import { TaskMark } from '../attention/TaskMark.tsx';
import { getTaskRoute } from '../shell/routes.ts';
import { useIsActiveRoute } from '../shell/useIsActiveRoute.ts';
import { Mark } from '../ui/Badge.tsx';
import { useMessages } from './messages.ts';
import { selectSubtaskView } from './selectedView.ts';
import { getSubtaskLabelKey, getSubtaskStyle, isSubtaskOpen } from './status.ts';

/** An ended subtask is listed only while its page is shown. One with no Task yet leads to its parent's board. */
function SubtaskLink({ parent, subtask }: { parent: Task; subtask: Subtask }) {
  const t = useMessages();
  const parentId = parent.id;
  const isCurrent = useIsActiveRoute(getTaskRoute(subtask.id));
  const hasTask = useWorkspace(({ tasks }) => tasks.has(subtask.id));
  if (!isSubtaskOpen(subtask) && !isCurrent) return null;

  return (
    <li>
      <Link
        href={getTaskRoute(hasTask ? subtask.id : parentId)}
        className="sidebar-row subtask-link"
        title={subtask.title}
        aria-current={isCurrent ? 'page' : undefined}
        onClick={() => hasTask || selectSubtaskView(parentId, 'board')}
      >
        {parent.unreachable ? (
          <TaskMark task={parent} />
        ) : (
          <Mark {...getSubtaskStyle(subtask)} label={t(getSubtaskLabelKey(subtask))} />
        )}
        <span className="truncate">{subtask.title}</span>
      </Link>
    </li>
  );
}

/** A Task's subtasks, under its row in the sidebar. */
export function SubtaskLinks({ task }: { task: Task }) {
  const t = useMessages();
  return (
    <ul aria-label={t('subtasksOf', { title: task.title })}>
      {task.subtasks.map((subtask) => (
        <SubtaskLink key={subtask.id} parent={task} subtask={subtask} />
      ))}
    </ul>
  );
}
