import { renameSync } from 'node:fs';
import {
  getButton,
  expect,
  expectAccessible,
  getPane,
  getScreen,
  getStateBadge,
  test,
  getWhyLine,
} from '../support/browser.ts';

test('an executor that dies keeps its last screen, is recovered and swapped, and Codex is told on request', async ({
  page,
  tandem,
  open,
}) => {
  const { id, slots } = await tandem.createReadyTask();
  await open(`/tasks/${id}`);
  await tandem.scripted.getAgent(id, 'planner').call('dispatch', { instruction: 'Tidy the imports' });
  await tandem.waitUntil(id, ({ round }) => round?.delivery === 'submitted');

  await tandem.scripted.getAgent(id, 'executor').exit(3);
  await expect(getStateBadge(page)).toHaveText('Partial');
  await expect(getPane(page, 'executor')).toContainText('ended with code 3');
  await expect(getScreen(page, 'executor')).toContainText('Tidy the imports');
  await expectAccessible(page);

  await getButton(page, 'Recover executor').click();
  await expect(getStateBadge(page)).toHaveText('Ready');
  await expect(getWhyLine(page)).toContainText('The executor ended in the middle of round-1.');
  const notifications = tandem.scripted.listPrompts({ slot: 'planner' }).length;
  await getButton(page, 'Tell Codex').click();
  await expect
    .poll(() => tandem.scripted.listPrompts({ slot: 'planner' }).slice(notifications))
    .toEqual([expect.stringContaining('round-1')]);

  await getButton(page, 'Replace executor').click();
  await page.getByLabel('Executor', { exact: true }).selectOption('codex');
  await expect(page.getByText('Codex runs its commands in a sandbox.')).toBeVisible();
  await getButton(page, 'Replace').click();
  await expect(getPane(page, 'executor')).toContainText('Codex · executor · idle');
  expect((await tandem.getTask(id)).slots.planner!.pid).toBe(slots.planner!.pid);
});

test('Reopen asks for a UUID when there is none, and gives the reason when the record is gone', async ({
  page,
  tandem,
  open,
}) => {
  tandem.scripted.setBehaviour('planner#1', { startup: ['trust'] });
  const { id } = await tandem.createTask();
  await open(`/tasks/${id}`);
  await expect(getWhyLine(page)).toContainText('Codex is asking whether to trust this folder.');
  async function closeAndReopen() {
    await getButton(page, 'Close Task').click();
    await getButton(page, 'Close').click();
    await expect(getStateBadge(page)).toHaveText('Closed');
    await getButton(page, 'Reopen').click();
  }

  await closeAndReopen();
  const field = page.getByLabel('Conversation UUID');
  await field.fill(tandem.scripted.createConversation({ cwd: tandem.homeDirectory }));
  await field.press('Enter');
  await expect(page.getByRole('alert')).toContainText(`belongs to ${tandem.homeDirectory}`);
  await expectAccessible(page);

  const conversation = tandem.scripted.createConversation({ cwd: tandem.repository });
  await field.fill(` ${conversation.toUpperCase()} `);
  await getButton(page, 'Resume Conversation').click();
  await expect(getStateBadge(page)).toHaveText('Ready');
  await expect(getButton(page, 'Conversation saved')).toBeVisible();

  const record = tandem.scripted.findRolloutFile(conversation);
  renameSync(record, `${tandem.rootDirectory}/record`);
  await closeAndReopen();
  await expect(page.getByRole('alert')).toContainText('no record');
  await expect(field).toHaveValue(conversation);

  renameSync(`${tandem.rootDirectory}/record`, record);
  await getButton(page, 'Resume Conversation').click();
  await expect(getStateBadge(page)).toHaveText('Ready');
});

test('a conflict has two ways out: back to the saved Conversation, or on in a new Task', async ({
  page,
  tandem,
  open,
}) => {
  const { id, conversation } = await tandem.createReadyTask();
  await open(`/tasks/${id}`);
  async function switchConversation() {
    const planner = tandem.scripted.getAgent(id, 'planner');
    const other = await planner.newConversation();
    await planner.submit('Something else');
    await expect(getButton(page, 'Conversation conflict')).toBeVisible();
    return other;
  }

  await switchConversation();
  await expect(getButton(page, 'Reopen')).toBeHidden();
  await getButton(page, 'Return to saved conversation').click();
  await expect(getStateBadge(page)).toHaveText('Ready');
  expect((await tandem.waitUntilIdle(id)).conversation.id).toBe(conversation.id);

  const other = await switchConversation();
  await getButton(page, 'Continue in a new Task').click();
  await expect(page).not.toHaveURL(new RegExp(id));
  await getButton(page, 'Conversation saved').click();
  await expect(page.getByRole('dialog')).toContainText(`codex resume ${other}`);
  expect((await tandem.getTask(id)).state).toBe('CLOSED');
});

test('after everything was killed, as by a reboot, one click reopens every Task that was open', async ({
  page,
  tandem,
  open,
}) => {
  const tasks = await Promise.all([tandem.createReadyTask(), tandem.createReadyTask()]);
  await open(`/tasks/${tasks[0].id}`);
  const { host } = await tandem.api('serverGet', {});

  await tandem.kill();
  process.kill(host.pid!, 'SIGKILL');
  await tandem.start();

  await expect(page.getByText('2 open Tasks have lost their terminals.')).toBeVisible();
  await getButton(page, 'Reopen all').click();
  await expect(getStateBadge(page)).toHaveText('Ready');
  for (const { id, conversation } of tasks)
    expect((await tandem.waitUntilIdle(id)).conversation.id).toBe(conversation.id);
  await expect(getScreen(page, 'planner')).toContainText('Ask Codex');
});
