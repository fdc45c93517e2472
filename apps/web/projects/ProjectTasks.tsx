import { Archive, Ellipsis, GitBranch, Plus, SquareTerminal } from 'lucide-react';
import { Link } from 'wouter';
import type { Project } from '#protocol/project';
import type { Task } from '#protocol/task';
import { useEndedTasks } from '../api/tasks.ts';
import { AttentionMark } from '../attention/AttentionMark.tsx';
import { TaskMark } from '../attention/TaskMark.tsx';
import { startNewTask } from '../creation/startNewTask.tsx';
import { TaskOutcome } from '../finish/TaskOutcome.tsx';
import { useCommonMessages } from '../i18n/messages.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { performAction } from '../task/actions.tsx';
import { useTaskCommands } from '../task/commands.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { EmptyState, LoadError, Loading } from '../ui/EmptyState.tsx';
import { ContextMenuItems, ContextMenu, Menu } from '../ui/Menu.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { Time } from '../ui/Time.tsx';
import { useOpenTasks } from './commands.tsx';
import { useMessages } from './messages.ts';

/** More than fills a tall window. */
const PAGE_SIZE = 40;

function Row({ task }: { task: Task }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const groups = useTaskCommands()(task);

  return (
    <ContextMenu items={<ContextMenuItems groups={groups} />}>
      <li className="project-task row">
        <Link href={getTaskRoute(task.id)} className="row grow">
          <TaskMark task={task} />
          <strong className="truncate">{task.title}</strong>
          <AttentionMark task={task} />
          <TaskOutcome task={task} isLinked={false} />
          <span className="grow" />
          <span className="project-facts row hint">
            {task.worktree && <GitBranch />}
            <span className="truncate">
              {Object.values(task.slots)
                .map(({ label }) => label)
                .join(' + ')}
            </span>
            <Time at={task.createdAt} />
          </span>
        </Link>
        {task.actions.unarchive.allowed && (
          <Button size="small" onClick={() => performAction(task, 'unarchive')}>
            {tCommon('action.unarchive')}
          </Button>
        )}
        <Menu groups={groups}>
          <IconButton icon={Ellipsis} size="small" label={t('actionsOf', { name: task.title })} />
        </Menu>
      </li>
    </ContextMenu>
  );
}

export function ProjectTasks({ project, archived }: { project: Project; archived: boolean }) {
  const t = useMessages();
  const open = useOpenTasks(project);
  const { tasks: ended, pages } = useEndedTasks(project.id, archived ? 'archived' : 'closed', PAGE_SIZE);
  const tasks = archived ? ended : [...open, ...ended];

  if (pages.error) return <LoadError error={pages.error} onRetry={pages.refetch} />;
  if (tasks.length > 0 || pages.hasNextPage) {
    return (
      <div className="page-column stack">
        <ul className="rows">
          {tasks.map((task) => (
            <Row key={task.id} task={task} />
          ))}
        </ul>
        <ShowMore pages={pages} />
      </div>
    );
  }

  if (pages.isFetching) return <Loading />;
  if (archived) return <EmptyState icon={Archive} title={t('noArchived')} text={t('noArchivedText')} />;
  return (
    <EmptyState icon={SquareTerminal} title={t('noTasks')} text={t('noTasksText')}>
      {project.available && (
        <Button variant="primary" icon={Plus} onClick={() => startNewTask(project.id)}>
          {t('firstTask')}
        </Button>
      )}
    </EmptyState>
  );
}
