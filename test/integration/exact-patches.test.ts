import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { saveDiff } from '../../apps/server/rounds/stored-diffs.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';

const encodeLatin1 = (text: string) => Buffer.from(text, 'latin1');
const createBytes = (seed: string, outputLength: number) =>
  Buffer.concat([Buffer.from([0]), createHash('shake256', { outputLength }).update(seed).digest()]);
const LARGE_BYTES = 3 * 2 ** 20;

/** Commits `files`, and opens a round. */
async function startRound(files = {}) {
  const tandem = await startTestTandem();
  const { repository } = tandem;
  writeFiles(repository, files);
  runGit(repository, 'add', '--all');
  runGit(repository, 'commit', '--quiet', '--allow-empty', '--message=Files');
  const task = await createReviewFixture(tandem);
  await task.dispatch();

  const printDiff = (...args: string[]) =>
    spawnSync(process.execPath, [getBuiltFilePath('tandem.js'), 'task', 'diff', task.id, ...args], {
      env: tandem.env,
      maxBuffer: 2 ** 26,
    });
  /** Returns the id of the tree that HEAD and `patch` give. */
  function applyPatch(patch: Buffer) {
    const copy = join(tandem.rootDirectory, 'copy');
    rmSync(copy, { recursive: true, force: true });
    runGit(tandem.rootDirectory, 'clone', '--quiet', '--no-local', repository, copy);
    writeFiles(tandem.rootDirectory, { 'all.patch': patch });
    runGit(copy, 'apply', '--index', '../all.patch');
    return runGit(copy, 'write-tree');
  }
  function hashWorkingTree() {
    const copy = join(tandem.rootDirectory, 'expected');
    cpSync(repository, copy, { recursive: true, verbatimSymlinks: true });
    runGit(copy, 'add', '--all');
    return runGit(copy, 'write-tree');
  }
  return { tandem, repository, task, printDiff, applyPatch, hashWorkingTree };
}

test('git apply reproduces every byte, from the live changes and from a stored round', async () => {
  const { repository, task, printDiff, applyPatch, hashWorkingTree } = await startRound({
    'edited.bin': createBytes('edited', 5000),
    'deleted.bin': createBytes('deleted', 100),
    'moved.bin': createBytes('moved', 5000),
    'link.bin': createBytes('link', 100),
    'menu.txt': encodeLatin1('caf\xe9\n'),
    'endings.txt': 'one\ntwo\n',
  });
  for (const name of ['deleted.bin', 'moved.bin', 'link.bin']) rmSync(join(repository, name));
  symlinkSync('menu.txt', join(repository, 'link.bin'));
  writeFiles(repository, {
    'edited.bin': createBytes('edited', 5100),
    '图 "1".bin': createBytes('moved', 5100),
    'gbk.txt': Buffer.from('d6d0cec40d0a', 'hex'),
    'menu.txt': encodeLatin1('caf\xe8\n'),
    'endings.txt': 'one\r\ntwo\r\n',
    'replacement.txt': '\ufffd\n',
    'utf16.txt': Buffer.from('\ufefftext\n', 'utf16le'),
    ...Object.fromEntries(
      Array.from({ length: 12 }, (_, index) => [`${index}.png`, createBytes(`${index}`, index * 9)]),
    ),
  });
  await task.report();
  const expectedTree = hashWorkingTree();

  for (const args of [[], ['--round', '1']]) {
    const { status, stdout, stderr } = printDiff(...args);
    expect({ status, stderr: String(stderr) }).toEqual({ status: 0, stderr: '' });
    expect(applyPatch(stdout)).toBe(expectedTree);
  }
  const changes = await task.callChangesTool();
  expect(changes).toContain('-caf<0xE9>\n+caf<0xE8>\n');
  expect(changes).toContain('-one\n-two\n+one<CR>\n+two<CR>\n');
  expect(changes).toContain('<CR> stands for a carriage return');
  expect(changes).not.toContain('GIT binary patch');
});

test('a renamed 3 MiB file is a rename, tracked or not, and another file of its size is not', async () => {
  const { tandem, repository, task, printDiff, applyPatch, hashWorkingTree } = await startRound({
    'model.bin': createBytes('model', LARGE_BYTES),
  });
  renameSync(join(repository, 'model.bin'), join(repository, '模型.bin'));
  chmodSync(join(repository, '模型.bin'), 0o755);
  expect(applyPatch(printDiff().stdout)).toBe(hashWorkingTree());

  writeFiles(repository, { 'another.bin': createBytes('another', LARGE_BYTES) });
  await task.report();
  expect(await tandem.api('diffGet', { id: task.id, round: '1' })).toMatchObject({
    total: 2,
    files: [
      { path: 'another.bin', status: 'added', omitted: 'large' },
      { path: '模型.bin', oldPath: 'model.bin', status: 'renamed', omitted: null },
    ],
  });

  renameSync(join(repository, 'another.bin'), join(repository, 'untracked.bin'));
  expect((await tandem.api('diffGet', { id: task.id, round: '1', part: 'later' })).files).toMatchObject([
    { path: 'untracked.bin', oldPath: 'another.bin', status: 'renamed' },
  ]);
});

test('a patch that omits a file names it on stderr and exits with 1, also for a diff stored by format 1', async () => {
  const { tandem, repository, task, printDiff } = await startRound();
  writeFiles(repository, { 'large.bin': createBytes('large', LARGE_BYTES), 'small.txt': 'text\n' });
  await task.report();

  const live = printDiff();
  expect(live.status).toBe(1);
  expect(String(live.stdout)).toContain('+text\n');
  expect(String(live.stderr)).toBe(
    'Not in the patch: added large.bin (too large to compare).\nThe patch is incomplete.\n',
  );

  const file = { oldPath: null, status: 'added', additions: 1, deletions: 0, omitted: null, version: '1' };
  const files = [
    { ...file, path: 'logo.png', omitted: 'binary', patch: 'Binary files /dev/null and b/logo.png differ\n' },
    { ...file, path: 'menu.txt', patch: '@@ -0,0 +1 @@\n+caf\ufffd\n' },
    { ...file, path: 'small.txt', patch: '@@ -0,0 +1 @@\n+text\n' },
  ];
  const directory = join(tandem.dataDirectory, 'tasks', task.id);
  await saveDiff({ directory }, { round: 'round-1', part: 'round' }, { files, total: 3 });

  const stored = printDiff('--round', '1');
  expect(stored.status).toBe(1);
  expect(String(stored.stdout)).toBe(files[2].patch);
  expect(String(stored.stderr)).toMatch(/logo\.png \(binary\).*menu\.txt.*bytes were not stored.*incomplete/s);
  expect((await tandem.runCliJson('task', 'diff', task.id, '--round', '1')).files).toEqual(files);
});
