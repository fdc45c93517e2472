/** Another machine in the page, through a real sshd on loopback. */
import { readdirSync } from 'node:fs';
import {
  expect,
  expectAccessible,
  getButton,
  getPane,
  getScreen,
  getStateBadge,
  openPanel,
  test as base,
  typeLine,
} from '../support/browser.ts';
import { createRemoteMachine } from '../support/remote-machine.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { writeFiles } from '../support/temp-directory.ts';

const test = base.extend<{ remote: Awaited<ReturnType<typeof createRemoteMachine>> }>({
  remote: async ({}, use) => {
    const remote = await createRemoteMachine();
    await use(remote);
    await remote.dispose();
  },
});

const TITLE = '<img src=x> Orders';

test('a machine is added, runs a Task, is lost, comes back and is removed', async ({ page, tandem, remote, open }) => {
  const dialog = page.getByRole('dialog');
  const machines = page.getByRole('region', { name: 'Machines' });
  const inboxLink = page.locator('.inbox-link');
  const taskLink = page.getByRole('navigation').getByRole('link', { name: TITLE });
  const getRow = (section: string) => page.getByRole('region', { name: section }).getByRole('listitem');
  await open('/settings');

  await test.step('a failed login names its remedy, and the next attempt shows its progress', async () => {
    remote.sshd.changeHostKey();
    await getButton(page, 'Add a machine').click();
    await dialog.getByLabel('Name').fill('big');
    await dialog.getByLabel('SSH destination').fill(remote.sshd.destination);
    await dialog.getByLabel('SSH config file').fill(remote.sshd.sshConfig);
    await getButton(dialog, 'Add').click();
    await expect(dialog.getByRole('alert')).toContainText(/host key of big has changed.*ssh -F \S+ remote shows/);

    remote.sshd.trustHostKey();
    await getButton(dialog, 'Add').click();
    await expect(dialog.getByRole('list', { name: 'Progress' })).toContainText('Copying Tandem');
    await expect(dialog).toContainText(/big is connected.*Claude Code/);
  });

  await test.step("the directory picker lists the machine's home directory", async () => {
    writeFiles(remote.env.HOME, { 'only-there/a.txt': '' });
    await getButton(dialog, 'Add a Project there').click();
    await expect(getButton(dialog, 'only-there')).toBeVisible();
    await dialog.getByRole('textbox').fill(remote.repository);
    await page.keyboard.press('Enter');
    await expect(page.getByRole('heading', { level: 1 })).toContainText('@big');
  });

  await getButton(page.getByRole('main'), 'New task').click();
  await dialog.getByLabel('Title').fill(TITLE);
  await dialog.locator('[type=submit]').click();
  await expect(getStateBadge(page)).toHaveText('Ready');
  const [task] = (await tandem.api('workspaceTaskList', {})).items;
  expect(task.machine).toBe('big');
  const fixture = await createReviewFixture({ ...remote, createReadyTask: async () => task });

  await test.step('terminals, image paste, diffs, the inspector and the port work there', async () => {
    await typeLine(page, 'planner', 'hello over ssh');
    await expect(getScreen(page, 'planner')).toContainText('Understood.');

    await fixture.dispatch();
    writeFiles(remote.repository, { 'orders.csv': 'id\nwritten there\n' });
    await fixture.report();
    await expect((await openPanel(page, 'Changes')).getByText('written there')).toBeVisible();
    await expect(await openPanel(page, 'Inspector')).toContainText('round-1');
    await fixture.review();

    await getPane(page, 'executor')
      .locator('.xterm-helper-textarea')
      .evaluate((input) => {
        const clipboardData = new DataTransfer();
        clipboardData.items.add(new File(['png'], 'a.png', { type: 'image/png' }));
        input.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
      });
    await expect
      .poll(() => readdirSync(remote.dataDirectory, { recursive: true }))
      .toContainEqual(expect.stringMatching(/^(?!builds).*\.png$/));

    const source = `require('http').createServer((_, response) => response.end('app')).listen(process.env.TANDEM_PORT, '127.0.0.1')`;
    await tandem.api('projectUpdate', { id: task.projectId, run: `node -e "${source}"` });
    await getButton(page, 'Start the run command').click();
    const url = await page.locator('.task-header .run-link').getAttribute('href');
    expect(Number(new URL(url).port)).toBe((await tandem.getTask(task.id)).forwardedPort);
    await expect(async () => expect(await (await fetch(url)).text()).toBe('app')).toPass();
  });

  await test.step('without a link the Task is marked unreachable, with no action and no attention count', async () => {
    await inboxLink.click();
    await remote.api('workspaceTaskSetApproval', { id: task.id, enabled: true });
    await remote.waitUntilIdle(task.id);
    await remote.scripted.getAgent(task.id, 'planner').call('dispatch', { instruction: 'Export the orders.' });
    await expect(getRow('Needs you')).toContainText('awaits your approval');
    await expect(inboxLink).toHaveText('Inbox1');

    remote.sshd.cutLink();
    await expect(getRow('Unreachable')).toContainText('big is unreachable. Last contact: just now');
    await expect(getRow('Unreachable').getByRole('button')).toHaveCount(0);
    await expect(inboxLink).toHaveText('Inbox');
    await expect(page).toHaveTitle('Tandem');

    await taskLink.click();
    await expect(taskLink.getByRole('img')).toHaveAccessibleName('Unreachable');
    await expect(page.getByRole('main')).toContainText(/big is unreachable.*Last contact/);
    await expect(page.getByRole('main').getByRole('button')).toHaveText(['Reconnect now']);
    await expectAccessible(page);

    remote.sshd.restoreLink();
    await expect(getStateBadge(page)).toHaveText('Ready');
    await expect(inboxLink).toHaveText('Inbox1');
  });

  await page.getByRole('link', { name: 'Settings' }).click();
  await expect(machines).toContainText('Connected');
  await getButton(machines, 'Remove big').click();
  await getButton(dialog, 'Remove').click();
  await expect(page.getByText('Its 1 open Task keeps running there.').first()).toBeVisible();
  await expect(taskLink).toHaveCount(0);
  expect((await remote.getTask(task.id)).state).toBe('READY');
});
