import { GitPullRequest } from 'lucide-react';
import type { Task } from '#protocol/task';
import { Button } from '../ui/Button.tsx';
import { showPullRequestDialog } from './dialogs.tsx';
import { useMessages } from './messages.ts';
import './finish.css';

export function PullRequestButton({ task }: { task: Task }) {
  const t = useMessages();
  return (
    <Button className="finish-button" size="small" icon={GitPullRequest} onClick={() => showPullRequestDialog(task)}>
      {t(task.pullRequest?.state === 'open' ? 'pullRequest.update' : 'pullRequest.create')}
    </Button>
  );
}
