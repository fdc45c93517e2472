import { expect, expectAccessible, getButton, getStateBadge, phone, test } from '../support/browser.ts';

test('a shell and the run command work below the pair, and cover it on a phone', async ({ page, tandem, open }) => {
  const { id, projectId, port } = await tandem.createReadyTask();
  await tandem.api('projectUpdate', { id: projectId, run: 'echo "serving on $PORT"; cat' });
  await open(`/tasks/${id}`);
  const panel = page.getByRole('region', { name: 'Shells' });
  const screen = panel.locator('.xterm-rows');

  await getButton(page, 'Shells').click();
  await expect(screen).toContainText(/\S/);
  await page.keyboard.type('echo "port $TANDEM_PORT"\n');
  await expect(screen).toContainText(`port ${port}`);

  await getButton(page, 'Start the run command').click();
  await expect(screen).toContainText(`serving on ${port}`);
  await expect(panel.getByRole('link')).toHaveAttribute('href', `http://localhost:${port}/`);
  await expectAccessible(page);
  await getButton(panel, 'Stop').click();
  await expect(getButton(panel, 'Start')).toBeVisible();
  await expect(page.getByRole('link', { name: `localhost:${port}` })).toHaveCount(0);

  await page.setViewportSize(phone.viewport);
  await getButton(panel, 'Shell 1').click();
  await expect(screen).toContainText(`port ${port}`);
  await getButton(panel, 'Close Shell 1').click();
  await expect(getButton(panel, 'Shell 1')).toHaveCount(0);
  await expect(getStateBadge(page)).toHaveText('Ready');
});
