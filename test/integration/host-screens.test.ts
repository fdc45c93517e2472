import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codexConversation } from '../../apps/server/agents/codex/conversation.ts';
import { HOLD_TIMEOUT_MS } from '#protocol/host';
import { createHostFixture, keyRecorder } from '../support/host.ts';

async function startKeyRecorder() {
  const server = await createHostFixture();
  const session = await server.startNode(keyRecorder);
  await session.waitForScreenText('ready');

  const file = join(server.cwd, 'keys');
  const readKeys = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  const getVersion = async () => (await server.client.readScreen(session.id))!.version;

  /** Retries a conditional write with the current screen version until it succeeds. */
  async function write(text: string, hold: boolean) {
    await expect
      .poll(async () => server.client.write({ id: session.id, text, hold, ifVersion: await getVersion() }))
      .toEqual({ outcome: 'written' });
  }
  return { ...server, ...session, readKeys, getVersion, write };
}

describe('screen events', () => {
  test('contain the cells, the cursor, the title, the status and the paste mode', async () => {
    const { startShell } = await createHostFixture();
    const session = await startShell(String.raw`
      printf '\033]0;名前\007\033]7501;state=idle\007\033]7501;state=working:id=shell1\007\033[?2004h\033[?25l› \033[2mAsk\033[3G'; sleep 600`);

    await expect
      .poll(() => session.events('screen').at(-1)?.screen)
      .toMatchObject({
        columns: 120,
        lines: ['› Ask', ...Array(35).fill('')],
        cursor: { column: 2, row: 0, visible: false, dim: true },
        title: '名前',
        status: 'state=idle',
        bracketedPaste: true,
      });
  });

  test('are throttled during bulk output, include every status, and end with the last screen before the exit', async () => {
    const { startNode, events } = await createHostFixture();
    const session = await startNode(String.raw`
      for (let line = 1; line <= 100000; line++) require('fs').writeSync(1, line + '\n');
      process.stdout.write(['working', 'idle', 'working', 'done'].map((state) => '\x1b]7501;' + state + '\x07').join(''));`);
    await session.exit();

    const screens = session.events('screen').map(({ screen }) => screen);
    expect(screens.length).toBeLessThan(400);
    expect(screens.map(({ status }) => status).filter(Boolean)).toEqual(['working', 'idle', 'working', 'done']);
    expect(events.at(-2).screen.lines[34]).toBe('100000');
  });

  test('are not sent for an unwatched Session, whose screen can still be requested', async () => {
    const { startShell } = await createHostFixture();
    const session = await startShell('echo unwatched', { watch: false });
    await session.exit();
    expect(await session.text()).toBe('unwatched');
    expect(session.events('screen')).toEqual([]);
  });
});

test('a wait for the next screen resolves on a change, on its timeout, or when the Session ends', async () => {
  const { client, startShell } = await createHostFixture();
  const { id, waitForScreenText } = await startShell('stty -echo; echo ready; read line; echo next; sleep 600', {
    watch: false,
  });
  await waitForScreenText('ready');
  const screen = (await client.readScreen(id))!;
  expect(await client.waitForScreenAfter(id, screen.version, 1)).toEqual(screen);

  const next = client.waitForScreenAfter(id, screen.version, 600_000);
  await client.write({ id, text: '\r', ifVersion: screen.version, hold: false });
  expect((await next)?.lines[1]).toBe('next');

  const pendingScreen = client.waitForScreenAfter(id, 1000, 600_000);
  await client.stop(id);
  expect(await pendingScreen).toBeUndefined();
});

describe('a conditional write', () => {
  test('is rejected if the screen has changed, and returns the new screen', async () => {
    const { client, id, getVersion, readKeys, write, waitForScreenText } = await startKeyRecorder();
    const staleVersion = await getVersion();
    await write('one', false);
    await waitForScreenText('one');

    const result = await client.write({ id, text: 'two', ifVersion: staleVersion, hold: false });
    expect(result).toMatchObject({ outcome: 'changed', screen: { version: await getVersion() } });
    await write('three', false);
    await expect.poll(readKeys).toBe('onethree');
  });

  test('is rejected after a keystroke that has no echo', async () => {
    const { client, startShell } = await createHostFixture();
    const { id, waitForScreenText } = await startShell('stty -echo; echo ready; sleep 600');
    await waitForScreenText('ready');
    const { version } = (await client.readScreen(id))!;

    await client.sendInput(id, 'a');
    expect(await client.write({ id, text: 'b', ifVersion: version, hold: false })).toMatchObject({
      outcome: 'changed',
    });
  });

  test('succeeds through repaints that change nothing, and through mouse and focus reports', async () => {
    const { client, startNode } = await createHostFixture();
    const { id, waitForScreenText } = await startNode(String.raw`
      process.stdin.setRawMode(true);
      setInterval(() => process.stdout.write('\r\x1b[3' + (Date.now() % 8) + 'mready'), 1);`);
    await waitForScreenText('ready');
    const { version } = (await client.readScreen(id))!;

    await client.sendInput(id, '\x1b[I\x1b[<35;4;9M\x1b[O');
    expect(await client.write({ id, text: 'b', ifVersion: version, hold: false })).toEqual({ outcome: 'written' });
  });

  test("buffers the user's input until the next write or a release", async () => {
    const { client, id, readKeys, write } = await startKeyRecorder();
    await write('paste', true);
    await client.sendInput(id, '1');
    await write('\r', false);
    await expect.poll(readKeys).toBe('paste\r1');

    await write('again', true);
    await client.sendInput(id, '2');
    await write('more', true);
    await client.release(id);
    await expect.poll(readKeys).toBe('paste\r1againmore2');
  });

  test('ends its hold after the timeout, or when the server disconnects', async () => {
    const { client, id, readKeys, write } = await startKeyRecorder();
    await write('paste', true);
    await client.sendInput(id, '1');
    await expect.poll(readKeys).toBe('paste1');

    await write('again', true);
    await client.sendInput(id, '2');
    client.close();
    await expect.poll(readKeys, { timeout: HOLD_TIMEOUT_MS / 2 }).toBe('paste1again2');
  });

  test('to a program that has exited returns `ended`', async () => {
    const { client, id, getVersion } = await startKeyRecorder();
    await client.stop(id);
    expect(await client.write({ id, text: 'a', ifVersion: await getVersion(), hold: true })).toEqual({
      outcome: 'ended',
    });
  });
});

test("the user's Enter and Escape are reported, and Tandem's own are not", async () => {
  const { client, id, write, events } = await startKeyRecorder();
  await write('notice\r', false);
  for (const keys of ['\x1b[200~a\rb\x1b[201~', '\r', '\x1b[A', '\x1b']) await client.sendInput(id, keys);
  expect(events('input').map(({ key }) => key)).toEqual(['submit', 'interrupt']);
});

describe('the log receiver', () => {
  const createLogRecord = (name: string, conversation: string) => ({
    attributes: [
      { key: 'event.name', value: { stringValue: name } },
      { key: 'conversation.id', value: { stringValue: conversation } },
      { key: 'arguments', value: { stringValue: 'a private command' } },
      { key: 'length', value: { intValue: 3 } },
    ],
  });

  async function startReceiver() {
    const server = await createHostFixture();
    const session = await server.startShell('sleep 600', {
      logPath: '/secret/v1/logs',
      logEvents: codexConversation.logEvents,
    });
    const { logPort } = await server.client.start();
    const postBody = async (body: string, path = '/secret/v1/logs') =>
      (await fetch(`http://127.0.0.1:${logPort}${path}`, { method: 'POST', body })).status;
    const postRecords = (logRecords, path?: string) =>
      postBody(JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords }] }] }), path);
    return { ...server, session, send: postBody, post: postRecords };
  }

  test('nominates Conversations until a server acknowledges them, and stores nothing else', async () => {
    const { session, post: postRecords, client, createServerFixture, dataDirectory } = await startReceiver();
    const [started, prompted] = [randomUUID(), randomUUID()];
    await postRecords([
      createLogRecord('codex.conversation_starts', started),
      createLogRecord('codex.tool_result', randomUUID()),
      createLogRecord('codex.user_prompt', 'no uuid'),
      createLogRecord('codex.user_prompt', prompted.toUpperCase()),
    ]);
    await expect
      .poll(() => session.events('nomination'))
      .toMatchObject([
        { conversation: started, cause: 'start' },
        { conversation: prompted, cause: 'prompt' },
      ]);
    await client.acknowledgeNomination(session.id, started);
    await client.stop(session.id);
    await client.shutdown();

    const next = await createServerFixture();
    await next.client.start();
    await expect.poll(() => next.events.slice(1)).toMatchObject([{ type: 'nomination', conversation: prompted }]);
    const files = readdirSync(dataDirectory, { recursive: true }).map((name) => join(dataDirectory, name));
    const stored = files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, 'utf8'));
    expect(stored.join()).not.toMatch(/private command|secret/);
  });

  test("rejects an unknown path, invalid JSON, and an ended Session's path", async () => {
    const { session, post: postRecords, send: postBody, client } = await startReceiver();
    const records = [createLogRecord('codex.user_prompt', randomUUID())];
    expect(await postRecords(records, '/other/v1/logs')).toBe(404);
    expect(await postBody('{"resourceLogs":')).toBe(400);
    expect(await postBody('{"resourceLogs":[7,{"scopeLogs":{}}]}')).toBe(200);
    await client.stop(session.id);
    expect(await postRecords(records)).toBe(404);
    expect(session.events('nomination')).toEqual([]);
  });
});
