import { join } from 'node:path';
import { getButton, expect, expectAccessible, openPanel, test } from '../support/browser.ts';
import { createRepository, writeFiles } from '../support/temp-directory.ts';
import { writeScript } from '../support/script.ts';

test('Commit asks before it runs a changed hook, and shows its output and what was left out', async ({
  page,
  tandem,
  open,
}) => {
  const { id, cwd } = await tandem.createTask({ title: 'Add limits', custom: ['cat', 'cat'], worktree: true });
  const hook = 'echo Scanning for secrets; ! git grep --cached SECRET';
  writeScript(join(tandem.repository, '.git/hooks/pre-commit'), hook);
  createRepository(join(cwd, 'service'));
  writeFiles(cwd, { 'key.txt': 'SECRET=1\n' });
  await open(`/tasks/${id}`);
  const panel = await openPanel(page, 'Changes');
  const dialog = page.getByRole('dialog');

  await getButton(panel, 'Commit').click();
  await expect(dialog).toContainText('.git/hooks/pre-commit');
  await expect(getButton(dialog, 'Commit')).toBeDisabled();
  await expectAccessible(page);
  await dialog.getByLabel('Run the changed hooks').check();
  await getButton(dialog, 'Commit').click();
  await expect(dialog.getByRole('alert')).toContainText('key.txt:SECRET=1');

  writeFiles(cwd, { 'key.txt': 'None.\n' });
  await getButton(dialog, 'Commit').click();
  await expect(dialog).toContainText(/Committed as.*service was left out.*Scanning for secrets/s);
});
