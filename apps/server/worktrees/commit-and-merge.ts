/** The Git actions Commit and Merge. */
import { formatCommitMessage, type CommitOptions, type CommitResult, type MergeOptions } from '#protocol/worktree';
import type { StoredTask } from '../database/task-repository.ts';
import type { MergeCheckpoint } from '../git/apply-merge.ts';
import { commitWorktree } from '../git/commit.ts';
import { withDirectoryLock } from '../git/directory-lock.ts';
import { mergeWorktree } from '../git/merge.ts';
import type { ProjectService } from '../projects/service.ts';
import type { TaskViews } from '../views/task-views.ts';
import type { GitActionCall, GitActionRunner } from './git-actions.ts';
import { findSquashedCommit, requireWorktree, withProjectLock } from './project-context.ts';

type CommitRequest = { message: string } & CommitOptions;

/** It does not lock the Project, so that a slow hook delays no other Task. */
export function registerCommit(gitActions: GitActionRunner) {
  const submit = gitActions.register('commit', {
    modifiesFiles: false,
    async run({ task, project, request, ...journal }: GitActionCall<CommitRequest, string>) {
      const result = await commitWorktree(project, requireWorktree(task), request, journal);
      const { merge } = task.metadata;
      const metadata = merge && { merge: { ...merge, hasLaterCommit: true } };
      return { result, summary: `${result.commit.slice(0, 7)} ${request.message}`, metadata };
    },
  });
  return (task: StoredTask, request: CommitRequest): Promise<CommitResult> => {
    requireWorktree(task);
    return submit(task, request);
  };
}

export function registerMerge(gitActions: GitActionRunner, projects: ProjectService, views: TaskViews) {
  async function runMerge({ task, project, request, ...journal }: GitActionCall<MergeOptions, MergeCheckpoint>) {
    if (!journal.checkpoint) gitActions.requireIdleDirectory(task, project.path, true);
    const { base = requireWorktree(task).base, squash = false } = request;
    const worktree = { ...requireWorktree(task), base };
    const { worktreeRequest } = task.metadata;
    const options = {
      ...request,
      message: request.message ?? (squash ? formatCommitMessage(views.get(task)) : undefined),
      isBaseExplicit: (request.base ?? worktreeRequest?.base) !== undefined,
      squashedCommit: await findSquashedCommit(task, worktree),
    };
    const { sourceCommit, ...result } = await withProjectLock(projects, task, () =>
      mergeWorktree(project, worktree, options, journal),
    );
    return {
      result,
      summary: `${worktree.branch} → ${base} (${squash ? 'squashed, ' : ''}${result.commit.slice(0, 7)})`,
      metadata: {
        worktree,
        worktreeRequest: { ...worktreeRequest, base: request.base ?? worktreeRequest?.base },
        merge: { base, commit: result.commit, sourceCommit, isSquash: squash, round: task.derived.round?.id },
      },
    };
  }

  const submit = gitActions.register('merge', {
    modifiesFiles: false,
    run: (call: GitActionCall<MergeOptions, MergeCheckpoint>) =>
      withDirectoryLock(call.project.path, () => runMerge(call)),
  });
  return (task: StoredTask, request: MergeOptions): Promise<CommitResult> => {
    requireWorktree(task);
    return submit(task, request);
  };
}
