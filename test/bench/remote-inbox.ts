/** The inbox over many machines. Their Tasks are open and have lost their terminals, as after a reboot, so no agent runs. */
import { randomBytes, randomUUID } from 'node:crypto';
import { chromium, type Browser } from '@playwright/test';
import { launchOptions } from '../support/browser.ts';
import { createLoggedTask } from '../support/logged.ts';
import { createRemoteMachine } from '../support/remote-machine.ts';
import { openStore } from '../support/store.ts';
import { createTandem, type Tandem } from '../support/tandem.ts';
import { createWaitScript } from './inbox.ts';
import { Samples, type Row } from './section.ts';

const MACHINE_COUNT = 20;
const TASK_COUNT = 1000;
const LOAD_TIMEOUT_MS = 60_000;

/** The number of machines that are installed at once. */
const SETUP_CONCURRENCY = 4;

export const remoteInboxRows = {
  firstScreen: 'Load the inbox, 20 machines, 1,000 open Tasks',
  allRows: 'Load the inbox, until all 1,000 rows exist',
};

const createId = () => randomBytes(6).toString('hex');

function addOpenTasks({ dataDirectory, repository }: Tandem, count: number): void {
  const store = openStore(dataDirectory);
  const projectId = createId();
  store.database.transaction(() => {
    for (let index = 0; index < count; index++) {
      const id = createId();
      const task = createLoggedTask(store, { id, projectId, cwd: repository });
      task.bringUp('planner', 'executor');
      task.see(randomUUID());
      for (const job of store.outbox.list(id)) store.outbox.delete(job.id);
    }
  });
  store.database.close();
}

/** Loads the page with an empty cache. Resolves with the times from the navigation to the two frames. */
async function measureLoad(browser: Browser, local: Tandem): Promise<[firstScreenMs: number, allRowsMs: number]> {
  await using page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  // The section's heading counts every Task, including those whose rows don't exist yet.
  const hasFirstScreen = `document.querySelector('.inbox-row') && document.querySelector('.inbox h2 span').textContent === '${TASK_COUNT}'`;
  const hasAllRows = `document.querySelectorAll('.inbox-row').length === ${TASK_COUNT}`;
  await page.addInitScript(`window.frameTimes = Promise.race([
    Promise.all([${[hasFirstScreen, hasAllRows].map(createWaitScript).join()}]),
    new Promise((_, reject) => setTimeout(reject, ${LOAD_TIMEOUT_MS}, new Error('Timed out waiting for the rows.'))),
  ])`);
  await page.goto((await local.api('linkCreate', {})).link);
  return await page.evaluate('window.frameTimes');
}

export async function measureRemoteInbox(quick: boolean): Promise<Row[]> {
  const local = createTandem();
  const remotes: Awaited<ReturnType<typeof createRemoteMachine>>[] = [];
  await using resources = new AsyncDisposableStack();
  resources.defer(async () => {
    await local.dispose();
    await Promise.all(remotes.map((remote) => remote.dispose()));
  });
  await local.start();

  const names = Array.from({ length: MACHINE_COUNT }, (_, index) => `machine${index + 1}`).values();
  async function addMachines() {
    for (const name of names) {
      const remote = await createRemoteMachine(name);
      remotes.push(remote);
      addOpenTasks(remote, TASK_COUNT / MACHINE_COUNT);
      await remote.addTo(local);
    }
  }
  await Promise.all(Array.from({ length: SETUP_CONCURRENCY }, addMachines));

  const browser = resources.use(await chromium.launch(launchOptions));
  const samples = new Samples();
  for (let run = 0; run < (quick ? 2 : 5); run++) {
    const [firstScreenMs, allRowsMs] = await measureLoad(browser, local);
    samples.add(remoteInboxRows.firstScreen, firstScreenMs, { atMost: 1000 });
    samples.add(remoteInboxRows.allRows, allRowsMs);
  }
  return samples.toRows();
}
