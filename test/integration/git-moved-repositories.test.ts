import { expect } from 'vitest';
import { test } from '../support/repository.ts';
import { commitAll, summarizeDiff } from '../support/round-diff.ts';
import { diffShellRound, runShell } from '../support/shell-rounds.ts';
import { createRepository } from '../support/temp-directory.ts';

test('the files of a moved submodule are renamed', async ({ repository }) => {
  const library = createRepository(`${repository}-library`, { 'same.ts': 'same\n', 'edited.ts': 'one\ntwo\nthree\n' });
  runShell(repository, `git -c protocol.file.allow=always submodule --quiet add ${library} lib`);
  commitAll(repository);

  const diff = await diffShellRound(repository, 'git mv lib lib2; echo four >> lib2/edited.ts');

  expect(summarizeDiff(diff)).toEqual([
    'modified .gitmodules +1 -1',
    'renamed lib2 +0 -0',
    'renamed lib2/edited.ts +1 -0',
    'renamed lib2/same.ts +0 -0',
  ]);
});

test('the files of a clone that is moved within an ignored directory are renamed', async ({ repository }) => {
  const library = createRepository(`${repository}-library`, { 'main.ts': 'one\n' });
  runShell(repository, `git clone --quiet ${library} ignored/old`);
  const diff = await diffShellRound(repository, 'mv ignored/old ignored/new');
  expect(summarizeDiff(diff)).toEqual(['renamed ignored/new/main.ts +0 -0']);
});

test('of a linked worktree that is added or removed, only the edits are listed', async ({ repository }) => {
  const added = await diffShellRound(
    repository,
    `git worktree add --quiet -b side ignored/side; cd ignored/side
    echo four >> a.txt; git commit --quiet --all --message=Work; echo draft > draft.txt`,
  );
  expect(summarizeDiff(added)).toEqual(['modified ignored/side/a.txt +1 -0', 'added ignored/side/draft.txt +1 -0']);

  const removed = await diffShellRound(repository, 'git worktree remove --force ignored/side');
  expect(summarizeDiff(removed)).toEqual(['deleted ignored/side/draft.txt +0 -1']);
});
