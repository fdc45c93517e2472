import { readFileSync } from 'node:fs';
import {
  getButton,
  expect,
  expectAccessible,
  openPanel,
  getPane,
  phone,
  getScreen,
  getStateBadge,
  test,
  getWhyLine,
} from '../support/browser.ts';

const getInspector = (page) => page.getByRole('tabpanel', { name: 'Inspector', exact: true });
const getTab = (page, name) => getInspector(page).getByRole('tab', { name, exact: true });
const getActorButton = (page, name) => page.getByRole('navigation', { name: 'Actors' }).getByRole('button', { name });
const getChart = (page) => page.getByRole('group', { name: /^Chart of/ });
const getStateButton = (page, path) => getButton(getChart(page), new RegExp(`^${RegExp.escape(path)}( |$)`));
const getLogEntries = (page) => page.getByRole('listbox', { name: 'Log' }).getByRole('option');
const getHighlightedCaptions = (page) => getChart(page).locator('.chart-caption[data-light="taken"]');

/** Expects `cause`, `remedy` and `evidence` in the viewport after one click, without scrolling. */
async function expectWithinOneClick(page, { cause, remedy, evidence }) {
  await getWhyLine(page).getByRole('button', { name: cause }).click();
  const blocker = getInspector(page)
    .getByRole('list', { name: 'What the Task waits for' })
    .getByRole('listitem')
    .first();

  await expect(blocker.getByText(cause)).toBeInViewport();
  await expect(getButton(blocker, remedy)).toBeInViewport();
  for (const text of evidence) await expect(getInspector(page).getByText(text).first()).toBeInViewport();
  return getButton(blocker, remedy);
}

test.describe('one click shows the cause and the remedy of', () => {
  test('a trust screen', async ({ page, tandem, open }) => {
    tandem.scripted.setBehaviour('planner', { startup: ['trust'] });
    await open(`/tasks/${(await tandem.createTask()).id}`);

    const remedy = await expectWithinOneClick(page, {
      cause: 'Codex is asking whether to trust this folder.',
      remedy: 'Go to terminal',
      evidence: ['Tandem reads this screen as: trust question.', 'Screen: trust question'],
    });
    await expect(getInspector(page).locator('mark').first()).toContainText(/trust/i);

    await expect(getScreen(page, 'planner')).toContainText('Trust and continue');
    await remedy.click();
    await expect(getPane(page, 'planner').locator('.xterm-helper-textarea')).toBeFocused();
    await page.keyboard.press('Enter');
    await expect(getInspector(page).getByText('The Task is ready.')).toBeVisible();
  });

  test('a login screen', async ({ page, tandem, open }) => {
    tandem.scripted.setBehaviour('executor', { startup: ['login'] });
    await open(`/tasks/${(await tandem.createTask()).id}`);

    await expectWithinOneClick(page, {
      cause: 'Antigravity is asking you to sign in.',
      remedy: 'Go to terminal',
      evidence: ['Tandem reads this screen as: sign-in.', 'Answer it in the terminal'],
    });
  });

  test('a crash at launch', async ({ page, tandem, open }) => {
    tandem.scripted.setBehaviour('executor#1', { crash: { code: 3, output: 'No licence was found' } });
    await open(`/tasks/${(await tandem.createTask()).id}`);

    const remedy = await expectWithinOneClick(page, {
      cause: 'Antigravity, the executor, is not running.',
      remedy: 'Recover executor',
      evidence: ['It ended with exit code 3.', 'No licence was found'],
    });
    await remedy.click();
    await expect(getStateBadge(page)).toHaveText('Ready');
  });

  test('an unknown screen', async ({ page, tandem, open }) => {
    tandem.configure({ startupSeconds: 1 });
    tandem.scripted.setBehaviour('executor', { unknownPrompt: true });
    const { id } = await tandem.createTask();
    await tandem.waitUntil(id, ({ slots }) => slots.planner.state === 'READY');
    await tandem.scripted.getAgent(id, 'executor').say('Hello');
    await open(`/tasks/${id}`);

    const remedy = await expectWithinOneClick(page, {
      cause: 'Antigravity shows a screen that Tandem does not recognise.',
      remedy: 'Mark ready',
      evidence: [/None of its \d+ rules matches this screen/, 'Your turn:'],
    });
    await expect(getInspector(page).getByRole('img', { name: 'Does not match' }).first()).toBeInViewport();
    await expect(getButton(getInspector(page), 'Continue startup')).toBeInViewport();

    await remedy.click();
    await expect(getStateBadge(page)).toHaveText('Ready');
    await expect(getInspector(page).getByText('Marked ready')).toBeAttached();
  });

  test('a locked Conversation', async ({ page, tandem, open }) => {
    const conversation = tandem.scripted.createConversation({ cwd: tandem.repository });
    const lock = tandem.scripted.holdConversation(conversation);
    await open(`/tasks/${(await tandem.createTask({ conversation })).id}`);

    await expectWithinOneClick(page, {
      cause: 'This Conversation is open in another program.',
      remedy: 'Go to terminal',
      evidence: ['Close it there, then retry', 'Tandem reads this screen as: locked Conversation.'],
    });
    lock.release();
  });

  test('an uncertain role', async ({ page, tandem, open }) => {
    tandem.scripted.setBehaviour('executor', { showOnPaste: 'permission' });
    await open(`/tasks/${(await tandem.createTask({ executor: 'plain' })).id}`);

    await expectWithinOneClick(page, {
      cause: /Nobody knows whether .* received its role\./,
      remedy: 'Close',
      evidence: ['Close the Task, then Reopen it.', 'Typing the role', 'Role not confirmed'],
    });
  });
});

test('the charts follow the Task live, and show any entry of the log as it was', async ({ page, tandem, open }) => {
  tandem.configure({ startupSeconds: 600 });
  tandem.scripted.setBehaviour('executor', { startup: ['loading'] });
  const { id } = await tandem.createTask();
  await tandem.waitUntil(id, ({ slots, conversation }) => slots.executor.state === 'STARTING' && conversation.id);
  await open(`/tasks/${id}`);
  await getButton(await openPanel(page, 'Inspector'), 'Show in the chart')
    .first()
    .click();

  await test.step('a deadline counts down on the active state', async () => {
    await getActorButton(page, /^executor\b(?!#)/).click();
    await expect(getStateButton(page, 'live.startup.starting')).toHaveAttribute('aria-current', 'true');
    const deadline = getChart(page).getByRole('timer');
    await expect(deadline).toHaveText(/^(9:\d\d|10:00)$/);
    await expect(deadline).not.toHaveText(await deadline.textContent());
  });

  await test.step('a move is lit as it happens', async () => {
    await tandem.scripted.getAgent(id, 'executor').dismiss();
    await expect(getStateButton(page, 'live.ready')).toHaveAttribute('aria-current', 'true');
    await expect(getHighlightedCaptions(page)).toHaveText(['[startupIsFinished]']);
    await expect(getChart(page).getByRole('timer')).toHaveCount(0);
  });

  await test.step('an entry brings back its states and its context', async () => {
    await getLogEntries(page).filter({ hasText: 'session.started executor#1' }).click();
    await expect(getStateButton(page, 'live.startup.starting')).toHaveAttribute('aria-current', 'true');
    await expect(getChart(page).getByRole('timer')).toHaveText('10:00');

    await getActorButton(page, /^executor#1/).click();
    await getTab(page, 'Context').click();
    await expect(getInspector(page).locator('mark')).toHaveText([
      String((await tandem.getTask(id)).slots.executor.pid),
      '600',
    ]);

    await page.getByRole('slider').press('Home');
    await expect(getStateButton(page, 'launching')).toHaveAttribute('aria-current', 'true');
    await getButton(page, 'Live').click();
    await expect(getStateButton(page, 'running')).toHaveAttribute('aria-current', 'true');
  });

  await test.step('refusals and restarts can be picked out, and a refusal leads to its guard', async () => {
    await tandem.api('workspaceTaskRestart', { id }).catch(() => {});
    await tandem.kill();
    await tandem.start();
    await page.setViewportSize({ width: 1600, height: 900 });
    await getButton(page, 'Fill the page with this panel').click();

    await page.getByRole('combobox', { name: 'Entries to show' }).selectOption('restarts');
    await expect(getLogEntries(page)).toHaveText([/^server\.restarted/, /^restart/]);
    await page.getByRole('combobox', { name: 'Entries to show' }).selectOption('refusals');
    await expect(getLogEntries(page)).toHaveText([/Refused: RESTART_BOUND \[holdsConversation\]/]);

    await page.getByRole('listbox', { name: 'Log' }).press('ArrowDown');
    await getTab(page, 'Rules').click();
    await expect(getInspector(page).locator('tr[aria-current="true"]')).toHaveText('[holdsConversation]RESTART_BOUND');
    await expect(getInspector(page).locator('tr[aria-current="true"]')).toBeInViewport();
    await expectAccessible(page);
  });

  await test.step('the chart pans, zooms and fits, by mouse and by keys', async () => {
    const getStateBounds = () => getStateButton(page, 'lifecycle.new').boundingBox();
    await page.emulateMedia({ reducedMotion: 'reduce' });
    await getButton(page, 'Fit the whole chart').click();
    const fitted = await getStateBounds();

    await page.mouse.move(fitted.x - 40, fitted.y);
    await page.mouse.down();
    await page.mouse.move(fitted.x, fitted.y + 100);
    await page.mouse.up();
    await expect.poll(async () => (await getStateBounds()).y).toBeCloseTo(fitted.y + 100, -1);
    await page.mouse.wheel(0, -300);
    await expect.poll(async () => (await getStateBounds()).width).toBeGreaterThan(fitted.width * 1.2);

    await getChart(page).press('0');
    await expect.poll(getStateBounds).toEqual(fitted);
    await getChart(page).press('ArrowDown');
    await expect.poll(async () => (await getStateBounds()).y).toBeLessThan(fitted.y);

    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await expect(getInspector(page).getByText('Not created yet.')).toBeVisible();
  });

  await test.step('each action is a button, or names the guard that refuses it', async () => {
    await getTab(page, 'What can I do now').click();
    const getRow = (name) =>
      getInspector(page)
        .getByRole('listitem')
        .filter({ hasText: new RegExp(`^${name}`) });
    await expect(getRow('Reopen')).toContainText('[nothingIsMissing]');
    await getButton(getRow('Pause deliveries'), 'Pause deliveries').click();
    await expect(getRow('Pause deliveries')).toContainText('[isPaused]It would change nothing.');
    await expectAccessible(page);

    await getButton(getRow('Approve'), '[namesAnotherRound]').click();
    await expect(getChart(page)).toHaveAccessibleName('Chart of round');
    await expect(getInspector(page).locator('tr[aria-current="true"]')).toHaveText('[namesAnotherRound]ROUND_STALE');
  });

  await test.step('the line under the header leads back to the cause', async () => {
    await getWhyLine(page)
      .getByRole('button', { name: /^Deliveries are paused/ })
      .click();
    await expect(getTab(page, 'Why')).toHaveAttribute('aria-selected', 'true');
  });

  await test.step('the export that the page saves replays', async () => {
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: /^Export the log/ }).click(),
    ]);
    const replay = await tandem.runCli(['replay', '-'], { input: readFileSync(await download.path(), 'utf8') });
    expect(replay.stdout).toContain('to READY, as recorded');
  });
});

test.describe('on a phone, in Chinese', () => {
  test.use({ ...phone, locale: 'zh-CN' });

  test('the cause, the active state and its meaning are all in view', async ({ page, tandem, open }) => {
    tandem.scripted.setBehaviour('executor', { startup: ['trust'] });
    await open(`/tasks/${(await tandem.createTask()).id}`);
    await getWhyLine(page).getByRole('button', { name: /信任/ }).tap();
    await expect(page.getByText('Tandem 将此画面识别为：信任询问。')).toBeInViewport({ ratio: 1 });
    await expectAccessible(page);

    await getButton(page, '在状态图中查看').first().tap();
    const active = getButton(page, /^live\.startup\.awaitingInput/);
    await expect(active).toBeInViewport({ ratio: 1 });
    await active.tap();
    await expect(page.getByText('有对话框在等待用户。')).toBeInViewport();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(phone.viewport.width);
  });
});
