import { join } from 'node:path';
import { expect } from 'vitest';
import { diffWorkingTree } from '../../apps/server/git/changes.ts';
import { test } from '../support/repository.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';

function commitFile(directory: string, name: string) {
  writeFiles(directory, { [name]: `${name}\n` });
  runGit(directory, 'add', '--all');
  runGit(directory, 'commit', '--quiet', `--message=Add ${name}`);
}

test.for(['behind', 'diverged', 'without an upstream'])(
  "after `git pull --rebase`, only the Task's files are listed when the base is %s",
  async (baseState, { tempDirectory, repository }) => {
    const [project, worktree] = [join(tempDirectory, 'clone'), join(tempDirectory, 'worktree')];
    runGit(tempDirectory, 'clone', '--quiet', repository, project);
    if (baseState === 'diverged') for (const name of ['unpushed-1.txt', 'unpushed-2.txt']) commitFile(project, name);
    if (baseState === 'without an upstream') {
      runGit(project, 'branch', '--unset-upstream');
      runGit(project, 'remote', 'set-head', 'origin', '--delete');
    }
    runGit(project, 'worktree', 'add', '--quiet', '-b', 'task', worktree);
    commitFile(worktree, 'own.txt');
    commitFile(repository, 'upstream.txt');

    runGit(worktree, 'pull', '--quiet', '--rebase', 'origin', 'main');
    runGit(worktree, 'push', '--quiet', '--set-upstream', 'origin', 'task');

    const { files } = await diffWorkingTree(worktree, join(tempDirectory, 'live'), 'main');
    expect(files.map(({ path }) => path)).toEqual(['own.txt']);
  },
);
