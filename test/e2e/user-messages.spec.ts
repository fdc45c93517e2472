import { getButton, expect, expectAccessible, openPanel, test, getWhyLine } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';

const NOTE = 'Keep the old endpoint.';

for (const [verdict, action] of [
  ['changes-requested', 'Request changes'],
  ['approved', 'Send as a message'],
]) {
  test(`a note reaches Codex when its verdict "${verdict}" comes while the user writes`, async ({
    page,
    tandem,
    open,
  }) => {
    const task = await createReviewFixture(tandem);
    await task.dispatch();
    await task.report();
    await open(`/tasks/${task.id}`);
    await getButton(await openPanel(page, 'Rounds'), 'Request changes').click();
    await page.keyboard.type(NOTE);

    await task.review(verdict, 'I ran the tests.');
    const dialog = page.getByRole('dialog');
    if (verdict === 'approved') {
      await expect(dialog).toContainText(/Planner approved round-1.*I ran the tests\./s);
      await expectAccessible(page);
    }
    await getButton(dialog, action).click();
    await expect.poll(() => task.listPlannerPrompts().at(-1)).toContain(NOTE);
  });
}

test('a message that Close withdrew is shown as withdrawn, and is offered after Reopen', async ({
  page,
  tandem,
  open,
}) => {
  const { id, listPlannerPrompts } = await createReviewFixture(tandem);
  await tandem.scripted.getAgent(id, 'planner').startTurn();
  await tandem.waitUntil(id, ({ slots }) => slots.planner.activity === 'working');
  await tandem.api('workspaceTaskSay', { id, text: NOTE });
  await tandem.api('workspaceTaskClose', { id });
  await open(`/tasks/${id}`);
  await expect(await openPanel(page, 'Timeline')).toContainText(/Message withdrawn.*Message You · Text withdrawn/s);

  await tandem.api('workspaceTaskResume', { id });
  await expect(getWhyLine(page)).toContainText('Your message was not sent');
  await expect(getButton(getWhyLine(page), 'Dismiss')).toBeVisible();
  await getButton(getWhyLine(page), 'Resend').click();
  await expect.poll(listPlannerPrompts).toEqual([NOTE]);
});
