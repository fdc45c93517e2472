import { appendFileSync, chmodSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createMergeQueue } from '../support/merge-queue.ts';
import { test } from '../support/repository.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';

const readText = (root: string, path: string) => readFileSync(join(root, path), 'utf8');
const listObjects = (repository: string) => runGit(repository, 'cat-file', '--batch-all-objects', '--batch-check');
const listPaths = ({ files }) => files.map(({ path }) => path);
const readStatus = (root: string) => runGit(root, '--no-optional-locks', 'status', '--porcelain');

function commitFiles(repository: string, files: Record<string, string | Buffer>) {
  writeFiles(repository, files);
  runGit(repository, 'add', '--all');
  runGit(repository, 'commit', '--quiet', '--message=Add files');
}

test("subtasks start from the parent's uncommitted work, and leave its index, refs and objects as they were", async ({
  tempDirectory,
  repository,
}) => {
  commitFiles(repository, { 'deleted.txt': 'deleted\n', '.worktreeinclude': '*.log\n' });
  const largeText = 'x'.repeat(3 * 2 ** 20);
  writeFiles(repository, { 'staged.txt': 'staged\n', 'ignored/forced.txt': 'forced\n' });
  runGit(repository, 'add', '--force', 'staged.txt', 'ignored/forced.txt');
  writeFiles(repository, { 'a.txt': 'edited\n', 'naïve.txt': 'new\n', 'large.bin': largeText });
  writeFiles(repository, { 'env.log': 'SECRET=1\n', 'ignored/cache': 'cache\n' });
  rmSync(join(repository, 'deleted.txt'));
  for (const hook of ['post-checkout', 'post-index-change', 'reference-transaction']) {
    writeFiles(repository, { [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch '${tempDirectory}/hook-ran'\n` });
    chmodSync(join(repository, '.git/hooks', hook), 0o755);
  }
  const readRepository = () => [listObjects(repository), readFileSync(join(repository, '.git/index'))];
  const before = [...readRepository(), runGit(repository, 'show-ref')];

  const queue = createMergeQueue(tempDirectory, repository, { check: 'true' });
  const subtasks = await Promise.all([queue.createSubtask(), queue.createSubtask()]);
  for (const { cwd, getDiff } of subtasks) {
    const paths = ['a.txt', 'naïve.txt', 'staged.txt', 'ignored/forced.txt', 'env.log'];
    expect(paths.map((path) => readText(cwd, path))).toEqual(paths.map((path) => readText(repository, path)));
    expect(statSync(join(cwd, 'large.bin')).size).toBe(largeText.length);
    expect(['deleted.txt', 'ignored/cache'].filter((path) => existsSync(join(cwd, path)))).toEqual([]);
    expect(listPaths(await getDiff())).toEqual([]);
  }

  writeFiles(subtasks[0].cwd, { 'ignored/forced.txt': 'changed\n', 'large.bin': `${largeText}y` });
  writeFiles(subtasks[1].cwd, { 'second.txt': 'second\n' });
  runGit(subtasks[1].cwd, '-c', 'core.hooksPath=/dev/null', 'mv', 'a.txt', 'renamed.txt');
  for (const { integrate, task } of subtasks) {
    expect(await integrate()).toMatchObject({ outcome: 'integrated', isChecked: true });
    await queue.trees.removeWorktree(task);
    expect(existsSync(task.metadata.cwd)).toBe(false);
  }
  expect(readText(repository, 'ignored/forced.txt')).toBe('changed\n');
  expect(readText(repository, 'renamed.txt')).toBe('edited\n');
  expect(statSync(join(repository, 'large.bin')).size).toBe(largeText.length + 1);
  expect([...readRepository(), runGit(repository, 'show-ref')]).toEqual(before);
  expect(existsSync(join(tempDirectory, 'hook-ran'))).toBe(false);
});

test('a subtask starts from a branch that has no commit', async ({ tempDirectory }) => {
  const repository = join(tempDirectory, 'unborn');
  writeFiles(repository, { 'a.txt': 'one\n' });
  runGit(repository, 'init', '--quiet');
  const queue = createMergeQueue(tempDirectory, repository, { check: 'test -f a.txt' });
  const { cwd, integrate, task } = await queue.createSubtask();
  writeFiles(cwd, { 'b.txt': 'two\n' });

  expect(await integrate()).toMatchObject({ outcome: 'integrated', summary: 'create b.txt' });
  await queue.trees.removeWorktree(task);
  expect(readStatus(repository)).toBe('?? a.txt\n?? b.txt\n');
  expect(runGit(repository, 'for-each-ref')).toBe('');
});

test("the setup's and the check's files are not a subtask's work, and the check has the setup's", async ({
  tempDirectory,
  repository,
}) => {
  const { createSubtask } = createMergeQueue(tempDirectory, repository, {
    setup: 'mkdir -p ignored; cat package.json > ignored/installed; pwd > generated.txt; echo setup >> a.txt',
    check: 'echo $$ > report.txt; cmp package.json ignored/installed && test -f generated.txt && test ! -f broken',
  });
  writeFiles(repository, { 'package.json': '{}\n' });
  const [first, second] = [await createSubtask(), await createSubtask()];
  writeFiles(first.cwd, { 'a.txt': 'ONE\ntwo\nthree\nsetup\n', 'package.json': '[]\n', 'ignored/installed': '[]\n' });
  writeFiles(second.cwd, { broken: '', 'b.txt': 'b\n' });
  await Promise.all([first.runRoundCheck(), second.runRoundCheck()]);
  expect(listPaths(await first.getDiff())).toEqual(['a.txt', 'package.json']);
  expect(await first.integrate()).toMatchObject({ outcome: 'integrated' });

  expect(await second.integrate()).toMatchObject({ outcome: 'checkFailed' });
  await second.putMergedTree();
  expect(listPaths(await second.getDiff())).toEqual(['b.txt', 'broken']);
  rmSync(join(second.cwd, 'broken'));
  expect(await second.integrate()).toMatchObject({ outcome: 'integrated', summary: 'create b.txt' });
  expect(readText(repository, 'a.txt')).toBe('ONE\ntwo\nthree\n');
  expect(readStatus(repository)).toBe(' M a.txt\n?? b.txt\n?? package.json\n');
});

test('of two subtasks that fail the check only together, the second changes nothing', async ({
  tempDirectory,
  repository,
}) => {
  const check = 'if [ -f first ] && [ -f second ]; then echo both exist; exit 3; fi';
  const { createSubtask } = createMergeQueue(tempDirectory, repository, { check });
  const [first, second] = [await createSubtask(), await createSubtask()];
  writeFiles(first.cwd, { first: '' });
  writeFiles(second.cwd, { second: '' });

  expect(await first.integrate()).toMatchObject({ outcome: 'integrated' });
  expect(await second.integrate()).toMatchObject({ check: { exitCode: 3, output: 'both exist' } });
  expect(readStatus(repository)).toBe('?? first\n');
});

test('a conflict is written only for the next round, and its markers are never integrated', async ({
  tempDirectory,
  repository,
}) => {
  commitFiles(repository, { '.gitattributes': 'NEWS merge=union\n', NEWS: 'start\n' });
  const { cwd, integrate, putMergedTree } = await createMergeQueue(tempDirectory, repository).createSubtask();
  writeFiles(cwd, { 'a.txt': 'subtask\n', NEWS: 'start\nsubtask\n' });
  writeFiles(repository, { 'a.txt': 'parent\n', NEWS: 'start\nparent\n' });

  expect(await integrate()).toEqual({ outcome: 'conflict', files: ['a.txt'] });
  expect([readText(cwd, 'a.txt'), readText(repository, 'a.txt')]).toEqual(['subtask\n', 'parent\n']);
  expect([await putMergedTree(), await putMergedTree()]).toEqual([['a.txt'], ['a.txt']]);
  expect(readText(cwd, 'a.txt')).toBe('<<<<<<< subtask\nsubtask\n=======\nparent\n>>>>>>> parent\n');
  expect(await integrate()).toEqual({ outcome: 'conflict', files: ['a.txt'] });

  writeFiles(cwd, { 'a.txt': 'both\n' });
  expect(await integrate()).toMatchObject({ outcome: 'integrated' });
  expect([readText(repository, 'a.txt'), readText(repository, 'NEWS')]).toEqual(['both\n', 'start\nsubtask\nparent\n']);
});

test('an edit of the parent during the check is kept, and the check runs again with it', async ({
  tempDirectory,
  repository,
}) => {
  const log = join(tempDirectory, 'checked');
  const check = `cat a.txt | xargs >> '${log}'; printf 'one\\ntwo\\nuser\\n' > "$TANDEM_PROJECT_DIR/a.txt"`;
  const { cwd, integrate } = await createMergeQueue(tempDirectory, repository, { check }).createSubtask();
  writeFiles(cwd, { 'a.txt': 'subtask\ntwo\nthree\n' });

  expect(await integrate()).toMatchObject({ outcome: 'integrated', isChecked: true });
  expect(readFileSync(log, 'utf8')).toBe('subtask two three\nsubtask two user\n');
  expect(readText(repository, 'a.txt')).toBe('subtask\ntwo\nuser\n');
});

test.for([
  ['$TANDEM_PROJECT_DIR', "the Task's working tree"],
  ['.', "the subtask's worktree"],
])(
  'nothing is integrated if a file in %s changes during every check',
  async ([directory, name], { tempDirectory, repository }) => {
    const check = `echo edit >> "${directory}/notes.txt"`;
    const { cwd, integrate } = await createMergeQueue(tempDirectory, repository, { check }).createSubtask();
    writeFiles(cwd, { 'b.txt': 'b\n' });

    expect(await integrate()).toMatchObject({
      outcome: 'failed',
      cause: expect.stringContaining(`${name}: notes.txt.`),
    });
    expect(readText(directory === '.' ? cwd : repository, 'notes.txt')).toBe('edit\nedit\nedit\n');
    expect(existsSync(join(repository, 'b.txt'))).toBe(false);
  },
);

test("edits of a subtask's worktree during either check are checked and integrated, unlike the check's output", async ({
  tempDirectory,
  repository,
}) => {
  const log = join(tempDirectory, 'checked');
  const editOnce = `if [ "$TANDEM_PROJECT_DIR" ] && [ ! -f second.txt ]; then echo 2 | tee second.txt >> b.txt; fi`;
  const check = `echo *.txt >> '${log}'; echo $$ | tee report.xml a.txt > own.xml; ${editOnce}`;
  const { cwd, integrate, runRoundCheck } = await createMergeQueue(tempDirectory, repository, {
    check,
  }).createSubtask();
  writeFiles(cwd, { 'b.txt': 'b\n', 'own.xml': '' });
  await runRoundCheck({ 'first.txt': '1\n' });

  expect(await integrate()).toMatchObject({ outcome: 'integrated', isChecked: true });
  expect(readStatus(repository)).toBe('?? b.txt\n?? first.txt\n?? own.xml\n?? second.txt\n');
  expect(readText(repository, 'b.txt')).toBe('b\n2\n');
  expect(readFileSync(log, 'utf8')).toBe('a.txt b.txt\na.txt b.txt first.txt\na.txt b.txt first.txt second.txt\n');
});

test('an interrupted write is completed, with an edit that was made since', async ({ tempDirectory, repository }) => {
  const { cwd, integrate } = await createMergeQueue(tempDirectory, repository).createSubtask();
  writeFiles(cwd, { 'a.txt': 'subtask\ntwo\nthree\n', 'b.txt': 'b\n', 'c.txt': 'c\n' });
  let checkpoint;
  await integrate({
    saveCheckpoint(value) {
      checkpoint = JSON.parse(JSON.stringify(value));
      throw new Error('The server ended.');
    },
  });
  writeFiles(repository, { 'b.txt': 'b\n' });
  appendFileSync(join(repository, 'a.txt'), 'user\n');

  expect(await integrate({ checkpoint })).toMatchObject({ outcome: 'integrated' });
  expect(['a.txt', 'c.txt'].map((path) => readText(repository, path))).toEqual(['subtask\ntwo\nthree\nuser\n', 'c\n']);
});

test('a stopped integration changes nothing', async ({ tempDirectory, repository }) => {
  const { cwd, integrate } = await createMergeQueue(tempDirectory, repository).createSubtask();
  writeFiles(cwd, { 'b.txt': 'b\n' });
  expect(await integrate({ isStopped: () => true })).toMatchObject({ outcome: 'failed' });
  expect(readStatus(repository)).toBe('');
});

test('an ignored secret is never integrated, and a file that becomes ignored is not deleted', async ({
  tempDirectory,
  repository,
}) => {
  commitFiles(repository, { '.gitignore': '.env\n', '.worktreeinclude': '.env\n' });
  writeFiles(repository, { '.env': 'TOKEN=secret-value\n', 'notes.txt': 'notes\n' });
  const { createSubtask } = createMergeQueue(tempDirectory, repository, { check: 'true' });
  const { cwd, integrate, getDiff, putMergedTree } = await createSubtask();
  writeFiles(cwd, { '.gitignore': 'notes.txt\n', '.env.bak': readText(cwd, '.env') });

  expect(await integrate()).toMatchObject({ outcome: 'failed', cause: expect.stringContaining('integrate .env.bak:') });
  await putMergedTree();
  expect(await integrate()).toMatchObject({ outcome: 'failed' });
  expect(JSON.stringify(await getDiff())).not.toContain('secret-value');
  rmSync(join(cwd, '.env.bak'));
  expect(await integrate()).toMatchObject({ outcome: 'integrated', summary: 'modify .gitignore' });
  expect(readText(repository, 'notes.txt')).toBe('notes\n');

  expect(existsSync(join((await createSubtask()).cwd, '.env'))).toBe(false);
  expect(runGit(repository, 'cat-file', '--batch-all-objects', '--batch')).not.toContain('secret-value');
});

test('LFS and encrypted files are carried by their content', async ({ tempDirectory, repository }) => {
  runGit(repository, 'lfs', 'install', '--local', '--skip-repo');
  runGit(repository, 'config', 'filter.rot13.clean', 'tr a-z n-za-m');
  runGit(repository, 'config', 'filter.rot13.smudge', 'tr a-z n-za-m');
  const attributes = '*.bin filter=lfs -text\n*.key filter=rot13\n';
  commitFiles(repository, { '.gitattributes': attributes, 'a.bin': 'a\n', 'b.bin': 'b\n', 'a.key': 'committed\n' });
  writeFiles(repository, { 'a.bin': 'parent\n', 'a.key': 'plaintext of the parent\n' });
  const queue = createMergeQueue(tempDirectory, repository, { check: 'grep parent a.bin' });
  const { cwd, integrate, getDiff } = await queue.createSubtask();
  expect([readText(cwd, 'b.bin'), readText(cwd, 'a.key')]).toEqual(['b\n', 'plaintext of the parent\n']);

  writeFiles(cwd, { 'b.bin': 'subtask\n', 'a.key': 'plaintext of the subtask\n' });
  const diff = await getDiff();
  expect(listPaths(diff)).toEqual(['a.key', 'b.bin']);
  expect(JSON.stringify(diff)).not.toContain('plaintext');
  expect(await integrate()).toMatchObject({ outcome: 'integrated', summary: 'modify a.key\nmodify b.bin' });
  expect([readText(repository, 'b.bin'), readText(repository, 'a.key')]).toEqual([
    'subtask\n',
    'plaintext of the subtask\n',
  ]);
});

test("a submodule's files are carried both ways, and its commits are refused", async ({
  tempDirectory,
  repository,
}) => {
  const library = createRepository(join(tempDirectory, 'library'), { 'lib.txt': 'one\ntwo\nthree\n' });
  runGit(repository, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library, 'library');
  commitFiles(repository, {});
  writeFiles(repository, { 'library/lib.txt': 'parent\ntwo\nthree\n' });
  runGit(join(repository, 'library'), 'commit', '--quiet', '--all', '--message=Unpushed');
  writeFiles(repository, { 'library/new.txt': 'new\n' });
  const { createSubtask } = createMergeQueue(tempDirectory, repository, { check: 'test -f library/new.txt' });
  const [first, second] = [await createSubtask(), await createSubtask()];
  appendFileSync(join(first.cwd, 'library/lib.txt'), 'subtask\n');
  expect(listPaths(await first.getDiff())).toEqual(['library/lib.txt']);

  expect(await first.integrate()).toMatchObject({ outcome: 'integrated', summary: 'modify library/lib.txt' });
  expect(readText(repository, 'library/lib.txt')).toBe('parent\ntwo\nthree\nsubtask\n');
  runGit(join(second.cwd, 'library'), 'commit', '--quiet', '--allow-empty', '--message=Empty');
  expect(await second.integrate()).toMatchObject({ cause: expect.stringContaining('integrate library:') });
});
