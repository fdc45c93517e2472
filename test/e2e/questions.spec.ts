import { expect, expectAccessible, getButton, getWhyLine, test } from '../support/browser.ts';
import { createReadyPair } from '../support/pair.ts';

test('the user edits an instruction in place, and overrides an answer that came while they wrote', async ({
  page,
  tandem,
  open,
}) => {
  const pair = await createReadyPair(tandem, { approveRounds: true });
  const { id, planner, executor } = pair;
  await planner.call('dispatch', { instruction: 'Drop the orders table.' });
  await open(`/tasks/${id}`);

  await getButton(getWhyLine(page), 'Review instruction').click();
  const instruction = page.getByRole('textbox', { name: 'Instruction' });
  await expect(instruction).toHaveValue('Drop the orders table.');
  await instruction.clear();
  await instruction.pressSequentially('Archive the orders.');
  await expectAccessible(page);
  await getButton(page, 'Send edited').click();
  await expect.poll(() => pair.listPrompts('executor').at(-1)).toContain('Archive the orders.');

  await executor.call('ask', { round: 'round-1', question: 'Which format?' });
  await page.getByRole('textbox', { name: 'Your answer' }).fill('Parquet.');
  await planner.call('answer', { round: 'round-1', text: 'CSV.' });
  await expect(page.getByText('Yours is sent too, and overrides it.')).toBeVisible();
  await getButton(page, 'Send answer').click();
  await expect.poll(() => pair.listPrompts('executor').at(-1)).toContain('Parquet.');

  await planner.call('cancel', { round: 'round-1' });
  await pair.runAction('Pause');
  await planner.call('dispatch', { instruction: 'Export the orders.' });
  await getButton(page, 'Send').click();
  await page.getByRole('button', { name: /^Deliveries: / }).click();
  await getButton(page, 'Withdraw').click();
  await expect(page.getByRole('dialog', { name: /^Withdraw the instruction/ })).toContainText('This cancels the round');
  expect((await pair.getTask()).round.status).toBe('SENT');
  await getButton(page, 'Withdraw and cancel round').click();
  await pair.waitUntil('CANCELLED');
});
