import { expect } from 'vitest';
import { test } from '../support/repository.ts';
import { commitAll, diffRound, summarizeDiff } from '../support/round-diff.ts';
import { diffShellRound } from '../support/shell-rounds.ts';
import { writeFiles } from '../support/temp-directory.ts';

test('a change of line endings that Git normalizes is listed in its round only', async ({ repository }) => {
  writeFiles(repository, { '.gitattributes': '* text=auto\n', 'run.sh': 'a\nb\n' });
  commitAll(repository);
  writeFiles(repository, { 'untracked.sh': 'c\n' });

  const diff = await diffRound(repository, () =>
    writeFiles(repository, { 'run.sh': 'a\r\nb\r\n', 'untracked.sh': 'c\r\n' }),
  );

  expect(summarizeDiff(diff)).toEqual(['modified run.sh normalized', 'modified untracked.sh normalized']);
  expect(summarizeDiff(await diffShellRound(repository, 'touch run.sh untracked.sh'))).toEqual([]);
});

test('only the files that are invalid in their working-tree-encoding have no lines', async ({ repository }) => {
  writeFiles(repository, { '.gitattributes': '*.ps1 text working-tree-encoding=UTF-16LE\n' });
  const diff = await diffRound(repository, () =>
    writeFiles(repository, { '1.ps1': 'odd', '2.ps1': 'a\0\n\0', '3.ps1': 'odd', 'b.txt': 'one\n' }),
  );
  expect(summarizeDiff(diff)).toEqual([
    'added 1.ps1 unreadable',
    'added 2.ps1 +1 -0',
    'added 3.ps1 unreadable',
    'added b.txt +1 -0',
  ]);
});
