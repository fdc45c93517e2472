import { expect, expectAccessible, getButton, getStateBadge, getWhyLine, test } from '../support/browser.ts';
import { createReadyPair } from '../support/pair.ts';

test('the header and the sidebar follow a Task through a usage limit to its result', async ({ page, tandem, open }) => {
  const pair = await createReadyPair(tandem, { executor: 'codex', title: 'Orders' });
  const { id, planner, executor } = pair;
  const phaseBadge = page.getByRole('status', { name: 'Phase', exact: true });
  const taskLink = page.getByRole('link', { name: /Orders/ }).first();
  await open(`/tasks/${id}`);

  await executor.behave({
    turnError: { kind: 'usageLimit', message: 'Out of quota.', resetsAt: Date.now() + 3_600_000 },
  });
  await planner.call('dispatch', { instruction: 'Add an orders table.' });
  await expect(phaseBadge).toHaveText('Usage limit');
  await expect(getStateBadge(page)).toHaveAttribute('data-tone', 'neutral');
  await expect(getWhyLine(page)).toContainText(/resets at .*\d:\d\d.*Out of quota\./);
  await expect(getButton(getWhyLine(page), 'Replace executor')).toBeVisible();
  await expectAccessible(page);

  await executor.behave({ turnError: null, holdTurns: true });
  await getButton(getWhyLine(page), 'Retry now').click();
  await expect.poll(() => pair.listPrompts('executor').at(-1)).toContain('`status`');
  await expect(getWhyLine(page)).toContainText('Codex is working on round-1.');

  await pair.report();
  await executor.finishTurn();
  await expect.poll(() => pair.listPrompts('planner')).toHaveLength(1);
  await page.getByRole('link', { name: 'Settings' }).click();
  await planner.call('finish', { round: 'round-1', title: 'Store orders', summary: 'Added a table.\nIt has tests.' });
  await expect(taskLink).toContainText('Finished');
  await taskLink.click();
  await expect(phaseBadge).toHaveText('Finished');
  await expect(taskLink).not.toContainText('Finished');
  await getWhyLine(page)
    .getByRole('button', { name: /^Store orders/ })
    .click();
  await expect(page.getByRole('dialog', { name: 'Store orders' })).toContainText('It has tests.');
});
