import { defineConfig } from '@playwright/test';
import { launchOptions } from './test/support/browser.ts';
import { findHeadlessShellOnPath } from './test/support/chromium.ts';

export default defineConfig({
  testDir: 'test/e2e',
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: 'list',
  // Timeouts only end a hung test. They are generous, because no test measures speed.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    launchOptions: { ...launchOptions, executablePath: findHeadlessShellOnPath() ?? launchOptions.executablePath },
    locale: 'en-GB',
    viewport: { width: 1440, height: 900 },
    actionTimeout: 45_000,
    screenshot: 'only-on-failure',
  },
});
