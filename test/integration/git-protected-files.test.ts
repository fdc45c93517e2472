import { describe, expect } from 'vitest';
import { test } from '../support/repository.ts';
import { summarizeDiff } from '../support/round-diff.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { diffShellRound, runShell } from '../support/shell-rounds.ts';

const COMMIT = 'git add --all; git commit --quiet --message=Work';
const writeSecret = (path: string) => `printf 'KEY=SECRET-VALUE\\nPORT=1\\n' > ${path}`;
/** Replaces the inode, as most editors do. */
const editFile = (path: string) => `{ cat ${path}; echo PORT=2; } > edited; mv edited ${path}`;

/** Runs `script` in one round and edits `path` in the next. Both must list `path` with `omission` and no content. */
async function expectProtected(repository: string, script: string, path: string, omission: string) {
  const first = await diffShellRound(repository, script);
  const second = await diffShellRound(repository, editFile(path));
  const third = await diffShellRound(repository, 'echo one > unrelated.txt');

  expect(JSON.stringify([first, second])).not.toContain('SECRET');
  expect(summarizeDiff(second)).toEqual([`modified ${path} ${omission}`]);
  expect(summarizeDiff(third)).toEqual(['added unrelated.txt +1 -0']);
  return summarizeDiff(first);
}

describe.each([
  ['uncommitted', 'true'],
  ['committed', COMMIT],
])('%s', (_, finish) => {
  const setUpEncryption = `git config filter.crypt.clean 'tr A-Z N-ZA-M'; git config filter.crypt.smudge 'tr A-Z N-ZA-M'
    echo 'secrets/** filter=crypt' > .gitattributes; mkdir secrets; ${writeSecret('secrets/prod.env')}; ${COMMIT}`;

  test.for([
    ['moved with its directory and edited', `git mv secrets config; ${editFile('config/prod.env')}`, 'config/prod.env'],
    ['moved and rewritten', 'mv secrets config; rm config/*; echo KEY=SECRET > config/prod.env', 'config/prod.env'],
    ['renamed and rewritten in place', 'mv secrets/prod.env b.txt; echo KEY=SECRET > b.txt', 'b.txt'],
    ['copied and edited', `cp secrets/prod.env b.txt; ${editFile('b.txt')}`, 'b.txt'],
  ])('a filtered file that is %s has no lines', async ([, script, path], { repository }) => {
    runShell(repository, setUpEncryption);
    const files = await expectProtected(repository, `${script}; ${finish}`, path, 'filtered');
    expect(files).toContain(`added ${path} filtered`);
  });

  test('a file has no lines in the rounds after its filter is removed', async ({ repository }) => {
    runShell(repository, setUpEncryption);
    const script = `echo '* text=auto' > .gitattributes; ${finish}`;
    expect(await expectProtected(repository, script, 'secrets/prod.env', 'filtered')).toEqual([
      'modified .gitattributes +1 -1',
    ]);
  });

  const setUpIgnoreRules = `printf '/api/.env\\n/keys/\\n' > .gitignore; mkdir api keys; echo code > api/a.js; ${COMMIT}
    ${writeSecret('api/.env')}; ${writeSecret('keys/id')}`;

  test.for([
    ['moved with its directory', 'git mv api server', 'server/.env'],
    ['moved with its directory and edited', `git mv api server; ${editFile('server/.env')}`, 'server/.env'],
    ['renamed', 'mv api/.env settings', 'settings'],
    ['copied to a backup', 'cp api/.env api/.env.bak', 'api/.env.bak'],
    ['moved out of an ignored directory', 'mv keys/id id', 'id'],
    ['in an ignored directory that is renamed', `mv keys old; ${editFile('old/id')}`, 'old/id'],
  ])('an ignored file that is %s has no lines', async ([, script, path], { repository }) => {
    runShell(repository, setUpIgnoreRules);
    const files = await expectProtected(repository, `${script}; ${finish}`, path, 'ignored');
    expect(files).toContain(`added ${path} ignored`);
  });

  test('a file has no lines in the rounds after its ignore rule is removed', async ({ repository }) => {
    runShell(repository, setUpIgnoreRules);
    const files = await expectProtected(repository, `: > .gitignore; ${finish}`, 'api/.env', 'ignored');
    expect(files).toEqual(['modified .gitignore +0 -2']);
    expect(summarizeDiff(await diffShellRound(repository, 'rm keys/id; echo one > keys/new'))).toEqual([
      'deleted keys/id ignored',
      'added keys/new +1 -0',
    ]);
  });

  test('a file that is moved between two rounds has no lines', async ({ repository }) => {
    runShell(repository, setUpIgnoreRules);
    await diffShellRound(repository, 'true');
    runShell(repository, `git mv api server; ${finish}`);
    expect(await expectProtected(repository, 'true', 'server/.env', 'ignored')).toEqual([]);
  });

  test('the files of an ignored directory that becomes a repository have no lines', async ({ repository }) => {
    runShell(repository, setUpIgnoreRules);
    expect(await expectProtected(repository, `cd keys; git init --quiet; ${finish}`, 'keys/id', 'ignored')).toEqual([]);
  });
});

test.for(['service', 'ignored/service'])(
  'a file in the repository %s that only the outer one ignores has no lines',
  async (path, { repository }) => {
    runShell(repository, `echo .env >> .gitignore; git init --quiet ${path}; ${writeSecret(`${path}/.env`)}`);
    const files = await expectProtected(repository, `echo one > ${path}/new.ts`, `${path}/.env`, 'ignored');
    expect(files).toEqual([`added ${path}/new.ts +1 -0`]);
  },
);

test('new files that only resemble protected ones have their lines', async ({ repository }) => {
  runShell(
    repository,
    `git config filter.strip.clean cat; echo '*.ipynb filter=strip' > .gitattributes; : > empty.ipynb
    printf '.env\\n/main\\n' >> .gitignore; ${COMMIT}
    mkdir ignored; echo built > ignored/index.js; echo built > main; ${writeSecret('.env')}`,
  );
  const script = ': > __init__.py; rm -r ignored main; echo one | tee index.js main.c .env.example';
  expect(summarizeDiff(await diffShellRound(repository, script))).toEqual([
    'added .env.example +1 -0',
    'added __init__.py +0 -0',
    'added index.js +1 -0',
    'added main.c +1 -0',
  ]);
});

test("the planner reads no line of a file that an earlier round's capture ignored", async () => {
  const tandem = await startTestTandem();
  runShell(tandem.repository, `echo .env > .gitignore; ${writeSecret('.env')}`);
  const task = await createReviewFixture(tandem);

  await task.dispatch();
  runShell(tandem.repository, 'echo dist > .gitignore');
  await task.report();
  await task.review();
  await task.dispatch();
  runShell(tandem.repository, editFile('.env'));
  await task.report();

  const text = await task.callChangesTool();
  expect(text).toContain('modified .env (not shown');
  expect(text).not.toContain('SECRET');
});
