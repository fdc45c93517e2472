/** Follows a worktree's base: how far behind the branch is, and the Git actions Update and Resolve. */
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '#protocol/errors';
import type { BaseStatus, HookOptions, UpdateResult } from '#protocol/worktree';
import { buildResolveRequest } from '#shared/prompts/resolve-request';
import type { StoredTask } from '../database/task-repository.ts';
import { getBaseRevision } from '../git/base.ts';
import { readBranchStatus } from '../git/branch-status.ts';
import { listUnresolvedPaths } from '../git/conflict-markers.ts';
import { requireTrustedHooks } from '../git/hooks.ts';
import { MAX_DIFF_FILES } from '../git/limits.ts';
import { forecastConflicts, isMerging } from '../git/merge-forecast.ts';
import { createMergeHooks } from '../git/merge-hooks.ts';
import { applyUpdate, planUpdate, type UpdatePlan } from '../git/update.ts';
import { openUserTree } from '../git/user-git.ts';
import { openWorkingTree, resolveCommit, toDisplayPath, type RawPath, type WorkingTree } from '../git/working-tree.ts';
import type { CaptureService } from '../rounds/capture-service.ts';
import type { SettingsService } from '../settings/service.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import type { GitActionCall, GitActionRunner } from './git-actions.ts';
import { findSquashedCommit, requireWorktree } from './project-context.ts';

export interface UpdateDependencies {
  dataDirectory: string;
  settings: SettingsService;
  captures: CaptureService;
}

type UpdateCall = GitActionCall<HookOptions, UpdatePlan>;

const toDisplayPaths = (paths: RawPath[]) => paths.slice(0, MAX_DIFF_FILES).map(toDisplayPath);

async function countCommits(tree: WorkingTree, from: string, to: string): Promise<number> {
  return Number((await tree.git(['rev-list', '--count', to, `^${from}`])).text);
}

export async function readBaseStatus(dataDirectory: string, task: StoredTask): Promise<BaseStatus> {
  const worktree = requireWorktree(task);
  const tree = await openWorkingTree(worktree.path);
  const [head, baseCommit, merging] = await Promise.all([
    resolveCommit(tree, 'HEAD'),
    resolveCommit(tree, getBaseRevision(worktree.base)),
    isMerging(tree),
  ]);
  const behind = head && baseCommit ? await countCommits(tree, head, baseCommit) : 0;
  if (merging) return { behind, isMerging: true, conflicts: toDisplayPaths(await listUnresolvedPaths(tree)) };
  if (!head || !baseCommit || behind === 0) return { behind, isMerging: false, conflicts: [] };

  const store = getTaskPaths(dataDirectory, task).createTempPath();
  try {
    const inputs = { head, baseCommit, squashedCommit: await findSquashedCommit(task, worktree) };
    // Git can't merge a base that shares no history, or whose content a partial clone lacks. Update gives that cause.
    const conflicts = await forecastConflicts(tree, store, inputs).catch(() => null);
    return { behind, isMerging: false, conflicts: conflicts && toDisplayPaths(conflicts) };
  } finally {
    await rm(store, { recursive: true, force: true });
  }
}

export function registerUpdate(gitActions: GitActionRunner, { dataDirectory, settings, captures }: UpdateDependencies) {
  /** Returns the plan, or the result if there is nothing to write. */
  async function prepareUpdate(
    { task, project, request }: UpdateCall,
    tree: WorkingTree,
    directory: string,
    allowsConflicts: boolean,
  ) {
    const worktree = requireWorktree(task);
    const { branch, base } = worktree;
    const { head, entries } = await readBranchStatus(tree, branch, 'no');
    if (entries.some(({ kind }) => kind === 'unmerged') || (await isMerging(tree))) {
      const conflicts = allowsConflicts ? await listUnresolvedPaths(tree) : [];
      if (conflicts.length === 0) throw new AppError('MERGE_IN_PROGRESS');
      return { commit: null, commitCount: 0, conflicts: toDisplayPaths(conflicts), output: '' };
    }

    const baseCommit = await resolveCommit(tree, getBaseRevision(base));
    if (!baseCommit) throw new AppError('BASE_NOT_FOUND', `There is no branch ${JSON.stringify(base)}.`);
    if ((await countCommits(tree, head, baseCommit)) === 0)
      return { commit: head, commitCount: 0, conflicts: [], output: '' };
    const message = `Merge branch '${base}' into ${branch}`;
    const squashedCommit = await findSquashedCommit(task, worktree);
    await requireTrustedHooks(project, tree.root, request);
    const inputs = { head, baseCommit, squashedCommit, branch, message, allowsConflicts };
    return planUpdate(tree, directory, inputs, createMergeHooks(project, tree, request.noVerify));
  }

  async function runUpdate(call: UpdateCall, allowsConflicts: boolean): Promise<UpdateResult> {
    const { task, project, request, checkpoint, saveCheckpoint } = call;
    const paths = getTaskPaths(dataDirectory, task);
    const directory = join(paths.directory, 'update');
    const tree = await openUserTree(project, requireWorktree(task).path);
    // Waits for the release of a cancelled round's capture.
    if (task.derived.round) await captures.getArtifacts(paths, task.derived.round.id);
    try {
      const plan = checkpoint ?? (await prepareUpdate(call, tree, directory, allowsConflicts));
      if ('commitCount' in plan) return plan;
      saveCheckpoint(plan);
      const output = await applyUpdate(tree, directory, plan, createMergeHooks(project, tree, request.noVerify));
      const commitCount = await countCommits(tree, plan.head, plan.baseCommit);
      return { commit: plan.commit, commitCount, conflicts: toDisplayPaths(plan.conflicts), output };
    } finally {
      await rm(directory, { recursive: true, force: true });
    }
  }

  const registerAction = (action: 'update' | 'resolve') =>
    gitActions.register(action, {
      modifiesFiles: true,
      async run(call: UpdateCall) {
        const result = await runUpdate(call, action === 'resolve');
        const { base, branch } = requireWorktree(call.task);
        const { commit, commitCount, conflicts } = result;
        const isUpdated = commitCount > 0;
        return commit
          ? { result, isUpdated, summary: `${base} → ${branch} (${commit.slice(0, 7)})` }
          : {
              result,
              summary: buildResolveRequest(settings.readOrLast().language, base, conflicts),
              isUpdated,
              isForPlanner: true,
            };
      },
    });
  const [update, resolve] = [registerAction('update'), registerAction('resolve')];

  return (
    task: StoredTask,
    { resolve: shouldResolve, ...options }: HookOptions & { resolve?: boolean },
  ): Promise<UpdateResult> => {
    requireWorktree(task);
    return (shouldResolve ? resolve : update)(task, options);
  };
}
