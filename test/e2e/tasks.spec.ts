import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  getButton,
  expect,
  expectAccessible,
  openPanel,
  getPane,
  getScreen,
  getStateBadge,
  test,
  typeLine,
  getWhyLine,
} from '../support/browser.ts';
import { createRepository } from '../support/temp-directory.ts';

test('the printed link leads to a new Task, whose first request runs a round to its approval', async ({
  page,
  tandem,
}) => {
  tandem.scripted.setBehaviour('all', { auto: true });
  await page.goto(tandem.link);

  await getButton(page, 'Start a Task').click();
  await page.keyboard.type('Add rate limits');
  await expect(page.getByText('Antigravity runs its commands without a sandbox')).toBeVisible();
  await getButton(page, 'Start').click();

  await expect(getStateBadge(page)).toHaveText('Ready');
  await expect(getButton(page, 'Conversation saved')).toBeVisible();
  await expect(await openPanel(page, 'Timeline')).toContainText('Approved');
  expect(readFileSync(join(tandem.repository, 'round-1.txt'), 'utf8')).not.toBe('');

  await typeLine(page, 'executor', 'thank you');
  await expect.poll(() => tandem.scripted.listPrompts({ slot: 'executor' })).toContain('thank you');
  await page.reload();
  await expect(getScreen(page, 'executor')).toContainText('thank you');
});

test('a first run adds a Project from the directory browser, which can vanish and be removed', async ({
  page,
  tandem,
  open,
}) => {
  const [{ id }] = (await tandem.api('projectList', {})).projects;
  await tandem.api('projectRemove', { id });
  const blog = createRepository(join(tandem.homeDirectory, 'code', '博客 site'));
  await open();
  await expectAccessible(page);

  await getButton(page, 'Add your first Project').click();
  await getButton(page, 'code').click();
  await getButton(page, '博客 site Git').click();
  await expectAccessible(page);
  await getButton(page, 'Add Project').click();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('博客 site');

  rmSync(blog, { recursive: true });
  await page.reload();
  await expect(page.getByText(`The folder ${blog} is gone.`)).toBeVisible();
  await getButton(page, 'Actions for 博客 site').click();
  await page.getByRole('menuitem', { name: 'Remove Project' }).click();
  await getButton(page, 'Remove Project').click();
  await expect(getButton(page, 'Add your first Project')).toBeVisible();
});

test('a Task is renamed, archived from its context menu, found, unarchived and deleted', async ({
  page,
  tandem,
  open,
}) => {
  const { id } = await tandem.createTask({ title: 'Draft', custom: ['', ''] });
  await tandem.waitUntil(id, 'READY');
  await open(`/tasks/${id}`);
  const title = '<b>登录</b> 100%';
  const link = page.getByRole('navigation').getByRole('link', { name: title });
  const chooseMenuItem = (name: string) => page.getByRole('menuitem', { name, exact: true }).click();

  await getButton(page, 'Draft').click();
  await page.keyboard.type(title);
  await page.keyboard.press('Enter');
  await link.click({ button: 'right' });
  await chooseMenuItem('Archive');
  await getButton(page, 'Archive').click();
  await expect(getStateBadge(page)).toHaveText('Archived');
  await expect(link).toBeHidden();

  await page.getByRole('searchbox').fill('登录</B> 100%');
  await expect(link).toBeVisible();
  await page.getByRole('searchbox').clear();

  await page.getByRole('link', { name: 'shop' }).click();
  await page.getByRole('tab', { name: 'Archived' }).click();
  await expectAccessible(page);
  await getButton(page, 'Unarchive').click();
  await link.click({ button: 'right' });
  await chooseMenuItem('Archive');
  await getButton(page, `Actions for ${title}`).click();
  await chooseMenuItem('Delete data');
  await getButton(page, 'Delete data').click();
  await expect(page.getByText('Nothing is archived')).toBeVisible();
  await expect(tandem.getTask(id)).rejects.toMatchObject({ code: 'TASK_NOT_FOUND' });
});

test('Custom Terminals get their prompt only when confirmed, restart, and close with Close all', async ({
  page,
  open,
}) => {
  await open();
  await page.getByRole('link', { name: 'shop' }).click();
  await page.getByRole('tab', { name: 'Settings' }).click();
  await page.getByLabel('For both terminals').fill('echo $((6 * 7))');
  await getButton(page, 'Save the prompt').click();
  await expect(page.getByText('The Custom Prompt is saved.')).toBeVisible();

  await getButton(page, 'New task').click();
  await page.getByRole('radio', { name: 'Custom Terminals' }).click();
  await page.getByLabel('Command of terminal 2').fill(`sh -c 'echo "pid $$"; cat'`);
  await expectAccessible(page);
  await getButton(page, 'Start').click();
  await expect(getScreen(page, 'terminal 2')).toContainText(/pid \d+/);

  await getButton(getPane(page, 'terminal 1'), 'Send prompt').click();
  await expect(page.getByRole('dialog')).toContainText('echo $((6 * 7))');
  await expect(page.locator('.xterm-rows').first()).not.toContainText('echo');
  await getButton(page, 'It is ready, send').click();
  await expect(getScreen(page, 'terminal 1')).toContainText('42');
  const before = (await getScreen(page, 'terminal 2').textContent())!;
  expect(before).not.toContain('echo');

  await getButton(page, 'Restart Pair').click();
  await getButton(page.getByRole('dialog'), 'Restart Pair').click();
  await expect(getScreen(page, 'terminal 2')).not.toHaveText(before);
  await expect(getStateBadge(page)).toHaveText('Ready');

  await getButton(page, 'Close all in shop').click();
  await getButton(page, 'Close all').click();
  await expect(getStateBadge(page)).toHaveText('Closed');
  await expect(getButton(page, 'Reopen')).toBeHidden();
});

test('a blocked agent marks its Task, and a paused message waits until it is let through', async ({
  page,
  tandem,
  open,
}) => {
  const [first, second] = await Promise.all([
    tandem.createReadyTask({ title: 'First' }),
    tandem.createReadyTask({ title: 'Second' }),
  ]);
  await open(`/tasks/${first.id}`);
  const chooseMenuItem = async (name: string) => {
    await getButton(page, 'Task actions').click();
    await page.getByRole('menuitem', { name }).click();
  };

  await tandem.scripted.getAgent(second.id, 'executor').show('permission');
  await expect(page).toHaveTitle('(1) First · Tandem');
  await page.getByRole('link', { name: 'Second Needs you' }).click();
  await expect(getWhyLine(page)).toContainText('Antigravity is asking for your permission.');
  await expect(getScreen(page, 'executor')).toContainText('Yes');
  await getButton(page, 'Go to terminal').click();
  await expect(getPane(page, 'executor').getByRole('textbox')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page).toHaveTitle('Second · Tandem');

  await chooseMenuItem('Pause deliveries');
  await chooseMenuItem('Message Codex');
  await page.keyboard.type('Mind the docs');
  await getButton(page, 'Send').click();
  await getButton(page, 'Deliveries: 1 waiting').click();
  await expect(page.getByRole('dialog')).toContainText('Deliveries are paused.');
  await expectAccessible(page);
  expect(tandem.scripted.listPrompts({ slot: 'planner' })).toEqual([]);

  await getButton(page, 'Resume deliveries').click();
  await expect.poll(() => tandem.scripted.listPrompts({ task: second.id, slot: 'planner' })).toEqual(['Mind the docs']);
});
