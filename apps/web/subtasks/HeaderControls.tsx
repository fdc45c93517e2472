/** What a Task's header shows of its subtasks, and of its parent. */
import { ChevronRight, Network } from 'lucide-react';
import { Link } from 'wouter';
import type { Task } from '#protocol/task';
import { useTask } from '../api/tasks.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { useMessages } from './messages.ts';
import { selectSubtaskView, useSubtaskView } from './selectedView.ts';
import { getSubtaskProgress } from './status.ts';
import { SubtaskBadge } from './SubtaskBadge.tsx';
import './subtasks.css';

export function SubtasksToggle({ task: { id, subtasks } }: { task: Task }) {
  const t = useMessages();
  const isShown = useSubtaskView(id) !== undefined;
  if (subtasks.length === 0) return null;

  return (
    <Button
      size="small"
      icon={Network}
      aria-pressed={isShown}
      onClick={() => selectSubtaskView(id, isShown ? undefined : 'board')}
    >
      {t('toggle', getSubtaskProgress(subtasks))}
    </Button>
  );
}

export function ParentLink({ parentId }: { parentId: string }) {
  const t = useMessages();
  const { task: parent } = useTask(parentId);
  return (
    <Link className="parent-link row muted" href={getTaskRoute(parentId)} title={t('openParent')}>
      <span className="truncate">{parent?.title ?? t('openParent')}</span>
      <ChevronRight />
    </Link>
  );
}

/** A child Task's status, which its parent holds. */
export function SubtaskStatusBadge({ id, parentId }: { id: string; parentId: string }) {
  const t = useMessages();
  const subtask = useTask(parentId).task?.subtasks.find((each) => each.id === id);
  return subtask && <SubtaskBadge subtask={subtask} role="status" aria-label={t('statusLabel')} title={subtask.name} />;
}
