/** The page in Chromium, on a real server of the test's own. */
import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { findChromiumOnPath } from './chromium.ts';
import { createTandem, type Tandem } from './tandem.ts';

export { expect };

/** The Chromium on PATH, or else Playwright's own, with requests to other hosts blocked. */
export const launchOptions = {
  executablePath: findChromiumOnPath(),
  args: [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-domain-reliability',
    '--no-pings',
    // With a GPU the terminals draw on a canvas, where no test can read them.
    '--disable-gpu',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  ],
};

export const phone = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };

/** Opens `path` through a new sign-in link. */
export async function signIn(page: Page, tandem: Tandem, path = '/') {
  const { url, link } = await tandem.api('linkCreate', {});
  await page.goto(new URL(path + new URL(link).hash, url).href);
  await expect(page.locator('.workspace')).toBeVisible();
}

interface Fixtures {
  /** A running Tandem with the scripted agents. `tandem.configure` changes its config.json at any time. */
  tandem: Tandem;
  /** Signs `page` in, at an address such as `/tasks/<id>`. */
  open: (path?: string) => Promise<void>;
  /** Fails the test on an uncaught error in the page, a Content Security Policy violation, or a request to another host. */
  watchPage: void;
}

export const test = base.extend<Fixtures>({
  tandem: async ({}, use) => {
    const tandem = createTandem();
    try {
      await use(await tandem.start());
    } finally {
      await tandem.dispose();
    }
  },

  open: async ({ page, tandem }, use) => use((path) => signIn(page, tandem, path)),

  watchPage: [
    async ({ context }, use) => {
      const errors: string[] = [];
      context.on('weberror', (error) => errors.push(String(error.error().stack)));
      context.on('console', (line) => line.text().includes('Content Security Policy') && errors.push(line.text()));
      context.on('request', (request) => {
        if (!/^(blob:)?https?:\/\/(127\.0\.0\.1|localhost):/.test(request.url())) errors.push(request.url());
      });
      await use();
      expect(errors).toEqual([]);
    },
    { auto: true },
  ],
});

/** The Task's state in the header, such as "Ready". */
export const getStateBadge = (page: Page) => page.getByRole('status', { name: 'State', exact: true });

/** The line under the header that says what the Task waits for. */
export const getWhyLine = (page: Page) => page.locator('.why-line');

export const getButton = (parent: Pick<Page, 'getByRole'>, name: string) =>
  parent.getByRole('button', { name, exact: true });

/** The pane of a slot that is shown: `planner`, `executor`, `terminal 1` or `terminal 2`. */
export const getPane = (page: Page, slot: string) => page.getByRole('region', { name: new RegExp(` · ${slot}$`) });

/** The rows of a slot's terminal. */
export const getScreen = (page: Page, slot: string) => getPane(page, slot).locator('.xterm-rows');

/** Clicks into a terminal and types. Enter follows once the text shows, as it does for a person. */
export async function typeLine(page: Page, slot: string, text: string) {
  await expect(getScreen(page, slot)).toContainText(/\S/);
  await getPane(page, slot).locator('.xterm-screen').click();
  await page.keyboard.type(text);
  await expect(getScreen(page, slot)).toContainText(text);
  await page.keyboard.press('Enter');
}

export async function openPanel(page: Page, tab: 'Rounds' | 'Changes' | 'Timeline' | 'Inspector') {
  const toggle = getButton(page, 'Side panel');
  if ((await toggle.getAttribute('aria-pressed')) === 'false') await toggle.click();
  await page.getByRole('tab', { name: tab, exact: true }).click();
  return page.getByRole('tabpanel', { name: tab, exact: true });
}

/** Runs axe on the current page, in the light theme and in the dark. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    // A terminal's colours are its program's. The second run needs only the rule that a theme can change.
    const axe = new AxeBuilder({ page }).setLegacyMode().exclude('.xterm-rows');
    const { violations } = await (colorScheme === 'dark' ? axe : axe.withRules('color-contrast')).analyze();
    const serious = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    expect.soft(serious, `axe, ${colorScheme} theme`).toEqual([]);
  }
}
