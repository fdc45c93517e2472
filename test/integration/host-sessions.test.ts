import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { getSocketPath } from '#shared/node/paths';
import { HostClient } from '../../apps/server/host/client.ts';
import { HostVersionError } from '../../apps/server/host/connection.ts';
import { createHostFixture, isRunning } from '../support/host.ts';

const isLinux = process.platform === 'linux';

/** Spawns a grandchild in its own process session, whose parent prints its pid and exits at once. */
const orphanScript = `
  const orphan = "const { pid } = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });"
    + "console.log('orphan', String(pid)); process.exit()";
  require('child_process').execFileSync(process.execPath, ['-e', orphan], { stdio: 'inherit' });`;

async function waitForOrphanPid(session) {
  await session.waitForScreenText(/orphan \d+/);
  return Number(/orphan (\d+)/.exec(await session.text())![1]);
}

function spawnUnrelatedProcess() {
  const child = spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  onTestFinished(() => void child.kill());
  return child.pid!;
}

async function killHost(server) {
  process.kill((await server.client.connect()).pid, 'SIGKILL');
  await expect.poll(() => server.events.at(-1)).toEqual({ type: 'disconnected' });
}

describe('the host', () => {
  test('is not started by connecting, and exits when it has no Session and no server', async () => {
    const { client, dataDirectory } = await createHostFixture();
    expect(await client.connect()).toBeUndefined();
    expect(await client.readScreen('none')).toBeUndefined();

    const { pid } = await client.start();
    expect(statSync(getSocketPath(dataDirectory, 'host')).mode & 0o777).toBe(0o600);
    client.close();
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect(readFileSync(join(dataDirectory, 'host.log'), 'utf8')).toBe('');
  });

  test('is one process however many servers start it at once', async () => {
    const { createServerFixture } = await createHostFixture();
    const servers = await Promise.all([
      createServerFixture(),
      createServerFixture(),
      createServerFixture(),
      createServerFixture(),
    ]);
    const hellos = await Promise.all(servers.map(({ client }) => client.start()));
    expect(new Set(hellos.map(({ pid }) => pid)).size).toBe(1);
  });

  test('outlives its server, and sends its Sessions and their screens to the next one', async () => {
    const first = await createHostFixture();
    const session = await first.startShell('echo waiting; sleep 600', { intent: 'planner 1' });
    await session.waitForScreenText('waiting');
    first.client.close();

    const { client, events } = await first.createServerFixture();
    expect((await client.connect())?.sessions).toEqual([
      { id: session.id, intent: 'planner 1', cwd: first.cwd, pid: session.pid, state: 'live', exit: null },
    ]);
    await expect.poll(() => events[1]?.screen.lines[0]).toBe('waiting');
    expect(await client.launch(session.launch)).toEqual({ outcome: 'started', pid: session.pid });
  });

  test('persists an exit that occurs without a server, and the next host reports it', async () => {
    const first = await createHostFixture();
    const session = await first.startShell('until [ -e go ]; do sleep 0.02; done; exit 7');
    const { pid } = (await first.client.connect())!;
    first.client.close();
    writeFileSync(join(first.cwd, 'go'), '');
    await expect.poll(() => isRunning(pid)).toBe(false);

    const { client } = await first.createServerFixture();
    expect((await client.start()).sessions).toMatchObject([{ id: session.id, state: 'ended', exit: { code: 7 } }]);
    expect(await client.launch(session.launch)).toEqual({ outcome: 'lost' });
    await client.acknowledge(session.id);
    expect(readdirSync(join(first.dataDirectory, 'launches'))).toEqual([]);
  });

  test('stops its Sessions and exits on shutdown, without a `disconnected` event', async () => {
    const { client, startShell, events } = await createHostFixture();
    const session = await startShell('sleep 600');
    const { pid } = (await client.connect())!;
    await client.shutdown();

    expect(isRunning(session.pid)).toBe(false);
    await expect.poll(() => isRunning(pid)).toBe(false);
    expect(events.at(-1)).toMatchObject({ type: 'exit', id: session.id });
  });

  test('stops its Sessions and exits when its data directory is deleted', async () => {
    const { client, startShell, dataDirectory } = await createHostFixture();
    const session = await startShell('sleep 600');
    const { pid } = (await client.connect())!;
    rmSync(dataDirectory, { recursive: true });
    await expect.poll(() => [isRunning(session.pid), isRunning(pid)]).toEqual([false, false]);
  });

  test('of another protocol version causes a HostVersionError, and receives no request', async () => {
    const { cwd } = await createHostFixture();
    const dataDirectory = join(cwd, 'other');
    mkdirSync(dataDirectory);
    const requests = [];
    const other = createServer().listen(getSocketPath(dataDirectory, 'host'));
    onTestFinished(() => void other.close());
    new WebSocketServer({ server: other }).on('connection', (socket) => {
      socket.on('message', (request) => requests.push(request)).send(JSON.stringify({ protocol: 0, pid: 42 }));
    });
    await once(other, 'listening');

    const client = new HostClient(dataDirectory, () => {});
    await expect(client.stop('any')).rejects.toEqual(new HostVersionError(42, 0));
    expect(requests).toEqual([]);
    expect(existsSync(join(dataDirectory, 'host.log'))).toBe(false);
  });
});

describe('a launch', () => {
  test('gets its working directory, its environment and a PTY, and inherits nothing from the host or other Sessions', async () => {
    const { startShell, cwd } = await createHostFixture();
    await startShell('sleep 600');
    const env = { PATH: process.env.PATH, GIVEN: '名前', TERM: 'dumb' };
    const session = await startShell('pwd; stty size; echo $GIVEN $TERM $TANDEM_SESSION "[$HOME]"; ls -m /dev/fd/', {
      env,
    });

    expect(await session.exit()).toMatchObject({ code: 0, signal: null });
    expect(await session.text()).toBe(`${cwd}\n36 120\n名前 xterm-256color ${session.id} []\n0, 1, 2, 3`);
    expect(session.events('output')).toHaveLength(1);
  });

  test('that fails returns the reason, and leaves no launch record', async () => {
    const { client, createLaunchSpec, dataDirectory } = await createHostFixture();
    expect(await client.launch(createLaunchSpec('no-such-agent', []))).toEqual({
      outcome: 'failed',
      reason: 'The command no-such-agent was not found, or is not executable.',
    });
    expect(await client.launch(createLaunchSpec('sh', [], { cwd: '/no/such/directory' }))).toEqual({
      outcome: 'failed',
      reason: 'The working directory /no/such/directory does not exist.',
    });
    await expect(client.launch(createLaunchSpec('sh', [], { id: '../escape' }))).rejects.toThrow('id');
    expect(readdirSync(join(dataDirectory, 'launches'))).toEqual([]);
  });

  test('runs once when it is repeated at once, after the exit, and after the exit was acknowledged', async () => {
    const { client, createLaunchSpec, cwd, events } = await createHostFixture();
    const launch = createLaunchSpec('sh', ['-c', 'echo ran >> runs']);
    const [first, second] = await Promise.all([client.launch(launch), client.launch(launch)]);
    await expect.poll(() => events.at(-1)?.type).toBe('exit');
    const third = await client.launch(launch);
    await client.acknowledge(launch.id);

    expect([second, third, await client.launch(launch)]).toEqual([first, first, first]);
    expect(readFileSync(join(cwd, 'runs'), 'utf8')).toBe('ran\n');
  });
});

describe('stopping', () => {
  test('terminates a program that ignores signals and its orphaned grandchild, and no other process', async () => {
    const { client, startNode, startShell } = await createHostFixture();
    const [unrelatedPid, otherSession] = [spawnUnrelatedProcess(), await startShell('sleep 600')];
    const session = await startNode(`
      process.on('SIGHUP', () => {}).on('SIGTERM', () => {});
      setInterval(() => {}, 1000);
      ${orphanScript}`);
    const orphan = await waitForOrphanPid(session);

    await client.stop(session.id);
    expect(session.events('exit')).toMatchObject([{ code: null, signal: 'SIGKILL' }]);
    expect([session.pid, orphan, unrelatedPid, otherSession.pid].map(isRunning)).toEqual([false, false, true, true]);
  });

  test('lets a program finish its SIGTERM handler', async () => {
    const { client, startShell } = await createHostFixture();
    const session = await startShell(`trap '' HUP; trap 'sleep 0.3; echo saved; exit 3' TERM; echo ready; read line`);
    await session.waitForScreenText('ready');
    await client.stop(session.id);
    expect(session.events('exit')).toMatchObject([{ code: 3 }]);
    expect(await session.text()).toContain('saved');
  });

  test('finds a descendant that has cleared its environment', async () => {
    const { client, startShell } = await createHostFixture();
    const session = await startShell(`(trap '' HUP; env -i sleep 600 & echo orphan $!); sleep 600`);
    const orphan = await waitForOrphanPid(session);
    await client.stop(session.id);
    expect(isRunning(orphan)).toBe(false);
  });

  test('also applies to the descendants of a program that exits by itself', async () => {
    const { startNode } = await createHostFixture();
    const session = await startNode(orphanScript);
    await session.exit();
    expect(isRunning(await waitForOrphanPid(session))).toBe(false);
  });

  test('an unknown Session succeeds', async () => {
    const { client, events } = await createHostFixture();
    await client.stop('never-launched');
    expect(events.map(({ type }) => type)).toEqual(['hello']);
  });

  test('terminates the processes that survived a host crash, and the launch is never repeated', async () => {
    const server = await createHostFixture();
    const session = await server.startShell(`trap '' HUP; echo ready; exec env -i sleep 600`);
    await session.waitForScreenText('ready');
    await killHost(server);

    expect(await server.client.launch(session.launch)).toEqual({ outcome: 'lost' });
    expect((await server.client.connect())?.sessions).toMatchObject([{ state: 'lost', pid: session.pid }]);
    expect(isRunning(session.pid)).toBe(true);

    await server.client.stop(session.id);
    expect(isRunning(session.pid)).toBe(false);
    expect(session.events('exit')).toMatchObject([{ code: null, signal: null }]);
  });

  test("never signals an unrelated process that reused a lost Session's pid", async () => {
    const server = await createHostFixture();
    const session = await server.startShell('echo ready; sleep 600');
    await session.waitForScreenText('ready');
    await killHost(server);

    const unrelatedPid = spawnUnrelatedProcess();
    const launchRecordPath = join(server.dataDirectory, 'launches', session.id);
    writeFileSync(
      launchRecordPath,
      readFileSync(launchRecordPath, 'utf8').replace(`"pid":${session.pid}`, `"pid":${unrelatedPid}`),
    );
    expect((await server.client.start()).sessions).toMatchObject([{ pid: unrelatedPid }]);
    await server.client.stop(session.id);
    expect(isRunning(unrelatedPid)).toBe(true);
  });
});

describe('a PTY', () => {
  test('loses no final output, and 200 of them leak no descriptor or process and retain a bounded number of screens', async () => {
    const { client, startShell, cwd } = await createHostFixture();
    writeFileSync(join(cwd, 'long'), `${'漢字'.repeat(17_000)}\nthe end`);
    const { pid } = await client.start();
    const countDescriptors = () => (isLinux ? readdirSync(`/proc/${pid}/fd`).length : 0);

    async function runSession(index: number) {
      const session = await startShell(index % 5 === 0 ? 'exec cat long' : 'exec sleep 600');
      if (index % 5 !== 0) await client.stop(session.id);
      await session.exit();
      if (index % 5 === 0) expect(await session.text()).toMatch(/^[漢字\n]+the end$/);
      await client.acknowledge(session.id);
      return session;
    }

    const sessions = [await runSession(0)];
    const initialCount = countDescriptors();
    while (sessions.length < 200) {
      sessions.push(...(await Promise.all(Array.from({ length: 20 }, (_, index) => runSession(index)))));
    }

    expect(countDescriptors()).toBe(initialCount);
    expect(sessions.filter((session) => isRunning(session.pid))).toEqual([]);
    expect(await client.readScreen(sessions[0].id)).toBeUndefined();
    expect(await client.readScreen(sessions.at(-1)!.id)).toBeDefined();
  });

  test('delivers all of a long paste to a program that reads late', async () => {
    const { client, startShell, cwd } = await createHostFixture();
    const paste = Array.from({ length: 30_000 }, (_, index) => `行 ${index}`).join('\n');
    const session = await startShell(`
      stty raw -echo; echo ready
      until [ -e go ]; do sleep 0.02; done
      head -c ${Buffer.byteLength(paste)} > pasted`);
    await session.waitForScreenText('ready');

    await client.sendInput(session.id, paste);
    writeFileSync(join(cwd, 'go'), '');
    await session.exit();
    const computeDigest = (text: string) => createHash('sha256').update(text).digest('hex');
    expect(computeDigest(readFileSync(join(cwd, 'pasted'), 'utf8'))).toBe(computeDigest(paste));
    expect(await client.sendInput(session.id, 'late')).toBe(false);
  });
});
