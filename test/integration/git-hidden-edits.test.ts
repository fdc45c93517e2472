import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { captureWorkingTree } from '../../apps/server/git/capture.ts';
import { diffSinceCapture } from '../../apps/server/git/changes.ts';
import { openWorkingTree } from '../../apps/server/git/working-tree.ts';
import { test } from '../support/repository.ts';
import { commitAll, diffRound, getWorkingTreeDiff, summarizeDiff } from '../support/round-diff.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';

const FILES = { 'main.ts': 'one\ntwo\n', '.gitignore': '.env\n' };
const runSubmodule = (repository: string, ...args: string[]) =>
  runGit(repository, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', ...args);

function addSubmodule(repository: string, path: string) {
  runSubmodule(repository, 'add', createRepository(`${repository}-library`, FILES), path);
  commitAll(repository);
}

function addUntracked(repository: string, path: string) {
  createRepository(join(repository, path), FILES);
}

function addGitlink(repository: string, path: string) {
  addUntracked(repository, path);
  commitAll(repository);
}

function addTwoLevels(repository: string, path: string) {
  addSubmodule(repository, 'library');
  addUntracked(repository, path);
}

describe.each([
  { kind: 'a submodule', path: 'library', addRepository: addSubmodule },
  { kind: 'a tracked repository', path: '服务', addRepository: addGitlink },
  { kind: 'an untracked repository', path: 'service', addRepository: addUntracked },
  { kind: 'an ignored repository', path: 'ignored', addRepository: addUntracked },
  { kind: 'a repository below an ignored directory', path: 'ignored/deep/tool', addRepository: addUntracked },
  { kind: 'a repository in a submodule', path: 'library/inner', addRepository: addTwoLevels },
])('in $kind', ({ path, addRepository }) => {
  test('edits are in the round, in its diff so far and in Changes', async ({ tempDirectory, repository }) => {
    addRepository(repository, path);
    const nested = join(repository, path);
    const store = join(tempDirectory, 'open-round');
    const start = await captureWorkingTree(await openWorkingTree(repository), store);

    const diff = await diffRound(repository, () =>
      writeFiles(nested, { 'main.ts': 'one\n2\n', 'new.ts': 'new\n', '.env': 'SECRET\n' }),
    );

    const expected = [`modified ${path}/main.ts +1 -1`, `added ${path}/new.ts +1 -0`];
    expect(summarizeDiff(diff)).toEqual(expected);
    expect(diff.files[0].patch).toContain(`+++ b/${path}/main.ts\n`);
    expect(await diffSinceCapture(repository, join(tempDirectory, 'scratch'), store, start)).toEqual(diff);
    const changes = summarizeDiff(await getWorkingTreeDiff(repository));
    expect(changes.filter((line) => !line.endsWith('/ repository'))).toEqual(expected);
  });

  test('commits are in the round, and earlier edits are not', async ({ repository }) => {
    addRepository(repository, path);
    const nested = join(repository, path);
    writeFiles(nested, { 'earlier.ts': 'earlier\n' });

    const diff = await diffRound(repository, () => {
      writeFiles(nested, { 'main.ts': 'one\n' });
      commitAll(nested);
    });

    const files = summarizeDiff(diff).filter((line) => line !== `modified ${path} +1 -1`);
    expect(files).toEqual([`modified ${path}/main.ts +0 -1`]);
  });
});

test("Changes has a submodule's new commit and its files", async ({ repository }) => {
  addSubmodule(repository, 'library');
  writeFiles(repository, { 'library/main.ts': 'one\n' });
  commitAll(join(repository, 'library'));
  const diff = await getWorkingTreeDiff(repository);
  expect(summarizeDiff(diff)).toEqual(['modified library +1 -1', 'modified library/main.ts +0 -1']);
});

test('the files of a new repository are added, unless they were there or were cloned', async ({ repository }) => {
  writeFiles(repository, { 'service/earlier.ts': 'earlier\n' });
  const diff = await diffRound(repository, () => {
    createRepository(join(repository, 'service'), { 'new.ts': 'new\n' });
    runGit(repository, 'clone', '--quiet', createRepository(`${repository}-library`, FILES), 'clone');
    writeFiles(repository, { 'clone/main.ts': 'one\n' });
  });
  expect(summarizeDiff(diff)).toEqual([
    'added clone/ repository',
    'modified clone/main.ts +0 -1',
    'added service/ repository',
    'added service/new.ts +1 -0',
  ]);
});

test('the files of a deleted repository are deleted', async ({ repository }) => {
  createRepository(join(repository, 'service'), { 'main.ts': 'one\n' });
  const diff = await diffRound(repository, () => rmSync(join(repository, 'service'), { recursive: true }));
  expect(summarizeDiff(diff)).toEqual(['deleted service/ repository', 'deleted service/main.ts +0 -1']);
});

test('initializing and deinitializing a submodule are not edits', async ({ repository }) => {
  addSubmodule(repository, 'library');
  expect((await diffRound(repository, () => runSubmodule(repository, 'deinit', '--all'))).total).toBe(0);
  expect((await diffRound(repository, () => runSubmodule(repository, 'update', '--init'))).total).toBe(0);
});

test('a directory that can not be captured is named', async ({ repository }) => {
  addSubmodule(repository, 'library');
  runSubmodule(repository, 'deinit', '--all');
  runGit(repository, 'init', '--quiet', '--object-format=sha256', 'ignored');
  const diff = await diffRound(repository, () => writeFiles(repository, { 'library/stray.ts': 'new\n' }));
  expect(summarizeDiff(diff)).toEqual(['modified ignored/ unverified', 'modified library/ unverified']);
});

test.for(['--skip-worktree', '--assume-unchanged'])('edits of a %s file are shown', async (flag, { repository }) => {
  runGit(repository, 'update-index', flag, 'a.txt');
  writeFiles(repository, { 'a.txt': 'earlier\ntwo\nthree\n' });
  const flags = runGit(repository, 'ls-files', '-v');

  const diff = await diffRound(repository, () => writeFiles(repository, { 'a.txt': 'earlier\ntwo\n' }));

  expect(summarizeDiff(diff)).toEqual(['modified a.txt +0 -1']);
  expect(summarizeDiff(await getWorkingTreeDiff(repository))).toEqual(['modified a.txt +1 -2']);
  expect(runGit(repository, 'ls-files', '-v')).toBe(flags);
});

describe.each(['--no-sparse-index', '--sparse-index'])('in a sparse, blobless clone with %s', (indexFlag) => {
  test('only a pulled file outside the cone has no lines', async ({ tempDirectory }) => {
    const files = { 'in/a': 'one\n', 'out/b': 'two\n', 'out/c': 'three\n', 'other/d': 'four\n' };
    const origin = createRepository(join(tempDirectory, 'origin'), files);
    runGit(origin, 'config', 'uploadpack.allowFilter', 'true');
    runGit(tempDirectory, 'clone', '--quiet', '--filter=blob:none', '--sparse', `file://${origin}`, 'clone');
    const clone = join(tempDirectory, 'clone');
    runGit(clone, 'sparse-checkout', 'set', indexFlag, 'in');
    writeFiles(origin, { 'in/a': '1\n', 'out/b': '2\n' });
    commitAll(origin);

    const diff = await diffRound(clone, () => {
      runGit(clone, 'pull', '--quiet');
      writeFiles(clone, { 'in/new': 'new\n' });
    });

    expect(summarizeDiff(diff)).toEqual(['modified in/a +1 -1', 'added in/new +1 -0', 'modified out/b missing']);
  });
});
