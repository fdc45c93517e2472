import { Folder, GitBranch } from 'lucide-react';
import type { BlockerView, Task } from '#protocol/task';
import { useMessages as useExchangeMessages } from '../exchange/messages.ts';
import { useBlockerMessage } from '../i18n/catalog-messages.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { openPanel } from '../shell/view.ts';
import { Mark } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { getBlockerStyle, roundStyles } from '../ui/statusStyles.ts';
import { Popover } from '../ui/Popover.tsx';
import { Time } from '../ui/Time.tsx';
import { performAction } from './actions.tsx';
import { Deliveries } from './Deliveries.tsx';
import { PhaseLine } from './PhaseLine.tsx';
import { isFirstLaunchFailure, Remedy } from './Remedy.tsx';
import { useMessages } from './messages.ts';

function useBlockerSummary(task: Task) {
  const t = useMessages();
  const formatBlocker = useBlockerMessage();
  return (blocker: BlockerView) => {
    const { reason, next, detail } = formatBlocker(task, blocker);
    // A restart that fails at once would otherwise leave the line as it was.
    const attempt = isFirstLaunchFailure(blocker) ? (task.slots.planner?.generation ?? 1) : 1;
    return {
      reason: attempt > 1 ? `${t('attempt', { number: attempt })} ${reason}` : reason,
      rest: [detail, next].filter(Boolean).join(' '),
    };
  };
}

function OtherBlockers({ task }: { task: Task }) {
  const t = useMessages();
  const getSummary = useBlockerSummary(task);
  const others = task.concerns.slice(1);
  if (others.length === 0) return null;

  return (
    <Popover
      label={t('alsoWaiting')}
      trigger={
        <Button variant="ghost" size="small">
          {t('moreConcerns', { count: others.length })}
        </Button>
      }
    >
      <h2>{t('alsoWaiting')}</h2>
      <ul className="task-list">
        {others.map((blocker) => (
          <li key={`${blocker.code} ${blocker.slot} ${blocker.delivery}`} className="row">
            <p className="grow">
              {getSummary(blocker).reason} <span className="muted">{getSummary(blocker).rest}</span>
            </p>
            <Remedy task={task} blocker={blocker} />
          </li>
        ))}
      </ul>
    </Popover>
  );
}

function WorkingDirectory({ task }: { task: Task }) {
  return (
    <p className="task-directory row muted" title={task.cwd}>
      {task.worktree ? <GitBranch /> : <Folder />}
      <span className="truncate">
        {task.worktree ? [task.worktree.branch, task.subdirectory].filter(Boolean).join(' · ') : task.cwd}
      </span>
    </p>
  );
}

function CurrentRound({ round }: { round: NonNullable<Task['round']> }) {
  const tExchange = useExchangeMessages();
  const t = useMessages();
  const tCommon = useCommonMessages();
  return (
    <Button
      className="task-round"
      variant="ghost"
      size="small"
      title={t('showRounds')}
      onClick={() => openPanel('rounds')}
    >
      <Mark {...roundStyles[round.status]} />
      <span>
        {round.id} ·{' '}
        {round.interrupted
          ? t('interrupted')
          : round.awaitsApproval
            ? tExchange('awaitsApproval')
            : tCommon(`roundStatus.${round.status}`)}
      </span>
    </Button>
  );
}

/**
 * The Task's main blocker and its remedy. With no blocker it shows the phase and the working directory: removing the line would
 * resize the terminals, and make both agents redraw, at every dialog.
 */
export function WhyLine({ task, remedyInHeader }: { task: Task; remedyInHeader: boolean }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const { why } = task;
  const { reason, rest } = useBlockerSummary(task)(why);
  const style = getBlockerStyle(task, why);

  return (
    <div className="why-line" data-waiting={why.code !== 'ready'} data-tone={style.tone}>
      <div className="row grow" role="status">
        {why.code === 'ready' ? (
          <>
            <PhaseLine task={task} />
            <WorkingDirectory task={task} />
          </>
        ) : (
          <>
            <button
              type="button"
              className="why-sentence row"
              title={`${reason} ${rest}\n${t('inspect')}`}
              onClick={() => openPanel('inspector')}
            >
              <Mark {...style} />
              <span className="truncate">
                {reason} <span className="muted">{rest}</span>
              </span>
            </button>
            <span className="why-since muted" aria-live="off">
              <Time at={why.since} />
            </span>
            {!remedyInHeader && <Remedy task={task} blocker={why} />}
            {task.actions.handOver.allowed && (
              <Button size="small" onClick={() => performAction(task, 'handOver')}>
                {tCommon('action.handOver')}
              </Button>
            )}
            <OtherBlockers task={task} />
          </>
        )}
      </div>
      {task.round && <CurrentRound round={task.round} />}
      <Deliveries task={task} />
    </div>
  );
}
