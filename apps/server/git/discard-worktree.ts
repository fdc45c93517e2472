import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import { runUserGit, type ProjectContext } from './user-git.ts';
import { deleteRecords } from './worktree-records.ts';
import { getCreationMessage, isDirectory, type Worktree, type WorktreeRequest } from './worktree.ts';

/** A Git process that outlived a killed server can still be writing to the directory. */
const MAX_DELETE_RETRIES = 10;

export async function deleteDirectory(path: string): Promise<void> {
  // `fs.rm` queues one thread pool job for each file, and a large tree would delay the server's other file operations.
  await promisify(execFile)('/bin/rm', ['-rf', '--', path]).catch(() => {});
  await rm(path, { recursive: true, force: true, maxRetries: MAX_DELETE_RETRIES });
}

/** Deletes whatever `addWorktree` has created for `task`, even if it did not finish, with any work that it holds. */
export async function discardWorktree(
  project: ProjectContext,
  { path, branch }: Pick<Worktree, 'path' | 'branch'>,
  task: WorktreeRequest,
): Promise<void> {
  await deleteDirectory(path);
  await deleteRecords(path);
  if (!(await isDirectory(project.path))) return;

  // The second `--force` overrides the lock that an interrupted `git worktree add` leaves. Git exits with 128 if it
  // has no record of `path`.
  await runUserGit(project, ['worktree', 'remove', '--force', '--force', path], { allowedExitCodes: [128] });
  const { text: ref } = await runUserGit(project, ['for-each-ref', `refs/heads/${branch}`]);
  if (!ref) return;
  // A name that the user chose may be that of a branch of theirs, which is why the creation failed.
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--format=%gs', `refs/heads/${branch}`, '--'];
  const isOwnBranch =
    task.branch === undefined ||
    (await runUserGit(project, args, { allowedExitCodes: [128] })).text.endsWith(getCreationMessage(task.id));
  if (isOwnBranch) await runUserGit(project, ['branch', '--delete', '--force', branch]);
}
