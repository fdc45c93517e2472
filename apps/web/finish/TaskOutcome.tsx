import { GitMerge, GitPullRequest, GitPullRequestClosed, Upload } from 'lucide-react';
import type { PullRequest } from '#protocol/pull-request';
import type { Task } from '#protocol/task';
import { useApiQuery } from '../api/queries.ts';
import { Badge, type StatusStyle } from '../ui/Badge.tsx';
import { useMessages } from './messages.ts';
import './finish.css';

/** Each poll is a request to GitHub, so a row of a list asks only when it is mounted. */
const POLL_INTERVAL_MS = 60_000;

const stateStyles: Record<PullRequest['state'], StatusStyle> = {
  pushed: { tone: 'neutral', icon: Upload },
  open: { tone: 'accent', icon: GitPullRequest },
  merged: { tone: 'success', icon: GitMerge },
  closed: { tone: 'neutral', icon: GitPullRequestClosed },
};

interface OutcomeProps {
  task: Task;
  /** Pass false inside another link. */
  isLinked?: boolean;
}

/** As `OutcomeBadges`, and keeps the state of an open pull request up to date. */
export function TaskOutcome({ task, isLinked = true }: OutcomeProps) {
  // The server pushes the Task if the state has changed.
  useApiQuery(
    'pullRequestRefresh',
    { id: task.id, background: true },
    { enabled: task.pullRequest?.state === 'open', pollIntervalMs: isLinked ? POLL_INTERVAL_MS : undefined },
  );
  return <OutcomeBadges task={task} isLinked={isLinked} />;
}

/** That a Task's work was merged, and its pull request. */
export function OutcomeBadges({ task: { merged, pullRequest }, isLinked = true }: OutcomeProps) {
  const t = useMessages();
  const badge = pullRequest && (
    <Badge {...stateStyles[pullRequest.state]}>
      {t(`state.${pullRequest.state}`, { number: pullRequest.number ?? '' })}
    </Badge>
  );
  return (
    <>
      {merged && <Badge {...stateStyles.merged}>{t('merged', merged)}</Badge>}
      {isLinked && pullRequest?.url ? (
        <a className="finish-link" href={pullRequest.url} title={pullRequest.url} target="_blank" rel="noreferrer">
          {badge}
        </a>
      ) : (
        badge
      )}
    </>
  );
}
