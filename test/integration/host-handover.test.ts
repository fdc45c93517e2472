import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createHostFixture } from '../support/host.ts';
import { startTestTandem } from '../support/running.ts';
import { TestViewer } from '../support/viewer.ts';

const isLinux = process.platform === 'linux';

/** Starts Tandem with a terminal that runs `cat`, and returns a factory for its viewers. */
async function startEchoTerminal() {
  const tandem = await startTestTandem();
  const { id } = await tandem.createTask({ custom: ['cat', 'cat'] });
  const { sessionId } = (await tandem.waitUntil(id, 'READY')).slots.terminal1;

  async function createViewer() {
    const { url, token } = tandem.readAddress();
    const viewer = new TestViewer(`${url.replace('http', 'ws')}/api/sessions/${sessionId}/terminal`, token);
    await viewer.waitUntilIdle();
    return viewer;
  }
  return { tandem, createViewer };
}

test.skipIf(process.platform === 'win32')('input and its echo bypass a suspended server', async () => {
  const { tandem, createViewer } = await startEchoTerminal();
  const viewer = await createViewer();
  const { pid } = tandem.readAddress();

  process.kill(pid, 'SIGSTOP');
  try {
    await viewer.type('straight through');
    await expect.poll(viewer.text).toBe('straight through');
  } finally {
    process.kill(pid, 'SIGCONT');
  }
});

test('token rotation and server exit disconnect a viewer, before and after a restart', async () => {
  const { tandem, createViewer } = await startEchoTerminal();

  for (const word of ['first', 'second']) {
    const revoked = await createViewer();
    await Promise.all([once(revoked.socket, 'close'), tandem.runCliJson('token', 'rotate')]);

    const viewer = await createViewer();
    await viewer.type(word);
    await expect.poll(viewer.text).toContain(word);
    await Promise.all([once(viewer.socket, 'close'), tandem.kill()]);
    await tandem.start();
  }
});

describe.each(['started', 'found'])('through a server that %s the host', (relation) => {
  async function createFixture() {
    const fixture = await createHostFixture();
    const { pid } = await fixture.client.start();
    return { ...(relation === 'started' ? fixture : await fixture.createServerFixture()), pid };
  }

  test('concurrent viewers each connect to their own terminal, and lose no initial input', async () => {
    const { startShell, createViewer } = await createFixture();
    const sessions = await Promise.all(Array.from({ length: 30 }, () => startShell('cat')));
    const viewers = sessions.map(({ id }) => createViewer(id));
    await Promise.all(viewers.map((viewer, index) => viewer.type(`to ${index}`)));

    await expect.poll(() => viewers.map((viewer) => viewer.text())).toEqual(sessions.map((_, index) => `to ${index}`));
  });

  test.runIf(isLinux)('viewers that disconnect during or after the attach leak no file descriptor', async () => {
    const { startShell, createViewer, pid } = await createFixture();
    const session = await startShell('cat');
    await session.text();
    const countDescriptors = () => [pid, process.pid].map((processId) => readdirSync(`/proc/${processId}/fd`).length);
    const initialCounts = countDescriptors();

    const viewers = Array.from({ length: 60 }, () => createViewer(session.id));
    await viewers[0].waitUntilIdle();
    for (const { socket } of viewers) socket.terminate();
    await expect.poll(countDescriptors).toEqual(initialCounts);
  });

  test.runIf(isLinux)("a program inherits no viewer's socket", async () => {
    const { startShell, createViewer } = await createFixture();
    await createViewer((await startShell('cat')).id).waitUntilIdle();

    const session = await startShell('ls -l /proc/$$/fd; echo listed; cat');
    await session.waitForScreenText('listed');
    expect(await session.text()).toContain('/dev/pts/');
    expect(await session.text()).not.toContain('socket:');
  });

  test('viewers that are connecting when the host dies are disconnected', async () => {
    const { startShell, createViewer, client, pid } = await createFixture();
    const session = await startShell('cat');
    await client.readScreen(session.id);

    const viewers = Array.from({ length: 20 }, () => createViewer(session.id));
    await viewers[0].waitUntilIdle();
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => viewers.filter(({ closeCode }) => !closeCode)).toEqual([]);
    await client.stop(session.id);
  });
});
