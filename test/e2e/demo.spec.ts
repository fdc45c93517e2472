import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  getButton,
  expect,
  openPanel,
  getPane,
  getScreen,
  getStateBadge,
  test as base,
  getWhyLine,
} from '../support/browser.ts';
import { createTandem } from '../support/tandem.ts';

/** A machine with no agent, no settings and no Project. */
const test = base.extend({
  tandem: async ({}, use) => {
    const tandem = createTandem();
    rmSync(join(tandem.dataDirectory, 'config.json'));
    await use(await tandem.start({ args: [] })).finally(() => tandem.dispose());
  },
});

test('the demo shows a trust screen, a round sent back, a split with a rejected integration, and Close and Reopen', async ({
  page,
  tandem,
}) => {
  await page.goto(tandem.link);
  await getButton(page, 'Try the demo').click();
  await expect(getWhyLine(page)).toContainText('Scripted Codex is asking whether to trust this folder');

  await expect(getScreen(page, 'planner')).toContainText('Trust and continue');
  await getPane(page, 'planner').locator('.xterm-screen').click();
  await page.keyboard.press('Enter');
  const rounds = await openPanel(page, 'Rounds');
  await expect(rounds.getByRole('img', { name: 'Changes requested' })).toBeVisible({ timeout: 90_000 });
  await expect(rounds).toContainText('Approved', { timeout: 90_000 });
  await expect(rounds).toContainText('slug.test.js');
  await expect(rounds).toContainText('keep it without a table');

  const [{ id, cwd }] = (await tandem.api('workspaceTaskList', {})).items;
  await expect(getScreen(page, 'planner')).toContainText('Both subtasks are integrated', { timeout: 90_000 });
  const { subtasks, result } = await tandem.getTask(id);
  expect(subtasks.map(({ status }) => status)).toEqual(['integrated', 'integrated']);
  expect(result.check).toBe('passed');
  const children = await Promise.all(subtasks.map((subtask) => tandem.getTask(subtask.id)));
  expect(children.map(({ round }) => round.id).sort()).toEqual(['round-1', 'round-2']);

  const before = await tandem.waitUntilIdle(id);
  await getButton(page, 'Close Task').click();
  await getButton(page, 'Close').click();
  await expect(getStateBadge(page)).toHaveText('Closed');
  await getButton(page, 'Reopen').first().click();
  await expect(getStateBadge(page)).toHaveText('Ready');
  await expect(getScreen(page, 'planner')).toContainText('Both subtasks are integrated');
  expect((await tandem.getTask(id)).conversation).toEqual(before.conversation);

  expect(execFileSync(process.execPath, ['--test'], { cwd, env: {}, encoding: 'utf8' })).toMatch(/pass 4/);
  expect(cwd.startsWith(tandem.dataDirectory)).toBe(true);
  expect(readdirSync(tandem.homeDirectory)).toEqual([]);
});
