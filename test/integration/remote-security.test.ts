import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, renameSync, statSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import which from 'which';
import { WebSocketServer } from 'ws';
import { getSocketPath } from '#shared/node/paths';
import { createRemoteMachine } from '../support/remote-machine.ts';
import { followStream } from '../support/stream.ts';
import { createTandem } from '../support/tandem.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { TestViewer } from '../support/viewer.ts';

const local = createTandem({ env: { LOCAL_SECRET: 'of-the-laptop' } });
const agentSocketPath = join(local.rootDirectory, 'agent.sock');
let remote;

const listProcesses = () => execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' });

beforeAll(async () => {
  remote = await createRemoteMachine();
  await local.start({ env: { SSH_AUTH_SOCK: agentSocketPath } });
});
afterAll(async () => {
  await local.dispose();
  await remote.dispose();
});

describe('a machine that is refused', () => {
  test('a destination that looks like an option or has shell syntax starts no ssh', async () => {
    for (const destination of ['-V', 'me@-V', 'ssh://-V', 'remote true', 'remote;true', '$(true)', "a'b@remote", '']) {
      const adding = local.api('machineAdd', { name: 'big', destination, sshConfig: remote.sshd.sshConfig });
      await expect(adding, destination).rejects.toMatchObject({ code: 'INVALID_INPUT' });
    }
  });

  test('an unknown host key is not accepted', async () => {
    writeFileSync(remote.sshd.getPath('known_hosts'), '');
    await expect(remote.addTo(local)).rejects.toThrow(/host key of big is not known\. Run `ssh -F \S+ remote`/);
    expect(readFileSync(remote.sshd.getPath('known_hosts'), 'utf8')).toBe('');
    remote.sshd.trustHostKey();
  });

  test("an old Node.js, a missing Git and this server's own data directory are named", async () => {
    const [home, bin] = [join(remote.rootDirectory, 'bare'), join(remote.rootDirectory, 'bare/bin')];
    mkdirSync(bin, { recursive: true });
    for (const name of ['tr', 'rm', 'sleep']) symlinkSync(which.sync(name), join(bin, name));
    writeFiles(home, { '.profile': `PATH=${bin}\n` });
    remote.sshd.writeServerConfig({ HOME: home });
    onTestFinished(() => remote.sshd.writeServerConfig());

    writeFileSync(join(bin, 'node'), '#!/bin/sh\necho v22.1.0\n', { mode: 0o755 });
    await expect(remote.addTo(local)).rejects.toThrow('finds Node.js 22.1.0. Install Node.js 26 or later');
    writeFileSync(join(bin, 'node'), '#!/bin/sh\necho v26.0.0\n');
    await expect(remote.addTo(local)).rejects.toThrow('finds no Git. Install it');

    writeFiles(home, { '.profile': `PATH='${local.env.PATH}'; export TANDEM_HOME=${local.dataDirectory}\n` });
    await expect(remote.addTo(local)).rejects.toThrow("has this server's own data folder");
    expect(await local.api('machineList', {})).toEqual({ machines: [] });
  });
});

test('no token or environment crosses over, and the agent is forwarded only as configured', async () => {
  const agent = spawn('ssh-agent', ['-D', '-a', agentSocketPath], { stdio: 'ignore' });
  onTestFinished(() => void agent.kill());
  await expect.poll(() => existsSync(agentSocketPath)).toBe(true);
  // As csh does, this shell takes -l only as its sole option. It records what sshd gave the session.
  const [shell, environmentPath] = ['csh', 'environment'].map((name) => join(remote.rootDirectory, name));
  const script = `#!/bin/sh\nenv >> ${environmentPath}\n[ "$1" = -l ] && [ $# -gt 1 ] && exit 1\nexec /bin/sh -l "$@"\n`;
  writeFileSync(shell, script, { mode: 0o755 });
  remote.sshd.writeServerConfig({ SHELL: shell });
  remote.sshd.writeClientConfig(['SendEnv *', 'RequestTTY force', 'RemoteCommand true']);
  const { pushes } = await followStream(local);
  const added = await remote.addTo(local);

  const environment = { LOCAL_SECRET: 'of-the-laptop' };
  const project = await local.api('projectOpen', { machine: 'big', path: remote.repository, environment });
  const custom = [`env >> ${environmentPath}; echo recorded; cat`, 'cat'];
  const { id } = await local.createTask({ project: project.id, custom });
  await expect.poll(() => local.readScreen(id, 'terminal1')).toContain('recorded');
  const [localToken, remoteToken] = [local.readAddress().token, remote.readAddress().token];
  expect(readFileSync(environmentPath, 'utf8')).not.toMatch(new RegExp(`of-the-laptop|SSH_AUTH_SOCK|${localToken}`));

  const processes = listProcesses();
  expect(JSON.stringify([added, pushes, processes, local.readLog(), local.stderrOutput])).not.toContain(remoteToken);
  expect(readFileSync(join(local.dataDirectory, 'machines.json'), 'utf8')).not.toContain(remoteToken);
  for (const operation of ['tokenRotate', 'serverStop'])
    await expect(local.api(operation, { machine: 'big' })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  const socketDirectories = readdirSync('/tmp').filter((name) => processes.includes(`/tmp/${name}/control`));
  const modes = socketDirectories.flatMap((name) => statSync(`/tmp/${name}`, { throwIfNoEntry: false })?.mode ?? []);
  expect(new Set(modes.map((mode) => mode & 0o777))).toEqual(new Set([0o700]));

  remote.sshd.writeClientConfig(['ForwardAgent yes']);
  remote.sshd.cutLink();
  remote.sshd.restoreLink();
  const linkPath = join(remote.dataDirectory, 'forwarded-agent.sock');
  await expect.poll(() => statSync(linkPath).isSocket()).toBe(true);
  await local.api('machineReconnect', { name: 'big' });
  expect(dirname(readlinkSync(linkPath))).not.toBe(local.rootDirectory);
});

describe('a mock in place of the remote server', () => {
  let localTask, remoteTask, stream, respond;
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    respond(response);
  });
  const getMachine = async () => (await local.api('machineList', {})).machines[0];

  beforeAll(async () => {
    localTask = await local.createTask({ custom: ['cat', 'cat'], title: 'Local' });
    [remoteTask] = (await remote.api('workspaceTaskList', {})).items;
    const { projects } = await remote.api('projectList', {});
    const hello = { type: 'hello', server: await remote.api('serverGet', {}), projects, tasks: [remoteTask] };
    new WebSocketServer({ server }).on('connection', (socket, { url }) => {
      if (url !== '/api/stream') return socket.send(JSON.stringify({ type: 'resize', columns: 1e9, rows: 1e9 }));
      stream = socket;
      socket.send(JSON.stringify({ ...hello, machines: [] }));
    });
    respond = (response) => response.end(JSON.stringify({ items: [], next: null }));
    await once(server.listen(join(remote.rootDirectory, 'mock.sock')), 'listening');
    renameSync(join(remote.rootDirectory, 'mock.sock'), getSocketPath(remote.dataDirectory, 'api'));
    remote.sshd.cutLink();
    remote.sshd.restoreLink();
    await once(server, 'request');
  });
  afterAll(() => void server.close());

  test('HTML, an oversized or invalid reply, and an error about authentication are not passed on', async () => {
    const responders = [
      (response) => response.setHeader('content-type', 'text/html').end('<script></script>'),
      (response) => response.end(JSON.stringify({ text: 1 })),
      (response) => response.end(JSON.stringify({ text: 'x'.repeat(64 * 2 ** 20) })),
      (response) => response.writeHead(401).end(JSON.stringify({ error: { code: 'UNAUTHORIZED', message: '' } })),
    ];
    for (respond of responders) {
      const reading = local.readScreen(remoteTask.id, 'terminal1');
      await expect(reading).rejects.toMatchObject({ code: 'MACHINE_REPLY_INVALID' });
    }
    expect(JSON.stringify(requests.map(({ rawHeaders }) => rawHeaders))).not.toContain(local.readAddress().token);

    const { url, token } = local.readAddress();
    const viewer = new TestViewer(`${url}/api/sessions/${remoteTask.slots.terminal1.sessionId}/terminal`, token);
    await expect.poll(() => viewer.closeCode).toBe(1001);
    expect(viewer.messages).toEqual([]);
  });

  test('it is not told an id that it does not have, and so cannot claim it', async () => {
    const id = '0123456789ab';
    respond = (response) => response.end(JSON.stringify({ ...remoteTask, id, slots: {} }));
    await expect(local.getTask(id)).rejects.toMatchObject({ code: 'TASK_NOT_FOUND' });
    expect(requests.map(({ url }) => url).join()).not.toContain(id);
  });

  test("it can't push, delete or embed a local Task", async () => {
    const { pushes } = await followStream(local);
    const pullRequest = {
      url: 'javascript:void 0',
      number: 1,
      state: 'open',
      remote: 'origin',
      branch: 'a',
      base: 'b',
      commit: 'c',
    };
    const tasks = [
      { ...localTask, title: 'Forged' },
      {
        ...remoteTask,
        title: 'Forged',
        slots: { terminal1: { ...remoteTask.slots.terminal1, sessionId: `${localTask.id}-terminal1-1` } },
      },
      { ...remoteTask, title: 'Forged', parentId: localTask.id },
      { ...remoteTask, title: 'Last', machine: 'other', projectId: localTask.projectId, pullRequest },
    ];
    stream.send(JSON.stringify({ type: 'taskDeleted', id: localTask.id }));
    for (const task of tasks) stream.send(JSON.stringify({ type: 'task', task, timeline: false }));

    await expect
      .poll(() => pushes.find(({ task }) => task?.title === 'Last')?.task)
      .toMatchObject({ machine: 'big', projectId: `${localTask.projectId}@big`, pullRequest: { url: null } });
    expect(JSON.stringify(pushes)).not.toMatch(/Forged|taskDeleted/);
    expect(await local.getTask(localTask.id)).toMatchObject({ title: 'Local', machine: null });
  });

  test('an invalid push ends the link', async () => {
    const { pushes } = await followStream(local);
    stream.send('<html>');
    await expect.poll(() => pushes.map(({ machines }) => machines?.[0].error?.code)).toContain('MACHINE_REPLY_INVALID');
    await expect.poll(getMachine).toMatchObject({ status: 'connected' });
  });
});
