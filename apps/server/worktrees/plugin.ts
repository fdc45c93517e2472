import { getCurrentBranch, listBranches } from '../git/branches.ts';
import { openWorkingTree } from '../git/working-tree.ts';
import { definePlugin } from '../http/plugin.ts';
import type { TaskViews } from '../views/task-views.ts';
import { followRenames } from './branch-renames.ts';
import { registerCommit, registerMerge } from './commit-and-merge.ts';
import type { WorktreeCreation } from './creation.ts';
import type { GitActionRunner } from './git-actions.ts';
import { createWorktreeRemoval, type RemovalDependencies } from './removal.ts';
import { WorktreeService, type ServiceDependencies } from './service.ts';
import { createSetupEffects, type SetupDependencies } from './setup.ts';
import { readBaseStatus, registerUpdate, type UpdateDependencies } from './update.ts';

interface Dependencies extends ServiceDependencies, SetupDependencies, RemovalDependencies, UpdateDependencies {
  worktreeCreation: WorktreeCreation;
  gitActions: GitActionRunner;
  views: TaskViews;
}

/** A Task's worktree: its creation, setup, status, Commit, Merge and removal. */
export function createWorktreesPlugin({ worktreeCreation, gitActions, views, ...dependencies }: Dependencies) {
  const { runtime, projects } = dependencies;
  const worktrees = new WorktreeService(dependencies);
  const commit = registerCommit(gitActions);
  const merge = registerMerge(gitActions, projects, views);
  const update = registerUpdate(gitActions, dependencies);
  const removal = createWorktreeRemoval(dependencies);

  const resolveTask = (id: string) => followRenames(runtime, runtime.resolve(id));

  return definePlugin({
    routes: {
      async projectBranches({ id }) {
        const tree = await openWorkingTree(projects.get(id).path);
        const remotes = (await tree.git(['remote'])).text.split('\n').filter(Boolean);
        return { branches: await listBranches(tree), current: await getCurrentBranch(tree), remotes };
      },
      worktreeGet: async ({ id }) => worktrees.getStatus(await resolveTask(id)),
      worktreeHooks: ({ id }) => worktrees.listHookChanges(runtime.resolve(id)),
      worktreeIgnored: ({ id, action, base }) => worktrees.listIgnoredAdditions(runtime.resolve(id), action, base),
      worktreeCommit: ({ id, ...options }) => commit(runtime.resolve(id), options),
      worktreeMerge: ({ id, ...options }) => merge(runtime.resolve(id), options),
      worktreeBase: async ({ id }) => readBaseStatus(dependencies.dataDirectory, await resolveTask(id)),
      worktreeUpdate: ({ id, ...options }) => update(runtime.resolve(id), options),
      worktreeLosses: async ({ id }) => removal.previewLosses(await resolveTask(id)),
      worktreeRemove: async ({ id, token }) => views.get(await removal.requestRemoval(runtime.resolve(id), token)),
    },
    effects: {
      ...worktreeCreation.effects,
      ...createSetupEffects(dependencies),
      ...removal.effects,
      runGitAction: (call) => gitActions.runEffect(call),
    },
  });
}
