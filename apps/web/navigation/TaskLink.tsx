import { memo } from 'react';
import { Link } from 'wouter';
import { isActive } from '#machines/selectors/derived-state';
import type { Task } from '#protocol/task';
import { AttentionMark } from '../attention/AttentionMark.tsx';
import { TaskMark } from '../attention/TaskMark.tsx';
import { getTaskRoute } from '../shell/routes.ts';
import { useIsActiveRoute } from '../shell/useIsActiveRoute.ts';
import { prefetchOnHover } from '../slots/prefetchedTask.ts';
import { SubtaskLinks } from '../subtasks/SubtaskLinks.tsx';
import { useTaskCommands } from '../task/commands.tsx';
import { ContextMenu, ContextMenuItems } from '../ui/Menu.tsx';

function TaskMenuItems({ task }: { task: Task }) {
  const commands = useTaskCommands();
  return <ContextMenuItems groups={commands(task)} />;
}

export const TaskLink = memo(function TaskLink({ task, note }: { task: Task; note?: string }) {
  const current = useIsActiveRoute(getTaskRoute(task.id));

  return (
    <li>
      <ContextMenu items={<TaskMenuItems task={task} />}>
        <Link
          href={getTaskRoute(task.id)}
          className="sidebar-row task-link"
          title={task.title}
          aria-current={current ? 'page' : undefined}
          data-open={isActive(task)}
          {...(isActive(task) && prefetchOnHover(task.id))}
        >
          <TaskMark task={task} />
          <span className="grow truncate">{task.title}</span>
          {note && <span className="hint truncate">{note}</span>}
          <AttentionMark task={task} />
        </Link>
      </ContextMenu>
      {task.subtasks.length > 0 && isActive(task) && <SubtaskLinks task={task} />}
    </li>
  );
});
