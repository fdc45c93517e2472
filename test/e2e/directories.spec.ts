import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, getButton, getPane, getStateBadge, test } from '../support/browser.ts';
import { writeFiles } from '../support/temp-directory.ts';

test('a moved Project is relocated, and a Conversation from the picker goes on in its directory', async ({
  page,
  tandem,
  open,
}) => {
  const { repository, rootDirectory } = tandem;
  writeFiles(repository, { 'packages/app/main.ts': '' });
  const conversation = tandem.scripted.createConversation({ cwd: join(repository, 'packages/app') });
  const { id, projectId } = await tandem.createReadyTask({ title: 'Fix the login' });
  await tandem.api('workspaceTaskClose', { id });
  const newPath = join(rootDirectory, 'shop-api');
  renameSync(repository, newPath);

  await open(`/projects/${projectId}`);
  await getButton(page, 'Relocate…').click();
  await page.getByRole('button', { name: 'shop-api' }).click();
  await getButton(page, 'Relocate').click();
  await expect(page.getByRole('heading', { name: 'shop-api' })).toBeVisible();

  await getButton(page.getByRole('main'), 'New task').click();
  await page.getByText('Model, effort and working directory').click();
  await page.getByLabel("Planner's model").fill('large');
  await page.getByText('Go on with an existing Conversation').click();
  const picker = page.getByRole('list', { name: 'Earlier Conversations' });
  await expect(picker.getByRole('link')).toContainText('In the Task “Fix the login”');
  await expect(page.getByLabel('Conversation UUID')).toHaveValue('');
  await picker.getByRole('button', { name: 'packages/app' }).click();
  await expect(page.getByLabel('Conversation UUID')).toHaveValue(conversation);
  await expect(page.getByLabel('Working directory')).toHaveValue('packages/app');
  await expectAccessible(page);
  await getButton(page, 'Start').click();
  await expect(getStateBadge(page)).toHaveText('Ready');
  await expect(getPane(page, 'planner')).toContainText('Codex large');
  await expect(page.getByTitle(join(newPath, 'packages/app'))).toBeVisible();

  const plainPath = join(rootDirectory, 'notes');
  const agents = [{ id: 'bot', adapter: 'generic-cli', command: 'bot', args: ['--mode', 'a b'] }];
  writeFiles(plainPath, { '.agent-bus/config.json': JSON.stringify({ version: 1, agents }) });
  await getButton(page, 'Add a Project').click();
  await page.getByLabel('Folder', { exact: true }).fill(plainPath);
  await getButton(page, 'Add Project').click();
  await page.getByLabel('Run git init in this folder').check();
  await getButton(page, 'Add Project').click();

  await getButton(page.getByRole('main'), 'Actions for notes').click();
  await page.getByRole('menuitem', { name: 'Import from coordinate-agents' }).click();
  await getButton(page, 'Import').click();
  await expect(page.getByText('bot --mode "a b"')).toBeVisible();
  expect((await tandem.api('settingsGet', {})).agents.bot).toBeUndefined();
  await getButton(page, 'Save these commands').click();
  await expect(page.getByText('The commands are saved.')).toBeVisible();
  expect((await tandem.api('settingsGet', {})).agents.bot).toMatchObject({ command: 'bot' });
});
