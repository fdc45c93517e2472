import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { createRemoteMachine } from '../support/remote-machine.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { followStream } from '../support/stream.ts';
import { createTandem } from '../support/tandem.ts';
import { createRepository, writeFiles } from '../support/temp-directory.ts';
import { TestViewer } from '../support/viewer.ts';

// The tests of this file follow one remote Task, in order.
const local = createTandem();
let remote;
let fixture;

const getMachine = async () => (await local.api('machineList', {})).machines[0];
const waitForStatus = (status) => expect.poll(async () => (await getMachine()).status).toBe(status);

async function reconnect() {
  remote.sshd.restoreLink();
  // It can join an attempt that began before the link was restored.
  await expect.poll(() => local.api('machineReconnect', { name: 'big' })).toMatchObject({ status: 'connected' });
}

beforeAll(async () => {
  remote = await createRemoteMachine();
  await local.start();
});
afterAll(async () => {
  await local.dispose();
  await remote.dispose();
});

test('`machine add` copies this build, starts it, and reports its progress and the agents', async () => {
  const { pushes } = await followStream(local);
  const { destination, sshConfig } = remote.sshd;
  const { code, stdout, stderr } = await local.runCli([
    'machine',
    'add',
    'big',
    destination,
    '--ssh-config',
    sshConfig,
  ]);

  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/Claude Code +Not installed[^]*big is connected/);
  const steps = pushes.flatMap(({ machines }) => machines?.[0]?.step ?? []);
  expect(steps).toEqual(['connecting', 'probing', 'copying', 'starting', 'checking']);
  expect(await local.runCliJson('machine', 'list')).toMatchObject([{ name: 'big', status: 'connected' }]);
  expect(remote.readAddress().url).toMatch(/^http:\/\/127\.0\.0\.1:/);

  const [build] = readdirSync(join(remote.dataDirectory, 'builds'));
  expect(readdirSync(join(remote.dataDirectory, 'builds', build, 'node_modules/node-pty/prebuilds'))).toEqual(
    expect.arrayContaining(['darwin-arm64', 'darwin-x64', 'linux-arm64', 'linux-x64']),
  );
  const again = local.api('machineAdd', { name: 'again', destination, sshConfig });
  await expect(again).rejects.toThrow('is already added, as "big"');
});

test('the same path on two machines is two Projects, and lists are merged page by page', async () => {
  const args = ['--machine', 'big', '--project', local.repository];
  const remoteProject = await local.runCliJson('project', 'run', 'true', ...args);
  const { projects } = await local.api('projectList', {});
  expect(projects.filter(({ path }) => path === local.repository)).toMatchObject([
    { machine: null, run: null },
    { machine: 'big', run: 'true', id: remoteProject.id },
  ]);

  const first = await local.runCliJson('task', 'new', ...args, '--custom', 'cat', '--custom', 'cat');
  const second = await local.createTask({ custom: ['cat', 'cat'] });
  const third = await local.createTask({ custom: ['cat', 'cat'], project: remoteProject.id });
  expect([first, second, third].map(({ machine }) => machine)).toEqual(['big', null, 'big']);
  for (const show of ['open', 'all']) {
    const page = await local.api('workspaceTaskList', { show, limit: 2 });
    const lastPage = await local.api('workspaceTaskList', { show, limit: 2, before: page.next });
    expect([...page.items, ...lastPage.items].map(({ id }) => id)).toEqual([third.id, second.id, first.id]);
    expect(lastPage.next).toBeNull();
  }

  const { slots } = await local.waitUntil(first.id, 'READY');
  const { url, token } = local.readAddress();
  const viewer = new TestViewer(`${url}/api/sessions/${slots.terminal1.sessionId}/terminal`, token, { size: [90, 20] });
  await viewer.type('echo over ssh\r');
  await expect.poll(viewer.text).toBe('echo over ssh\necho over ssh');
  viewer.socket.terminate();

  expect(await local.runCliJson('task', 'close', first.id.slice(0, 8))).toMatchObject({ id: first.id, machine: 'big' });
  for (const { id } of [second, third]) await local.api('workspaceTaskClose', { id });
});

test("a round's diff, comments, images, inspector, search and usage pass through", async () => {
  const createReadyTask = () => local.createReadyTask({ machine: 'big', project: remote.repository, title: 'Zebra' });
  fixture = await createReviewFixture({ ...local, scripted: remote.scripted, createReadyTask });
  const { id } = fixture;
  await fixture.dispatch();
  writeFiles(remote.repository, { 'a.txt': 'one\n' });
  await fixture.report();

  expect(await fixture.listDiffPaths({ round: 'round-1' })).toEqual(['a.txt']);
  const reads = ['roundList', 'commentList', 'workspaceTaskTimeline', 'workspaceTaskLog', 'workspaceTaskMarkdown'];
  for (const operation of reads) expect(await local.api(operation, { id })).toBeTypeOf('object');
  expect(JSON.stringify((await local.api('workspaceTaskInspect', { id })).system)).toContain('round-1');
  const { path } = await local.api('workspaceTaskSaveImage', { id, type: 'image/png', base64: btoa('png') });
  expect([path.startsWith(remote.dataDirectory), readFileSync(path, 'utf8')]).toEqual([true, 'png']);

  const { projectId } = await local.getTask(id);
  await expect
    .poll(() => local.api('search', { text: 'zebra' }))
    .toMatchObject({ results: [{ taskId: id, projectId }] });
  await expect
    .poll(() => local.api('usageGet', {}))
    .toMatchObject({ total: (await remote.api('usageGet', {})).total, missingMachines: [] });
  expect((await local.api('linkCreate', { task: id })).link).toContain(`${local.readAddress().url}/tasks/${id}#code=`);
  await fixture.review();

  const comment = { id, round: 'round-1', path: 'a.txt', line: 1, code: ['one'], text: '请加一个测试' };
  await local.api('commentSend', { id, message: (await local.api('commentAdd', comment)).message });
  await expect.poll(() => fixture.listPlannerPrompts().join()).toContain(comment.text);
});

test("a Task's port is forwarded", async () => {
  const { id, projectId } = await local.getTask(fixture.id);
  const source = `require('http').createServer((_, response) => response.end('app')).listen(process.env.TANDEM_PORT, '127.0.0.1')`;
  await local.api('projectUpdate', { id: projectId, run: `node -e "${source}"` });
  await local.api('runStart', { id });
  const { run, port, forwardedPort } = await local.waitUntil(id, ({ run }) => run?.url);

  expect([run.url, forwardedPort === port]).toEqual([`http://127.0.0.1:${forwardedPort}`, false]);
  await expect.poll(async () => (await fetch(run.url)).text()).toBe('app');
  await local.api('runStop', { id });
});

test('a stalled link is left out of lists and gets no action, and a lost reply leaves the outcome unknown', async () => {
  const { id } = fixture;
  await fixture.dispatch('Second round.');
  remote.sshd.refuseConnections();
  remote.sshd.stallReplies();
  const renaming = local.api('workspaceTaskRename', { id, title: 'Renamed' }).catch((error) => error);
  await remote.waitUntil(id, ({ title }) => title === 'Renamed');
  const { items, missingMachines } = await local.api('workspaceTaskList', {});
  expect([items.length, missingMachines]).toEqual([4, ['big']]);

  // Until the stall is detected, this action is sent, changes nothing, and gets no reply.
  const errorCodes = [];
  await expect
    .poll(
      () => {
        local.api('runStop', { id }).catch(({ code }) => errorCodes.push(code));
        return errorCodes;
      },
      { interval: 500 },
    )
    .toContain('MACHINE_UNREACHABLE');
  expect((await getMachine()).status).toBe('connected');

  const reading = local.getTask(id);
  await local.api('serverGet', {});
  remote.sshd.cutLink();
  expect(await reading).toMatchObject({ id, machine: 'big' });
  expect(await renaming).toMatchObject({ code: 'MACHINE_OUTCOME_UNKNOWN' });
  await waitForStatus('unreachable');
});

test('without a link the round goes on, its Task stays listed across a restart, and actions are refused', async () => {
  const { id } = fixture;
  const { lastContactAt } = await getMachine();
  await local.kill();
  await local.start();
  await fixture.executor.call('report', { round: 'round-2', status: 'done', summary: 'Done without a link.' });

  const staleTask = { id, unreachable: { lastContactAt }, round: { id: 'round-2', status: 'SENT' } };
  expect((await followStream(local)).pushes[0]).toMatchObject({
    tasks: [staleTask],
    machines: [{ status: 'unreachable', lastContactAt }],
  });
  expect((await local.runCli(['task', 'list'])).stdout).toMatch(new RegExp(`${id} +UNREACHABLE`));
  expect((await local.runCli(['task', 'why', id])).stdout).toContain('big is unreachable');
  await expect(local.api('workspaceTaskSay', { id, text: 'Never sent' })).rejects.toMatchObject({
    code: 'MACHINE_UNREACHABLE',
  });

  await expect(local.getTask('0'.repeat(12))).rejects.toThrow('It may be on big');

  await reconnect();
  await local.waitUntil(id, ({ unreachable, round }) => !unreachable && round.status === 'DONE');
  const texts = (await local.getTimeline(id)).map(({ text }) => text);
  expect(texts.filter((text) => ['Renamed', 'Never sent'].includes(text))).toEqual(['Renamed']);
});

test('a killed remote server is started again, and notifications come from here', async () => {
  const notificationsPath = join(local.rootDirectory, 'notifications');
  local.configure({ notifyCommand: { command: 'sh', args: ['-c', `echo "$TANDEM_TASK $1" >> ${notificationsPath}`] } });
  const { pid } = remote.readAddress();
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => remote.readAddress().pid).not.toBe(pid);
  await waitForStatus('connected');

  // Unlike a turn's end, `finish` notifies without the idle timeout.
  await remote.scripted.getAgent(fixture.id, 'planner').call('finish', { round: 'round-2', title: 'A', summary: 'B' });
  await expect.poll(() => readFileSync(notificationsPath, 'utf8')).toContain(fixture.id);
});

test('a changed host key is refused with what to run', async () => {
  remote.sshd.changeHostKey();
  remote.sshd.cutLink();
  remote.sshd.restoreLink();
  await expect.poll(async () => (await getMachine()).error?.code).toBe('MACHINE_LOGIN_FAILED');
  expect((await getMachine()).error.message).toMatch(/host key of big has changed.*`ssh -F \S+ remote`/);

  remote.sshd.trustHostKey();
  await reconnect();
});

test('after an upgrade here, the remote server is replaced and its agents keep running', async () => {
  const { slots } = await local.getTask(fixture.id);
  const root = join(local.rootDirectory, 'upgrade');
  for (const name of ['', '../package.json'])
    cpSync(getBuiltFilePath(name), join(root, 'dist', name), { recursive: true });
  symlinkSync(getBuiltFilePath('../node_modules'), join(root, 'node_modules'));
  appendFileSync(join(root, 'dist/tandem.js'), '// A later build.\n');
  const { pid } = remote.readAddress();

  await local.kill('SIGTERM');
  // No list has a Task of a removed Project, so only the list of ids names this one.
  const project = createRepository(join(remote.rootDirectory, 'removed'));
  const { id: uncachedId, projectId } = await remote.createTask({ project, custom: ['cat', 'cat'] });
  await remote.api('workspaceTaskClose', { id: uncachedId });
  await remote.waitUntil(uncachedId, 'CLOSED');
  await remote.api('projectRemove', { id: projectId });
  await local.start({ program: join(root, 'dist/tandem.js') });
  await waitForStatus('connected');

  expect(await local.getTask(uncachedId.slice(0, 8))).toMatchObject({ id: uncachedId, machine: 'big' });
  expect(remote.readAddress().pid).not.toBe(pid);
  expect(readdirSync(join(remote.dataDirectory, 'builds'))).toHaveLength(2);
  expect((await local.getTask(fixture.id)).slots.executor).toMatchObject({
    state: slots.executor.state,
    pid: slots.executor.pid,
  });
});

test('removing the machine leaves its Tasks running, and says so', async () => {
  expect((await local.runCli(['machine', 'remove', 'big'])).stdout).toContain('(1 open) keep running');
  expect(await local.runCliJson('machine', 'list')).toEqual([]);
  await expect(local.getTask(fixture.id)).rejects.toMatchObject({ code: 'TASK_NOT_FOUND' });
  expect(existsSync(join(local.dataDirectory, 'remotes/big.json'))).toBe(false);
  expect((await remote.getTask(fixture.id)).state).toBe('READY');
});
