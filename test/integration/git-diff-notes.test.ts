import { join } from 'node:path';
import { expect } from 'vitest';
import { MAX_SEARCHED_DIRECTORIES } from '../../apps/server/git/limits.ts';
import { test } from '../support/repository.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { diffShellRound, runShell } from '../support/shell-rounds.ts';

const commitFile = (name: string, author = 'Executor') =>
  `echo ${name} > ${name}; git add ${name}; git commit --quiet --message=Work --author='${author} <a@example.invalid>'`;
const createDirectories = (count: number) => `mkdir ignored; cd ignored; mkdir $(seq ${count}); touch 1/file`;

test.for(['--rebase', '--no-rebase --no-edit'])(
  '`git pull %s` names the authors and the files of the incoming commits',
  async (flags, { tempDirectory, repository }) => {
    const clone = join(tempDirectory, 'clone');
    runShell(tempDirectory, `git clone --quiet project clone; cd clone; ${commitFile('earlier.txt')}`);
    runShell(repository, commitFile('upstream.txt', 'Ada'));

    const diff = await diffShellRound(clone, `${commitFile('own.txt')}; git pull --quiet ${flags}`);
    expect(diff.incoming).toEqual({ authors: ['Ada'], paths: ['upstream.txt'] });

    const pushed = await diffShellRound(clone, `${commitFile('pushed.txt')}; git push --quiet origin HEAD:task`);
    expect(pushed).toMatchObject({ total: 1 });
    expect(pushed.incoming).toBeUndefined();
  },
);

test('an ignored directory is named only when the search for repositories stops in it', async ({ repository }) => {
  const complete = await diffShellRound(repository, createDirectories(MAX_SEARCHED_DIRECTORIES));
  expect(complete).toEqual({ files: [], total: 0 });
  const partial = await diffShellRound(repository, 'mkdir ignored/1/deeper');
  expect(partial).toEqual({ files: [], total: 0, unsearched: ['ignored/'] });
});

test('the planner, the CLI and the page get both notes', async () => {
  const tandem = await startTestTandem();
  runShell(
    tandem.repository,
    `git clone --quiet . ../upstream; (cd ../upstream; ${commitFile('upstream.txt', 'Ada')})
    echo ignored > .git/info/exclude; ${createDirectories(MAX_SEARCHED_DIRECTORIES + 1)}`,
  );
  const task = await createReviewFixture(tandem);
  await task.dispatch();
  runShell(tandem.repository, 'git pull --quiet --rebase ../upstream');
  await task.report();

  const { stderr, code } = await tandem.runCli(['task', 'diff', task.id, '--round', '1']);
  expect(code).toBe(0);
  for (const text of [stderr, await task.callChangesTool()]) {
    expect(text).toMatch(/commits by "Ada".*upstream\.txt/);
    expect(text).toMatch(/search for repositories.*ignored\//);
  }
  expect(await tandem.api('diffList', { id: task.id, round: 'round-1' })).toMatchObject({
    incoming: { authors: ['Ada'], paths: ['upstream.txt'] },
    unsearched: ['ignored/'],
  });
});
