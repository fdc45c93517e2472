import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { test as base, expect, getPane, phone, getScreen, signIn, typeLine } from '../support/browser.ts';

const PASTE_MODE = '\x1b[?2004h';
const KITTY_KEYS = '\x1b[>7u';
const wrapInPaste = (text: string) => `\x1b[200~${text}\x1b[201~`;

/** Records its input, and on a signal prints a file. */
const RECORDER_SCRIPT = `
  const fs = require('fs');
  fs.writeFileSync(__dirname + '/keys', '');
  process.stdin.setRawMode(true).on('data', (keys) => fs.appendFileSync(__dirname + '/keys', keys));
  process.on('SIGUSR2', () => process.stdout.write(fs.readFileSync(__dirname + '/output')));
  console.log('ready');`;

/** A Custom Task with `RECORDER_SCRIPT` in terminal 1 and a shell in terminal 2, open in the page. */
const test = base.extend({
  recorder: async ({ tandem, open, page, context }, use) => {
    const getFilePath = (name: string) => join(tandem.rootDirectory, name);
    writeFileSync(getFilePath('recorder.cjs'), RECORDER_SCRIPT);
    const { id } = await tandem.createTask({
      custom: [`'${process.execPath}' '${getFilePath('recorder.cjs')}'`, 'sh'],
    });
    const { slots } = await tandem.waitUntil(id, 'READY');
    await context.grantPermissions(['clipboard-read', 'clipboard-write']);
    await open(`/tasks/${id}`);
    await expect(getScreen(page, 'terminal 1')).toContainText('ready');
    await focusTerminal(page);

    const readKeys = () => readFileSync(getFilePath('keys'), 'utf8');
    let checked = 0;
    await use({
      id,
      /** Prints `output`, and waits until the page shows `expectedText`. */
      async print(output: string, expectedText: string) {
        writeFileSync(getFilePath('output'), output);
        process.kill(slots.terminal1.pid, 'SIGUSR2');
        await expect(getScreen(page, 'terminal 1')).toContainText(expectedText);
      },
      /** Expects exactly this input since the last call. */
      async gets(input: string | RegExp) {
        await expect
          .poll(() => readKeys().slice(checked))
          .toEqual(typeof input === 'string' ? input : expect.stringMatching(input));
        const fresh = readKeys().slice(checked);
        checked += fresh.length;
        return fresh;
      },
    });
  },
});

const focusTerminal = (page: Page, slot = 'terminal 1') => getPane(page, slot).locator('textarea').focus();

async function reloadPage(page: Page, expectedText: string) {
  await page.reload();
  await expect(getScreen(page, 'terminal 1')).toContainText(expectedText);
  await focusTerminal(page);
}

/** Returns the centre of the cell at which a row's `text` starts. */
async function getTextPosition(page: Page, text: string) {
  const box = await getScreen(page, 'terminal 1').locator('> div', { hasText: text }).last().boundingBox();
  return [box!.x + 4, box!.y + box!.height / 2] as const;
}

test('a reload in the middle of an escape sequence gives the cells and modes of a tab that never left', async ({
  recorder,
  page,
  context,
}) => {
  const stayed = await context.newPage();
  await stayed.goto(page.url());
  await expect(getScreen(stayed, 'terminal 1')).toContainText('ready');
  const bulkOutput = Array.from(
    { length: 50_000 },
    (_, line) => `\x1b[3${line % 7}mline ${line} ${'漢x'.repeat(22)}\x1b[m\n`,
  );
  const modes = `\x1b[?1049h\x1b[?1000h\x1b[?1006h\x1b[?1h\x1b[?25l${PASTE_MODE}`;
  await recorder.print(
    `${bulkOutput.join('')}${modes}\x1b[H\x1b[2mdim\x1b[22;1m bold 🙂 halfway\x1b[38;5;2`,
    'halfway',
  );

  await reloadPage(page, 'halfway');
  await recorder.print('08m orange', 'halfway orange');
  await expect(getScreen(stayed, 'terminal 1')).toContainText('halfway orange');
  const readCells = (tab: Page) => getScreen(tab, 'terminal 1').innerHTML();
  await expect(async () => expect(await readCells(page)).toBe(await readCells(stayed))).toPass();

  await page.mouse.click(...(await getTextPosition(page, 'halfway')));
  await page.keyboard.press('ArrowUp');
  await recorder.gets('\x1b[<0;1;1M\x1b[<0;1;1m\x1bOA');

  await recorder.print('\x1b[?1049l', 'line 49999');
  await page.keyboard.press('Control+Shift+F');
  await page.getByRole('textbox', { name: 'Find in terminal' }).fill('line 48000 ');
  await expect(page.getByRole('search', { name: 'Find in terminal' })).toContainText('1 of 1');
});

test('no tab answers a query, and a reload sends nothing', async ({ recorder, page, context }) => {
  const second = await context.newPage();
  await second.goto(page.url());
  await expect(getScreen(second, 'terminal 1')).toContainText('ready');

  await recorder.print('\x1b[3;5H\x1b[6n\x1b[c\x1b]11;?\x07\x1b[?2004$pasked', 'asked');
  await expect(getScreen(second, 'terminal 1')).toContainText('asked');
  await reloadPage(page, 'asked');
  await page.keyboard.type('.');
  await recorder.gets('\x1b[3;5R\x1b[?1;2c\x1b]11;rgb:ffff/ffff/ffff\x1b\\\x1b[?2004;2$y.');

  await recorder.print('\x1b[?1004h focus', 'focus');
  await focusTerminal(page, 'terminal 2');
  await focusTerminal(page);
  await recorder.gets('\x1b[O\x1b[I');
});

test('lines that scroll out of a region at the top are found once each, also after a reload', async ({
  recorder,
  page,
}) => {
  const lines = Array.from({ length: 500 }, (_, line) => `\x1b[10Hnumber ${line}\x1b[S`);
  await recorder.print(`\x1b[2J\x1b[1;10r${lines.join('')}\x1b[r\x1b[12Hcomposer`, 'composer');

  const search = page.getByRole('search', { name: 'Find in terminal' });
  for (const prepare of [async () => {}, () => reloadPage(page, 'composer')]) {
    await prepare();
    await page.keyboard.press('Control+Shift+F');
    await search.getByRole('textbox').fill('NUMBER');
    await expect(search).toContainText('500 of 500');
    await page.keyboard.press('Enter');
    await expect(search).toContainText('499 of 500');
    await search.getByRole('textbox').fill('number 7x');
    await expect(search).toContainText('No match');
    await page.keyboard.press('Escape');
    await page.keyboard.type('.');
    await recorder.gets('.');
  }
});

test('the wheel scrolls from where bulk output ended, more output leaves that view alone, and a key returns', async ({
  recorder,
  page,
}) => {
  const createLines = (from: number) => Array.from({ length: 2000 }, (_, line) => `line ${from + line}.\n`).join('');
  const getTopLine = async () => Number(/line (\d+)/.exec((await getScreen(page, 'terminal 1').textContent())!)![1]);
  await recorder.print(createLines(0), 'line 1999.');
  const atEnd = await getTopLine();

  await page.mouse.move(...(await getTextPosition(page, 'line 1999.')));
  await page.mouse.wheel(0, -200);
  await expect.poll(getTopLine).toBeLessThan(atEnd);
  const scrolled = await getTopLine();
  expect(scrolled).toBeGreaterThan(atEnd - 50);

  const slider = getPane(page, 'terminal 1').locator('.scrollbar.vertical .slider');
  const getSliderTop = async () => (await slider.boundingBox())!.y;
  const before = await getSliderTop();
  await recorder.print(createLines(2000), `line ${scrolled}.`);
  await expect.poll(getSliderTop).toBeLessThan(0.6 * before);
  expect(await getTopLine()).toBe(scrolled);

  await page.keyboard.type('.');
  await expect(getScreen(page, 'terminal 1')).toContainText('line 3999.');
});

test('wide and bold characters keep to their columns in both terminals, also at another font size', async ({
  recorder,
  page,
}) => {
  const rows = ['漢字'.repeat(8), `\x1b[1m${'W'.repeat(32)}\x1b[m`, 'i'.repeat(32)].map(
    (row) => `${row}\x1b[31m|\x1b[m\n`,
  );
  await recorder.print(rows.join(''), 'i|');
  await focusTerminal(page, 'terminal 2');
  await page.keyboard.insertText(`printf '${rows.join('').replaceAll('\x1b', '\\033').replaceAll('\n', '\\n')}'`);
  await page.keyboard.press('Enter');

  async function getBarColumns(slot: string) {
    const bars = getScreen(page, slot).locator('.xterm-fg-1');
    const boxes = await bars.evaluateAll((spans) =>
      spans.map((span) => [span.offsetLeft, span.getBoundingClientRect().width]),
    );
    return boxes.map(([left, width]) => Math.round(left / width));
  }
  const expectAligned = async () => {
    for (const slot of ['terminal 1', 'terminal 2']) await expect.poll(() => getBarColumns(slot)).toEqual([32, 32, 32]);
  };
  await expectAligned();

  await page.keyboard.press('Control+Shift+K');
  await page.getByRole('option', { name: 'Larger' }).click();
  await expect(getScreen(page, 'terminal 2')).toHaveCSS('font-size', '14px');
  await expectAligned();
});

test('a phone that looks resizes nothing, and one that types sets the size', async ({
  recorder,
  page,
  tandem,
  browser,
}) => {
  async function readColumnCount(viewer: Page, mark: string) {
    await typeLine(viewer, 'terminal 2', `echo ${mark}=$(stty size)`);
    const size = new RegExp(`${mark}=\\d+ (\\d+)`);
    await expect.poll(() => tandem.readScreen(recorder.id, 'terminal2')).toMatch(size);
    return Number(size.exec(await tandem.readScreen(recorder.id, 'terminal2'))![1]);
  }
  const wide = await readColumnCount(page, 'a');

  const small = await browser.newPage(phone);
  await signIn(small, tandem, `/tasks/${recorder.id}`);
  await getPane(small, 'terminal 1').getByRole('button', { name: /^sh\b/ }).click();
  await expect(getPane(small, 'terminal 2')).toContainText('Sized for another window');
  await tandem.runCli(['task', 'keys', recorder.id, 'terminal2', 'echo b=$(stty size)\r']);
  await expect.poll(() => tandem.readScreen(recorder.id, 'terminal2')).toMatch(new RegExp(`b=\\d+ ${wide}`));

  expect(await readColumnCount(small, 'c')).toBeLessThan(wide);
  await expect(getPane(small, 'terminal 2')).not.toContainText('Sized for another window');
  expect(await readColumnCount(page, 'd')).toBe(wide);
  await small.close();
});

test('text composed with an input method arrives exactly, once, and submits nothing', async ({
  recorder,
  page,
  context,
}) => {
  await recorder.print(`${KITTY_KEYS}kitty`, 'kitty');
  const browser = await context.newCDPSession(page);
  const setComposition = (text: string) =>
    browser.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length });
  const commitComposition = (text: string) => browser.send('Input.insertText', { text });
  const pressKey = (code: string, windowsVirtualKeyCode = 229, overrides = {}) =>
    browser.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key: code,
      code,
      windowsVirtualKeyCode,
      ...overrides,
    });

  for (const step of ['n', 'ni', 'nih', 'nihk']) await pressKey('KeyN').then(() => setComposition(step));
  await pressKey('Backspace', 8).then(() => setComposition('nih'));
  await pressKey('Enter').then(() => commitComposition('你好'));
  await recorder.gets('你好');

  await pressKey('KeyD').then(() => setComposition('이'));
  await pressKey('Shift', 16, { modifiers: 8 });
  await pressKey('KeyT').then(() => setComposition('있'));
  await commitComposition('있');
  await pressKey('KeyE').then(() => setComposition('다'));
  const timestamp = Date.now() / 1000;
  await pressKey('Enter', 229, { timestamp }).then(() => commitComposition('다'));
  await pressKey('Enter', 13, { timestamp });
  await recorder.gets('있다');

  await page.keyboard.type('.');
  await recorder.gets('.');
});

test('Shift+Enter is a new line to an agent, also after a reload, and plain Enter to a shell', async ({
  recorder,
  page,
}) => {
  async function pressKeys(...keys: string[]) {
    for (const key of keys) await page.keyboard.press(key);
  }
  await pressKeys('a', 'Shift+Enter', 'b', 'Enter');
  await recorder.gets('a\nb\r');

  await recorder.print(`${KITTY_KEYS}kitty`, 'kitty');
  for (const prepare of [async () => {}, () => reloadPage(page, 'kitty')]) {
    await prepare();
    await pressKeys('a', 'Shift+Enter', 'b', 'Enter', 'Escape', 'Control+c', 'Control+v', 'Control+f', 'Tab');
    await recorder.gets('a\x1b[13;2ub\r\x1b[27u\x1b[99;5u\x1b[118;5u\x1b[102;5u\t');
  }

  await focusTerminal(page, 'terminal 2');
  await page.keyboard.type('echo $((6 * 7))');
  await page.keyboard.press('Shift+Enter');
  await expect(getScreen(page, 'terminal 2')).toHaveText(/^. echo \$\(\(6 \* 7\)\)42.\s*$/);
});

test('text is copied and pasted, an image becomes a path, and a link opens', async ({
  recorder,
  page,
  tandem,
  context,
}) => {
  const readClipboard = () => page.evaluate(() => navigator.clipboard.readText());
  const link = `${tandem.readAddress().url}/icon.svg`;
  await recorder.print(`${PASTE_MODE}名前 word\n\x1b]8;;${link}\x07a picture\x1b]8;;\x07\n`, 'a picture');

  await page.mouse.click(...(await getTextPosition(page, 'word')), { clickCount: 3 });
  await page.keyboard.press('Control+Shift+C');
  await expect.poll(readClipboard).toBe('名前 word');
  await recorder.print(`\x1b]52;c;${btoa('by the program')}\x07\x1b]52;c;?\x07copied`, 'copied');
  await expect.poll(readClipboard).toBe('by the program');

  await page.evaluate(() => navigator.clipboard.writeText('one\r\ntwo\x1b[201~\x03'));
  await page.keyboard.press('Control+Shift+V');
  await recorder.gets(wrapInPaste('one\rtwo[201~'));

  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(2, 2);
    canvas.getContext('2d');
    await navigator.clipboard.write([new ClipboardItem({ 'image/png': await canvas.convertToBlob() })]);
  });
  await page.keyboard.press('Control+Shift+V');
  const path = /^\x1b\[200~(\/\S+\.png) \x1b\[201~$/;
  const image = readFileSync(path.exec(await recorder.gets(path))![1]);
  expect(image.toString('latin1', 1, 4)).toBe('PNG');

  async function dropFile(bytes: Buffer, type: string) {
    const dataTransfer = await page.evaluateHandle(
      ([bytes, type]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], 'dropped', { type }));
        return data;
      },
      [[...bytes], type] as const,
    );
    await getScreen(page, 'terminal 1').dispatchEvent('drop', { dataTransfer });
  }
  await dropFile(Buffer.from('notes'), 'text/plain');
  await expect(page.getByText('Only images can be handed to a terminal').first()).toBeVisible();
  await dropFile(image, 'image/png');
  expect(readFileSync(path.exec(await recorder.gets(path))![1])).toEqual(image);

  await page.mouse.move(...(await getTextPosition(page, 'a picture')));
  await expect(page.getByTitle(`Ctrl+click to open ${link}`)).toBeVisible();
  const opened = context.waitForEvent('page');
  await page.keyboard.down('Control');
  await page.mouse.click(...(await getTextPosition(page, 'a picture')));
  await expect(await opened).toHaveURL(link);
});
