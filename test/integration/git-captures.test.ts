import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, watch } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { MAX_DIFF_FILES, MAX_FILE_BYTES } from '../../apps/server/git/limits.ts';
import { diffRound } from '../support/round-diff.ts';
import { test } from '../support/repository.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';

const snapshotFiles = (directory) =>
  readdirSync(directory, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(directory, name)).isFile())
    .map((name) => [name, readFileSync(join(directory, name), 'base64')]);

test('a diff holds the commits and edits between two captures, and nothing from before', async ({ repository }) => {
  writeFiles(repository, { 'a.txt': 'earlier\ntwo\nthree\n', 'notes.txt': 'earlier\n' });

  const { files } = await diffRound(repository, () => {
    writeFiles(repository, { 'committed.txt': 'new\n' });
    runGit(repository, 'add', '--all');
    runGit(repository, 'commit', '--quiet', '--message=Work');
    writeFiles(repository, { 'a.txt': 'earlier\ntwo\n3\n' });
  });

  expect(files).toMatchObject([
    { path: 'a.txt', patch: expect.stringContaining(' earlier\n two\n-three\n+3\n') },
    { path: 'committed.txt', status: 'added' },
  ]);
});

test('capturing writes nothing in the repository, not even a lock', async ({ repository, onTestFinished }) => {
  writeFiles(repository, { 'a.txt': 'stashed\n' });
  runGit(repository, 'stash', '--quiet');
  writeFiles(repository, { 'a.txt': 'staged\n', 'new.txt': 'untracked\n', 'debug.log': 'ignored\n' });
  runGit(repository, 'add', 'a.txt');
  writeFiles(repository, { 'a.txt': 'unstaged\n' });
  // A plain `git status` would now refresh the index.
  utimesSync(join(repository, '.gitignore'), 1, 1);
  const before = snapshotFiles(repository);
  const touched = [];
  const watcher = watch(join(repository, '.git'), (_, name) => touched.push(name));
  onTestFinished(() => watcher.close());

  await diffRound(repository, () => {});

  expect(snapshotFiles(repository)).toEqual(before);
  expect(touched).toEqual([]);
  const ignored = runGit(repository, 'hash-object', 'debug.log').trim();
  expect(() => runGit(`${repository}-store`, 'cat-file', '-e', ignored)).toThrow();
});

test('a capture outlives rewritten history and a pruning gc', async ({ repository }) => {
  writeFiles(repository, { 'staged.txt': 'only the index holds this\n' });
  runGit(repository, 'add', '--all');

  const { files } = await diffRound(repository, () => {
    writeFiles(repository, { 'a.txt': 'rewritten\n', 'staged.txt': 'rewritten\n' });
    runGit(repository, 'commit', '--quiet', '--all', '--amend', '--message=Rewritten');
    runGit(repository, 'reflog', 'expire', '--expire=now', '--all');
    runGit(repository, 'gc', '--quiet', '--prune=now');
  });

  expect(files[0].patch).toContain('-one\n-two\n-three\n+rewritten');
  expect(files[1].patch).toContain('-only the index holds this');
});

test('a file too large to capture is listed only if it changed in between', async ({ repository }) => {
  const large = 'x'.repeat(MAX_FILE_BYTES + 1);
  writeFiles(repository, { untouched: large, committed: large, grown: large, removed: large, shrunk: large });

  const { files } = await diffRound(repository, () => {
    runGit(repository, 'add', 'committed');
    runGit(repository, 'commit', '--quiet', '--message=Large');
    appendFileSync(join(repository, 'grown'), 'more');
    rmSync(join(repository, 'removed'));
    writeFiles(repository, { created: large, shrunk: 'small' });
  });

  expect(files.map(({ path, status, omitted }) => `${path} ${status} ${omitted}`)).toEqual([
    'created added large',
    'grown modified large',
    'removed deleted large',
    'shrunk modified large',
  ]);
});

test('among more untracked files than a capture holds, only those that changed are in the diff', async ({
  repository,
}) => {
  const names = Array.from({ length: MAX_DIFF_FILES + 50 }, (_, index) => `out/${index}`);
  writeFiles(repository, Object.fromEntries(names.map((name) => [name, 'x\n'])));

  const diff = await diffRound(repository, () => writeFiles(repository, { 'out/new': 'new\n', 'a.txt': 'edited\n' }));

  expect(diff).toMatchObject({ total: 2, files: [{ path: 'a.txt' }, { path: 'out/new', additions: 1 }] });
});

test('a file that becomes ignored is not reported as deleted', async ({ repository }) => {
  writeFiles(repository, { '.env': 'KEY=1\n' });
  const { files } = await diffRound(repository, () => appendFileSync(join(repository, '.gitignore'), '.env\n'));
  expect(files.map(({ path }) => path)).toEqual(['.gitignore']);
});
