import { appendFileSync } from 'node:fs';
import { expect, expectAccessible, getButton, getPane, openPanel, test, typeLine } from '../support/browser.ts';

test('usage appears live for the slot, the round and the Task, and on its own page with the quota', async ({
  page,
  tandem,
  open,
}) => {
  tandem.scripted.setBehaviour('executor', { holdTurns: true });
  const { id, conversation } = await tandem.createReadyTask({ title: 'Rate limit the login route' });
  await tandem.scripted.getAgent(id, 'planner').call('dispatch', { instruction: 'Add the limit.' });
  await open(`/tasks/${id}`);
  const panel = await openPanel(page, 'Rounds');
  await expect(panel).toContainText('Add the limit.');
  await expect(page.getByText(/tokens/)).toHaveCount(0);

  const createWindow = (used_percent: number, window_minutes: number) => ({
    used_percent,
    window_minutes,
    resets_at: Math.round(Date.now() / 1000) + 30 * window_minutes,
  });
  const usage = { input_tokens: 301_200, cached_input_tokens: 250_000, output_tokens: 8800 };
  const rate_limits = { primary: createWindow(62, 300), secondary: createWindow(91, 10_080) };
  for (const record of [
    { type: 'token_usage_record', payload: { response_id: 'response-1', usage } },
    { type: 'event_msg', payload: { type: 'token_count', rate_limits } },
  ]) {
    const line = JSON.stringify({ timestamp: new Date().toISOString(), ...record });
    appendFileSync(tandem.scripted.findRolloutFile(conversation.id!), `${line}\n`);
  }
  await typeLine(page, 'planner', 'Hello');

  await expect(getPane(page, 'planner')).toContainText('310K tokens');
  await expect(getPane(page, 'executor')).not.toContainText('tokens');
  await expect(getButton(panel, '310K tokens')).toBeVisible();
  await getButton(page.locator('.task-header'), '310K tokens').click();
  const popover = page.getByRole('dialog', { name: 'Usage of this Task' });
  await expect(popover.getByRole('row')).toContainText([
    'Agent',
    'Planner301,200250,0008,8001',
    'ExecutorNot reported',
  ]);
  await expect(popover.getByRole('listitem')).toContainText([/5 hours62% used · resets /, /7 days91% used · resets /]);

  await popover.getByRole('link', { name: 'Usage of all Tasks' }).click();
  await expect(page.getByRole('table', { name: 'Task' })).toContainText('Rate limit the login route301,200');
  await expect(page.getByRole('table', { name: 'Project' })).toContainText('shop301,200');
  await expectAccessible(page);

  const { stdout } = await tandem.runCli(['usage', '--days', '1']);
  expect(stdout).toMatch(/301,200 +250,000 +8,800 +1 +codex\n[^]*codex +5 hours +62% /);
  expect(await tandem.runCliJson('usage', '--days', '1.5')).toMatchObject({ error: { code: 'INVALID_INPUT' } });
});
