/** Follows `git branch -m` of a worktree's branch, and of its base. */
import { isWorktreeUnavailable } from '#machines/selectors/derived-state';
import { isCommitId } from '#protocol/worktree';
import type { StoredTask } from '../database/task-repository.ts';
import { getCurrentBranch, hasRef, listRenamedBranches } from '../git/branches.ts';
import { openWorkingTree } from '../git/working-tree.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Runtime } from '../runtime/runtime.ts';

async function resolveRenames(worktree: Worktree): Promise<Worktree> {
  const tree = await openWorkingTree(worktree.path);
  const checkedOut = await getCurrentBranch(tree);

  /** The reflog tells a rename from a switch to another branch. */
  async function resolveName(name: string, expected: string | null): Promise<string> {
    if (name === expected || isCommitId(name)) return name;
    const exists = await hasRef(tree, `refs/heads/${name}`);
    if (exists && expected === null) return name;
    const renamed = await listRenamedBranches(tree, name);
    if (expected !== null && renamed.includes(expected)) return expected;
    return exists ? name : (renamed[0] ?? name);
  }

  const [branch, base] = await Promise.all([
    resolveName(worktree.branch, checkedOut),
    resolveName(worktree.base, null),
  ]);
  return { ...worktree, branch, base };
}

/** Stores the present names, and returns the Task with them. A worktree that Git cannot read keeps its names. */
export async function followRenames(runtime: Runtime, task: StoredTask): Promise<StoredTask> {
  const known = task.metadata.worktree;
  if (!known) return task;
  const worktree = await resolveRenames(known).catch(() => known);
  if (worktree.branch === known.branch && worktree.base === known.base) return task;

  // The patch must not bring back a worktree whose removal ended meanwhile.
  if (isWorktreeUnavailable(runtime.get(task.id).derived)) return task;
  return (await runtime.executeCommand(task.id, { metadata: { worktree } })).task;
}
