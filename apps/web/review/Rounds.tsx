import { FileText, ListChecks } from 'lucide-react';
import { useEffect } from 'react';
import type { Round, Task } from '#protocol/task';
import { useApiQuery, usePages } from '../api/queries.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { Mark } from '../ui/Badge.tsx';
import { IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { EmptyState, LoadError, Loading } from '../ui/EmptyState.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { roundStyles } from '../ui/statusStyles.ts';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useMessages as useUiMessages } from '../ui/messages.ts';
import { Time } from '../ui/Time.tsx';
import { showToast } from '../ui/toasts.ts';
import { UndoneBadge } from '../undo/UndoButton.tsx';
import { RoundView } from './RoundView.tsx';
import { MoreRow, RowList } from './RowList.tsx';
import { useMessages } from './messages.ts';
import { useSelectedRound } from './selectedRound.ts';
import { UnsentNotes } from './UnsentNotes.tsx';
import './review.css';

/** The Task's rounds, newest first, and one of them in full. */
export function Rounds({ task }: { task: Task }) {
  const t = useMessages();
  const rounds = usePages('roundList', { id: task.id, limit: 20 }, { refreshOn: ['timeline', 'usage'] });
  // The newest round is shown, until the user selects another or starts to read this one.
  const [selectedId, updateSelectedId] = useSelectedRound(task.id);
  const setSelectedId = (id: string | null) => updateSelectedId(() => id);
  const [newest] = rounds.items;
  const shown = rounds.items.find(({ id }) => id === selectedId) ?? newest;

  // A search result can select a round of a page that has not been fetched.
  const { hasNextPage, isFetching, isError, fetchNextPage } = rounds;
  const needsNextPage = selectedId !== null && shown?.id !== selectedId && hasNextPage && !isError;
  useEffect(() => {
    if (needsNextPage && !isFetching) void fetchNextPage();
  }, [needsNextPage, isFetching, fetchNextPage, rounds.items.length]);

  if (!shown && rounds.error) return <LoadError error={rounds.error} onRetry={rounds.refetch} />;
  if (rounds.isPending || needsNextPage) return <Loading />;
  if (!shown) return <EmptyState icon={ListChecks} title={t('rounds.none')} text={t('rounds.noneText')} />;

  return (
    <div className="pane">
      <div className="review-top">
        <RowList className="review-rounds grow" label={t('rounds.list')}>
          {rounds.items.map((round) => (
            <RoundRow
              key={round.id}
              round={round}
              current={round === shown}
              onPick={() => setSelectedId(round === newest ? null : round.id)}
            />
          ))}
          {rounds.hasNextPage && <MoreRow label={t('rounds.earlier')} onClick={() => void rounds.fetchNextPage()} />}
        </RowList>
        <IconButton
          size="small"
          icon={FileText}
          label={t('rounds.markdown')}
          onClick={() => showDialog(<MarkdownDialog task={task} />)}
        />
      </div>
      <UnsentNotes task={task} />
      <RoundView key={shown.id} task={task} round={shown} onRead={() => setSelectedId(shown.id)} />
    </div>
  );
}

function RoundRow({ round, current, onPick }: { round: Round; current: boolean; onPick: () => void }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  return (
    <li>
      <button type="button" className="review-row row" tabIndex={-1} aria-current={current} onClick={onPick}>
        <Mark {...roundStyles[round.status]} label={tCommon(`roundStatus.${round.status}`)} />
        <strong>{t('rounds.name', { number: round.id.replace('round-', '') })}</strong>
        <span className="grow truncate muted">{round.instruction?.trimStart().split('\n', 1)[0]?.slice(0, 300)}</span>
        <UndoneBadge round={round} />
        <span className="hint">
          <Time at={round.openedAt} />
        </span>
      </button>
    </li>
  );
}

function MarkdownDialog({ task }: { task: Task }) {
  const t = useMessages();
  const tUi = useUiMessages();
  const { data, error } = useApiQuery('workspaceTaskMarkdown', { id: task.id }, { refreshOn: ['timeline'] });
  const text = data?.text ?? '';

  return (
    <FormDialog
      wide
      title={t('rounds.markdown')}
      action={t('rounds.copy')}
      // A page that comes over plain HTTP from another host has no clipboard. The text can still be selected.
      disabled={!data || !isSecureContext}
      submit={() => navigator.clipboard.writeText(text)}
      onDone={() => showToast(tUi('copied'))}
    >
      <ErrorNotice error={error} />
      <textarea className="input mono" aria-label="Markdown" rows={18} readOnly value={text} />
    </FormDialog>
  );
}
