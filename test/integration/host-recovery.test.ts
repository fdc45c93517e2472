import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { CONTROL_PATH, HOST_CAPABILITIES, HOST_PROTOCOL } from '#protocol/host';
import { isLockHeld } from '#shared/node/lock';
import { getSocketPath } from '#shared/node/paths';
import { HostClient } from '../../apps/server/host/client.ts';
import { createHostFixture, isRunning } from '../support/host.ts';

function suspendProcess(pid: number): () => void {
  const resume = () => {
    if (isRunning(pid)) process.kill(pid, 'SIGCONT');
  };
  process.kill(pid, 'SIGSTOP');
  onTestFinished(resume);
  return resume;
}

async function startSession() {
  const server = await createHostFixture();
  const session = await server.startShell('echo ready; exec cat');
  await session.waitForScreenText('ready');
  return { ...server, session, hostPid: (await server.client.start()).pid };
}

test('a sequence with a huge count freezes neither its own terminal nor another', async () => {
  const { startShell, session, client } = await startSession();
  const other = await startShell(String.raw`printf '\033[999999999Ldone'; exec cat`);
  await other.waitForScreenText('done');
  await client.sendInput(session.id, 'still here');
  await session.waitForScreenText('still here');
});

describe('a removed file', () => {
  test.each([['host.sock'], ['host.lock'], ['host.sock and host.lock']])(
    '%s: the host restores it each time, and a new server finds the Session live',
    async (names) => {
      const { dataDirectory, client, createServerFixture, session, hostPid } = await startSession();
      const lockFile = join(dataDirectory, 'host.lock');
      const paths = { 'host.sock': getSocketPath(dataDirectory, 'host'), 'host.lock': lockFile };
      client.close();

      for (let round = 0; round < 2; round++) {
        for (const name of names.split(' and ')) rmSync(paths[name]);
        const next = await createServerFixture();
        expect(await next.client.connect()).toMatchObject({ pid: hostPid, sessions: [{ state: 'live' }] });
        await expect.poll(() => existsSync(lockFile) && isLockHeld(lockFile)).toBe(true);
        expect(statSync(paths['host.sock']).mode & 0o777).toBe(0o600);
      }
      expect(isRunning(session.pid)).toBe(true);
    },
  );

  test('the launches directory: the next launch recreates it', async () => {
    const { dataDirectory, startShell } = await startSession();
    rmSync(join(dataDirectory, 'launches'), { recursive: true });
    await (await startShell('echo second; exec cat')).waitForScreenText('second');
  });
});

describe('a suspended host', () => {
  test('times out every request, and on resuming keeps its Session and ends the launch that timed out', async () => {
    const { client, events, session, hostPid, createLaunchSpec } = await startSession();
    const resume = suspendProcess(hostPid);
    const launch = createLaunchSpec('sleep', ['600']);
    const results = await Promise.allSettled([client.readScreen(session.id), client.ping(), client.launch(launch)]);
    for (const { reason } of results) {
      expect(reason.message).toContain(`The Session Host (pid ${hostPid}) did not answer within 5 s`);
    }
    expect(events.at(-1)).toEqual({ type: 'unresponsive' });

    resume();
    await expect.poll(() => events.filter(({ type }) => type === 'exit')).toMatchObject([{ id: launch.id }]);
    expect(events).toContainEqual({ type: 'responsive' });
    await session.waitForScreenText('ready');
  });

  test('without its socket is reported, is not replaced, and is connected to when it resumes', async () => {
    const { dataDirectory, createServerFixture, hostPid } = await startSession();
    const resume = suspendProcess(hostPid);
    rmSync(getSocketPath(dataDirectory, 'host'));
    const { client, events } = await createServerFixture();
    await expect(client.start()).rejects.toThrow(`Its socket ${getSocketPath(dataDirectory, 'host')} is missing`);

    resume();
    await expect.poll(() => events[1]).toMatchObject({ type: 'hello', pid: hostPid, sessions: [{ state: 'live' }] });
  });

  test('is not confused with a request that takes longer than the timeout', async () => {
    const { client, session } = await startSession();
    const screen = (await client.readScreen(session.id))!;
    expect(await client.waitForScreenAfter(session.id, screen.version + 100, 6500)).toMatchObject({ columns: 120 });
  });
});

describe('messages of another release', () => {
  test('a host lists its capabilities, and ignores unknown events of a server and of a viewer', async () => {
    const { client, dataDirectory, session, createViewer } = await startSession();
    expect((await client.start()).capabilities).toEqual(HOST_CAPABILITIES);

    const server = new WebSocket(`ws://host${CONTROL_PATH}`, {
      createConnection: () => connect(getSocketPath(dataDirectory, 'host')),
    });
    onTestFinished(() => server.terminate());
    const messages = [];
    server.on('message', (data: Buffer) => messages.push(JSON.parse(data.toString())));
    await once(server, 'open');
    server.send(JSON.stringify({ type: 'future' }));
    server.send(JSON.stringify({ call: 1, request: { type: 'ping' } }));
    await expect.poll(() => messages).toContainEqual({ type: 'reply', call: 1 });

    const viewer = createViewer(session.id);
    await viewer.type('before ');
    viewer.socket.send(JSON.stringify({ type: 'future' }));
    await viewer.type('after');
    await expect.poll(() => viewer.screen.lines()).toContain('before after');
  });

  test('a server accepts a hello without capabilities, sends no optional request, and ignores unknown events', async () => {
    const dataDirectory = join((await createHostFixture()).cwd, 'other');
    mkdirSync(dataDirectory);
    const requestTypes = [];
    const listener = createServer().listen(getSocketPath(dataDirectory, 'host'));
    new WebSocketServer({ server: listener }).on('connection', (socket) => {
      const send = (message) => socket.send(JSON.stringify(message));
      send({ type: 'hello', protocol: HOST_PROTOCOL, pid: 42, logPort: 1, sessions: [] });
      send({ type: 'future', id: 'first' });
      send({ type: 'output', id: 'first', futureField: true });
      socket.on('message', (data: Buffer) => {
        const { call, request } = JSON.parse(data.toString());
        requestTypes.push(request.type);
        send({ type: 'reply', call });
      });
    });
    await once(listener, 'listening');
    const eventTypes = [];
    const client = new HostClient(dataDirectory, ({ type }) => eventTypes.push(type));
    onTestFinished(() => {
      client.close();
      listener.close();
    });

    await client.ping();
    await client.release('first');
    expect([requestTypes, eventTypes]).toEqual([['release'], ['hello', 'output']]);
  });
});
