import { GitBranch, GitCommitHorizontal, GitMerge, Trash2 } from 'lucide-react';
import type { ComponentType } from 'react';
import { isActive } from '#machines/selectors/derived-state';
import type { Task } from '#protocol/task';
import { useApiQuery } from '../api/queries.ts';
import { showRemoveDialog } from '../finish/dialogs.tsx';
import { PullRequestButton } from '../finish/PullRequestButton.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { BaseRow } from '../update/BaseRow.tsx';
import { useBaseStatus } from '../update/ConflictList.tsx';
import { CommandResult } from './CommandResult.tsx';
import { CommitDialog, MergeDialog, type WorktreeProps } from './CommitDialogs.tsx';
import { useMessages } from './messages.ts';

function useWorktreeStatus({ id }: Task) {
  const { data, error } = useApiQuery('worktreeGet', { id }, { refreshOn: ['files'] });
  return error ? undefined : data;
}

/** The worktree's setup command, unless it has passed. */
export function SetupResult({ task }: { task: Task }) {
  const t = useMessages();
  const setup = useWorktreeStatus(task)?.setup;
  if (!setup || setup.outcome === 'passed') return null;
  return (
    <div className="review-story">
      <CommandResult run={setup} label={t(`worktree.setup.${setup.outcome}`)} />
    </div>
  );
}

export function WorktreeBar({ task, worktree }: WorktreeProps) {
  const t = useMessages();
  const status = useWorktreeStatus(task);
  const isMerging = useBaseStatus(task).data?.isMerging;
  const openDialog = (Dialog: ComponentType<WorktreeProps>) => showDialog(<Dialog task={task} worktree={worktree} />);
  const progress = [
    status?.uncommitted && t('worktree.uncommitted'),
    status?.ahead && t('worktree.ahead', { count: status.ahead }),
  ];

  return (
    <div className="review-worktree">
      <div className="row">
        <GitBranch className="muted" />
        <code className="grow truncate" title={worktree.path}>
          {worktree.branch}
        </code>
        <IconButton
          size="small"
          icon={Trash2}
          label={t('worktree.remove')}
          hidden={task.parentId !== null && isActive(task)}
          onClick={() => showRemoveDialog(task, worktree)}
        />
      </div>
      {/* A subtask's work leaves its worktree only by its parent's integration. */}
      {!task.parentId && <BaseRow task={task} base={worktree.base} />}
      <div className="row review-git-actions" hidden={task.parentId !== null}>
        <span className="grow hint">{progress.filter(Boolean).join(' · ')}</span>
        <Button
          size="small"
          icon={GitCommitHorizontal}
          disabled={!status?.uncommitted && !isMerging}
          onClick={() => openDialog(CommitDialog)}
        >
          {t('worktree.commit')}
        </Button>
        <Button size="small" icon={GitMerge} disabled={!status?.ahead} onClick={() => openDialog(MergeDialog)}>
          {t('worktree.merge')}
        </Button>
        <PullRequestButton task={task} />
      </div>
    </div>
  );
}

/** The counterpart of `WorktreeBar` for a Task in the Project's directory. */
export function ProjectDirectoryBar({ task }: { task: Task }) {
  return (
    <div className="review-worktree">
      <div className="row review-git-actions">
        <PullRequestButton task={task} />
      </div>
    </div>
  );
}
