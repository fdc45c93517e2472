/** Creates a Task's pull request, for `tandem task pr` and `tandem run --pr`. */
import { quotePathIfNeeded } from '#shared/diff/patch';
import { AppError } from '#protocol/errors';
import { describePullRequest, type PullRequestOptions, type PullRequestResult } from '#protocol/pull-request';
import { describeExcluded } from '#protocol/worktree';
import { resolveCommitOptions, type CommitFlags } from './commit-options.ts';
import { api, resolveProject } from './connection.ts';
import { openProject } from './environment.ts';
import { sanitizeText, withProgress } from './output.ts';

export async function requireRemote(directory: string, machine: string | undefined): Promise<void> {
  const { id } = await (machine === undefined ? openProject(directory) : resolveProject(directory, machine));
  const { remotes } = await api('projectBranches', { id });
  if (remotes.length === 0) throw new AppError('NO_REMOTE');
}

export async function submitPullRequest(id: string, flags: CommitFlags, options: PullRequestOptions = {}) {
  const confirmations = await resolveCommitOptions(id, 'pullRequest', flags);
  return withProgress('Pushing', () => api('pullRequestCreate', { id, ...options, ...confirmations }));
}

export function formatPullRequestResult(result: PullRequestResult): string {
  const { output, committedFiles, excluded, branch, baseCommits } = result;
  const lines = [
    output,
    committedFiles.length > 0 && `Committed to ${branch}:`,
    ...committedFiles.map((path) => `  ${quotePathIfNeeded(path)}`),
    describeExcluded(excluded),
    baseCommits.length > 0 && 'Also pushed these commits of the local base:',
    ...baseCommits.map((commit) => `  ${commit}`),
    describePullRequest(result),
  ];
  return sanitizeText(lines.filter(Boolean).join('\n'));
}
