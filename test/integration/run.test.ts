import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { addRemote } from '../support/github.ts';
import { createPairDriver, killProcess } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';

const sharedTandem = createSharedTandem();

/** Starts `tandem run`, and resolves when its planner is in the turn that has the request. */
async function startRun(tandem, ...args) {
  tandem.scripted.setBehaviour('planner', { holdTurns: true });
  const command = spawn(process.execPath, [getBuiltFilePath('tandem.js'), 'run', 'Add a limit.', ...args], {
    cwd: tandem.repository,
    env: tandem.env,
    detached: true,
  });
  let stderr = '';
  command.stderr.on('data', (text) => (stderr += text));
  const result = Promise.all([readText(command.stdout), once(command, 'close')]).then(([stdout, [code]]) => ({
    code,
    stdout,
    stderr,
  }));

  await expect.poll(() => stderr).toMatch(/Task \w+ runs/);
  const pair = createPairDriver(tandem, /Task (\w+) runs/.exec(stderr)[1]);
  await pair.waitUntil(
    ({ state, conversation, deliveries }) =>
      state === 'READY' && conversation.state === 'bound' && deliveries.every((each) => each.state === 'submitted'),
  );
  return { pair, result, pid: command.pid! };
}

async function finishTask(pair, input = {}) {
  expect(await pair.planner.call('finish', { title: 'Rate limit', summary: 'Added.', ...input })).toMatchObject({
    refused: false,
  });
  await pair.planner.finishTurn();
}

test('it starts a server, replaces one that is killed, prints the result and closes the Task', async () => {
  const tandem = createTestTandem();
  const { pair, result } = await startRun(tandem, '--port', '0');
  const { pid } = tandem.readAddress();
  await killProcess(pid);
  // The planner's call waits for the new server.
  expect(await pair.planner.call('status', {})).toMatchObject({ refused: false });
  await finishTask(pair);

  expect(await result).toMatchObject({ code: 0, stdout: 'Rate limit\n\nAdded.\n\nThe Project has no check.\n' });
  expect(await pair.getTask()).toMatchObject({ state: 'CLOSED' });
});

test('Ctrl-C leaves the Task and its server running, and says so', async () => {
  const tandem = createTestTandem();
  const { pair, result, pid } = await startRun(tandem, '--port', '0');
  process.kill(-pid, 'SIGINT');

  expect(await result).toMatchObject({ code: 130, stderr: expect.stringContaining(`${pair.id} is still running`) });
  expect(await pair.getTask()).toMatchObject({ phase: 'working' });
});

test('an approved round does not end it, and a result whose check failed exits with 3', async () => {
  const project = await sharedTandem.api('projectOpen', { path: sharedTandem.repository });
  await sharedTandem.api('projectUpdate', { id: project.id, check: { command: 'false', sandboxed: false } });
  const { pair, result } = await startRun(sharedTandem, '--json');
  await pair.dispatch();
  await pair.report();
  await pair.waitUntil(({ round }) => round.check === 'failed');
  await pair.review();
  await finishTask(pair);

  const { code, stdout, stderr } = await result;
  expect(code).toBe(3);
  expect(JSON.parse(stdout)).toMatchObject({ state: 'CLOSED', result: { title: 'Rate limit', check: 'failed' } });
  expect(stderr).toContain('round-1 DONE');
});

test("it waits for the planner's turn after `finish`", async () => {
  const { pair, result } = await startRun(sharedTandem, '--json');
  await pair.planner.behave({ answer: 'The limit is in place.' });
  await pair.planner.call('finish', { title: 'Rate limit', summary: 'Added.' });
  expect(await sharedTandem.runCliJson('task', 'show', pair.id)).toMatchObject({ phase: 'finished' });
  await pair.planner.finishTurn();

  const { code, stdout } = await result;
  expect([code, JSON.parse(stdout).lastMessage]).toEqual([0, 'The limit is in place.']);
});

test('a dialog after `finish` does not change the exit code', async () => {
  const { pair, result } = await startRun(sharedTandem);
  await pair.planner.call('finish', { title: 'Rate limit', summary: 'Added.' });
  await pair.executor.show('permission');
  expect(await result).toMatchObject({ code: 0 });
});

test('with --pr, a finished Task is committed and pushed', async () => {
  const project = createRepository(join(sharedTandem.rootDirectory, 'with-remote'));
  // The host is not GitHub, so `gh` does not run.
  const remote = addRemote(project, 'origin', 'https://gitlab.example.invalid/acme/shop.git');
  await sharedTandem.api('projectOpen', { path: project, environment: sharedTandem.env });
  const { pair, result } = await startRun(sharedTandem, '--pr', '--project', project, '--branch', 'limit', '--json');
  writeFiles((await pair.getTask()).cwd, { 'limit.ts': '' });
  await finishTask(pair);

  const { code, stdout } = await result;
  expect(code).toBe(0);
  expect(JSON.parse(stdout).pullRequest.url).toContain('/acme/shop/-/merge_requests/new?');
  expect(runGit(remote, 'log', '--format=%B', 'main..limit').trim()).toBe('Rate limit\n\nAdded.');
});

test.for([
  { phase: 'waiting', stop: (pair) => pair.planner.finishTurn(), nextStep: 'tandem task say' },
  { phase: 'blocked', stop: (pair) => pair.executor.show('permission'), nextStep: 'tandem task why' },
])('it exits with 2 and says how to go on when the Task is $phase', async ({ phase, stop, nextStep }) => {
  const { pair, result } = await startRun(sharedTandem);
  await stop(pair);

  expect(await result).toMatchObject({ code: 2, stderr: expect.stringContaining(`${nextStep} ${pair.id}`) });
  expect(await sharedTandem.runCliJson('task', 'wait', pair.id, '--for', phase)).toMatchObject({ phase });
});

test('it exits with 4 at its timeout, and the Task goes on', async () => {
  sharedTandem.scripted.setBehaviour('planner', { holdTurns: true });
  const { code, stdout } = await sharedTandem.runCli(['run', '-', '--timeout', '0', '--json'], { input: 'Add it.' });
  expect([code, JSON.parse(stdout).phase]).toEqual([4, 'working']);
});

test('an empty request and a directory that is no repository are refused before a server starts', async () => {
  const tandem = createTestTandem();
  expect(await tandem.runCli(['run', ' '])).toMatchObject({ code: 1, stderr: expect.stringContaining('empty') });
  expect(await tandem.runCli(['run', 'Add it.', '--project', tandem.homeDirectory])).toMatchObject({ code: 1 });
  expect(existsSync(join(tandem.dataDirectory, 'server.json'))).toBe(false);
});
