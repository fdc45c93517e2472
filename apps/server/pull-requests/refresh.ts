/** Asks GitHub whether a Task's open pull request has been merged or closed. */
import type { PullRequest } from '#protocol/pull-request';
import { withMutex } from '#shared/node/mutex';
import type { StoredTask } from '../database/task-repository.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { getProjectContext } from '../worktrees/project-context.ts';
import { readPullRequestState } from './gh.ts';

/** Returns a function that stores the present state. It never rejects: if GitHub gives none, the stored one stays. */
export function createStateRefresher(runtime: Runtime, projects: ProjectService) {
  const pendingByTask = new Map<string, Promise<void>>();

  async function storeState(task: StoredTask, url: string): Promise<void> {
    const project = await getProjectContext(projects, task);
    // One `gh` runs at a time, because a list of Tasks asks for all of theirs at once.
    const state = await withMutex('pull-request-state', () => readPullRequestState(project, url));
    const { metadata, derived } = runtime.get(task.id);
    // A Git action stores the pull request as it finds it.
    if (state === 'open' || metadata.pullRequest?.url !== url || derived.gitAction) return;
    await runtime.recordEvent(task.id, { metadata: { pullRequest: { ...metadata.pullRequest, state } } });
  }

  return async function refreshState(task: StoredTask): Promise<void> {
    const { state, url }: Partial<PullRequest> = task.metadata.pullRequest ?? {};
    if (state !== 'open' || !url) return;
    await pendingByTask.getOrInsertComputed(task.id, () =>
      storeState(task, url)
        .catch(() => {})
        .finally(() => pendingByTask.delete(task.id)),
    );
  };
}
