import { Redo2, Undo2 } from 'lucide-react';
import type { Round, Task } from '#protocol/task';
import type { UndoPreview } from '#protocol/undo';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { PathList } from '../review/PathList.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { Loading } from '../ui/EmptyState.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { ErrorNotice, Notice } from '../ui/Notice.tsx';
import { showToast } from '../ui/toasts.ts';
import { useMessages } from './messages.ts';

export function UndoneBadge({ round }: { round: Round }) {
  const t = useMessages();
  return (
    round.undone && (
      <Badge tone="neutral" icon={Undo2}>
        {t('undone')}
      </Badge>
    )
  );
}

/** Undo, or Redo for a round or an integration that is undone. It opens the preview. */
export function UndoButton({ task, round }: { task: Task; round: Pick<Round, 'id' | 'undone'> }) {
  const t = useMessages();
  const action = round.undone ? 'redo' : 'undo';
  return (
    <Button
      size="small"
      icon={round.undone ? Redo2 : Undo2}
      onClick={() => showDialog(<UndoDialog id={task.id} round={round.id} action={action} />)}
    >
      {t(`${action}.action`)}
    </Button>
  );
}

function UndoDialog({ id, round, action }: { id: string; round: string; action: 'undo' | 'redo' }) {
  const t = useMessages();
  const { data, error, isFetching, refetch } = useApiQuery(`${action}Preview`, { id, round });
  const subtask = /^subtask-\d+/.exec(round)?.[0];
  const number = round.replace('round-', '');
  const isApplicable =
    data && data.conflicts.length + data.notKept.length === 0 && (data.total > 0 || action === 'redo');

  const apply = () =>
    api(`${action}Apply`, { id, round, token: data?.token }).catch((cause: unknown) => {
      void refetch();
      throw cause;
    });

  return (
    <FormDialog
      title={t(`${action}.${subtask ? 'subtaskTitle' : 'title'}`, { number, subtask })}
      description={t(`${action}.text`)}
      action={t(`${action}.action`)}
      disabled={!isApplicable || isFetching || error !== null}
      submit={apply}
      onDone={() => showToast(t(`${action}.${subtask ? 'subtaskDone' : 'done'}`, { number, subtask }))}
    >
      {error ? <ErrorNotice error={error} /> : data ? <Preview {...data} /> : <Loading />}
    </FormDialog>
  );
}

function Preview({ files, total, conflicts, notKept }: UndoPreview) {
  const t = useMessages();
  if (conflicts.length + notKept.length > 0) {
    return (
      <>
        <PathList warning={t('notKept')} paths={notKept} />
        <PathList warning={t('conflicts')} paths={conflicts} />
      </>
    );
  }
  if (total === 0) return <Notice>{t('noFiles')}</Notice>;

  return (
    <ul className="review-output" tabIndex={0}>
      {files.map(({ path, oldPath, status, keepsEdits }) => (
        <li key={path} className="row">
          <code className="grow prose">{oldPath ? `${oldPath} → ${path}` : path}</code>
          <span className="hint">
            {t(`status.${status}`)}
            {keepsEdits && ` · ${t('keepsEdits')}`}
          </span>
        </li>
      ))}
      {total > files.length && <li className="muted">{t('more', { count: total - files.length })}</li>}
    </ul>
  );
}
