import { getButton, expect, openPanel, test } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { writeFiles } from '../support/temp-directory.ts';

test('a cancelled round shows what its executor wrote afterwards', async ({ page, tandem, open }) => {
  tandem.scripted.setBehaviour('executor', { holdTurns: true });
  const task = await createReviewFixture(tandem);
  await task.dispatch();
  await tandem.api('roundCancel', { id: task.id, round: 'round-1' });
  await task.getEvidence();
  writeFiles(task.cwd, { 'late.txt': 'written on\n' });

  await open(`/tasks/${task.id}`);
  const panel = await openPanel(page, 'Rounds');
  await expect(panel).toContainText('1 file changed after the cancellation.');
  await getButton(panel, 'Show those edits').click();
  await expect(panel.locator('[data-line]', { hasText: 'written on' })).toBeVisible();
});
