/**
 * The page: its JavaScript size, a cold load, and a Task switch. Times are measured in the browser, up to the rendered
 * frame.
 */
import { setTimeout as pause } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { chromium, type Page } from '@playwright/test';
import { launchOptions } from '../support/browser.ts';
import { createTandem } from '../support/tandem.ts';
import { computeMedian, type Section } from './section.ts';

/** More Tasks than the page keeps attached, so that cycling through them always reattaches. */
const TASK_COUNT = 7;

/** The typical time that a mouse hovers over a row before a click. */
const HOVER_MS = 250;

/** Chromium uses both cores for over 500 ms to render a new window's toolbar. */
const WINDOW_OPENING_MS = 1000;

/** Returns a page script that resolves with the time of the frame after the one that shows `text` in both terminals. */
const createWaitScript = (text: string) => `new Promise((resolve) => {
  const checkScreens = () => {
    const screens = [...document.querySelectorAll('.slot[data-shown="true"] .xterm-rows')];
    const shown = screens.length === 2 && screens.every((screen) => screen.textContent.includes('${text}'));
    requestAnimationFrame(shown ? () => resolve(performance.now()) : checkScreens);
  };
  checkScreens();
})`;

const measureTaskSwitch = (page: Page, id: string, text: string) =>
  page.evaluate<number>(`(async () => {
    const start = performance.now();
    document.querySelector('nav a[href="/tasks/${id}"]').click();
    return (await ${createWaitScript(text)}) - start;
  })()`);

export const measurePage: Section = async ({ quick }) => {
  const repeatCount = quick ? 2 : 12;
  const tandem = await createTandem().start();
  const browser = await chromium.launch(launchOptions);

  try {
    const ids: string[] = [];
    for (let index = 0; index < TASK_COUNT; index++) {
      const command = `sh -c 'seq -f "line %g of some earlier output" 1000; echo end-${index}; cat'`;
      ids.push((await tandem.createTask({ custom: [command, command] })).id);
      await tandem.waitUntil(ids[index], 'READY');
    }

    const loadTimes: number[] = [];
    let scripts: Promise<Buffer>[] = [];
    let tab!: Page;
    for (let run = 0; run < repeatCount; run++) {
      await tab?.context().close();
      tab = await (await browser.newContext({ viewport: { width: 1440, height: 900 } })).newPage();
      await pause(WINDOW_OPENING_MS);
      scripts = [];
      tab.on('response', (response) => response.url().endsWith('.js') && scripts.push(response.body()));
      await tab.addInitScript(`window.shown = ${createWaitScript('end-0')}`);
      await tab.goto((await tandem.api('linkCreate', { task: ids[0] })).link);
      loadTimes.push(await tab.evaluate<number>('window.shown'));
      await Promise.all(scripts);
    }
    const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);

    async function measureSwitchCycle(taskCount: number, hoversFirst = false) {
      const times: number[] = [];
      for (let step = 1; step <= taskCount + repeatCount; step++) {
        await tab.evaluate('new Promise(requestIdleCallback)');
        if (hoversFirst) await tab.hover(`nav a[href="/tasks/${ids[step % taskCount]}"]`).then(() => pause(HOVER_MS));
        times.push(await measureTaskSwitch(tab, ids[step % taskCount], `end-${step % taskCount}`));
      }
      await measureTaskSwitch(tab, ids[0], 'end-0');
      return computeMedian(times.slice(taskCount));
    }

    return [
      { name: 'JavaScript of the first view, gzipped', unit: 'kB', value: bytes / 1000, target: { atMost: 350 } },
      {
        name: 'Cold load to two drawn terminals',
        unit: 'ms',
        value: computeMedian(loadTimes),
        target: { atMost: 700 },
      },
      {
        name: 'Switch to a Task shown lately',
        unit: 'ms',
        value: await measureSwitchCycle(2),
        target: { atMost: 100 },
      },
      {
        name: 'Switch to another Task',
        unit: 'ms',
        value: await measureSwitchCycle(TASK_COUNT),
        target: { atMost: 100 },
      },
      {
        name: 'Switch to another Task, by mouse',
        unit: 'ms',
        value: await measureSwitchCycle(TASK_COUNT, true),
        target: { atMost: 100 },
      },
    ];
  } finally {
    await browser.close();
    await tandem.dispose();
  }
};
