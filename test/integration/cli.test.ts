import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import { getCliErrorCode, listPids, createReadyPair } from '../support/pair.ts';
import { createTestTandem, startTestTandem } from '../support/running.ts';
import { createRepository } from '../support/temp-directory.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();

const createErrorResult = (stderr) => ({ code: 1, stdout: '', stderr });

describe('`tandem` says in one line what is wrong and what helps, and starts nothing:', () => {
  test('a directory that is no repository', async () => {
    const fresh = createTestTandem();
    expect(await fresh.runCli([fresh.homeDirectory, '--port', '0', '--no-open'])).toEqual(
      createErrorResult(
        `${fresh.homeDirectory} is not in the working tree of a Git repository. Run \`git init\` there, or choose another folder.\n`,
      ),
    );
    expect(readdirSync(fresh.dataDirectory)).toEqual(['config.json']);
  });

  test('a port in use', async () => {
    const fresh = createTestTandem();
    const { port } = new URL(tandem.readAddress().url);
    expect(await fresh.runCli(['--port', port, '--no-open'])).toEqual(
      createErrorResult(
        `Port ${port} is in use by another program. Choose another with --port, or a free one with --port 0.\n`,
      ),
    );
    expect(existsSync(join(fresh.dataDirectory, 'server.json'))).toBe(false);
  });

  test('a data directory that cannot be made', async () => {
    const env = { TANDEM_HOME: join(tandem.repository, 'README.md', 'data') };
    expect(await tandem.runCli(['--port', '0', '--no-open'], { env })).toEqual(
      createErrorResult(expect.stringMatching(/^\S+ can't be the data folder \(.*\)\. .*TANDEM_HOME.*\n$/)),
    );
  });

  test.each([
    [['--port', '80.5'], /--port.*whole number/],
    [['--host', ''], /--host.*empty/],
    [['task', 'shwo', 'x'], /Unknown command 'shwo'.*show/],
    [['tsak', 'list'], /"tsak" is neither a command nor a folder; `tandem --help`/],
    [['show', '3fa'], /did you mean `tandem task show`/],
    [['./shop', 'api'], /one folder, in quotes/],
    [['task', 'close'], /either a Task's id or --all/],
    [['task', 'reopen', '--all', '--conversation', 'x'], /--all.*cannot be used with.*--conversation/],
    [['task', 'wait', 'x', '--for', 'REDY'], /"REDY" is none of .*READY/],
  ])('the arguments %j', async (args, cause) => {
    const { stdout, code } = await tandem.runCli([...args, '--json']);
    expect([code, JSON.parse(stdout)]).toMatchObject([
      1,
      { error: { code: 'INVALID_INPUT', message: expect.stringMatching(cause) } },
    ]);
  });
});

test('`tandem help` is the help, and not a directory', async () => {
  expect(await tandem.runCli(['help'])).toMatchObject({ code: 0, stdout: expect.stringContaining('Usage: tandem') });
});

test('with a server running, `tandem` adds the repository of a directory as it was typed, and uses that server', async () => {
  const path = createRepository(join(tandem.homeDirectory, '我的 项目'));
  mkdirSync(join(path, 'source'));

  const { code, stdout } = await tandem.runCli(['~/我的 项目/source/', '--no-open', '--json']);
  const project = (await tandem.api('projectList', {})).projects.find((each) => each.path === path);
  const { url } = tandem.readAddress();
  expect([code, stdout.split('\n').length]).toEqual([0, 2]);
  expect(JSON.parse(stdout)).toEqual({ url, link: expect.stringContaining(`${url}/projects/${project.id}#code=`) });
});

test('the commands say, read and wait on a Task, for a script and for a person', async () => {
  const pair = await createReadyPair(tandem, { title: 'Rate limits' });
  const runTaskCommand = async (...args) => (await tandem.runCli(['task', ...args])).stdout;

  await tandem.runCliJson('task', 'say', pair.id, '- first, a list');
  await tandem.runCli(['task', 'say', pair.id, '-'], { input: 'From a file\x1b]0;title\x07' });
  expect((await pair.waitForPlannerPrompts(2))[0]).toBe('- first, a list');
  expect(await runTaskCommand('timeline', pair.id)).toContain('    From a file\\x1b]0;title\\x07');

  await tandem.runCliJson('task', 'keys', pair.id, 'executor', 'half a sentence');
  await expect
    .poll(async () => (await tandem.runCliJson('task', 'screen', pair.id, 'executor')).text)
    .toContain('half a sentence');
  expect(await runTaskCommand('show', pair.id)).toMatch(
    new RegExp(`^Rate limits .*READY.*${pair.conversation} \\(saved\\)`, 's'),
  );

  const { error } = await tandem.runCliJson('task', 'wait', pair.id, '--for', 'closed', '--timeout', '0.1');
  expect(error).toMatchObject({ code: 'WAIT_TIMEOUT', message: expect.stringMatching(/READY\. Codex /) });
  const [waited] = await Promise.all([
    tandem.runCliJson('task', 'wait', pair.id, '--for', 'PARTIAL'),
    pair.executor.exit(),
  ]);
  expect(waited.state).toBe('PARTIAL');
  expect(await tandem.runCliJson('task', 'why', pair.id)).toMatchObject({
    reason: 'Antigravity, the executor, is not running.',
    next: `Recover the executor: \`tandem task reopen ${pair.id}\`.`,
    evidence: { slots: { executor: { state: 'EXITED' } } },
  });
  expect(await runTaskCommand('list')).toMatch(new RegExp(`${pair.id} +PARTIAL ! .* Rate limits`));
});

test('`stop` leaves the agents running, and `stop --all` ends them, with no server too', async () => {
  const own = await startTestTandem();
  const pair = await createReadyPair(own);
  const pids = [(await own.api('serverGet', {})).host.pid, ...listPids(pair.first)];

  expect(await own.runCliJson('stop')).toEqual({ stopped: true });
  expect([await own.waitForExit(), existsSync(join(own.dataDirectory, 'server.json'))]).toEqual([0, false]);
  expect(pids.filter(isRunning)).toEqual(pids);
  expect(await getCliErrorCode(own, 'task', 'list')).toBe('SERVER_DOWN');
  expect(await own.runCliJson('stop')).toEqual({ stopped: false });

  expect(await own.runCliJson('stop', '--all')).toEqual({ stopped: true });
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  await own.start();
  expect(await pair.getTask()).toMatchObject({ state: 'CLOSED', conversation: pair.first.conversation });
});
