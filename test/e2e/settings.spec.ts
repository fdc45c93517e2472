import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getButton, expect, expectAccessible, signIn, test } from '../support/browser.ts';

test('the settings reach config.json and the next launch, and Chinese reaches the roles', async ({
  page,
  tandem,
  open,
}) => {
  const readConfig = () => JSON.parse(readFileSync(join(tandem.dataDirectory, 'config.json'), 'utf8'));
  await open('/settings');
  await expect(page.getByRole('region', { name: 'Doctor' })).toContainText(process.versions.node);
  await expectAccessible(page);

  await getButton(page, 'Edit Codex').click();
  const args = await page.getByLabel('Arguments').inputValue();
  await page.getByLabel('Arguments').fill(`${args} --cd /elsewhere`);
  await getButton(page, 'Save').click();
  await expect(page.getByLabel('Arguments')).toHaveAccessibleDescription(/Remove "--cd"/);
  await page.getByLabel('Arguments').fill(`${args} -m "large one"`);
  await page.getByLabel('Environment').fill(`${await page.getByLabel('Environment').inputValue()}\nGREETING=你好`);
  await getButton(page, 'Save').click();
  await expect(page.getByRole('dialog')).toBeHidden();

  await page.getByLabel('Default executor').selectOption('codex');
  await page.getByLabel('Round limit').fill('4');
  await page.getByLabel('Notify command').fill('echo --urgency "very low"');
  await page.keyboard.press('Enter');
  await page.getByLabel('Language').selectOption('zh-CN');
  await expect.poll(readConfig).toMatchObject({
    executor: 'codex',
    roundLimit: 4,
    notifyCommand: { command: 'echo', args: ['--urgency', 'very low'] },
    language: 'zh-CN',
  });

  await getButton(page, '在 shop 中新建任务').click();
  await getButton(page, '开始').click();
  await expect(page.getByRole('status', { name: '状态' })).toHaveText('就绪');
  const [launch] = tandem.scripted.listEntries('launch', { slot: 'executor' });
  expect(launch).toMatchObject({ argv: expect.arrayContaining(['large one']), env: { GREETING: '你好' } });
  expect(tandem.scripted.listEntries('role', { slot: 'planner' })[0].text).toMatch(/\p{Script=Han}{4}/u);
});

test('signing out other browsers keeps this one in, and a new link lets another back', async ({
  page,
  browser,
  tandem,
  open,
}) => {
  const other = await (await browser.newContext()).newPage();
  await signIn(other, tandem);
  await open('/settings');

  await getButton(page, 'Sign out other browsers').click();
  await getButton(page.getByRole('dialog'), 'Sign out other browsers').click();
  await expect(other.getByText('Open Tandem with its link')).toBeVisible();
  await expectAccessible(other);

  await expect(page.getByText(/Reconnecting/)).toBeHidden();
  await getButton(page, 'Link for another browser').click();
  await other.goto((await page.getByText(/#code=/).textContent())!);
  await expect(other.getByRole('navigation')).toBeVisible();
  await other.context().close();
});
