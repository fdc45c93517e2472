import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addRound } from '../support/search.ts';
import { expect, getButton, test } from '../support/browser.ts';
import { createReadyPair } from '../support/pair.ts';
import { openStore } from '../support/store.ts';

test('a search result follows a rename and opens its round, and the notify command runs only without the focus', async ({
  page,
  tandem,
  open,
}) => {
  const { id } = await tandem.createReadyTask({ title: 'Shop' });
  await tandem.kill('SIGTERM');
  const store = openStore(tandem.dataDirectory);
  addRound(store, id, 'round-1', { instruction: 'Limit the <b>login</b> attempts.', report: '已给登录接口加上限流。' });
  // The first round is beyond the first page of the list.
  for (let number = 2; number <= 45; number++) addRound(store, id, `round-${number}`, { instruction: 'Go on.' });
  store.database.close();
  await tandem.start();
  let isActive: boolean | undefined;
  page.on('websocket', (socket) =>
    socket.on('framesent', ({ payload }) => {
      if (String(payload).startsWith('{"type":"presence"')) ({ isActive } = JSON.parse(String(payload)));
    }),
  );
  await open();

  const sidebar = page.getByRole('navigation', { name: 'Projects and Tasks' });
  await sidebar.getByRole('searchbox').fill('限流 登录');
  await expect(sidebar.locator('mark')).toHaveText(['登录', '限流']);
  await tandem.api('workspaceTaskRename', { id, title: 'Store' });
  await expect(sidebar.locator('.search-result')).toHaveText('StoreRound 1 · Report: 已给登录接口加上限流。');

  await sidebar.getByRole('button', { name: /^Commands/ }).click();
  await page.getByRole('combobox').fill('attem login');
  await expect(page.getByRole('option')).toContainText('Instruction: Limit the <b>login</b> attempts.');
  await page.keyboard.press('Enter');
  await expect(page.locator('.side-panel')).toContainText('已给登录接口加上限流。');

  const path = join(tandem.rootDirectory, 'notification');
  await sidebar.getByRole('link', { name: 'Settings' }).click();
  await page.getByLabel('Notify command').fill(`sh -c 'echo "$1" >> ${path}'`);
  await getButton(page, 'Send a test').click();
  await expect.poll(() => existsSync(path) && readFileSync(path, 'utf8')).toBe('Notifications work.\n');

  const [seenPair, missedPair] = await Promise.all([createReadyPair(tandem), createReadyPair(tandem)]);
  await page.keyboard.press('Shift');
  await expect.poll(() => isActive).toBe(true);
  await seenPair.executor.exit();
  await seenPair.waitUntil(({ phase }) => phase === 'blocked');
  // Playwright emulates the focus for every page, so no action makes a page lose it.
  await page.evaluate(`dispatchEvent(new Event('blur'))`);
  await expect.poll(() => isActive).toBe(false);
  await missedPair.executor.show('permission');
  await expect
    .poll(() => readFileSync(path, 'utf8'))
    .toBe('Notifications work.\nAntigravity is asking for your permission.\n');
});
