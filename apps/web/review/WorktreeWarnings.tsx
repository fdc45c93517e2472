import { MAX_INCLUDED_BYTES, MAX_INCLUDED_FILES } from '#protocol/limits';
import type { Task } from '#protocol/task';
import { Notice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

/** What the worktree lacked when it was created. */
export function WorktreeWarnings({ task }: { task: Task }) {
  const t = useMessages();
  if (task.worktreeWarnings.length === 0) return null;
  const limits = { fileCount: MAX_INCLUDED_FILES, size: MAX_INCLUDED_BYTES / 2 ** 20 };
  return (
    <div className="review-story">
      {task.worktreeWarnings.map(({ code, detail }) => (
        <Notice key={code} tone="warning">
          {t(`worktree.warnings.${code}`, limits)}
          <pre className="review-output prose" tabIndex={0}>
            {detail}
          </pre>
        </Notice>
      ))}
    </div>
  );
}
