import { expect, expectAccessible, getButton, openPanel, test } from '../support/browser.ts';
import { addRemote, startGitHub } from '../support/github.ts';
import { writeFiles } from '../support/temp-directory.ts';

test('a Task on a named branch becomes a pull request, and its data is deleted with its worktree', async ({
  page,
  tandem,
  open,
}) => {
  const github = await startGitHub();
  using _ = { [Symbol.dispose]: () => github.close() };
  addRemote(tandem.repository, 'origin', 'git@github.com:acme/shop.git');
  await tandem.api('projectOpen', { path: tandem.repository, environment: { ...tandem.env, ...github.env } });
  await open();
  const dialog = page.getByRole('dialog');

  await getButton(page, 'New task').first().click();
  await dialog.getByLabel('Work in a new Git worktree').check();
  await dialog.getByLabel('Base').selectOption('main');
  await dialog.getByLabel('Branch', { exact: true }).fill('feature/limits');
  await getButton(dialog, 'Start').click();
  const panel = await openPanel(page, 'Changes');
  const [{ id, cwd }] = (await tandem.api('workspaceTaskList', {})).items;
  writeFiles(cwd, { 'limit.ts': 'limit\n', 'scratch.txt': '' });

  await getButton(panel, 'Create pull request').click();
  await expect(dialog).toContainText(/feature\/limits to origin.*No check was run.*2 files to commit/s);
  await dialog.getByLabel('Title').fill('Add limits');
  await dialog.getByLabel('scratch.txt').uncheck();
  await expectAccessible(page);
  await getButton(dialog, 'Create pull request').click();
  const url = 'https://github.com/acme/shop/pull/1';
  await expect(dialog.getByRole('link', { name: 'Open the pull request' })).toHaveAttribute('href', url);
  expect(github.pullRequests).toMatchObject([{ title: 'Add limits', headRefName: 'feature/limits' }]);
  await page.keyboard.press('Escape');
  await expect(page.getByRole('link', { name: 'PR #1' })).toHaveAttribute('href', url);

  await tandem.api('workspaceTaskArchive', { id });
  await tandem.waitUntil(id, 'ARCHIVED');
  await getButton(page, 'Task actions').click();
  await page.getByRole('menuitem', { name: 'Delete data' }).click();
  await expect(dialog).toContainText(/stays on the branch feature\/limits.*lost for good.*scratch\.txt/s);
  await getButton(dialog, 'Remove worktree').click();
  await getButton(dialog, 'Delete data').click();
  await expect.poll(() => tandem.getTask(id).catch(({ code }) => code)).toBe('TASK_NOT_FOUND');
});
