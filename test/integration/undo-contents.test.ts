import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { applyChanges } from '../../apps/server/git/apply-changes.ts';
import { test } from '../support/repository.ts';
import { runShell } from '../support/shell-rounds.ts';
import { runGit } from '../support/temp-directory.ts';
import { createUndoFixture, readTreeState } from '../support/undo.ts';
import { createSeededRandom } from '../crash/seeded-random.ts';

const COMMIT = 'git add -A; git commit -qm Work';
const LFS_FILE = `head -c 3000000 /dev/urandom > model.bin; oid=$(sha256sum model.bin | cut -c1-64)
  directory=.git/lfs/objects/$(echo $oid | cut -c1-2)/$(echo $oid | cut -c3-4); mkdir -p $directory; cp model.bin $directory/$oid
  printf 'version https://git-lfs.github.com/spec/v1\\noid sha256:%s\\nsize 3000000\\n' $oid > .git/pointer
  git config filter.lfs.clean 'cat >/dev/null; cat .git/pointer'; echo '*.bin filter=lfs' > .gitattributes; ${COMMIT}`;
const SUBMODULE = `git init -q ../library; (cd ../library; echo one > lib.txt; ${COMMIT})
  git -c protocol.file.allow=always submodule -q add ../library lib; ${COMMIT}`;

/** The setup, and then the round. */
const exactCases = {
  'text, binary files, renames, modes and symlinks': [
    `seq 50 > moved.txt; printf '\\0\\1' > data.bin; echo x > run.sh; ln -s a.txt link; ${COMMIT}`,
    `echo new >> a.txt; mkdir -p new/deep; mv moved.txt new/deep; printf '\\0\\2' > data.bin; chmod +x run.sh; ln -sf run.sh link`,
  ],
  'files that become directories and symlinks, and the reverse': [
    `mkdir one two; echo 1 > one/file; echo 2 > two/file; ${COMMIT}`,
    'rm -r a.txt one two; mkdir a.txt; echo x > a.txt/file; echo x > one; ln -s a.txt two',
  ],
  'uncommitted work, with its permissions and mixed line endings': [
    `echo '* text=auto' > .gitattributes; printf 'a\\r\\nb\\n' > a.txt; echo key > secret; chmod 600 secret; echo x > other`,
    'echo changed > a.txt; rm secret; chmod 640 other',
  ],
  'committed files whose line endings Git converts': [
    `echo '* text=auto' > .gitattributes; printf 'a\\r\\nb\\r\\n' | tee edited deleted > normalized; ${COMMIT}`,
    `printf 'a\\r\\nc\\n' > edited; rm deleted; printf 'a\\nb\\n' > normalized`,
  ],
  'large files': [
    `head -c 3000000 /dev/urandom > committed; ${COMMIT}; head -c 3000000 /dev/urandom > untracked`,
    'echo x >> committed; mv untracked moved; head -c 3000000 /dev/urandom > added',
  ],
  'a Git LFS file': [LFS_FILE, 'echo x > model.bin'],
  'names that are not UTF-8, or that have a newline': [
    `echo x > "$(printf 'caf\\351')"; echo x > "$(printf -- '-a\\nb')"; ${COMMIT}`,
    `echo y > "$(printf 'caf\\351')"; rm ./-a*; echo x > 文件`,
  ],
  'edits and commits in a submodule': [SUBMODULE, `cd lib; echo two >> lib.txt; ${COMMIT}; echo x > new.txt`],
  'a change of ignore rules': ['echo x > debug.log', 'echo other > .gitignore'],
};

test.for(Object.entries(exactCases))('Undo and Redo are exact for %s', async ([, [setup, script]], { repository }) => {
  runShell(repository, setup);
  const { runRound, applyAction } = createUndoFixture(repository);
  const before = readTreeState(repository);
  await runRound(script);
  const after = readTreeState(repository);
  const index = readFileSync(join(repository, '.git/index'));

  await applyAction('undo');
  expect(readTreeState(repository)).toEqual(before);
  await applyAction('redo');
  expect(readTreeState(repository)).toEqual(after);
  expect(readFileSync(join(repository, '.git/index'))).toEqual(index);
});

/** The setup, the round, and the path that the error names. */
const unstoredCases = {
  'a committed file with mixed line endings': [
    `echo '* text=auto' > .gitattributes; printf 'a\\r\\nb\\n' > mixed; ${COMMIT}`,
    'echo x > mixed',
    'mixed',
  ],
  'a committed file in another encoding': [
    `echo 'wide working-tree-encoding=UTF-16LE' > .gitattributes; printf '\\055\\116\\141\\0' > wide; ${COMMIT}`,
    'rm wide',
    'wide',
  ],
  'a filtered file': [
    `git config filter.crypt.clean 'tr a-z b-za'; echo 'key filter=crypt' > .gitattributes; echo abc > key; ${COMMIT}`,
    'echo def > key',
    'key',
  ],
  'a Git LFS file whose object is gone': [`${LFS_FILE}; rm -r .git/lfs`, 'rm model.bin', 'model.bin'],
  'an ignored file that was moved': ['echo secret > key.log', 'mv key.log key.txt', 'key.txt'],
  'a new repository': ['true', 'git init -q nested; echo x > nested/file', 'nested/'],
};

test.for(Object.entries(unstoredCases))('Undo is refused for %s', async ([, [setup, script, path]], { repository }) => {
  runShell(repository, setup);
  const { runRound, applyAction } = createUndoFixture(repository);
  await runRound(`${script}; echo x >> a.txt`);
  const state = readTreeState(repository);

  await expect(applyAction('undo')).rejects.toMatchObject({
    code: 'CONTENT_NOT_KEPT',
    detail: expect.stringContaining(`content of ${path}.`),
  });
  expect(readTreeState(repository)).toEqual(state);
});

test('Undo needs no object of the repository', async ({ repository }) => {
  const { runRound, applyAction } = createUndoFixture(repository);
  const before = readTreeState(repository);
  await runRound('echo new > a.txt; git commit -qa --amend -m Amended');
  runShell(repository, 'git reflog expire --expire=now --all; git gc -q --prune=now');
  const head = runGit(repository, 'rev-parse', 'HEAD');

  await applyAction('undo');
  expect(readTreeState(repository)).toEqual(before);
  expect(runGit(repository, 'rev-parse', 'HEAD')).toBe(head);
});

test('later edits stay, also in a file that the round renamed', async ({ repository }) => {
  runShell(repository, `seq 30 > a.txt; seq 40 70 > old.txt; ${COMMIT}`);
  const { runRound, applyAction } = createUndoFixture(repository);
  const readLines = (path: string) => readFileSync(join(repository, path), 'utf8').trim().split('\n');
  await runRound(`sed -i 1s/.*/round/ a.txt; mkdir new; mv old.txt new/file.txt; mkdir gone; echo x > gone/file`);
  runShell(repository, 'echo later | tee -a a.txt new/file.txt new/debug.log own.txt');
  const edited = readTreeState(repository);

  await applyAction('undo');
  expect([readLines('a.txt')[0], readLines('a.txt').at(-1), readLines('old.txt').at(-1)]).toEqual([
    '1',
    'later',
    'later',
  ]);
  expect(Object.keys(readTreeState(repository))).toEqual([
    '.gitignore',
    'a.txt',
    'new/debug.log',
    'old.txt',
    'own.txt',
  ]);
  expect(existsSync(join(repository, 'gone'))).toBe(false);
  await applyAction('redo');
  expect(readTreeState(repository)).toEqual(edited);
});

test('every collision is named, and no symlink is followed', async ({ repository, tempDirectory }) => {
  runShell(repository, `mkdir sub; echo x | tee sub/file deleted; ${COMMIT}`);
  const { runRound, applyAction } = createUndoFixture(repository);
  await runRound('echo round | tee a.txt added untouched; rm -r sub deleted');
  runShell(
    repository,
    'echo later | tee a.txt added; mkdir deleted ../outside; echo x > deleted/x.log; ln -s ../outside sub',
  );
  const state = readTreeState(repository);

  await expect(applyAction('undo')).rejects.toMatchObject({
    code: 'UNDO_CONFLICT',
    detail: expect.stringContaining('in a.txt, added, deleted/x.log, sub.'),
  });
  expect(readTreeState(repository)).toEqual(state);
  expect(readdirSync(join(tempDirectory, 'outside'))).toEqual([]);
});

test('an interrupted write is completed, or reverted if a file changed meanwhile', async ({ repository }) => {
  runShell(repository, `mkdir sub; echo x | tee sub/one two; ${COMMIT}`);
  const { runRound, prepareAction, applyAction, store } = createUndoFixture(repository);
  const before = readTreeState(repository);
  await runRound('rm -r sub; echo round | tee a.txt sub two');
  const after = readTreeState(repository);
  const changes = await prepareAction('undo');

  for (let writtenCount = 0; writtenCount <= changes.length; writtenCount++) {
    await applyChanges(repository, store.contents, changes.slice(0, writtenCount));
    await applyChanges(repository, store.contents, changes);
    expect(readTreeState(repository)).toEqual(before);
    await applyAction('redo');
  }

  await applyChanges(repository, store.contents, changes.slice(0, -1));
  writeFileSync(join(repository, 'two'), 'edited');
  await expect(applyChanges(repository, store.contents, changes)).rejects.toMatchObject({ code: 'CONCURRENT_EDIT' });
  expect(readTreeState(repository)).toEqual({ ...after, two: expect.not.stringContaining(after.two) });
});

test('a corrupt stored content leaves every file as it was', async ({ repository }) => {
  const { runRound, prepareAction, store } = createUndoFixture(repository);
  await runRound('echo round | tee a.txt added .gitignore');
  const state = readTreeState(repository);
  const changes = await prepareAction('undo');
  writeFileSync(store.contents.getPath(changes[1].after!.digest), 'corrupt');

  await expect(applyChanges(repository, store.contents, changes)).rejects.toMatchObject({ code: 'CONTENT_NOT_KEPT' });
  expect(readTreeState(repository)).toEqual(state);
});

test('beyond the quota, the oldest rounds expire with their contents', async ({ repository }) => {
  const { runRound, applyAction, store } = createUndoFixture(repository);
  for (const name of ['one', 'two', 'three']) await runRound(`head -c 1000 /dev/urandom > ${name}; ${COMMIT}`);

  await store.prune(10, 2500);
  expect(readdirSync(store.contents.directory)).toHaveLength(2);
  await store.prune(1);
  await expect(applyAction('undo', 'round-2')).rejects.toMatchObject({ code: 'CONTENT_NOT_KEPT' });
  await applyAction('undo', 'round-3');
  expect(existsSync(join(repository, 'three'))).toBe(false);
});

test.for([1, 2, 3, 4])('random rounds are undone and redone exactly (seed %i)', async (seed, { repository }) => {
  const { pickItem: pick, nextInt } = createSeededRandom(`undo ${seed}`);
  const pickPath = () => pick(['a', 'b', 'c']) + pick(['', '/a', '/b', '/a/c']);
  const listFiles = () => Object.keys(readTreeState(repository)).filter((path) => !path.startsWith('.'));

  /** Removes whatever prevents a file at `path`, and returns its location. */
  function clearPath(path: string) {
    for (const file of listFiles()) if (path.startsWith(`${file}/`)) rmSync(join(repository, file));
    const location = join(repository, path);
    rmSync(location, { recursive: true, force: true });
    mkdirSync(dirname(location), { recursive: true });
    return location;
  }
  const createText = (ending: string) => Array.from({ length: 8 }, () => pick(['x', 'y', 'z']) + ending).join('');
  const edits = [
    () => writeFileSync(clearPath(pickPath()), createText(pick(['\n', '\r\n', '\0']))),
    () => writeFileSync(clearPath(pickPath()), createText('\n'), { mode: 0o755 }),
    () => symlinkSync(pick(['missing', '..']), clearPath(pickPath())),
    () => clearPath(pickPath()),
    () =>
      listFiles()
        .slice(0, 1)
        .forEach((file) => renameSync(join(repository, file), join(repository, `moved${nextInt(1e6)}`))),
    () => chmodSync(join(repository, '.gitattributes'), pick([0o644, 0o755])),
    () => runShell(repository, `git add -A; ${pick(['true', 'git commit -q --allow-empty -m Work'])}`),
  ];
  const editRandomly = () => Array.from({ length: 5 }, () => pick(edits)());

  writeFileSync(join(repository, '.gitattributes'), seed % 2 ? '* text=auto\n' : '');
  const { runRound, applyAction } = createUndoFixture(repository);
  editRandomly();
  const states = [readTreeState(repository)];
  for (let round = 1; round <= 5; round++) {
    await runRound(() => (editRandomly(), writeFileSync(join(repository, '.round'), `${round}`)));
    states.push(readTreeState(repository));
  }
  for (let round = 5; round >= 1; round--) {
    await applyAction('undo', `round-${round}`);
    expect(readTreeState(repository)).toEqual(states[round - 1]);
  }
  for (let round = 1; round <= 5; round++) {
    await applyAction('redo', `round-${round}`);
    expect(readTreeState(repository)).toEqual(states[round]);
  }
});
