import { FileCheck, FolderX } from 'lucide-react';
import { AppError } from '#protocol/errors';
import type { DiffScope } from '#protocol/review';
import type { Task } from '#protocol/task';
import { useApiQuery } from '../api/queries.ts';
import { useMessages as useFinishMessages } from '../finish/messages.ts';
import { useMessages as useSubtaskMessages } from '../subtasks/messages.ts';
import { EmptyState, LoadError, Loading } from '../ui/EmptyState.tsx';
import { LazyDiffView } from './LazyDiffView.ts';
import { useMessages } from './messages.ts';
import { useOnScreen } from './useOnScreen.ts';
import { ProjectDirectoryBar, SetupResult, WorktreeBar } from './Worktree.tsx';
import { WorktreeWarnings } from './WorktreeWarnings.tsx';
import './review.css';

const workingTree: DiffScope = { part: 'round' };

/** The Task's working tree as it is now. */
export function Changes({ task }: { task: Task }) {
  const t = useMessages();
  const tFinish = useFinishMessages();
  const enabled = useOnScreen();
  const { data, error, refetch } = useApiQuery('diffList', { id: task.id }, { enabled, refreshOn: ['files'] });
  const tSubtasks = useSubtaskMessages();
  const base = task.parentId ? tSubtasks('baseline') : task.worktree?.base;

  if (error instanceof AppError && error.code === 'WORKTREE_REMOVED') {
    const { keptBranch } = task;
    const keptText = keptBranch ? ` ${tFinish('keptBranch', { ...keptBranch, count: keptBranch.commitCount })}` : '';
    return <EmptyState icon={FolderX} title={t('worktree.removed')} text={t('worktree.removedText') + keptText} />;
  }
  return (
    <div className="pane">
      {task.worktree ? (
        <WorktreeBar task={task} worktree={task.worktree} />
      ) : (
        Boolean(data?.total) && <ProjectDirectoryBar task={task} />
      )}
      <LazyDiffView
        task={task}
        scope={workingTree}
        listing={error ? undefined : data}
        caption={t('changes.against', { base: base ?? 'HEAD' })}
      >
        <WorktreeWarnings task={task} />
        {task.worktree && <SetupResult task={task} />}
        {error ? <LoadError error={error} onRetry={refetch} /> : !data && <Loading />}
        {!error && data?.total === 0 && (
          <EmptyState
            icon={FileCheck}
            title={t('changes.none')}
            text={base ? t('changes.noneAgainstBase', { base }) : t('changes.noneAgainstHead')}
          />
        )}
      </LazyDiffView>
    </div>
  );
}
