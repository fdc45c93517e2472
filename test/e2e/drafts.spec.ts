import { expect, getButton, openPanel, test } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { writeFiles } from '../support/temp-directory.ts';

const TEXT = 'Keep the old endpoint.';

test("a verdict note outlives a reload, the planner's verdict and its tab", async ({ page, context, tandem, open }) => {
  const task = await createReviewFixture(tandem);
  await task.dispatch();
  await task.report();
  await open(`/tasks/${task.id}`);
  await getButton(await openPanel(page, 'Rounds'), 'Request changes').click();
  await page.keyboard.type(TEXT);
  await page.reload();
  await getButton(await openPanel(page, 'Rounds'), 'Request changes').click();
  await expect(page.getByRole('dialog').getByRole('textbox')).toHaveValue(TEXT);

  const url = page.url();
  await page.close();
  await task.review();
  const newPage = await context.newPage();
  await newPage.goto(url);
  await getButton(await openPanel(newPage, 'Rounds'), 'Open note').click();
  await getButton(newPage, 'Send as a message').click();

  await expect.poll(() => task.listPlannerPrompts().at(-1)).toContain(TEXT);
  await expect(getButton(newPage, 'Open note')).toHaveCount(0);
});

test('tabs share comment drafts and prompts, and a saved comment leaves no draft', async ({
  page,
  context,
  tandem,
  open,
}) => {
  const { id, cwd } = await createReviewFixture(tandem);
  writeFiles(cwd, { 'a.ts': 'one\n' });
  await open(`/tasks/${id}`);
  await getButton(await openPanel(page, 'Changes'), 'Comment on a.ts').click();
  await page.getByRole('textbox', { name: 'Comment', exact: true }).fill(TEXT);

  const otherPage = await context.newPage();
  await otherPage.goto(page.url());
  await expect(otherPage.getByRole('textbox', { name: 'Comment', exact: true })).toHaveValue(TEXT);
  await getButton(otherPage, 'Add comment').click();
  await expect(getButton(page, 'Add comment')).toHaveCount(0);

  const settingsUrl = new URL(`/projects/${(await tandem.getTask(id)).projectId}/settings`, page.url()).href;
  await otherPage.goto(settingsUrl);
  await otherPage.locator('form textarea').first().fill(TEXT);
  await otherPage.close();
  await page.goto(settingsUrl);
  await expect(page.locator('form textarea').first()).toHaveValue(TEXT);
});
