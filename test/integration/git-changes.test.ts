import { execFile } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, vi } from 'vitest';
import { diffWorkingTree } from '../../apps/server/git/changes.ts';
import { MAX_DIFF_BYTES, MAX_DIFF_FILES } from '../../apps/server/git/limits.ts';
import { findRepositoryRoot } from '../../apps/server/git/repository.ts';
import { TreeWatcher } from '../../apps/server/git/watch.ts';
import { openWorkingTree } from '../../apps/server/git/working-tree.ts';
import { test } from '../support/repository.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';

const getChanges = (repository) => diffWorkingTree(repository, `${repository}-scratch`);
const summarizeChanges = ({ files }) =>
  Object.fromEntries(files.map((file) => [file.path, file.omitted ?? file.status]));

function commitFiles(repository, files) {
  writeFiles(repository, files);
  runGit(repository, 'add', '--all');
  runGit(repository, 'commit', '--quiet', '--message=More');
}

describe('finding a repository', () => {
  test('a directory inside it, reached through a link, gives its canonical root', async ({
    tempDirectory,
    repository,
  }) => {
    mkdirSync(join(repository, '源码'));
    symlinkSync(join(repository, '源码'), join(tempDirectory, 'link'));
    expect(await findRepositoryRoot(join(tempDirectory, 'link'))).toBe(repository);
  });

  test('each way of failing names its cause', async ({ tempDirectory, repository }) => {
    await expect(findRepositoryRoot(join(tempDirectory, 'nowhere'))).rejects.toMatchObject({
      code: 'FOLDER_NOT_FOUND',
    });
    await expect(findRepositoryRoot(join(repository, 'a.txt'))).rejects.toThrow('is a file');
    await expect(findRepositoryRoot(tempDirectory)).rejects.toMatchObject({ code: 'NOT_A_REPOSITORY' });
    vi.stubEnv('PATH', tempDirectory);
    await expect(findRepositoryRoot(repository)).rejects.toMatchObject({ code: 'GIT_MISSING' });
  });
});

describe('live changes', () => {
  test('show edits, new files, renames, deletions and binaries, and no ignored file', async ({ repository }) => {
    commitFiles(repository, { 'old.txt': 'moved\n'.repeat(20), 'gone.txt': 'gone\n', 'run.sh': 'true\n' });
    writeFiles(repository, {
      'a.txt': 'one\n-- 2\nthree\n',
      'src/new.ts': '++ new\n',
      'logo.png': Buffer.from([1, 0, 2]),
    });
    writeFiles(repository, { 'debug.log': 'secret', 'ignored/key': 'secret', 'staged.txt': 'staged\n' });
    runGit(repository, 'add', 'staged.txt');
    renameSync(join(repository, 'old.txt'), join(repository, 'new.txt'));
    rmSync(join(repository, 'gone.txt'));
    chmodSync(join(repository, 'run.sh'), 0o755);

    const diff = await getChanges(repository);

    expect(diff.files).toMatchObject([
      {
        path: 'a.txt',
        status: 'modified',
        additions: 1,
        deletions: 1,
        patch: expect.stringContaining('-two\n+-- 2\n'),
      },
      { path: 'gone.txt', status: 'deleted', additions: 0, deletions: 1 },
      { path: 'logo.png', status: 'added', omitted: 'binary' },
      { path: 'new.txt', status: 'renamed', oldPath: 'old.txt', additions: 0 },
      { path: 'run.sh', status: 'modified', patch: expect.stringContaining('new mode 100755') },
      { path: 'src/new.ts', status: 'added', additions: 1, deletions: 0 },
      { path: 'staged.txt', status: 'added' },
    ]);
  });

  test('work before the first commit', async ({ tempDirectory }) => {
    const repository = join(tempDirectory, 'empty');
    runGit(tempDirectory, 'init', '--quiet', repository);
    expect(await getChanges(repository)).toEqual({ files: [], total: 0 });
    writeFiles(repository, { 'first.txt': 'hello\n' });
    expect(summarizeChanges(await getChanges(repository))).toEqual({ 'first.txt': 'added' });
  });

  test('give each odd file name its own patch, and the whole applies', async ({ tempDirectory, repository }) => {
    const names = ['说明.md', 'a b.txt', 'say "hi".txt', 'line\nbreak', '-rf', '[id].ts', 'a -> b', ':(top)*', '\\n'];
    commitFiles(repository, Object.fromEntries(names.map((name) => [name, 'before\n'])));
    runGit(tempDirectory, 'clone', '--quiet', repository, 'copy');
    writeFiles(repository, Object.fromEntries(names.map((name, index) => [name, `diff --git a/x b/x\n${index}\n`])));

    const { files } = await getChanges(repository);

    expect(files.map(({ path }) => path).sort()).toEqual(names.toSorted());
    for (const file of files) expect(file.patch).toContain(`\n+${names.indexOf(file.path)}\n`);
    writeFileSync(join(tempDirectory, 'all.patch'), files.map(({ patch }) => patch).join(''));
    runGit(join(tempDirectory, 'copy'), 'apply', '../all.patch');
    expect(runGit(join(tempDirectory, 'copy'), 'diff')).toBe(runGit(repository, 'diff'));
  });

  test.skipIf(process.platform !== 'linux')('include a file whose name is not UTF-8', async ({ repository }) => {
    writeFileSync(Buffer.from(`${repository}/caf\xe9`, 'latin1'), 'text\n');
    expect((await getChanges(repository)).files).toMatchObject([{ path: 'caf\\xe9', additions: 1 }]);
  });

  test('show a link as a link, and never what it points to', async ({ tempDirectory, repository }) => {
    commitFiles(repository, { 'docs/page.txt': 'page\n', 'z.txt': 'last\n' });
    writeFiles(tempDirectory, { 'outside/page.txt': 'private\n' });
    for (const name of ['a.txt', 'docs']) rmSync(join(repository, name), { recursive: true });
    symlinkSync('../outside/page.txt', join(repository, 'a.txt'));
    symlinkSync('../outside', join(repository, 'docs'));
    writeFiles(repository, { 'z.txt': 'changed\n' });

    const diff = await getChanges(repository);

    expect(summarizeChanges(diff)).toEqual({
      'a.txt': 'modified',
      docs: 'added',
      'docs/page.txt': 'deleted',
      'z.txt': 'modified',
    });
    expect(diff.files[0]).toMatchObject({ additions: 1, deletions: 3 });
    expect(diff.files[3].patch).toContain('+changed');
    expect(JSON.stringify(diff)).not.toContain('private');
  });

  test('see an edit that keeps the size and falls in the same second as the index', async ({ repository }) => {
    const second = new Date('2020-01-01');
    runGit(repository, 'config', 'core.trustctime', 'false');
    utimesSync(join(repository, 'a.txt'), second, second);
    runGit(repository, 'status');
    writeFiles(repository, { 'a.txt': 'one\nTWO\nthree\n' });
    for (const name of ['a.txt', '.git/index']) utimesSync(join(repository, name), second, second);

    expect(summarizeChanges(await getChanges(repository))).toEqual({ 'a.txt': 'modified' });
  });

  test("follow the repository's line endings, split index and hash", async ({ tempDirectory }) => {
    const repository = join(tempDirectory, 'odd');
    runGit(tempDirectory, 'init', '--quiet', '--object-format=sha256', repository);
    runGit(repository, 'config', 'core.autocrlf', 'true');
    runGit(repository, 'config', 'core.splitIndex', 'true');
    commitFiles(repository, { 'a.txt': 'one\r\ntwo\r\n' });
    writeFiles(repository, { 'a.txt': 'one\r\n2\r\n' });

    expect((await getChanges(repository)).files).toMatchObject([{ additions: 1, deletions: 1 }]);
  });

  test('show a conflict as it is on disk', async ({ repository }) => {
    runGit(repository, 'switch', '--quiet', '--create', 'other');
    commitFiles(repository, { 'a.txt': 'theirs\n' });
    runGit(repository, 'switch', '--quiet', 'main');
    commitFiles(repository, { 'a.txt': 'ours\n' });
    expect(() => runGit(repository, 'merge', 'other')).toThrow();

    expect((await getChanges(repository)).files[0].patch).toContain('+<<<<<<< HEAD');
  });

  test('stay bounded among thousands of new files and a huge one, and still show the real edits', async ({
    repository,
  }) => {
    const count = MAX_DIFF_FILES + 200;
    writeFiles(repository, { 'a.txt': 'edited\n', 'src/new.ts': 'new\n', 'huge.txt': 'line\n'.repeat(10_000_000) });
    writeFiles(repository, Object.fromEntries(Array.from({ length: count }, (_, index) => [`out/${index}`, 'x\n'])));

    const diff = await getChanges(repository);

    expect(diff.total).toBe(count + 3);
    expect(diff.files).toHaveLength(MAX_DIFF_FILES);
    expect(summarizeChanges(diff)).toMatchObject({ 'a.txt': 'modified', 'huge.txt': 'large', 'src/new.ts': 'added' });
  });

  test('list the files whose patches do not fit, and cut none in the middle', async ({ repository }) => {
    const text = `${'x'.repeat(1023)}\n`.repeat(1900);
    writeFiles(repository, Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`${n}.txt`, n + text])));
    writeFiles(repository, { '0.txt': text + text });
    runGit(repository, 'add', '0.txt');

    const { files } = await getChanges(repository);

    expect(files.map((file) => file.omitted ?? file.additions)).toEqual(['large', 1900, 1900, 1900, 1900, 'overflow']);
    expect(files.map(({ patch }) => patch).join('').length).toBeLessThan(MAX_DIFF_BYTES);
  });

  test('are not hidden by attributes that an agent wrote', async ({ repository }) => {
    writeFiles(repository, { '.gitattributes': '* -diff\n', 'a.txt': 'hidden?\n' });
    expect((await getChanges(repository)).files[1].patch).toContain('+hidden?');
  });
});

describe('background Git', () => {
  test('runs no program that the repository names, in it or in a submodule', async ({ tempDirectory, repository }) => {
    const marker = join(tempDirectory, 'ran');
    const script = join(tempDirectory, 'script');
    writeFileSync(script, `#!/bin/sh\necho "$0 $*" >> ${marker}\ncat\n`, { mode: 0o755 });
    const library = createRepository(join(tempDirectory, 'library'));
    runGit(repository, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library, 'library');
    commitFiles(repository, { '.gitattributes': '* filter=odd=Name diff=mine\n' });
    createRepository(join(repository, 'nested'));

    for (const directory of ['library', 'nested', '.'].map((name) => join(repository, name))) {
      writeFiles(directory, { 'README.md': '# Edited\n', '.gitattributes': '* filter=odd=Name diff=mine\n' });
      for (const key of ['core.fsmonitor', 'filter.odd=Name.clean', 'diff.mine.textconv', 'diff.external']) {
        runGit(directory, 'config', key, script);
      }
      runGit(directory, 'config', 'filter.odd=Name.required', 'true');
    }
    symlinkSync(script, join(repository, '.git/hooks/post-index-change'));
    writeFiles(repository, { 'a.txt': 'one\nTWO\nthree\n' });

    const diff = await getChanges(repository);

    expect(summarizeChanges(diff)).toEqual({
      'README.md': 'filtered',
      'a.txt': 'unverified',
      'library/.gitattributes': 'filtered',
      'library/README.md': 'unverified',
      'nested/': 'repository',
      'nested/.gitattributes': 'filtered',
      'nested/README.md': 'unverified',
    });
    expect(existsSync(marker)).toBe(false);
    runGit(repository, 'status');
    expect(existsSync(marker), 'plain Git does run them').toBe(true);
  });

  test('ignores variables that point Git elsewhere', async ({ tempDirectory, repository }) => {
    const other = createRepository(join(tempDirectory, 'other'));
    vi.stubEnv('GIT_DIR', join(other, '.git'));
    vi.stubEnv('GIT_WORK_TREE', other);
    writeFiles(repository, { 'a.txt': 'edited\n' });
    expect(summarizeChanges(await getChanges(repository))).toEqual({ 'a.txt': 'modified' });
  });

  test('does not take an outer repository for one that has vanished', async ({ repository }) => {
    mkdirSync(join(repository, 'inner'));
    await expect(diffWorkingTree(join(repository, 'inner'), `${repository}-scratch`)).rejects.toThrow(
      'not a git repository',
    );
  });

  test('lets a rebase run to its end while the changes are read again and again', async ({ repository }) => {
    runGit(repository, 'switch', '--quiet', '--create', 'work');
    for (let step = 0; step < 15; step++) commitFiles(repository, { [`${step}.txt`]: 'step\n' });
    runGit(repository, 'switch', '--quiet', 'main');
    commitFiles(repository, { 'a.txt': 'moved on\n' });

    let rebasing = true;
    const rebase = promisify(execFile)('git', ['rebase', '--exec', 'touch a.txt; git add -u', 'main', 'work'], {
      cwd: repository,
    }).finally(() => (rebasing = false));
    while (rebasing) await getChanges(repository);

    expect((await rebase).stderr).toContain('Successfully rebased');
  });
});

describe('the watcher', () => {
  async function startWatcher(repository, onTestFinished) {
    const onChange = vi.fn();
    const watcher = new TreeWatcher(await openWorkingTree(repository), onChange);
    onTestFinished(() => watcher.close());

    /** Events of an earlier step may still arrive, so this waits for a new event after a reset. */
    const expectChangeEvent = async (change) => {
      await getChanges(repository);
      await watcher.update();
      onChange.mockClear();
      change();
      await expect.poll(() => onChange.mock.calls.length).toBeGreaterThan(0);
    };
    return { watcher, onChange, notices: expectChangeEvent };
  }

  test('notices edits, new directories, directories that come back, and commits', async ({
    repository,
    onTestFinished,
  }) => {
    const { notices } = await startWatcher(repository, onTestFinished);
    await notices(() => writeFiles(repository, { 'a.txt': 'edited\n' }));
    await notices(() => mkdirSync(join(repository, 'new/deep'), { recursive: true }));
    await notices(() => writeFiles(repository, { 'new/deep/file': 'text' }));
    await notices(() => {
      rmSync(join(repository, 'new'), { recursive: true });
      mkdirSync(join(repository, 'new/deep'), { recursive: true });
    });
    await notices(() => writeFiles(repository, { 'new/deep/again': 'text' }));
    await notices(() => runGit(repository, 'commit', '--quiet', '--all', '--message=Edit'));
  });

  test('notices edits and commits in an ignored repository', async ({ repository, onTestFinished }) => {
    const nested = createRepository(join(repository, 'ignored/tool'), { 'src/main.ts': 'one\n' });
    const { notices } = await startWatcher(repository, onTestFinished);
    await notices(() => writeFiles(nested, { 'src/main.ts': 'two\n' }));
    await notices(() => runGit(nested, 'commit', '--quiet', '--all', '--message=Edit'));
  });

  test('is woken neither by ignored files nor by reading the changes', async ({ repository, onTestFinished }) => {
    writeFiles(repository, { 'ignored/file': '', 'debug.log': '', 'a.txt': 'edited\n' });
    const { watcher, onChange } = await startWatcher(repository, onTestFinished);
    await watcher.update();

    writeFiles(repository, { 'ignored/file': 'more', 'debug.log': 'more' });
    await getChanges(repository);

    expect(onChange).not.toHaveBeenCalled();
  });
});
