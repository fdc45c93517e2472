import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  getButton,
  expect,
  expectAccessible,
  openPanel,
  getPane,
  phone,
  getScreen,
  getStateBadge,
  test,
  typeLine,
} from '../support/browser.ts';

/** Polls the column count that the shell in `slot` reports. */
function expectColumnCount(page, slot: string) {
  let requested = 0;
  return expect.poll(async () => {
    await typeLine(page, slot, `clear; stty size|sed s/^/${++requested}:/`);
    const row = getScreen(page, slot).getByText(new RegExp(`^${requested}:\\d+ \\d+`));
    return Number((await row.textContent())!.split(/\s/)[1]);
  });
}

test('the screens come back by themselves after the server was killed, and take keys again', async ({
  page,
  tandem,
  open,
}) => {
  const { id } = await tandem.createTask({ custom: ['', ''] });
  await open(`/tasks/${id}`);
  await typeLine(page, 'terminal 1', 'seq 300; echo 宽字符$((1 + 1))');
  await expect(getScreen(page, 'terminal 1')).toContainText('宽字符2');
  const before = (await getScreen(page, 'terminal 1').textContent())!;

  await tandem.kill();
  await expect(page.getByText('The server is out of reach.')).toBeVisible();
  await tandem.start();
  await expect(page.getByText(/Reconnecting/)).toHaveCount(0);

  await expect(getScreen(page, 'terminal 1')).toHaveText(before);
  await typeLine(page, 'terminal 1', 'echo again$((1 + 2))');
  await expect(getScreen(page, 'terminal 1')).toContainText('again3');
});

test('terminals attach while the mouse rests on their Task, and the click only shows them', async ({
  page,
  tandem,
  open,
}) => {
  await tandem.createTask({ title: 'Next', custom: ['sh -c "echo waiting; exec sh"', ''] });
  const { id } = await tandem.createTask({ custom: ['', ''] });
  await open(`/tasks/${id}`);
  const link = page.getByRole('navigation').getByRole('link', { name: 'Next' });
  const hidden = page.locator('.terminal-pair[data-shown="false"]');

  await link.hover();
  await expect(hidden).toContainText('waiting');
  await page.mouse.move(600, 400);
  await expect(hidden).toHaveCount(0);

  await link.hover();
  await expect(hidden).toContainText('waiting');
  const attached = await hidden.elementHandle();
  await link.click();
  await expect.poll(() => attached.getAttribute('data-shown')).toBe('true');
  await expectColumnCount(page, 'terminal 1').toBeLessThan(80);
});

test('the split, focus mode and the font size resize the program, but never below 40 columns', async ({
  page,
  tandem,
  open,
}) => {
  const { id } = await tandem.createTask({ custom: ['', ''] });
  await open(`/tasks/${id}`);
  await expectColumnCount(page, 'terminal 1').toBeLessThan(80);

  const { x, y } = (await page.getByRole('separator', { name: 'Resize the terminals' }).boundingBox())!;
  await page.mouse.move(x, y + 200);
  await page.mouse.down();
  await page.mouse.move(x + 250, y + 200, { steps: 3 });
  await page.mouse.up();
  await page.reload();
  await expectColumnCount(page, 'terminal 1').toBeGreaterThan(95);

  await page.setViewportSize({ width: 1280, height: 900 });
  await expectColumnCount(page, 'terminal 2').toBeGreaterThanOrEqual(40);
  await openPanel(page, 'Timeline');
  await expect(getPane(page, 'terminal 1')).toBeHidden();
  await getButton(page, 'Hide this panel').click();
  await page.setViewportSize({ width: 1440, height: 900 });

  await getButton(getPane(page, 'terminal 2'), 'Show only this terminal').click();
  await expect(getPane(page, 'terminal 1')).toBeHidden();
  await expectColumnCount(page, 'terminal 2').toBeGreaterThan(135);

  await page.getByRole('link', { name: 'Settings' }).click();
  await page.getByLabel('Terminal font size').selectOption('24');
  await page.goBack();
  await expectColumnCount(page, 'terminal 2').toBeLessThan(90);
});

test('the keyboard alone gets everywhere, and no shortcut takes a key from the program', async ({
  page,
  tandem,
  open,
}) => {
  const createRecordCommand = (name: string) => `sh -c 'stty raw; echo recording; cat > ../${name}'`;
  const readRecording = (name: string) => readFileSync(join(tandem.rootDirectory, name), 'utf8');
  await tandem.createTask({ title: 'Recorder', custom: [createRecordCommand('left'), createRecordCommand('right')] });
  const other = await tandem.createTask({ title: 'Other', custom: ['', ''] });
  await open(`/tasks/${other.id}`);
  const pressKeys = (keys: string) => page.keyboard.press(keys);
  const pressShortcut = (letter: string) => pressKeys(`ControlOrMeta+Shift+${letter}`);
  const expectFocusIn = (slot: string) => expect(getPane(page, slot).getByRole('textbox')).toBeFocused();
  async function runCommand(command: string) {
    await pressShortcut('K');
    await page.keyboard.type(command);
    await expect(page.getByRole('option').first()).toContainText(command);
    await pressKeys('Enter');
  }

  await expectFocusIn('terminal 1');
  await runCommand('Recorder');
  await expectFocusIn('terminal 1');
  for (const slot of ['terminal 1', 'terminal 2']) await expect(getScreen(page, slot)).toContainText('recording');
  for (const keys of ['Control+k', 'Control+p', 'Control+b', 'Tab', 'Escape']) await pressKeys(keys);

  await pressShortcut('O');
  await expectFocusIn('terminal 2');
  await pressShortcut('X');
  await expect(getPane(page, 'terminal 1')).toBeHidden();
  await pressShortcut('X');

  await pressShortcut('S');
  await expect(page.getByRole('tab', { selected: true })).toBeFocused();
  await pressShortcut('S');
  await expectFocusIn('terminal 2');
  await pressShortcut('L');
  await expect(page.getByRole('searchbox')).toBeFocused();
  await pressShortcut('L');
  await expectFocusIn('terminal 2');

  await pressShortcut('A');
  await expect(page.getByLabel('First request')).toBeFocused();
  await pressKeys('Escape');
  await expectFocusIn('terminal 2');
  await runCommand('Rename');
  await expect(page.getByLabel('Title')).toBeFocused();
  await pressKeys('Escape');
  await expectFocusIn('terminal 2');

  await pressKeys('z');
  await expect.poll(() => [readRecording('left'), readRecording('right')]).toEqual(['\x0b\x10\x02\t\x1b', 'z']);

  await pressShortcut('K');
  await expectAccessible(page);
});

test.describe('on a phone', () => {
  test.use(phone);

  test('one terminal shows at a time, with a row of keys, and nothing is wider than the screen', async ({
    page,
    tandem,
    open,
  }) => {
    const { id } = await tandem.createTask({
      title: 'A title that is far too long for any phone to show',
      custom: ['', `sh -c 'echo reading; cat -vT'`],
    });
    await open(`/tasks/${id}`);
    const measureOverflow = () =>
      page.evaluate(() => [...document.querySelectorAll('html, main')].map((box) => box.scrollWidth - 390));
    await expect(getStateBadge(page)).toHaveText('Ready');
    await expect(getPane(page, 'terminal 2')).toBeHidden();

    await page.getByRole('button', { name: /cat -vT/ }).tap();
    await expect(getScreen(page, 'terminal 2')).toContainText('reading');
    for (const key of ['Esc', 'Up', 'Down', 'Right', 'Left', 'Tab', 'Enter']) await getButton(page, key).tap();
    await expect(getScreen(page, 'terminal 2')).toContainText('^[^[[A^[[B^[[C^[[D^I');
    await expectAccessible(page);
    await getButton(page, 'Ctrl-C').tap();
    await expect(getStateBadge(page)).toHaveText('Partial');
    expect(await measureOverflow()).toEqual([0, 0]);

    await expect(await openPanel(page, 'Timeline')).toContainText('The terminal 2 session ended');
    await getButton(page, 'Show the list of Tasks').tap();
    await page.getByRole('link', { name: 'Settings' }).tap();
    await expect(page.getByLabel('Round limit')).toBeVisible();
    expect(await measureOverflow()).toEqual([0, 0]);
  });
});
