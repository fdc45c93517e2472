import { ArrowDownToLine, TriangleAlert } from 'lucide-react';
import { api } from '../api/client.ts';
import { GitActionDialog, showResult } from '../review/CommitDialogs.tsx';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { ConflictList, useBaseStatus, type BaseProps } from './ConflictList.tsx';
import { useMessages } from './messages.ts';

/** How far the branch is behind its base, with Update. Nothing if it has every commit. */
export function BaseRow({ task, base }: BaseProps) {
  const t = useMessages();
  const { data, error } = useBaseStatus(task);
  if (error || !data || (data.behind === 0 && !data.isMerging)) return null;
  const conflictCount = data.conflicts?.length ?? 0;
  const parts = [
    data.isMerging ? t('merging') : t('behind', { count: data.behind, base }),
    conflictCount > 0 ? t('conflictCount', { count: conflictCount }) : data.isMerging && t('resolved'),
  ];

  return (
    <div className="row">
      <span className="grow hint">{parts.filter(Boolean).join(' · ')}</span>
      {(conflictCount > 0 || !data.isMerging) && (
        <Button
          size="small"
          icon={conflictCount > 0 ? TriangleAlert : ArrowDownToLine}
          onClick={() => showDialog(<UpdateDialog task={task} base={base} />)}
        >
          {t(data.isMerging ? 'showConflicts' : 'update')}
        </Button>
      )}
    </div>
  );
}

function UpdateDialog({ task, base }: BaseProps) {
  const t = useMessages();
  const { data, refetch } = useBaseStatus(task);
  const resolve = task.mode === 'default' && Boolean(data?.conflicts?.length);

  return (
    <GitActionDialog
      task={task}
      title={t('title', { base })}
      description={resolve ? t('resolveText') : t('text', { base })}
      action={t(resolve ? 'resolve' : 'update')}
      submit={({ noVerify, hooksToken }) =>
        api('worktreeUpdate', { id: task.id, resolve, noVerify, hooksToken }).finally(() => void refetch())
      }
      onDone={({ commit, output }) => showResult(commit ? t('done', { base }) : t('asked'), { output, excluded: [] })}
    >
      <ConflictList task={task} base={base} />
    </GitActionDialog>
  );
}
