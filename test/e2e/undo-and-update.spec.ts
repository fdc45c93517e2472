import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { getButton, expect, expectAccessible, openPanel, test } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { runShell } from '../support/shell-rounds.ts';

test('a round is undone after a preview, and conflicts with the base go to the pair', async ({
  page,
  tandem,
  open,
}) => {
  runShell(tandem.repository, 'seq 20 > limits.txt; seq 30 50 > old.txt; git add -A; git commit -qm Limits');
  const task = await createReviewFixture(tandem, { worktree: true });
  await task.dispatch('Add rate limits.');
  runShell(task.cwd, 'sed -i 1s/.*/round/ limits.txt; mv old.txt new.txt; echo x > added.txt');
  await task.report();
  await task.review();
  runShell(task.cwd, 'echo later >> limits.txt');
  runShell(tandem.repository, 'echo base >> limits.txt; git commit -qam Base');
  await open(`/tasks/${task.id}`);
  const dialog = page.getByRole('dialog');

  const rounds = await openPanel(page, 'Rounds');
  await getButton(rounds, 'Undo').click();
  await expect(dialog.getByRole('listitem')).toHaveText([/added.txt.*delete/, /later edits stay/, /new.txt → old.txt/]);
  await expectAccessible(page);
  await getButton(dialog, 'Undo').click();
  await expect(rounds.getByRole('button', { name: /Round 1.*Undone/ })).toBeVisible();
  await expect(getButton(rounds, 'Redo')).toBeVisible();
  expect(existsSync(join(task.cwd, 'added.txt'))).toBe(false);

  const changes = await openPanel(page, 'Changes');
  await expect(changes).toContainText(/1 commit behind \w+ · 1 file conflicts/);
  await getButton(changes, 'Update').click();
  await expect(dialog.getByRole('listitem')).toHaveText(['limits.txt']);
  await getButton(dialog, 'Ask the pair to resolve').click();
  await expect(changes).toContainText('Merge in progress');
  await expect.poll(() => task.listPlannerPrompts().at(-1)).toContain('limits.txt');
});
