import { ChevronDown, ChevronRight, FolderX, Plus, Power } from 'lucide-react';
import { useDeferredValue } from 'react';
import { Link } from 'wouter';
import type { Project } from '#protocol/project';
import { useEndedTasks } from '../api/tasks.ts';
import { useIsUnreachable, useWorkspace } from '../api/workspace.ts';
import { useMarkedTasks } from '../attention/attention.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { useOpenTasks, useProjectCommands } from '../projects/commands.tsx';
import { getProjectLabel } from '../projects/projectLabel.ts';
import { getProjectRoute } from '../shell/routes.ts';
import { setPreferences, usePreferences } from '../shell/preferences.ts';
import { useIsActiveRoute } from '../shell/useIsActiveRoute.ts';
import { Badge, Mark } from '../ui/Badge.tsx';
import { IconButton } from '../ui/Button.tsx';
import { ContextMenu, ContextMenuItems } from '../ui/Menu.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { unreachableStyle } from '../ui/statusStyles.ts';
import { TaskLink } from './TaskLink.tsx';
import { useMessages } from './messages.ts';

/** Enough to find last week's work, and few enough for several Projects to fit. */
const CLOSED_PAGE_SIZE = 8;

/** With more Tasks in all Projects, their links are rendered after the page's first frame. */
const MAX_INITIAL_TASK_COUNT = 100;

function Tasks({ project }: { project: Project }) {
  const open = useOpenTasks(project);
  const { tasks: closed, pages } = useEndedTasks(project.id, 'closed', CLOSED_PAGE_SIZE);

  return (
    <div className="project-group-tasks">
      <ul>
        {[...open, ...closed].map((task) => (
          <TaskLink key={task.id} task={task} />
        ))}
      </ul>
      <ShowMore pages={pages} />
    </div>
  );
}

export function ProjectGroup({ project }: { project: Project }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const { id } = project;
  const isUnreachable = useIsUnreachable(project.machine);
  const name = getProjectLabel(project);
  const current = useIsActiveRoute(getProjectRoute(id));
  const { newTask, closeAll, groups } = useProjectCommands(project);
  const foldedProjects = usePreferences((preferences) => preferences.foldedProjects);
  const markedCount = useMarkedTasks().filter(({ projectId }) => projectId === id).length;

  const areTasksRendered = useDeferredValue(true, useWorkspace.getState().tasks.size <= MAX_INITIAL_TASK_COUNT);

  const isCollapsed = foldedProjects.includes(id);
  const toggle = () =>
    setPreferences({
      foldedProjects: isCollapsed ? foldedProjects.filter((each) => each !== id) : [...foldedProjects, id],
    });

  return (
    <li className="project-group">
      <ContextMenu items={<ContextMenuItems groups={groups} />}>
        <div className="sidebar-row project-row" data-current={current}>
          <IconButton
            icon={isCollapsed ? ChevronRight : ChevronDown}
            size="small"
            label={t('tasksOf', { name })}
            aria-expanded={!isCollapsed}
            onClick={toggle}
          />
          <Link
            href={getProjectRoute(id)}
            className="row grow"
            title={project.path}
            aria-current={current ? 'page' : undefined}
          >
            <span className={project.available ? 'truncate' : 'truncate muted'}>{name}</span>
            {!project.available && <Mark tone="warning" icon={FolderX} label={t('unavailable')} />}
            {isUnreachable && <Mark {...unreachableStyle} label={tCommon('unreachable')} />}
            {isCollapsed && markedCount > 0 && <Badge tone="warning">{markedCount}</Badge>}
          </Link>
          {closeAll && (
            <IconButton icon={Power} size="small" label={t('closeAllIn', { name })} onClick={closeAll.run} />
          )}
          {newTask && <IconButton icon={Plus} size="small" label={t('newTaskIn', { name })} onClick={newTask.run} />}
        </div>
      </ContextMenu>
      {!isCollapsed && areTasksRendered && <Tasks project={project} />}
    </li>
  );
}
