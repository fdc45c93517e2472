import { expect } from 'vitest';
import { mergeWorktree } from '../../apps/server/git/merge.ts';
import { runGit } from '../support/temp-directory.ts';
import { commitFiles, test } from '../support/worktree.ts';

test("after a crash, the user's commit on the base is not taken for the squash", async ({ project, worktree }) => {
  commitFiles(worktree.path, { 'limit.ts': '' });
  const request = { squash: true, message: 'Add limits' };
  let checkpoint;
  function saveCheckpoint(value) {
    checkpoint = value;
    throw new Error('crash');
  }
  await expect(mergeWorktree(project, worktree, request, { saveCheckpoint })).rejects.toThrow('crash');
  commitFiles(project.path, { 'other.ts': '' });

  await mergeWorktree(project, worktree, request, { checkpoint });
  expect(runGit(project.path, 'log', '--format=%s', '--max-count=2')).toBe('Add limits\nChange files\n');
});
