import type { PullRequestPreview, PullRequestTarget } from '#protocol/pull-request';
import type { StoredTask } from '../database/task-repository.ts';
import { MAX_DIFF_FILES } from '../git/limits.ts';
import { toDisplayPath } from '../git/working-tree.ts';
import { definePlugin } from '../http/plugin.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { TaskViews } from '../views/task-views.ts';
import { followRenames } from '../worktrees/branch-renames.ts';
import type { GitActionRunner } from '../worktrees/git-actions.ts';
import { getProjectContext } from '../worktrees/project-context.ts';
import { createPullRequestHandler } from './action.ts';
import { createEvidenceReader, type EvidenceDependencies } from './evidence.ts';
import { countNewCommits, createPlan, listCommits } from './plan.ts';
import { createStateRefresher } from './refresh.ts';

interface Dependencies extends EvidenceDependencies {
  runtime: Runtime;
  projects: ProjectService;
  gitActions: GitActionRunner;
  views: TaskViews;
}

/** A Task's pull request: its preview, and the Git action that creates or updates it. */
export function createPullRequestsPlugin({ runtime, projects, gitActions, views, ...dependencies }: Dependencies) {
  const evidence = createEvidenceReader(dependencies);
  const run = createPullRequestHandler(runtime, evidence);
  const submit = gitActions.register('pullRequest', { modifiesFiles: false, run });
  const refreshState = createStateRefresher(runtime, projects);

  async function getPreview(task: StoredTask, target: PullRequestTarget): Promise<PullRequestPreview> {
    const plan = await createPlan(await getProjectContext(projects, task), task, evidence, target);
    const files = plan.paths.map((path) => ({
      path: toDisplayPath(path),
      isUnrelated: plan.unrelatedPaths.has(path),
      hasEarlierEdits: plan.mixedPaths.has(path),
    }));
    return {
      ...evidence.getText(task),
      check: await evidence.getCheck(task, false),
      remotes: plan.names,
      remote: plan.pushRemote.name,
      repository: plan.baseRemote.repository?.path ?? null,
      branch: plan.remoteBranch,
      createsBranch: plan.createsBranch,
      base: plan.base,
      files: files.slice(0, MAX_DIFF_FILES),
      fileCount: files.length,
      token: plan.filesToken,
      commits: await listCommits(plan, ['HEAD', `^${plan.baseRevision}`]),
      commitCount: await countNewCommits(plan),
    };
  }

  return definePlugin({
    routes: {
      pullRequestPreview: async ({ id, ...target }) =>
        getPreview(await followRenames(runtime, runtime.resolve(id)), target),
      pullRequestCreate: ({ id, ...options }) => submit(runtime.resolve(id), options),
      async pullRequestRefresh({ id, background }) {
        const refreshed = refreshState(runtime.resolve(id));
        if (!background) await refreshed;
        return { pullRequest: views.get(runtime.resolve(id)).pullRequest };
      },
    },
  });
}
