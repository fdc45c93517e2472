import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { getButton, expect, expectAccessible, openPanel, phone, test } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';

const code = 'export const limit = 5;\nexport const window = 60;\nexport const name = "<b>login</b>";\n';
const getDiffLine = (panel, text) => panel.locator('[data-line]', { hasText: text });

test('a round shows its report, check and diff together, and takes the verdict of the user', async ({
  page,
  tandem,
  open,
  context,
}) => {
  const task = await createReviewFixture(tandem);
  await open(`/projects/${(await tandem.getTask(task.id)).projectId}/settings`);
  const settings = page.getByRole('region', { name: 'Check, setup and run' });
  await settings.getByLabel('Check command').fill('echo "2 tests failed"; exit 1');
  await settings.getByLabel("Run the check in the planner's sandbox").uncheck();
  await getButton(settings, 'Save').click();
  await expect(page.getByText('Saved', { exact: true })).toBeVisible();

  await open(`/tasks/${task.id}`);
  const panel = await openPanel(page, 'Rounds');
  await expect(panel).toContainText('No rounds yet');
  await task.dispatch('Add a limit.');
  await expect(panel).toContainText('No file has changed yet.');
  writeFiles(task.cwd, { 'src/限流 [id].ts': code });
  await expect(getDiffLine(panel, '<b>login</b>')).toBeVisible();
  await task.report('All tests pass.');
  await expect(panel).toContainText(/Add a limit\..*All tests pass\..*Check failed.*2 tests failed/s);
  await expect(getDiffLine(panel, 'limit = 5').locator('span[style]').nth(1), 'highlighted').toBeVisible();

  writeFiles(task.cwd, { 'late.txt': 'after the report\n' });
  await expect(panel).toContainText('1 file changed after the report.');
  await expectAccessible(page);
  await getButton(panel, 'Show those edits').click();
  await expect(getDiffLine(panel, 'after the report')).toBeVisible();

  await getButton(panel, 'Request changes').click();
  await page.keyboard.type('Fix the tests.');
  await page.keyboard.press('Control+Enter');
  await expect(panel).toContainText(/Changes requested.*Fix the tests\./s);
  await expect.poll(() => task.listPlannerPrompts().at(-1)).toContain('The user asked for changes to round-1');

  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await getButton(panel, 'Markdown for a pull request').click();
  await getButton(page, 'Copy').click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain('## Round 1: changes requested');

  renameSync(join(task.cwd, '.git'), join(task.cwd, '.away'));
  await task.dispatch('Try again.');
  await panel.getByRole('button', { name: /Round 2/ }).click();
  await expect(panel).toContainText('The working tree could not be captured');
});

test('comments made with the mouse and the keyboard survive a reload, and go to Codex as one message', async ({
  page,
  tandem,
  open,
}) => {
  const task = await createReviewFixture(tandem);
  await open(`/tasks/${task.id}`);
  const panel = await openPanel(page, 'Changes');
  await expect(panel).toContainText('No changes');
  writeFiles(task.cwd, { 'limit.ts': code, 'README.md': '# Limits\n', 'logo.png': Buffer.from([0]) });
  await expect(panel.getByRole('list', { name: 'Changed files' })).toContainText(
    /README.md.*limit.ts.*logo.png.*Binary/,
  );

  await getButton(panel, 'Show side by side').click();
  const getLineTop = async (text) => (await getDiffLine(panel, text).boundingBox())?.y;
  await expect.poll(async () => (await getLineTop('# Sample')) - (await getLineTop('# Limits'))).toBe(0);

  await panel.locator('[data-column-number="3"]').click();
  await page.keyboard.type('Escape this.');
  await openPanel(page, 'Timeline');
  await openPanel(page, 'Changes');
  await getButton(panel, 'Add comment').click();
  await expect(panel).toContainText('1 unsent comment');

  await getButton(panel, 'Comment on limit.ts').press('Enter');
  await page.keyboard.type('Name the units.');
  await panel.getByLabel('To line').fill('9');
  await expect(getButton(panel, 'Add comment')).toBeDisabled();
  await panel.getByLabel('To line').fill('2');
  await page.keyboard.press('Control+Enter');
  await expect(panel).toContainText('2 unsent comments');

  await page.reload();
  await expect(panel.getByRole('article')).toHaveCount(2);
  writeFiles(task.cwd, { 'limit.ts': code.replace('login', 'signup') });
  await expect(panel).toContainText('1 outdated');

  await getButton(panel, 'Review and send').click();
  const message = await page.getByRole('dialog').locator('pre').textContent();
  expect(message).toMatch(/limit.ts:3 \(these lines have changed since\).*login.*Escape this\..*limit.ts:1-2/s);
  await expectAccessible(page);
  expect(task.listPlannerPrompts()).toEqual([]);
  await getButton(page, 'Send to Codex').click();
  await expect.poll(task.listPlannerPrompts).toEqual([message]);
  await expect(panel).not.toContainText('unsent');
});

test('a comment whose saving ends after a switch of tab does not come back as a draft', async ({
  page,
  tandem,
  open,
}) => {
  const task = await createReviewFixture(tandem);
  writeFiles(task.cwd, { 'limit.ts': code });
  await open(`/tasks/${task.id}`);
  const panel = await openPanel(page, 'Changes');
  await getButton(panel, 'Comment on limit.ts').click();
  await page.keyboard.type('Name the units.');

  const held = [];
  await page.route('**/comments', (route) =>
    route.request().method() === 'POST' ? held.push(route) : route.continue(),
  );
  await getButton(panel, 'Add comment').click();
  await expect.poll(() => held.length).toBe(1);
  await openPanel(page, 'Timeline');
  await held[0].continue();

  await openPanel(page, 'Changes');
  await expect(panel).toContainText('1 unsent comment');
});

test.describe('on a phone', () => {
  test.use(phone);

  test('a worktree is committed, merged and removed', async ({ page, tandem, open }) => {
    const { id, cwd } = await tandem.createTask({ title: 'Add limits', custom: ['cat', 'cat'], worktree: true });
    writeFiles(cwd, { 'limit.ts': code, '.gitignore': '.env\n', '.env': 'KEY=1\n' });
    await open(`/tasks/${id}`);
    const panel = await openPanel(page, 'Changes');
    const dialog = page.getByRole('dialog');

    await getButton(panel, 'Commit').click();
    await getButton(dialog, 'Commit').click();
    await expect(panel).toContainText('1 commit to merge');
    expect(await panel.evaluate((element) => element.scrollWidth <= innerWidth)).toBe(true);

    writeFiles(tandem.repository, { 'README.md': 'Not committed.\n' });
    await getButton(panel, 'Merge').click();
    await getButton(dialog, 'Merge').click();
    await expect(dialog).toContainText('uncommitted changes in README.md');
    runGit(tandem.repository, 'restore', '.');
    await getButton(dialog, 'Merge').click();
    await expect(panel).toContainText('No changes');
    expect(existsSync(join(tandem.repository, 'limit.ts'))).toBe(true);

    await tandem.api('workspaceTaskClose', { id });
    await getButton(panel, 'Remove worktree').click();
    await expect(dialog).toContainText(/lost for good.*\.env/s);
    await getButton(dialog, 'Remove worktree').click();
    await expect(panel).toContainText('The worktree was removed.');
    expect(existsSync(cwd)).toBe(false);
  });
});
