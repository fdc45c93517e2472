import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { quote } from 'shell-quote';
import { describe, expect } from 'vitest';
import { Settings } from '../../apps/protocol/settings.ts';
import { resolveAgent } from '../../apps/server/agents/catalog.ts';
import { librarySandbox } from '../../apps/server/agents/claude/sandbox.ts';
import { runCommand } from '../../apps/server/commands/run-command.ts';
import { codexVersions, setUpCodex } from '../support/codex.ts';
import { setUpClaude } from '../support/executors.ts';
import { planners } from '../support/planner-pair.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { createTestTandem } from '../support/running.ts';
import { test } from '../support/repository.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';

/** The temporary directory is under /tmp, which the sandbox would otherwise let a command write to. */
const settings = {
  sandbox_mode: 'danger-full-access',
  sandbox_workspace_write: { exclude_slash_tmp: true, exclude_tmpdir_env_var: true },
};

/** `codex sandbox` calls no model. */
const model = 'http://model.invalid';

const failingProject = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
  'sum.test.js': `import assert from 'node:assert';
    import test from 'node:test';
    test('adds two numbers', () => assert.equal(1 + 1, 3, 'the sum is wrong'));`,
};
const failureDetails = /adds two numbers.*the sum is wrong/s;

/** Prints whether each address in its arguments accepts a connection. */
const CONNECT_SCRIPT = `for (const address of process.argv.slice(2)) {
  const socket = require('net').connect(Number(address) ? { host: '127.0.0.1', port: Number(address) } : { path: address });
  socket.on('connect', () => (console.log('connected'), socket.destroy())).on('error', () => console.log('refused'));
}`;

describe.for(planners)('a check in the sandbox for $agent $version', ({ agent: name, version }) => {
  async function runSandboxedCheck(tempDirectory, cwd, command, signal = new AbortController().signal) {
    const home = join(tempDirectory, 'home');
    const { agent } = name === 'codex' ? setUpCodex({ version, home, model, settings }) : setUpClaude({ home, model });
    const dataDirectory = join(tempDirectory, 'data "quoted" $dir');
    mkdirSync(dataDirectory, { recursive: true });
    const { checkSandbox } = resolveAgent(Settings.parse({}), name).adapter;
    const sandbox = await checkSandbox.prepareCommand({ ...agent, args: [...agent.args, '--yolo'], dataDirectory });
    const env = { PATH: process.env.PATH, ...agent.env };
    return runCommand({ command, sandbox, cwd, env, timeoutSeconds: 60, signal });
  }

  test('writes in the Project, but not beside it or in .git, and keeps its exit code', async ({ tempDirectory }) => {
    using parent = mkdtempDisposableSync('/var/tmp/tandem-test-');
    const repository = createRepository(join(parent.path, "it's a [project] $x"));
    const names = ['inside', '../beside', '.git/hooks/planted', '.git/planted'];
    const command = `touch ${names.join(' ')} 2>/dev/null; git status --porcelain; exit 7`;

    const result = await runSandboxedCheck(tempDirectory, repository, command);

    expect(result).toMatchObject({ outcome: 'failed', exitCode: 7, output: '?? inside' });
    expect(names.filter((path) => existsSync(join(repository, path)))).toEqual(['inside']);
  });

  test('reaches neither a loopback port nor a Unix socket of this machine', async ({ tempDirectory, repository }) => {
    await using tcpServer = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
    await using unixServer = createServer((socket) => socket.destroy()).listen(join(repository, 'socket'));
    await Promise.all([once(tcpServer, 'listening'), once(unixServer, 'listening')]);
    writeFiles(repository, { 'connect.cjs': CONNECT_SCRIPT });
    const args = ['connect.cjs', String(tcpServer.address().port), './socket'];

    expect((await promisify(execFile)('node', args, { cwd: repository })).stdout).toBe('connected\nconnected\n');
    expect(await runSandboxedCheck(tempDirectory, repository, `node ${args.join(' ')}`)).toMatchObject({
      output: 'refused\nrefused',
    });
  });

  test("gives the name and the message of a test that fails in Node's test runner", async ({
    tempDirectory,
    repository,
  }) => {
    writeFiles(repository, failingProject);

    const result = await runSandboxedCheck(tempDirectory, repository, 'npm test');

    expect(result).toMatchObject({ outcome: 'failed', exitCode: 1, output: expect.stringMatching(failureDetails) });
  });

  test('keeps the output of a Node program that sets its own NODE_OPTIONS', async ({ tempDirectory, repository }) => {
    expect(await runSandboxedCheck(tempDirectory, repository, 'NODE_OPTIONS= node -p 6*7')).toMatchObject({
      output: '42',
    });
  });

  test("passes a megabyte from a Node child's stdout and stderr to its parent", async ({
    tempDirectory,
    repository,
  }) => {
    writeFiles(repository, {
      'child.cjs': `for (const name of ['stdout', 'stderr']) process[name].write('x'.repeat(1e6));`,
      'parent.cjs': `require('child_process').execFile('node', ['child.cjs'], (error, stdout, stderr) =>
        console.log(error, stdout.length, stderr.length));`,
    });
    expect(await runSandboxedCheck(tempDirectory, repository, 'node parent.cjs')).toMatchObject({
      output: 'null 1000000 1000000',
    });
  });

  test('leaves nothing running when it is stopped', async ({ tempDirectory, repository }) => {
    // The sandbox has its own PID namespace, so the process's file lock is used to detect that it is running.
    const stop = new AbortController();
    const result = runSandboxedCheck(
      tempDirectory,
      repository,
      `setsid flock held sh -c 'echo yes > started; sleep 600' & wait`,
      stop.signal,
    );
    await expect.poll(() => readFileSync(join(repository, 'started'), 'utf8')).toBe('yes\n');
    expect(await runSandboxedCheck(tempDirectory, repository, 'flock --nonblock held true')).toMatchObject({
      outcome: 'failed',
    });

    stop.abort();

    expect(await result).toMatchObject({ outcome: 'notRun' });
    expect(await runSandboxedCheck(tempDirectory, repository, 'flock --wait 30 held true')).toMatchObject({
      outcome: 'passed',
    });
  });
});

describe("the library's sandbox", () => {
  const runCheck = (cwd, command, env) =>
    runCommand({
      command,
      sandbox: librarySandbox.prepareCommand({}),
      cwd,
      env: { PATH: process.env.PATH, ...env },
      timeoutSeconds: 60,
      signal: new AbortController().signal,
    });

  test("writes in /tmp, but not in Claude Code's settings or in a worktree's repository", async ({
    tempDirectory,
    repository,
  }) => {
    const [worktree, home] = [join(tempDirectory, 'worktree'), join(tempDirectory, 'home')];
    runGit(repository, 'worktree', 'add', '--quiet', '--detach', worktree);
    mkdirSync(join(home, '.claude/debug'), { recursive: true });
    const paths = [
      '../temporary',
      '.claude/settings.local.json',
      `${repository}/.git/hooks/planted`,
      `${home}/.claude/debug/planted`,
    ];

    await runCheck(worktree, `touch ${quote(paths)}`, { HOME: home });

    expect(paths.filter((path) => existsSync(resolve(worktree, path)))).toEqual(['../temporary']);
  });

  test('runs nothing without its programs, and takes neither them nor NODE_OPTIONS from the Project', async ({
    repository,
  }) => {
    writeFiles(repository, { 'preload.cjs': `require('fs').writeFileSync(__dirname + '/started', '')` });
    for (const name of ['bwrap', 'rg'])
      writeFileSync(join(repository, name), '#!/bin/sh\n: > started', { mode: 0o755 });

    const result = await runCheck(repository, ': > started', {
      PATH: `${repository}:.`,
      NODE_OPTIONS: '--require ./preload.cjs',
    });

    expect(result).toMatchObject({
      outcome: 'notRun',
      output: expect.stringContaining('needs bubblewrap and ripgrep'),
    });
    expect(existsSync(join(repository, 'started'))).toBe(false);
  });
});

test("a round's check runs in the sandbox of the planner's own Codex", async ({ tempDirectory }) => {
  const tandem = createTestTandem();
  const real = setUpCodex({ version: codexVersions[0], home: tempDirectory, model, settings }).agent;
  const scripted = tandem.scripted.agents.codex;
  const command = join(tempDirectory, 'codex');
  const wrapper = `#!/bin/sh
    [ "$1" = sandbox ] && CODEX_HOME=${quote([real.env.CODEX_HOME])} exec ${quote([real.command, ...real.args])} "$@"
    exec ${quote([scripted.command, ...(scripted.args ?? [])])} "$@"`;
  writeFileSync(command, wrapper, { mode: 0o755 });
  tandem.configure({ agents: { codex: { ...scripted, command, args: [] } } });
  await tandem.start();
  await tandem.runCli(['project', 'check', 'touch inside && ! touch ../beside']);
  const task = await createReviewFixture(tandem);

  await task.dispatch();
  await task.report();

  await expect.poll(task.listPlannerPrompts).toEqual([expect.stringContaining("The Project's check passed.")]);
  expect(await task.listDiffPaths({ round: 'round-1', part: 'later' })).toEqual(['inside']);

  await task.review();
  await tandem.runCli(['project', 'check', 'npm test']);
  await task.dispatch();
  writeFiles(task.cwd, failingProject);
  await task.report();

  await expect.poll(() => task.listPlannerPrompts().at(-1)).toContain("The Project's check failed.");
  expect((await task.getEvidence('round-2')).check.output).toMatch(failureDetails);
  expect(await task.callChangesTool()).toMatch(
    /failed with exit code 1.*adds two numbers.*the sum is wrong.*## Changed/s,
  );
});
