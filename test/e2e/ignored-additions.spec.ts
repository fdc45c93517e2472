import { expect, getButton, openPanel, test } from '../support/browser.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';

test('Commit asks before it adds a file that was ignored', async ({ page, tandem, open }) => {
  writeFiles(tandem.repository, { '.gitignore': '.env\n' });
  runGit(tandem.repository, 'add', '--all');
  runGit(tandem.repository, 'commit', '--message=Ignore .env');
  const { id, cwd } = await tandem.createTask({ custom: ['cat', 'cat'], worktree: true });
  writeFiles(cwd, { '.gitignore': 'dist\n', '.env': 'KEY=1\n' });
  await open(`/tasks/${id}`);
  await getButton(await openPanel(page, 'Changes'), 'Commit').click();
  const dialog = page.getByRole('dialog');

  await expect(dialog).toContainText('.env');
  await expect(getButton(dialog, 'Commit')).toBeDisabled();
  await dialog.getByLabel('Add these files').check();
  await getButton(dialog, 'Commit').click();
  await expect.poll(() => runGit(cwd, 'ls-tree', '--name-only', 'HEAD')).toContain('.env');
});
