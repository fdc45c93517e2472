/** The status of a Task's worktree, and what its Commit and Merge need confirmed. */
import type { WorktreeStatus } from '#protocol/review';
import type { HookChanges, IgnoredAdditions, WorktreeAction } from '#protocol/worktree';
import type { CommandRunner } from '../commands/command-runner.ts';
import type { StoredTask } from '../database/task-repository.ts';
import { readWorktreeProgress } from '../git/branch-status.ts';
import { listHookChanges } from '../git/hooks.ts';
import { listIgnoredAdditions } from '../git/ignored-additions.ts';
import type { ProjectService } from '../projects/service.ts';
import type { ArtifactRepository } from '../rounds/repository.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { findSquashedCommit, getProjectContext, getSharedDirectoryTime, requireWorktree } from './project-context.ts';

export interface ServiceDependencies {
  runtime: Runtime;
  projects: ProjectService;
  artifacts: ArtifactRepository;
  commands: CommandRunner;
  notifyFilesChanged: (task: string) => void;
}

export class WorktreeService {
  readonly #dependencies: ServiceDependencies;

  constructor(dependencies: ServiceDependencies) {
    this.#dependencies = dependencies;
  }

  async getStatus(task: StoredTask): Promise<WorktreeStatus> {
    const { commands, artifacts } = this.#dependencies;
    const worktree = requireWorktree(task);
    const progress = await readWorktreeProgress(worktree, await findSquashedCommit(task, worktree));
    return { ...progress, setup: commands.reconcileRun(task.id, 'setup', artifacts.getSetup(task.id)) };
  }

  async listHookChanges(task: StoredTask): Promise<HookChanges> {
    const since = getSharedDirectoryTime(task);
    const path = since === undefined ? requireWorktree(task).path : task.metadata.cwd;
    return listHookChanges(await getProjectContext(this.#dependencies.projects, task), path, since);
  }

  async listIgnoredAdditions(task: StoredTask, action: WorktreeAction, base?: string): Promise<IgnoredAdditions> {
    const isInProjectDirectory = action === 'pullRequest' && getSharedDirectoryTime(task) !== undefined;
    const location = isInProjectDirectory
      ? { path: task.metadata.cwd }
      : { ...requireWorktree(task), ...(base && { base }) };
    return listIgnoredAdditions(await getProjectContext(this.#dependencies.projects, task), location, action);
  }
}
