/**
 * The inbox with many open Tasks. They are copies of one real Task, which are added to the stream in the browser's
 * process, since their 400 agents would not fit in memory. Times are measured up to the rendered frame.
 */
import { chromium, type WebSocketRoute } from '@playwright/test';
import { STREAM_PATH } from '#protocol/routes';
import type { Task } from '#protocol/task';
import { launchOptions } from '../support/browser.ts';
import { createTandem } from '../support/tandem.ts';
import { computeMedian, type Section } from './section.ts';

const TASK_COUNT = 200;

function createCopy(task: Task, index: number, version = 1): Task {
  const now = Date.now();
  const situations: Partial<Task>[] = [
    { phase: 'waiting', stoppedAt: now - index, lastMessage: 'Shall I also cover the signup route? '.repeat(20) },
    { phase: 'working', work: { slot: 'planner', on: 'prompt', description: '', since: now } },
    { phase: 'finished', stoppedAt: now - index, result: { title: 'Done', summary: 'Summary.', check: 'passed' } },
  ];
  const usage = { inputTokens: 1000 * index, cachedInputTokens: 0, outputTokens: 500, requestCount: 3 };
  return {
    ...task,
    ...situations[(index + version) % situations.length],
    id: `copy-${index}`,
    position: index,
    version,
    title: `Task ${index} version ${version}.`,
    diffSize: { fileCount: 3, additions: 212, deletions: 18 },
    usage: { planner: usage, executor: usage },
  };
}

/** A page script that resolves with the time of the frame after the first one in which `condition` holds. */
export const createWaitScript = (condition: string) => `new Promise((resolve) => {
  const check = () => requestAnimationFrame(${condition} ? () => setTimeout(() => resolve(performance.now())) : check);
  queueMicrotask(check);
})`;

const HAS_ALL_ROWS = `document.querySelectorAll('.inbox-row').length === ${TASK_COUNT}`;

export const measureInbox: Section = async ({ quick }) => {
  const repeatCount = quick ? 2 : 12;
  const tandem = await createTandem().start();
  const browser = await chromium.launch(launchOptions);

  try {
    const task: Task = await tandem.createReadyTask();
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    let stream!: WebSocketRoute;
    await page.routeWebSocket(`**${STREAM_PATH}`, (route) => {
      stream = route;
      route.connectToServer().onMessage((message) => {
        const push = JSON.parse(String(message));
        const tasks = Array.from({ length: TASK_COUNT }, (_, index) => createCopy(task, index));
        if (push.type === 'hello') route.send(JSON.stringify({ ...push, tasks }));
      });
    });
    await page.goto((await tandem.api('linkCreate', {})).link);
    await page.evaluate(createWaitScript(HAS_ALL_ROWS));

    async function measureMedian(measure: (run: number) => Promise<number>) {
      const times: number[] = [];
      for (let run = 0; run < repeatCount; run++) {
        await page.evaluate('new Promise(requestIdleCallback)');
        times.push(await measure(run));
      }
      return computeMedian(times);
    }

    const measureOpening = (condition: string) =>
      measureMedian(async () => {
        await page.evaluate(`document.querySelector('nav a[href="/usage"]').click()`);
        await page.evaluate('new Promise(requestIdleCallback)');
        return page.evaluate<number>(`(async () => {
        const start = performance.now();
        document.querySelector('.inbox-link').click();
        return (await ${createWaitScript(condition)}) - start;
      })()`);
      });

    const openTime = await measureOpening(`document.querySelector('.inbox-row')`);
    const allRowsTime = await measureOpening(HAS_ALL_ROWS);

    // Each push moves a row to another section.
    const pushTime = await measureMedian(async (run) => {
      const copy = createCopy(task, 0, run + 2);
      const condition = `document.querySelector('[data-task="${copy.id}"]').textContent.includes('${copy.title}')`;
      await page.evaluate(`void (window.shown = ${createWaitScript(condition)})`);
      const start = Date.now();
      stream.send(JSON.stringify({ type: 'task', task: copy, timeline: false }));
      return (await page.evaluate<number>('window.shown.then((time) => performance.timeOrigin + time)')) - start;
    });

    return [
      { name: `Open the inbox, ${TASK_COUNT} open Tasks`, unit: 'ms', value: openTime, target: { atMost: 100 } },
      { name: `Open the inbox, until all ${TASK_COUNT} rows exist`, unit: 'ms', value: allRowsTime },
      { name: `A push moves its row, ${TASK_COUNT} open Tasks`, unit: 'ms', value: pushTime, target: { atMost: 100 } },
    ];
  } finally {
    await browser.close();
    await tandem.dispose();
  }
};
