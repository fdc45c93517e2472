import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { createTestTandem } from '../support/running.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';
import { writeScript } from '../support/script.ts';
import { commitFiles } from '../support/worktree.ts';

/** Starts the server in Project A's environment, and a Task with a worktree in Project B's. */
async function startTaskInSecondProject(configure) {
  const tandem = createTestTandem();
  const repository = createRepository(join(tandem.rootDirectory, 'b'));
  const env = configure(tandem.rootDirectory, repository);
  writeFiles(tandem.rootDirectory, {
    'a.gitconfig': `[core]\nexcludesFile = ${tandem.rootDirectory}/a.ignore\n`,
    'a.ignore': '*.txt\n',
  });
  await tandem.start({
    env: {
      A_SECRET: 'a',
      GIT_AUTHOR_EMAIL: 'a@example.invalid',
      GIT_CONFIG_GLOBAL: join(tandem.rootDirectory, 'a.gitconfig'),
    },
  });
  const runCli = (...args) => tandem.runCli(args, { cwd: repository, env });
  const { id, cwd } = JSON.parse((await runCli('--json', 'task', 'new', '--worktree')).stdout);
  return { tandem, repository, runCli, id, cwd };
}

test("a worktree's creation, Commit and Merge get their own Project's environment", async () => {
  const { repository, runCli, id, cwd } = await startTaskInSecondProject((_, root) => {
    commitFiles(root, { '.gitattributes': 'probe filter=probe\n', probe: '' });
    const printVariables = 'echo "variables: $A_SECRET,$SSH_AUTH_SOCK"';
    runGit(root, 'config', 'filter.probe.smudge', printVariables);
    runGit(root, 'config', 'filter.probe.clean', 'true');
    for (const hook of ['pre-commit', 'post-merge']) writeScript(join(root, '.git/hooks', hook), printVariables);
    return { GIT_AUTHOR_EMAIL: 'b@example.invalid', SSH_AUTH_SOCK: join(root, 'agent.sock') };
  });
  const expectedLine = `variables: ,${repository}/agent.sock\n`;
  writeFiles(cwd, { 'new.txt': '' });

  expect(readFileSync(join(cwd, 'probe'), 'utf8')).toBe(expectedLine);
  expect((await runCli('task', 'commit', id)).stdout).toContain(expectedLine);
  expect((await runCli('task', 'merge', id)).stdout).toContain(expectedLine);
  expect(runGit(repository, 'log', '-1', '--format=%ae')).toBe('b@example.invalid\n');
});

test("background Git gets its own Project's PATH and configuration, and no secret", async () => {
  const { tandem, id, cwd } = await startTaskInSecondProject((directory) => {
    writeScript(join(directory, 'bin/git'), `env >> '${directory}/git.env'\nexec '${which.sync('git')}' "$@"`);
    return { PATH: `${directory}/bin:${process.env.PATH}`, B_SECRET: 'b' };
  });
  writeFiles(tandem.rootDirectory, { 'git.env': '' });
  writeFiles(cwd, { 'new.txt': '' });

  expect((await tandem.api('diffGet', { id })).files).toMatchObject([{ path: 'new.txt' }]);
  const variables = readFileSync(join(tandem.rootDirectory, 'git.env'), 'utf8');
  expect(variables).toContain('HOME=');
  expect(variables).not.toMatch(/[AB]_SECRET|a\.gitconfig/);
});
