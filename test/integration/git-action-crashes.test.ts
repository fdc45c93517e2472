import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addRemote, startGitHub } from '../support/github.ts';
import { createTestTandem } from '../support/running.ts';
import { writeScript } from '../support/script.ts';
import { gitIdentity, runGit, writeFiles } from '../support/temp-directory.ts';

function createCrashFixture(env = {}) {
  const tandem = createTestTandem({ env });
  const { rootDirectory, homeDirectory, repository } = tandem;
  // An effect that is resumed at startup gets the login shell's environment.
  const variables = Object.entries({ ...gitIdentity, ...env }).map(([name, value]) => `export ${name}='${value}'\n`);
  writeFiles(homeDirectory, { '.profile': variables.join('') });

  const getPath = (hook: string, suffix: string) => join(rootDirectory, `${hook}.${suffix}`);

  /** Returns a function that arms the hook: its next run waits for `release`, and exits with `exitCode`. */
  function installHook(directory: string, hook: string) {
    const [armed, reached, released] = ['armed', 'reached', 'released'].map((suffix) => getPath(hook, suffix));
    const script = `echo ${hook} >> '${rootDirectory}/hooks.log'
      mv '${armed}' '${reached}' 2>/dev/null || exit 0
      code=$(cat '${reached}')
      while [ -d '${rootDirectory}' ] && [ ! -e '${released}' ]; do sleep 0.02; done
      rm '${released}'; exit $code`;
    writeScript(join(directory, hook), script);
    return (exitCode = 0) => writeFileSync(armed, String(exitCode));
  }

  const release = (hook: string) => writeFileSync(getPath(hook, 'released'), '');

  /** Kills the server while the armed `hook` runs, and starts another. */
  async function crashIn(hook: string) {
    await expect.poll(() => existsSync(getPath(hook, 'reached'))).toBe(true);
    await tandem.kill();
    await tandem.start();
    rmSync(getPath(hook, 'reached'));
  }

  const listEntries = async (id: string) => (await tandem.getTimeline(id)).filter(({ action }) => action);
  const hooksPath = join(repository, '.git/hooks');
  return { tandem, repository, hooksPath, installHook, crashIn, release, listEntries };
}

test('a Commit whose Git outlives the server is made once, and an interrupted squash is made again', async () => {
  const { tandem, repository, hooksPath, installHook, crashIn, release, listEntries } = createCrashFixture();
  const armPreCommit = installHook(hooksPath, 'pre-commit');
  await tandem.start();
  const { id, cwd } = await tandem.createTask({ title: 'Limits', custom: ['cat', 'cat'], worktree: true });
  writeFiles(cwd, { 'limit.ts': '' });

  armPreCommit();
  tandem.api('worktreeCommit', { id, message: 'Add limits' }).catch(() => {});
  await crashIn('pre-commit');
  const queued = tandem.api('worktreeCommit', { id, message: 'Queued' });
  release('pre-commit');
  await expect(queued).rejects.toMatchObject({ code: 'NOTHING_TO_COMMIT' });
  expect(await listEntries(id)).toMatchObject([{ type: 'gitAction', action: 'commit' }, { type: 'gitActionFailed' }]);
  expect(runGit(cwd, 'log', '--format=%s')).toBe('Add limits\nStart\n');
  expect(readFileSync(join(tandem.rootDirectory, 'hooks.log'), 'utf8')).toBe('pre-commit\n');

  armPreCommit(1);
  tandem.api('worktreeMerge', { id, squash: true }).catch(() => {});
  await crashIn('pre-commit');
  release('pre-commit');
  await tandem.waitUntil(id, ({ merged }) => merged);
  expect(runGit(repository, 'log', '--format=%s')).toBe('Limits\nStart\n');
  expect(runGit(repository, 'status', '--porcelain')).toBe('');
});

test('a pull request is made once, if the server is killed before its commit and after each step', async () => {
  const github = await startGitHub();
  onTestFinished(() => github.close());
  const { tandem, repository, hooksPath, installHook, crashIn, release, listEntries } = createCrashFixture(github.env);
  const remote = addRemote(repository, 'origin', 'git@github.com:acme/shop.git');
  installHook(hooksPath, 'pre-commit')(1);
  installHook(hooksPath, 'post-commit')();
  installHook(join(remote, 'hooks'), 'post-receive')();
  github.onCreated = () => tandem.kill();
  await tandem.start();
  const { id } = await tandem.createTask({ title: 'Limits', custom: ['cat', 'cat'] });
  writeFiles(repository, { 'limit.ts': '' });

  tandem.api('pullRequestCreate', { id, branch: 'limits' }).catch(() => {});
  for (const hook of ['pre-commit', 'post-commit', 'post-receive']) {
    await crashIn(hook);
    release(hook);
  }
  await tandem.waitForExit();
  await tandem.start();

  const url = 'https://github.com/acme/shop/pull/1';
  await expect.poll(() => listEntries(id)).toMatchObject([{ type: 'gitAction', text: `Created ${url}` }]);
  expect(github.pullRequests).toMatchObject([{ headRefName: 'limits', baseRefName: 'main' }]);
  expect(runGit(remote, 'log', '--format=%s', 'limits')).toBe('Limits\nStart\n');
  expect(readdirSync(join(repository, '.git')).filter((name) => name.includes('tandem'))).toEqual([]);
});
