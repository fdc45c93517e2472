import { existsSync, globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createPairDriver, createReadyPair } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';
import { createRepository, writeFiles } from '../support/temp-directory.ts';

const SECRET = 'secret-of-project-a';

/** Project A is `tandem.repository`, and the server runs with its environment. */
async function startWithTwoProjects(settings = {}) {
  const tandem = createTestTandem({ settings });
  const projectB = createRepository(join(tandem.rootDirectory, 'b'));
  writeFiles(tandem.homeDirectory, { '.profile': 'echo Welcome; export ORIGIN="login shell in $PWD"' });
  await tandem.start({ env: { A_SECRET: SECRET, ORIGIN: 'a' } });
  return { tandem, projectB, loginOrigin: `login shell in ${projectB}` };
}

const getOrigins = (pair) =>
  ['planner', 'executor'].map((slot) => {
    const { env } = pair.listLaunches(slot).at(-1);
    return [env.ORIGIN, env.A_SECRET].filter(Boolean).join(' with ');
  });

describe("a Project's agents", () => {
  test("get a login shell's environment until a command inside the Project supplies one", async () => {
    const { tandem, projectB, loginOrigin } = await startWithTwoProjects();
    expect(getOrigins(await createReadyPair(tandem))).toEqual(Array(2).fill(`a with ${SECRET}`));
    const pair = await createReadyPair(tandem, { project: projectB });
    expect(getOrigins(pair)).toEqual([loginOrigin, loginOrigin]);

    async function reopenFrom(cwd, env) {
      await pair.runAction('Close');
      expect(await tandem.runCli(['task', 'reopen', pair.id], { cwd, env })).toMatchObject({ code: 0 });
      await pair.waitUntilIdle();
      return getOrigins(pair);
    }
    expect(await reopenFrom(tandem.repository, { A_SECRET: SECRET })).toEqual([loginOrigin, loginOrigin]);
    expect(await reopenFrom(projectB, { ORIGIN: 'b' })).toEqual(['b', 'b']);

    const files = globSync('**', { cwd: tandem.dataDirectory, withFileTypes: true }).filter((entry) => entry.isFile());
    const contents = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
    expect(contents.filter((text) => text.includes(SECRET) || text.includes('login shell in'))).toEqual([]);
  });

  test("get nothing from a command that names the Project from another's directory or terminal", async () => {
    const { tandem, projectB, loginOrigin } = await startWithTwoProjects();
    const terminalOfA = { TANDEM_TASK: (await tandem.createTask({ custom: ['', ''] })).id, TANDEM_SLOT: 'terminal1' };
    const env = { A_SECRET: SECRET };

    await tandem.runCli([projectB, '--no-open'], { env });
    await tandem.runCli(['--no-open'], { cwd: projectB, env: { ...env, ...terminalOfA } });
    const { stdout } = await tandem.runCli(['task', 'new', '--project', projectB, '--json'], { env });

    const pair = createPairDriver(tandem, JSON.parse(stdout).id);
    await pair.waitUntilIdle();
    expect(getOrigins(pair)).toEqual([loginOrigin, loginOrigin]);
  });

  test("get the environment of a command inside their Task's worktree", async () => {
    const { tandem, projectB } = await startWithTwoProjects();
    const pair = await createReadyPair(tandem, { project: projectB, worktree: true });
    await pair.runAction('Close');
    await tandem.runCli(['task', 'reopen', pair.id], { cwd: pair.first.cwd, env: { ORIGIN: 'worktree' } });
    await pair.waitUntilIdle();
    expect(getOrigins(pair)).toEqual(['worktree', 'worktree']);
  });

  test('are not started if the login shell fails, and the error names it', async () => {
    const { tandem, projectB } = await startWithTwoProjects();
    writeFiles(tandem.homeDirectory, { '.profile': 'exit 3' });
    await expect(tandem.createTask({ project: projectB })).rejects.toMatchObject({
      code: 'LOGIN_SHELL_FAILED',
      message: expect.stringContaining(`/bin/sh, started in ${projectB}, exited with status 3`),
    });

    writeFiles(tandem.homeDirectory, { '.profile': '' });
    expect(await tandem.createReadyTask({ project: projectB })).toMatchObject({ state: 'READY' });
  });
});

test("setup, the check, notifyCommand and doctor get nothing of the server's environment", async () => {
  const { tandem, projectB, loginOrigin } = await startWithTwoProjects();
  const getPath = (name: string) => join(tandem.rootDirectory, `${name}.txt`);
  const createCommand = (name: string) => `echo "$ORIGIN$A_SECRET" > '${getPath(name)}'`;
  const readOutput = (name: string) => existsSync(getPath(name)) && readFileSync(getPath(name), 'utf8').trim();
  tandem.configure({
    notifyCommand: { command: '/bin/sh', args: ['-c', createCommand('notify')] },
    agents: { probe: { adapter: 'claude', command: '/bin/sh', args: [join(tandem.rootDirectory, 'probe.sh')] } },
  });
  writeFiles(tandem.rootDirectory, { 'probe.sh': createCommand('doctor') });
  const { id } = await tandem.api('projectOpen', { path: projectB });
  const check = { command: createCommand('check'), sandboxed: false, timeoutSeconds: 60 };
  await tandem.api('projectUpdate', { id, check, setup: createCommand('setup') });

  const pair = await createReadyPair(tandem, { project: projectB, worktree: true });
  await pair.dispatch();
  await pair.report();
  await pair.waitForPlannerPrompts(1);
  await pair.review();
  await tandem.api('doctor', {});

  await expect.poll(() => ['setup', 'check', 'notify'].map(readOutput)).toEqual(Array(3).fill(loginOrigin));
  expect(readOutput('doctor')).toBe(`login shell in ${tandem.homeDirectory}`);
});

describe("a Conversation under a CODEX_HOME that the Project's environment no longer names", () => {
  test.each([
    { source: 'an earlier launch', isClosed: true, hasHomeList: true, isServerHome: false },
    { source: "a format 1 Session's profile", isClosed: false, hasHomeList: false, isServerHome: false },
    { source: "the server's CODEX_HOME, for a format 1 Task", isClosed: true, hasHomeList: false, isServerHome: true },
  ])('is found through $source', async ({ isClosed, hasHomeList, isServerHome }) => {
    const tandem = createTestTandem();
    const { codex } = tandem.scripted.agents;
    const { CODEX_HOME, ...env } = codex.env;
    tandem.configure({ agents: { codex: { ...codex, env } } });
    await tandem.start({ env: { CODEX_HOME } });
    const pair = await createReadyPair(tandem);
    if (isClosed) await pair.runAction('Close');
    await tandem.kill();
    if (!hasHomeList) rmSync(join(tandem.dataDirectory, 'codex-homes.json'));

    await tandem.start({ args: [], env: { A_SECRET: SECRET, ...(isServerHome && { CODEX_HOME }) } });
    await pair.runAction('Close');
    await pair.runAction('Resume');

    expect(await pair.waitUntilIdle()).toMatchObject({ conversation: { id: pair.conversation } });
    const launch = pair.listLaunches('planner').at(-1);
    expect(launch.argv.slice(-2)).toEqual(['resume', pair.conversation]);
    expect([launch.env.CODEX_HOME, launch.env.A_SECRET]).toEqual([CODEX_HOME, undefined]);
  });
});
