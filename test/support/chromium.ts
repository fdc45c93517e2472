import which from 'which';

export const findChromiumOnPath = () =>
  ['chromium', 'chromium-browser', 'google-chrome'].map((name) => which.sync(name, { nothrow: true })).find(Boolean) ??
  undefined;

/** Chromium without the browser UI, which takes about a second of CPU time to load for each new context. */
export const findHeadlessShellOnPath = () => which.sync('chromium-headless-shell', { nothrow: true }) ?? undefined;
