import { CircleAlert, Hand } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { DiffScope, RoundEvidence } from '#protocol/review';
import type { Round, RoundWithUsage, Task } from '#protocol/task';
import { useApiQuery } from '../api/queries.ts';
import { Instruction, isAwaitingApproval } from '../exchange/Instruction.tsx';
import { useMessages as useExchangeMessages } from '../exchange/messages.ts';
import { Questions } from '../exchange/Questions.tsx';
import { useCommonMessages } from '../i18n/messages.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { roundStyles } from '../ui/statusStyles.ts';
import { Notice, ErrorNotice } from '../ui/Notice.tsx';
import { Time } from '../ui/Time.tsx';
import { UndoButton, UndoneBadge } from '../undo/UndoButton.tsx';
import { RoundUsage } from '../usage/UsagePopover.tsx';
import { CommandResult } from './CommandResult.tsx';
import { LazyDiffView } from './LazyDiffView.ts';
import { useMessages } from './messages.ts';
import { TextSection } from './TextSection.tsx';
import { useOnScreen } from './useOnScreen.ts';
import { Verdicts } from './Verdicts.tsx';

/**
 * A `live` diff tracks the working tree, and only fetching it subscribes to file changes. So it is refetched whenever
 * `live` changes.
 */
function useRoundDiff(request: DiffScope & { id: string }, enabled: boolean, live: boolean) {
  const onScreen = useOnScreen();
  return useApiQuery('diffList', request, {
    enabled: enabled && onScreen,
    refreshOn: live ? ['files'] : [],
    phase: live ? 'live' : 'fixed',
    keepPrevious: true,
  });
}

/** One round: its instruction, report, check result, verdict and diff. */
export function RoundView({ task, round, onRead }: { task: Task; round: RoundWithUsage; onRead: () => void }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const tExchange = useExchangeMessages();
  const awaitsApproval = isAwaitingApproval(task, round);
  const request = { id: task.id, round: round.id };
  const { data: evidence, error } = useApiQuery('roundEvidence', request, { refreshOn: ['files', 'timeline'] });

  const hasDiff = evidence?.capture === 'open' || evidence?.capture === 'complete';
  const own = useRoundDiff({ ...request, part: 'round' }, hasDiff, evidence?.capture === 'open');
  const later = useRoundDiff({ ...request, part: 'later' }, hasDiff, evidence?.awaitsVerdict === true);

  const [isLaterSelected, setLaterSelected] = useState(false);
  const part = isLaterSelected && later.data?.total ? 'later' : 'round';
  const scope = useMemo((): DiffScope => ({ round: round.id, part }), [round.id, part]);
  const shown = part === 'later' ? later : own;
  const context = round.report?.status === 'DONE' ? undefined : 'cancelled';
  const caption =
    part === 'later' ? t('rounds.afterReport', { context }) : evidence?.capture === 'open' ? t('rounds.soFar') : '';

  return (
    <LazyDiffView
      task={task}
      scope={scope}
      listing={hasDiff ? shown.data : undefined}
      caption={caption}
      onRead={onRead}
    >
      <div className="review-story">
        <header className="review-status row">
          {awaitsApproval ? (
            <Badge tone="warning" icon={Hand}>
              {tExchange('awaitsApproval')}
            </Badge>
          ) : (
            <Badge {...roundStyles[round.status]}>{tCommon(`roundStatus.${round.status}`)}</Badge>
          )}
          {round.interrupted && (
            <Badge tone="warning" icon={CircleAlert}>
              {t('rounds.interrupted')}
            </Badge>
          )}
          <UndoneBadge round={round} />
          <RoundUsage usage={round.usage} />
          {task.round?.id === round.id && !awaitsApproval && <Verdicts task={task} round={round.id} />}
          {evidence?.capture === 'complete' && own.data?.total !== 0 && !(task.parentId && !task.worktree) && (
            <UndoButton task={task} round={round} />
          )}
        </header>

        <Instruction task={task} round={round} fallbackText={t('rounds.imported')} />
        <Questions task={task} round={round} />
        {round.report && <Statement title={t('rounds.report')} {...round.report} />}
        {evidence?.check && <CommandResult run={evidence.check} label={tCommon(`check.${evidence.check.outcome}`)} />}
        {round.verdict && <Statement title={t('rounds.verdict')} {...round.verdict} />}

        <ErrorNotice error={error ?? own.error ?? later.error} />
        {evidence && !awaitsApproval && (
          <Caveats evidence={evidence} unchanged={own.data?.total === 0} context={context} />
        )}
        {later.data && later.data.total > 0 && (
          <Notice tone="warning">
            {t('rounds.later', { count: later.data.total, context })}{' '}
            <Button size="small" onClick={() => setLaterSelected(!isLaterSelected)}>
              {t(part === 'later' ? 'rounds.showRound' : 'rounds.showLater')}
            </Button>
          </Notice>
        )}
      </div>
    </LazyDiffView>
  );
}

interface CaveatsProps {
  evidence: RoundEvidence;
  unchanged: boolean;
  /** Selects the messages for edits after a cancellation instead of those for edits after the report. */
  context?: 'cancelled';
}

function Caveats({ evidence: { capture, failure, overlaps }, unchanged, context }: CaveatsProps) {
  const t = useMessages();
  return (
    <>
      {failure && (
        <Notice tone="warning">
          {t(capture === 'failed' ? 'rounds.failed' : 'rounds.laterFailed', { context })} {failure}
        </Notice>
      )}
      {overlaps.map(({ task, title, round }) => (
        <Notice key={task + round} tone="warning">
          {t('rounds.overlap', { title, round })}
        </Notice>
      ))}
      {capture === 'none' && <p className="muted">{t('rounds.noCapture')}</p>}
      {capture === 'expired' && <p className="muted">{t('rounds.expired')}</p>}
      {unchanged && <p className="muted">{t(capture === 'open' ? 'rounds.unchangedYet' : 'rounds.unchanged')}</p>}
    </>
  );
}

function Statement({ title, summary, by, at }: { title: string } & NonNullable<Round['report']>) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  return (
    <TextSection title={title} text={summary} fallbackText={t('rounds.noSummary')}>
      {tCommon(`party.${by}`)} · <Time at={at} />
    </TextSection>
  );
}
