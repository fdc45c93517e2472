import type { RemovalPreview } from '#protocol/review';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import type { WorktreeProps } from '../review/CommitDialogs.tsx';
import { useMessages as useReviewMessages } from '../review/messages.ts';
import { Loading } from '../ui/EmptyState.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { ErrorNotice, Notice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';
import '../review/review.css';

export function RemoveDialog({ task, worktree, onRemoved }: WorktreeProps & { onRemoved?: () => void }) {
  const tFinish = useMessages();
  const t = useReviewMessages();
  const { data, error, isFetching, refetch } = useApiQuery('worktreeLosses', { id: task.id });

  const remove = () =>
    api('worktreeRemove', { id: task.id, token: data?.token ?? '' }).catch((cause: unknown) => {
      void refetch();
      throw cause;
    });

  return (
    <FormDialog
      danger
      title={t('worktree.remove')}
      description={t('worktree.removeText', worktree)}
      action={t('worktree.remove')}
      disabled={!data || isFetching}
      submit={remove}
      onDone={onRemoved}
    >
      {onRemoved && <p>{tFinish('worktreeFirst')}</p>}
      {data?.keptBranch && (
        <Notice>{tFinish('keptBranch', { ...data.keptBranch, count: data.keptBranch.commitCount })}</Notice>
      )}
      {error ? <ErrorNotice error={error} /> : data ? <LossList {...data} /> : <Loading />}
    </FormDialog>
  );
}

function LossList({ files, total, strayCommits }: RemovalPreview) {
  const t = useReviewMessages();
  if (total + strayCommits === 0) return <Notice>{t('worktree.nothingLost')}</Notice>;

  return (
    <>
      <Notice tone="warning">{t('worktree.lost')}</Notice>
      <ul className="review-output" tabIndex={0}>
        {strayCommits > 0 && <li>{t('worktree.strayCommits', { count: strayCommits })}</li>}
        {files.map(({ path, kind }) => (
          <li key={kind + path} className="row">
            <code className="grow prose">{path}</code>
            <span className="hint">{t(`worktree.kind.${kind}`)}</span>
          </li>
        ))}
        {total > files.length && <li className="muted">{t('worktree.moreLost', { count: total - files.length })}</li>}
      </ul>
    </>
  );
}
