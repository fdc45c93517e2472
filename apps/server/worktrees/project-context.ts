import { AppError } from '#protocol/errors';
import { withMutex } from '#shared/node/mutex';
import type { StoredTask } from '../database/task-repository.ts';
import { getBaseRevision } from '../git/base.ts';
import { isAncestor } from '../git/branches.ts';
import type { ProjectContext } from '../git/user-git.ts';
import { openWorkingTree } from '../git/working-tree.ts';
import type { Worktree } from '../git/worktree.ts';
import type { ProjectService } from '../projects/service.ts';

export function requireWorktree({ metadata, derived }: StoredTask): Worktree {
  if (!metadata.worktree) throw new AppError(derived.worktreeRemoved ? 'WORKTREE_REMOVED' : 'NO_WORKTREE');
  return metadata.worktree;
}

/** When a Task began to share the Project's directory with the user. Undefined if it has a worktree. */
export const getSharedDirectoryTime = ({ metadata, derived }: StoredTask): number | undefined =>
  metadata.worktree || derived.worktreeRemoved ? undefined : metadata.createdAt;

/** The branch's tip at the latest squash, as long as the base holds the squashed commit. */
export async function findSquashedCommit({ metadata: { merge } }: StoredTask, { path, base }: Worktree) {
  if (!merge?.isSquash) return undefined;
  const isInBase = await isAncestor(await openWorkingTree(path), merge.commit, getBaseRevision(base));
  return isInBase ? merge.sourceCommit : undefined;
}

export async function getProjectContext(projects: ProjectService, { projectId }: StoredTask): Promise<ProjectContext> {
  return { path: projects.get(projectId).path, environment: await projects.getEnvironment(projectId) };
}

/** A Project's worktrees share their refs, and two merges would race for its directory. */
export const withProjectLock = <Result>(
  projects: ProjectService,
  task: StoredTask,
  action: (project: ProjectContext) => Promise<Result>,
): Promise<Result> =>
  withMutex(`project:${task.projectId}`, async () => action(await getProjectContext(projects, task)));
