import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectAccessible, getButton, test } from '../support/browser.ts';
import { createReadyPair } from '../support/pair.ts';

test('a Task is taken from its first request to its result in the inbox, by keyboard', async ({
  page,
  tandem,
  open,
}) => {
  const pair = await createReadyPair(tandem, { title: 'Orders', approveRounds: true });
  const { planner, executor } = pair;
  const getRow = (section: string) => page.getByRole('region', { name: section }).getByRole('listitem');
  const expectLastPrompt = (slot: string, text: string) =>
    expect.poll(() => pair.listPrompts(slot).at(-1)).toContain(text);
  await open();

  await expect(getRow('Idle')).toContainText('Codex has no request yet.');
  await page.keyboard.press('j');
  await page.keyboard.press('r');
  await page.keyboard.type('Archive the orders.');
  await page.reload();
  await getButton(page, 'Edit draft').click();
  await page.keyboard.press('Control+Enter');
  await expectLastPrompt('planner', 'Archive the orders.');

  await planner.call('dispatch', { instruction: 'Export the orders table.' });
  await expect(getRow('Needs you')).toContainText('awaits your approval');
  await page.keyboard.press('j');
  await page.keyboard.press('a');
  await expect(page.getByRole('textbox', { name: 'Instruction' })).toBeFocused();
  await page.keyboard.type(' Keep it.');
  await expectAccessible(page);
  await page.keyboard.press('Control+Enter');
  await expectLastPrompt('executor', 'Export the orders table. Keep it.');

  await executor.call('ask', { round: 'round-1', question: 'Which format?' });
  await getButton(page, 'Answer').click();
  await page.keyboard.type('CSV.');
  await page.keyboard.press('Control+Enter');
  await expectLastPrompt('executor', 'CSV.');

  writeFileSync(join(pair.first.cwd, 'orders.csv'), 'id\n1\n');
  await pair.report();
  await expectLastPrompt('planner', 'review');
  await planner.call('finish', { round: 'round-1', title: 'Export orders', summary: 'They are in a CSV file.' });
  await expect(getRow('Finished')).toContainText(/Export orders They are in a CSV file\.1 file \+2/);
  await getButton(getRow('Finished'), 'Create pull request').click();
  await expect(page.getByRole('dialog')).toBeVisible();
});
