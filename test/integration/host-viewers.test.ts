import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { saveColors } from '#shared/node/terminal-colors';
import { NO_SUCH_TERMINAL } from '#protocol/routes';
import { createHostFixture, isRunning, keyRecorder } from '../support/host.ts';

const createNumberedLines = (from: number, to: number) =>
  Array.from({ length: to - from + 1 }, (_, index) => `${from + index}`);

describe('a viewer that attaches late', () => {
  test('in the middle of an escape sequence, after 5 MB, reaches the same state as one attached from the start', async () => {
    const { startNode, createViewer, client } = await createHostFixture();
    const session = await startNode(String.raw`
      const parts = [
        Array.from({ length: 60000 }, (_, line) => '\x1b[1;3' + (line % 8) + 'm' + line + ' 漢字 \x1b[22;2m' + 'x'.repeat(line % 150) + '\x1b[m\n').join('')
          + '\x1b[?1049h\x1b[?1003h\x1b[?1006h\x1b[?2004h\x1b[?25l\x1b[>7u\x1b[5 q\x1b[3;20r\x1b[9;9H\x1b7\x1b[Hhalfway\x1b[38;2;1',
        ';2;3m\x1b]8;;https://example.com/\x07linked\x1b]8;;\x07\x1b8\x1b[20H\n\x1b[4:3mfinished',
      ];
      process.stdin.setRawMode(true).on('data', () => process.stdout.write(parts.shift()));
      console.log('ready');`);
    await session.waitForScreenText('ready');
    const earlyViewer = createViewer(session.id, { size: [120, 36] });
    await earlyViewer.type('1');
    await session.waitForScreenText('halfway');

    const lateViewer = createViewer(session.id);
    await expect.poll(() => lateViewer.complete && earlyViewer.complete).toBe(true);
    await client.sendInput(session.id, '2');
    for (const { screen } of [earlyViewer, lateViewer]) {
      await expect.poll(() => screen.terminal.buffer.active.getLine(19)?.translateToString(true)).toBe('finished');
    }

    for (const { screen } of [earlyViewer, lateViewer]) await expect.poll(() => screen.lines().length).toBe(5036);
    expect(lateViewer.screen.state()).toEqual(earlyViewer.screen.state());
    expect(lateViewer.screen.state()).toMatchObject({ region: [2, 19], keyboard: [1, 0], modes: { mouse: 'SGR' } });
  });

  test('has each line that scrolled out of a top region exactly once, as does one attached from the start', async () => {
    const { startNode, createViewer } = await createHostFixture();
    const session = await startNode(String.raw`
      process.stdin.setRawMode(true).on('data', () => {
        let output = '\x1b[2J\x1b[36Hcomposer\x1b[1;30r';
        for (let line = 1; line <= 500; line++) output += '\x1b[30H' + line + '\x1b[S';
        process.stdout.write(output + '\x1b[r\x1b[35Hdone');
      });
      console.log('ready');`);
    await session.waitForScreenText('ready');
    const earlyViewer = createViewer(session.id);
    await earlyViewer.type('1');
    await session.waitForScreenText('done');

    for (const viewer of [earlyViewer, createViewer(session.id)]) {
      await expect
        .poll(() => viewer.screen.lines().filter(Boolean))
        .toEqual([...createNumberedLines(1, 500), 'done', 'composer']);
    }
  });

  test("receives an ended Session's last screen, and is rejected for an unknown Session", async () => {
    const { startShell, createViewer, client } = await createHostFixture();
    const beforeAnyHost = createViewer('unknown');
    await expect.poll(() => beforeAnyHost.closeCode).toBe(NO_SUCH_TERMINAL);

    const session = await startShell('echo last words');
    await session.exit();
    await client.acknowledge(session.id);
    const [viewer, unknownSessionViewer] = [createViewer(session.id), createViewer('unknown')];

    await expect.poll(() => viewer.messages.at(-1)).toEqual({ type: 'ended' });
    expect([viewer.text(), viewer.socket.protocol]).toEqual(['last words', 'tandem']);
    await expect.poll(() => unknownSessionViewer.closeCode).toBe(NO_SUCH_TERMINAL);
  });
});

test.each([0, 1, 2])(
  'each query gets one response with %i viewers, and a reload sends nothing',
  async (viewerCount) => {
    const { startNode, createViewer, client, cwd, dataDirectory } = await createHostFixture();
    const queries = '\x1b[5;27H\x1b[6n\x1b[c\x1b]10;?\x07\x1b]11;?\x1b\\\x1b[>7u\x1b[?u\x1b]7501;?\x1b\\';
    const session = await startNode(`${keyRecorder}
    process.stdin.once('data', () => process.stdout.write(${JSON.stringify(queries)}));`);
    await session.waitForScreenText('ready');
    if (viewerCount > 0) saveColors(dataDirectory, { foreground: '#010203', background: '#fafbfc' });
    await Promise.all(Array.from({ length: viewerCount }, () => createViewer(session.id).waitUntilIdle()));

    await client.sendInput(session.id, '<');
    await session.waitForScreenText('7501');
    const reloaded = createViewer(session.id);
    await expect.poll(reloaded.text).toContain('7501');
    await reloaded.type('>');
    await session.waitForScreenText('>');

    const [foreground, background] = viewerCount
      ? ['0101/0202/0303', 'fafa/fbfb/fcfc']
      : ['e6e6/e7e7/ebeb', '1414/1515/1919'];
    expect(readFileSync(join(cwd, 'keys'), 'utf8')).toBe(
      `<\x1b[5;27R\x1b[?1;2c\x1b]10;rgb:${foreground}\x1b\\\x1b]11;rgb:${background}\x1b\\\x1b[?1u\x1b]7501;?\x1b\\>`,
    );
    expect((await client.readScreen(session.id))?.status).toBeNull();
  },
);

test('a second viewer resizes nothing by attaching, and the viewer that sends a keystroke sets the size', async () => {
  const { startShell, createViewer, client } = await createHostFixture();
  const session = await startShell('while read line; do stty size; done');
  async function getColumnsWhenIdle(viewer) {
    await viewer.waitUntilIdle();
    return (await client.readScreen(session.id))?.columns;
  }

  const wide = createViewer(session.id, { size: [170, 50] });
  expect(await getColumnsWhenIdle(wide)).toBe(170);

  const narrow = createViewer(session.id, { size: [40, 20] });
  await narrow.type('\x1b[I');
  expect(await getColumnsWhenIdle(narrow)).toBe(170);
  await narrow.type('\r');
  await session.waitForScreenText('20 40');
  await expect.poll(() => wide.screen.terminal.cols).toBe(40);

  await wide.send({ type: 'show', columns: 160, rows: 50, resumed: false });
  expect(await getColumnsWhenIdle(wide)).toBe(40);
  await narrow.send({ type: 'show', columns: 44, rows: 20, resumed: false });
  expect(await getColumnsWhenIdle(narrow)).toBe(44);

  await wide.send({ type: 'hide' });
  await wide.waitUntilIdle();
  for (const viewer of [wide, narrow]) viewer.socket.close();
  await expect.poll(() => wide.closeCode && narrow.closeCode).toBeDefined();
  expect(await getColumnsWhenIdle(createViewer(session.id, { size: [90, 30], resumed: true }))).toBe(44);
  expect(isRunning(session.pid)).toBe(true);
});

test('a hidden or closed viewer gives up the size, and `fit` takes it without input', async () => {
  const { startShell, createViewer, client } = await createHostFixture();
  const session = await startShell('cat');
  async function getColumnsWhenIdle(viewer) {
    await viewer.waitUntilIdle();
    return (await client.readScreen(session.id))?.columns;
  }

  const desktop = createViewer(session.id, { size: [170, 50] });
  await desktop.send({ type: 'hide' });
  expect(await getColumnsWhenIdle(desktop)).toBe(170);
  const phone = createViewer(session.id, { size: [40, 20] });
  expect(await getColumnsWhenIdle(phone)).toBe(40);

  await desktop.send({ type: 'show', columns: 170, rows: 50, resumed: false });
  expect(await getColumnsWhenIdle(desktop)).toBe(40);
  await phone.send({ type: 'hide' });
  expect(await getColumnsWhenIdle(phone)).toBe(170);

  await phone.send({ type: 'show', columns: 40, rows: 20, resumed: false });
  expect(await getColumnsWhenIdle(phone)).toBe(170);
  await phone.send({ type: 'fit' });
  expect(await getColumnsWhenIdle(phone)).toBe(40);

  phone.socket.close();
  await expect.poll(() => getColumnsWhenIdle(desktop)).toBe(170);
  expect(desktop.text()).toBe('');
});

test('a stalled viewer, even the active one, never blocks a program, and later gets all the scrollback', async () => {
  const { startShell, createViewer, cwd } = await createHostFixture();
  writeFileSync(join(cwd, 'bulk-output'), `${createNumberedLines(1, 300_000).join('\n')}\n`);
  const session = await startShell('read line; cat bulk-output; sleep 600');
  const viewers = [
    createViewer(session.id, { size: [120, 36], stalled: true }),
    createViewer(session.id, { stalled: true }),
  ];
  await viewers[1].waitUntilIdle();
  await viewers[0].type('\r');
  await session.waitForScreenText('300000');

  for (const viewer of viewers) {
    expect(viewer.received).toBeLessThan(500_000);
    viewer.resume();
    await expect.poll(() => viewer.screen.lines()).toEqual([...createNumberedLines(300_000 - 5034, 300_000), '']);
  }
});

test('a viewer that sends an invalid message is disconnected, and the Session keeps running', async () => {
  const { startShell, createViewer } = await createHostFixture();
  const session = await startShell('cat');
  const viewer = createViewer(session.id, { size: [1e9, -1] });
  await expect.poll(() => viewer.closeCode).toBe(1003);
  await createViewer(session.id).type('still here');
  await session.waitForScreenText('still here');
});
