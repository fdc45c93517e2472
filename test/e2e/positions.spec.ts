import { expect, getButton, getPane, getScreen, openPanel, phone, signIn, test, typeLine } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { writeFiles } from '../support/temp-directory.ts';

test('a terminal draws, scrolls and fits as a native one, and a phone answers without a keyboard', async ({
  page,
  tandem,
  open,
  browser,
}) => {
  const { id } = await tandem.createTask({
    custom: ['sh', `sh -c 'stty -isig -icanon -iexten -echo -icrnl; echo reading; cat -vT'`],
  });
  await page.emulateMedia({ colorScheme: 'light' });
  await open(`/tasks/${id}`);
  const shell = getScreen(page, 'terminal 1');

  await test.step('Chinese and reverse video', async () => {
    await typeLine(page, 'terminal 1', 'clear');
    writeFiles(tandem.repository, {
      sample: `${'你好，世界。（测试）“引号”'.repeat(8)}\n${'汉'.repeat(80)}\n汉 \x1b[7mreversed\x1b[31m red \x1b[97m pale \x1b[39;48;2;255;255;0m yellow \x1b[m\n`,
    });
    await typeLine(page, 'terminal 1', 'cat sample');
    const expectedColors = { reversed: '255, 255, 255', red: '255, 255, 255', pale: '0, 0, 0', yellow: '255, 255, 0' };
    for (const [text, color] of Object.entries(expectedColors))
      await expect(shell.getByText(text, { exact: true })).toHaveCSS('color', `rgb(${color})`);
    const overflows = await shell
      .locator('> div')
      .evaluateAll((rows) =>
        rows.map(
          (row) => (row.lastElementChild?.getBoundingClientRect().right ?? 0) - row.getBoundingClientRect().right,
        ),
      );
    expect(Math.max(...overflows)).toBeLessThan(1.5);
  });

  await test.step('the scroll position across a restart of the server', async () => {
    await typeLine(page, 'terminal 1', 'seq 1000 1400');
    await expect(shell).toContainText('1399');
    await page.keyboard.press('Shift+PageUp');
    await expect(shell).not.toContainText('1399');
    const topRow = await shell.locator('> div').first().textContent();
    await tandem.kill();
    await expect(getPane(page, 'terminal 1')).toContainText('Reconnecting');
    await tandem.start();
    await expect(getPane(page, 'terminal 1')).not.toContainText('Reconnecting');
    await getPane(page, 'terminal 2').locator('textarea').focus();
    await expect(getPane(page, 'terminal 2')).not.toContainText('Reconnecting');
    await page.keyboard.press('Control+/');
    await expect(getScreen(page, 'terminal 2')).toContainText('^_');
    await expect(shell.locator('> div').first()).toHaveText(topRow!);
  });

  await test.step('Fit, Enter, Ctrl and Select text on a phone', async () => {
    const small = await browser.newPage(phone);
    await signIn(small, tandem, `/tasks/${id}`);
    await small.getByRole('button', { name: /cat -vT/ }).tap();
    const pane = getPane(small, 'terminal 2');
    await getButton(pane, 'Fit').tap();
    await expect(getButton(pane, 'Fit')).toBeHidden();
    await expect(getButton(getPane(page, 'terminal 2'), 'Fit')).toBeVisible();

    await getButton(pane, 'Ctrl').tap();
    for (const key of ['Ctrl+O', 'Enter', 'Ctrl']) await getButton(pane, key).tap();
    await expect(pane.locator('textarea')).not.toBeFocused();
    await pane.locator('textarea').focus();
    await small.keyboard.type('ee');
    await expect(getScreen(small, 'terminal 2')).toContainText('^_^O^M^Ee');
    await getButton(pane, 'Select text').tap();
    await expect(small.getByRole('dialog').locator('pre')).toHaveText('reading\n^_^O^M^Ee');

    await small.close();
    await expect(getButton(getPane(page, 'terminal 2'), 'Fit')).toHaveCount(0);
  });

  await test.step('the shortcut to a Task whose executor asks', async () => {
    tandem.scripted.setBehaviour('executor', { startup: ['login'] });
    await tandem.createTask();
    await getPane(page, 'terminal 1').locator('textarea').focus();
    await expect(page).toHaveTitle(/^\(1\)/);
    await page.keyboard.press('Control+Shift+G');
    await expect(getPane(page, 'executor').locator('textarea')).toBeFocused();
  });
});

test('the side panel keeps its positions, and the inspector gives its chart the room', async ({
  page,
  tandem,
  open,
}) => {
  const task = await createReviewFixture(tandem);
  await task.dispatch();
  await task.report();
  await task.review();
  await task.dispatch();
  writeFiles(task.cwd, { 'a.txt': 'a\n'.repeat(300), 'z.txt': 'z\n'.repeat(300) });
  await page.setViewportSize({ width: 1280, height: 800 });
  await open(`/tasks/${task.id}`);

  await test.step('a diff after a comment, and after another tab', async () => {
    const panel = await openPanel(page, 'Changes');
    const getScrollTop = () => panel.locator('.review-code').evaluate((view) => view.scrollTop);
    const firstLine = panel.locator('[data-line="1"]', { hasText: 'z' });
    await panel
      .getByRole('list', { name: 'Changed files' })
      .getByRole('button', { name: /z\.txt/ })
      .click();
    await expect(firstLine).toBeInViewport();
    await panel.locator('[data-column-number="2"]').last().click();
    await page.keyboard.type('Why?');
    await getButton(panel, 'Add comment').click();
    await expect(panel).toContainText('1 unsent comment');
    await expect(page.locator('.review-composer')).toHaveCount(0);
    const scrollTop = await getScrollTop();
    expect(scrollTop).toBeGreaterThan(5000);

    await openPanel(page, 'Timeline');
    await openPanel(page, 'Changes');
    await expect.poll(getScrollTop).toBeCloseTo(scrollTop, -1);
  });

  await test.step("the round and the inspector's view", async () => {
    const firstRound = page.getByRole('button', { name: /Round 1/ });
    await openPanel(page, 'Rounds');
    await firstRound.click();
    await (await openPanel(page, 'Inspector')).getByRole('tab', { name: 'Charts' }).click();
    await openPanel(page, 'Rounds');
    await expect(firstRound).toHaveAttribute('aria-current', 'true');
    await openPanel(page, 'Inspector');
    await expect(page.getByRole('tab', { name: 'Charts' })).toHaveAttribute('aria-selected', 'true');
  });

  await test.step("the chart's width, and an entry beyond the log's first page", async () => {
    for (let count = 0; count < 60; count++)
      await tandem.api('workspaceTaskRename', { id: task.id, title: `Title ${count}` });
    await page.getByRole('button', { name: 'Fill the page with this panel' }).click();
    const chart = page.getByRole('group', { name: /^Chart of/ });
    await expect.poll(async () => (await chart.boundingBox())!.width).toBeGreaterThan(680);

    await page.getByRole('slider').press('Home');
    await expect(page.getByRole('listbox', { name: 'Log' }).getByRole('option', { selected: true })).toBeInViewport();
    await getButton(page, 'Show the newest entries').click();
    await expect(page.getByRole('listbox', { name: 'Log' })).toContainText('rename');
  });
});
