/** A workspace with 50 live Tasks, and so 100 agents: idle CPU, push latency, restart and Close. */
import { setTimeout as pause } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { launchOptions, signIn } from '../support/browser.ts';
import { createTandem, type Tandem } from '../support/tandem.ts';
import { Samples, measureDuration, measureOverheadOverNode, type Row, type Section } from './section.ts';
import { subscribeToStream, isIdle } from './stream.ts';
import { canReadUsage, readCpuMilliseconds, getTandemPids } from './usage.ts';

/** V8 compacts its heap once, within 30 s after a process becomes idle. That is excluded from the idle CPU. */
const HEAP_COMPACTION_WAIT_MS = 35_000;
const IDLE_MS = 10_000;

async function measureIdleCpu(tandem: Tandem): Promise<number> {
  const pids = Object.values(await getTandemPids(tandem));
  const readTotalCpuMs = () => pids.reduce((sum, pid) => sum + readCpuMilliseconds(pid), 0);
  await pause(HEAP_COMPACTION_WAIT_MS);
  const initialCpuMs = readTotalCpuMs();
  await pause(IDLE_MS);
  return (100 * (readTotalCpuMs() - initialCpuMs)) / IDLE_MS;
}

/** Returns a page script that measures the time from a rename request until the push updates the title in the DOM. */
const createRenameScript = (id: string, token: string, title: string) => `new Promise((resolve) => {
  const start = performance.now();
  const observer = new MutationObserver(() => {
    if (!document.querySelector('nav a[href="/tasks/${id}"]').textContent.includes('${title}')) return;
    observer.disconnect();
    resolve(performance.now() - start);
  });
  observer.observe(document.body, { subtree: true, childList: true, characterData: true });
  fetch('/api/tasks/${id}', {
    method: 'PATCH',
    headers: { authorization: 'Bearer ${token}', 'content-type': 'application/json' },
    body: JSON.stringify({ title: '${title}' }),
  });
})`;

export const measureLiveTasks: Section = async ({ quick, isSelected }) => {
  const [taskCount, repeatCount] = quick ? [5, 3] : [50, 11];
  const formatRowName = (label: string) => `${label}, ${taskCount} live Tasks`;
  const samples = new Samples();
  const rows: Row[] = [];
  const tandem = await createTandem().start();
  const browser = await chromium.launch(launchOptions);

  try {
    const waitUntil = await subscribeToStream(tandem);
    const ids: string[] = [];
    while (ids.length < taskCount) ids.push((await waitUntil((await tandem.createTask()).id, isIdle)).id);

    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await signIn(page, tandem, `/tasks/${ids.at(-1)}`);
    if (canReadUsage && !quick && isSelected(formatRowName('Idle CPU'))) {
      rows.push({
        name: formatRowName('Idle CPU'),
        unit: '%',
        value: await measureIdleCpu(tandem),
        target: { atMost: 0.5 },
      });
    }
    for (let repeat = 0; repeat < 2 * repeatCount; repeat++) {
      await pause(100);
      const elapsed = await page.evaluate<number>(
        createRenameScript(ids.at(-1)!, tandem.readAddress().token, `Title ${repeat}.`),
      );
      samples.add(formatRowName('A change reaching the page'), elapsed, { atMost: 30 });
    }
    await browser.close();

    for (let repeat = 0; repeat < repeatCount; repeat++) {
      const overheadMs = await measureOverheadOverNode(() => tandem.runCli(['task', 'list']), tandem.env);
      samples.add(formatRowName('`tandem task list`, over `node -e 0`'), overheadMs, { atMost: 100 });
    }

    for (let repeat = 0; repeat < repeatCount; repeat++) {
      await tandem.kill();
      samples.add(
        formatRowName('Restart after a kill, until reconciled'),
        await measureDuration(() => tandem.start()),
        {
          atMost: 1000,
        },
      );
      const { items } = await tandem.api('workspaceTaskList', { limit: taskCount });
      if (items.filter(isIdle).length < taskCount)
        throw new Error(`Fewer than ${taskCount} Tasks were idle when the restarted server first responded.`);
    }

    for (const id of ids.slice(0, repeatCount)) {
      samples.add(formatRowName('Close'), await measureDuration(() => tandem.api('workspaceTaskClose', { id })), {
        atMost: 200,
      });
    }
    return [...rows, ...samples.toRows()];
  } finally {
    await browser.close();
    await tandem.dispose();
  }
};
