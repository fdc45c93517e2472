import { memo } from 'react';
import { Link } from 'wouter';
import type { Task } from '#protocol/task';
import { useProject, useWorkspace } from '../api/workspace.ts';
import { useAttention } from '../attention/attention.ts';
import { TaskMark } from '../attention/TaskMark.tsx';
import { OutcomeBadges } from '../finish/TaskOutcome.tsx';
import { useBlockerMessage } from '../i18n/catalog-messages.ts';
import { getProjectLabel } from '../projects/projectLabel.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { useMessages as useSubtaskMessages } from '../subtasks/messages.ts';
import { getSubtaskProgress } from '../subtasks/status.ts';
import { useMessages as useTaskMessages } from '../task/messages.ts';
import { Duration, Time } from '../ui/Time.tsx';
import { useMessages } from './messages.ts';
import { useOpenForm } from './openForm.ts';
import { RowActions } from './RowAction.tsx';
import { RowFormView } from './RowForms.tsx';
import { getMainBlocker, getRowTime } from './sections.ts';
import { TaskFigures } from './TaskFigures.tsx';

/** More than the two lines that a row shows. The rest would be laid out and clipped. */
const MAX_QUOTE_LENGTH = 400;

/** A planner's question usually ends its message. */
const getLastParagraph = (text: string) =>
  text
    .trim()
    .split(/\n\s*\n/)
    .at(-1);

/** The cause of the Task's phase, and the agent's own words, if any. */
function useRowText(task: Task): [cause: string, quote?: string | null] {
  const t = useMessages();
  const tTask = useTaskMessages();
  const formatBlocker = useBlockerMessage();
  const { work, result, round, lastMessage, planner } = task;
  const blocker = getMainBlocker(task);

  if (task.phase === 'closed' && result) return [result.title, result.summary];
  if (blocker.code !== 'ready' && (task.phase === 'blocked' || task.stoppedAt === null || task.limit)) {
    const { reason, detail } = formatBlocker(task, blocker);
    return [reason, blocker.remedy === 'answer' ? round?.question : (detail ?? result?.title)];
  }
  if (work) {
    const agent = work.slot ? task.slots[work.slot]?.label : undefined;
    return [tTask(`work.${work.on}`, { agent, round: round?.id })];
  }
  if (result) return [result.title, result.summary];
  if (task.stoppedAt === null) return [t(task.mode === 'custom' ? 'terminalsRunning' : 'noRequest', {}, planner)];
  return lastMessage
    ? [t('plannerSays', {}, planner), getLastParagraph(lastMessage)]
    : [tTask('turnEnded', {}, planner)];
}

/** The child Task that the row's blocker is about. The row shows that Task's cause and action. */
function useBlockingSubtask(task: Task): Task | undefined {
  const { remedy, subtask } = getMainBlocker(task);
  return useWorkspace(({ tasks }) => (remedy === 'openSubtask' && subtask ? tasks.get(subtask) : undefined));
}

function RowHeading({ task }: { task: Task }) {
  const project = useProject(task.projectId);
  return (
    <>
      <TaskMark task={task} />
      <div className="inbox-heading row">
        <Link className="inbox-title truncate" href={getTaskRoute(task.id)} title={task.title}>
          {task.title}
        </Link>
        <span className="hint truncate">{project && getProjectLabel(project)}</span>
        <OutcomeBadges task={task} />
      </div>
    </>
  );
}

function RowStatus({ task }: { task: Task }) {
  const tSubtasks = useSubtaskMessages();
  const progress = getSubtaskProgress(task.subtasks);
  const form = useOpenForm((open) => (open?.rowId === task.id ? open : null));
  const child = useBlockingSubtask(task);
  const [cause, quote] = useRowText(child ? { ...child, planner: task.planner } : task);
  const time = getRowTime(task);

  return (
    <>
      <p className="inbox-text">
        {child && `${child.title} · `}
        {cause} <span className="muted">{quote?.slice(0, MAX_QUOTE_LENGTH)}</span>
      </p>
      <p className="inbox-figures hint">
        {progress.count > 0 && <span>{tSubtasks('progress', progress)}</span>}
        <TaskFigures task={task} />
        {task.work ? <Duration since={time} /> : <Time at={time} />}
      </p>
      <RowActions task={child ?? task} />
      {form && <RowFormView {...form} />}
    </>
  );
}

export const InboxRow = memo(function InboxRow({ task }: { task: Task }) {
  const t = useMessages();
  const isUnread = useAttention(task) !== null;

  return (
    <li className="inbox-row" data-task={task.id} data-unread={isUnread}>
      <RowHeading task={task} />
      {task.unreachable ? (
        <p className="inbox-text muted">
          {t('lastContact', { machine: task.machine ?? '' })} <Time at={task.unreachable.lastContactAt} />
        </p>
      ) : (
        <RowStatus task={task} />
      )}
    </li>
  );
});
