import type { Task } from '#protocol/task';
import { useApiQuery } from '../api/queries.ts';
import { PathList } from '../review/PathList.tsx';
import { useMessages } from './messages.ts';

/** A commit on the base changes no file of the worktree, so no push announces it. */
const POLL_INTERVAL_MS = 15_000;

export interface BaseProps {
  task: Task;
  base: string;
}

export const useBaseStatus = ({ id }: Task) =>
  useApiQuery('worktreeBase', { id }, { refreshOn: ['files'], pollIntervalMs: POLL_INTERVAL_MS });

/** The files in which the base conflicts with the branch. */
export function ConflictList({ task, base }: BaseProps) {
  const t = useMessages();
  const { data } = useBaseStatus(task);
  return (
    <PathList
      warning={data?.isMerging ? t('unresolved') : t('wouldConflict', { base })}
      paths={data?.conflicts ?? []}
    />
  );
}
