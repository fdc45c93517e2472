import { getButton, expect, openPanel, test } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { writeFiles } from '../support/temp-directory.ts';

const source = 'function a() {\n  return null;\n}\nfunction b() {\n  return null;\n}\n';

test('an unsaved edit survives scrolling and a reload, and Send sends it', async ({ page, tandem, open }) => {
  const task = await createReviewFixture(tandem);
  writeFiles(task.cwd, { 'a.ts': source, 'z.txt': `${'line\n'.repeat(2000)}` });
  await tandem.runCliJson('task', 'comment', task.id, 'a.ts:2', 'Old text.');
  await open(`/tasks/${task.id}`);
  const panel = await openPanel(page, 'Changes');
  const editor = panel.getByRole('article').getByRole('textbox');
  const scrollTo = (top: number) => panel.locator('.review-code').evaluate((view, y) => view.scrollTo(0, y), top);

  await getButton(panel, 'Edit comment').click();
  await editor.fill('New text.');
  await scrollTo(20_000);
  await expect(editor).toHaveCount(0);
  await scrollTo(0);
  await expect(editor).toHaveValue('New text.');
  await page.reload();
  await expect(editor).toHaveValue('New text.');

  await getButton(panel, 'Review and send').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByRole('textbox').fill('Newest text.');
  await expect(dialog.locator('pre')).toContainText('Newest text.');
  const message = await dialog.locator('pre').textContent();
  await getButton(page, 'Send to Codex').click();
  await expect.poll(task.listPlannerPrompts).toEqual([message]);
  await expect(panel).not.toContainText('unsent');
});

test('a reload keeps a new comment, and an edit whose comment was deleted elsewhere', async ({
  page,
  tandem,
  open,
}) => {
  const task = await createReviewFixture(tandem);
  writeFiles(task.cwd, { 'a.ts': source + '// A line that makes the patch long.\n'.repeat(4000) });
  await tandem.runCliJson('task', 'comment', task.id, 'a.ts:2', 'Old text.');
  await open(`/tasks/${task.id}`);
  const panel = await openPanel(page, 'Changes');

  await getButton(panel, 'Edit comment').click();
  await panel.getByRole('article').getByRole('textbox').fill('Edited text.');
  await getButton(panel, 'Comment on a.ts').click();
  await page.keyboard.type('Draft text.');
  await tandem.runCliJson('task', 'comments', task.id, '--drop', '1');
  await page.reload();

  await getButton(panel, 'Add comment').click();
  await getButton(panel, 'Review and send').click();
  await expect(page.getByRole('dialog').getByRole('article')).toHaveCount(2);
  await getButton(page, 'Send to Codex').click();
  await expect
    .poll(() => task.listPlannerPrompts().join())
    .toMatch(/function a\(\).*Draft text\..*a\.ts:2.*Edited text\./s);
});

test('the diff shows invisible changes, and keeps a comment at its edited line', async ({ page, tandem, open }) => {
  const task = await createReviewFixture(tandem);
  writeFiles(task.cwd, { 'a.ts': source, 'README.md': '# Sample\r\n', 'menu.txt': Buffer.from('caf\xe9\n', 'latin1') });
  await tandem.runCliJson('task', 'comment', task.id, 'a.ts:2', 'Throw instead.');
  await open(`/tasks/${task.id}`);
  const panel = await openPanel(page, 'Changes');
  await expect(panel.locator('[data-line]', { hasText: '# Sample<CR>' })).toBeVisible();
  await expect(panel.locator('[data-line]', { hasText: 'caf<0xE9>' })).toBeVisible();

  writeFiles(task.cwd, { 'a.ts': source.replace('null', '1') });
  await expect(panel.getByRole('article')).toContainText(/a\.ts:2.*Lines changed since.*Throw instead\./s);
  await expect(panel.getByRole('article')).toBeVisible();
});
