/** The inspector's reads of a long log, through the real server, and that log's export and replay. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStore } from '../support/store.ts';
import { UUID } from '../support/charts.ts';
import { createLoggedTask } from '../support/logged.ts';
import { createTandem, type Tandem } from '../support/tandem.ts';
import {
  measureLongestStall,
  computeMedian,
  measureDuration,
  type Options,
  type Row,
  type Section,
} from './section.ts';

const id = 'long';

/** Logs rounds as the server would until the log has `entryCount` entries, and then a Close. */
function writeLog(tandem: Tandem, projectId: string, entryCount: number): void {
  const store = openStore(tandem.dataDirectory);
  store.database.transaction(() => {
    const task = createLoggedTask(store, { id, projectId, cwd: tandem.repository });
    task.bringUp('planner', 'executor');
    task.see(UUID);
    while (task.stored.version < entryCount) task.playRound();
    task.close();
  });
  store.database.close();
}

async function measureLog(tandem: Tandem, entryCount: number, { quick }: Options): Promise<Row[]> {
  const { api } = tandem;
  const rows: Row[] = [];
  const file = join(tandem.rootDirectory, 'log.json');
  const formatRowName = (label: string) => `${label}, ${entryCount.toLocaleString('en')} entries`;

  async function measureRow(label: string, runCount: number, run: () => Promise<number>, atMost?: number) {
    const values: number[] = [];
    while (values.length < (quick ? 1 : runCount)) values.push(await run());
    rows.push({
      name: formatRowName(label),
      unit: 'ms',
      value: computeMedian(values),
      target: atMost ? { atMost } : undefined,
    });
  }
  const measureRequest = (label: string, request: () => Promise<unknown>, atMost?: number) =>
    measureRow(label, 21, () => measureDuration(request), atMost);

  const { first, last } = await api('workspaceTaskInspect', { id });
  await measureRequest('Log: newest page', () => api('workspaceTaskLog', { id }), 50);
  await measureRequest('Log: oldest page', () => api('workspaceTaskLog', { id, before: first + 50 }), 50);
  await measureRequest('Log: a filter that finds nothing', () => api('workspaceTaskLog', { id, show: 'refusals' }));
  await measureRequest('Actors: now', () => api('workspaceTaskInspect', { id }), 50);
  await measureRequest(
    'Actors: furthest from a checkpoint',
    () => api('workspaceTaskInspect', { id, sequence: last - (last % 50) }),
    100,
  );
  await measureRequest('Startup waterfall', () => api('slotStartup', { id, slot: 'planner' }));

  let exported = '';
  const exportLog = async () => ({ stdout: exported } = await tandem.runCli(['task', 'export', id]));
  await measureRow('tandem task export', 1, () => measureDuration(exportLog));
  await measureRow('Longest stall of the server during an export', 1, () => measureLongestStall(tandem, exportLog()));
  rows.push({ name: formatRowName('Size of the export'), unit: 'MB', value: exported.length / 1e6 });

  writeFileSync(file, exported);
  await measureRow('tandem replay', 1, () =>
    measureDuration(async () => {
      const { code, stdout } = await tandem.runCli(['replay', file]);
      if (code !== 0) throw new Error(`The replay failed: ${stdout.slice(-500)}`);
    }),
  );
  return rows;
}

export const measureInspector: Section = async (options) => {
  const rows: Row[] = [];
  for (const entryCount of options.quick ? [10_000] : [10_000, 100_000]) {
    const tandem = createTandem();
    try {
      await tandem.start();
      const { projects } = await tandem.api('projectList', {});
      await tandem.kill();
      writeLog(tandem, projects[0].id, entryCount);
      rows.push(...(await measureLog(await tandem.start(), entryCount, options)));
    } finally {
      await tandem.dispose();
    }
  }
  return rows;
};
