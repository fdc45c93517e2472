import type { Task } from '#protocol/task';
import { PullRequestButton } from '../finish/PullRequestButton.tsx';
import { useCommonMessages } from '../i18n/messages.ts';
import { Badge, Mark } from '../ui/Badge.tsx';
import { Popover } from '../ui/Popover.tsx';
import { getTaskStyle } from '../ui/statusStyles.ts';
import { Duration, Time } from '../ui/Time.tsx';
import { useMessages } from './messages.ts';

function CurrentWork({ task, work }: { task: Task; work: NonNullable<Task['work']> }) {
  const t = useMessages();
  const agent = work.slot ? (task.slots[work.slot] ?? task.planner)?.label : undefined;
  return (
    <p className="phase-sentence row">
      <Mark {...getTaskStyle(task)} />
      <span className="truncate">{t(`work.${work.on}`, { agent, round: task.round?.id })}</span>
      <span className="why-since muted" aria-live="off">
        <Duration since={work.since} />
      </span>
    </p>
  );
}

/** The result of a finished Task, or the planner's last message. A click shows the whole text. */
function Outcome({ task, stoppedAt }: { task: Task; stoppedAt: number }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const { result, lastMessage } = task;
  const heading = result?.title ?? t('turnEnded', {}, task.planner);
  const text = result?.summary ?? lastMessage;

  return (
    <div className="phase-sentence row">
      <Popover
        label={heading}
        trigger={
          <button type="button" className="why-sentence row" disabled={!text}>
            <Mark {...getTaskStyle(task)} />
            <span className="truncate">
              {heading} <span className="muted">{text}</span>
            </span>
          </button>
        }
      >
        <h2>{heading}</h2>
        <p className="prose phase-text">{text}</p>
      </Popover>
      {result?.check && (
        <Badge tone={result.check === 'passed' ? 'success' : 'danger'}>{tCommon(`check.${result.check}`)}</Badge>
      )}
      <span className="why-since muted" aria-live="off">
        <Time at={stoppedAt} />
      </span>
      {result && !task.merged && <PullRequestButton task={task} />}
    </div>
  );
}

/** What a Task with no blocker is doing. Empty for one that was never asked anything. */
export function PhaseLine({ task }: { task: Task }) {
  if (task.work) return <CurrentWork task={task} work={task.work} />;
  return task.stoppedAt !== null && <Outcome task={task} stoppedAt={task.stoppedAt} />;
}
