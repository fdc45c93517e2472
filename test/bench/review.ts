/** Capture time compared with `git status`, and the time until a diff is rendered. */
import { execFile } from 'node:child_process';
import { copyFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { chromium } from '@playwright/test';
import { captureWorkingTree } from '../../apps/server/git/capture.ts';
import { openWorkingTree } from '../../apps/server/git/working-tree.ts';
import { launchOptions, signIn } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';
import { createTandem } from '../support/tandem.ts';
import { commitFiles, generateFiles, generateSource, getFilePath } from './generated-files.ts';
import { measureLongestStall, computeMedian, measureDuration, type Row, type Section } from './section.ts';

/** Replaces the index file, as any `git add` does, so that a capture has nothing cached for it. */
function rewriteIndex(repository: string) {
  const index = join(repository, '.git/index');
  copyFileSync(index, `${index}.lock`);
  renameSync(`${index}.lock`, index);
}

/**
 * Alternates a capture with `git status`, so that both run under the same load. Each capture gets an empty store, as a
 * round's first capture does.
 */
async function measureCapture(
  name: string,
  repository: string,
  repeatCount: number,
  target?: Row['target'],
  beforeRun?: () => void,
): Promise<Row> {
  const store = `${repository}-store`;
  const [captures, statuses] = [[], []];
  for (let run = 0; run < repeatCount; run++) {
    beforeRun?.();
    statuses.push(await measureDuration(() => promisify(execFile)('git', ['status'], { cwd: repository })));
    captures.push(await measureDuration(async () => captureWorkingTree(await openWorkingTree(repository), store)));
    rmSync(store, { recursive: true });
  }
  return { name, unit: 'ms', value: computeMedian(captures), peers: { 'git status': computeMedian(statuses) }, target };
}

const UNDO_NAME = 'Undo, 50,000 files, 20 changed';

/** Alternates the request with `git status`. It includes the backup of the files and the chart's commits. */
async function measureUndo(tandem, repeatCount: number, modifyFiles: () => void): Promise<Row> {
  const fixture = await createReviewFixture(tandem);
  const { id, cwd } = fixture;
  await fixture.dispatch();
  modifyFiles();
  await fixture.report();
  await fixture.review();
  // Otherwise the planner's notice would be typed during each measurement.
  await tandem.api('workspaceTaskClose', { id });

  const [undos, statuses] = [[], []];
  for (let run = 0; run < repeatCount; run++) {
    statuses.push(await measureDuration(() => promisify(execFile)('git', ['status'], { cwd })));
    undos.push(await measureDuration(() => tandem.api('undoApply', { id })));
    await tandem.api('redoApply', { id });
  }
  const peers = { 'git status': computeMedian(statuses) };
  return { name: UNDO_NAME, unit: 'ms', value: computeMedian(undos), peers, target: { atMost: 3, of: 'git status' } };
}

/**
 * Measures from a click on the tab, in a page that has rendered no diff, to the frame after the first highlighted line.
 */
async function measureDiffRender(browser, tandem, task: string): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, locale: 'en-GB' });
  // The panel's button would open the Changes tab first, which would preload the code being measured.
  const preferences = JSON.stringify({ state: { panelOpen: true, panelTab: 'timeline' }, version: 0 });
  await page.addInitScript(`localStorage['tandem.preferences'] = '${preferences}'`);
  await signIn(page, tandem, `/tasks/${task}`);
  await pause(1000);

  const elapsed = await page.getByRole('tab', { name: 'Changes' }).evaluate(async (tab) => {
    const start = performance.now();
    tab.dispatchEvent(new MouseEvent('mousedown', { bubbles: true }));
    while (!document.querySelector('diffs-container')?.shadowRoot?.querySelector('[data-line] span[style]')) {
      await new Promise(requestAnimationFrame);
    }
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  });
  await page.close();
  return elapsed;
}

export const measureReview: Section = async ({ quick, isSelected }) => {
  const repeatCount = quick ? 3 : 15;
  const rows: Row[] = [];
  const tandem = createTandem();
  const { repository } = tandem;
  const resetRepository = () => {
    runGit(repository, 'reset', '--quiet', '--hard');
    runGit(repository, 'clean', '--quiet', '--force', '-d');
    return pause(1100).then(() => runGit(repository, 'status'));
  };
  function modifyFiles() {
    writeFiles(repository, {
      ...generateFiles(15, (index) => generateSource(50, index)),
      ...generateFiles(4, String, (n) => `new${n}`),
    });
    rmSync(join(repository, getFilePath(100)));
  }

  const browser = await chromium.launch(launchOptions);
  try {
    await commitFiles(repository, 500);
    modifyFiles();
    rows.push(await measureCapture('Capture, 500 files, 20 changed', repository, repeatCount));

    const captureTarget = { atMost: 2, of: 'git status' };
    await resetRepository();
    await commitFiles(repository, 50_000);
    rows.push(await measureCapture('Capture, 50,000 files, none changed', repository, repeatCount, captureTarget));
    modifyFiles();
    rows.push(await measureCapture('Capture, 50,000 files, 20 changed', repository, repeatCount, captureTarget));
    const rewrittenName = 'Capture, 50,000 files, 20 changed, index rewritten';
    rows.push(
      await measureCapture(rewrittenName, repository, repeatCount, captureTarget, () => rewriteIndex(repository)),
    );

    await tandem.start();
    if (isSelected(UNDO_NAME)) {
      await resetRepository();
      rows.push(await measureUndo(tandem, repeatCount, modifyFiles));
    }
    const { id } = await tandem.createTask({ custom: ['cat', 'cat'] });
    const cases = [
      { name: 'On screen, 50,000 files, a 5,000-line diff', files: 1, lines: 5000, target: { atMost: 500 } },
      { name: 'On screen, 50,000 files, 20 changed by 50 lines', files: 20, lines: 50 },
      { name: 'On screen, 50,000 files, 200 changed by 50 lines', files: 200, lines: 50 },
    ];
    for (const { name, files, lines, target } of cases.filter(({ name }) => isSelected(name))) {
      await resetRepository();
      writeFiles(
        repository,
        generateFiles(files, (index) => generateSource(lines, -index - 1)),
      );
      const times = [];
      for (let run = 0; run < (quick ? 1 : 5); run++) times.push(await measureDiffRender(browser, tandem, id));
      rows.push({ name, unit: 'ms', value: computeMedian(times), target });
    }

    const listingName = 'Listing 20,000 new files and one of 50 MB';
    if (isSelected(listingName)) {
      writeFiles(repository, {
        ...generateFiles(20_000, String, (n) => `out/${n % 100}/${n}`),
        huge: 'line\n'.repeat(1e7),
      });
      const listing = measureDuration(() => tandem.api('diffList', { id }));
      rows.push({
        name: `${listingName}: longest stall of the server`,
        unit: 'ms',
        value: await measureLongestStall(tandem, listing),
      });
      rows.push({ name: listingName, unit: 'ms', value: await listing });
    }
    return rows;
  } finally {
    await browser.close();
    await tandem.dispose();
  }
};
