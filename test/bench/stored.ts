/** Starting, listing and searching with many closed Tasks, and reading a long Timeline. */
import { randomUUID } from 'node:crypto';
import type { Project } from '#protocol/project';
import { openStore, type Store } from '../support/store.ts';
import { createUnsavedTask } from '../../apps/server/database/task-repository.ts';
import { createText } from '../../apps/server/database/text-repository.ts';
import { UUID } from '../support/charts.ts';
import { createLoggedTask } from '../support/logged.ts';
import { createTandem, type Tandem } from '../support/tandem.ts';
import { Samples, measureDuration, measureOverheadOverNode, type Section } from './section.ts';

const EVENTS_PER_TASK = 10;

export const formatTaskId = (index: number) => `a${String(index).padStart(11, '0')}`;

/**
 * The first Task runs through the charts. The others are saved as copies of it, each with its own id and Conversation.
 */
export function addClosedTasks(store: Store, { id: projectId, path: cwd }: Project, count: number): void {
  const first = createLoggedTask(store, { id: formatTaskId(0), projectId, cwd });
  first.bringUp('planner', 'executor');
  first.see(UUID);
  first.close();
  for (const job of store.outbox.list(formatTaskId(0))) store.outbox.delete(job.id);

  for (let index = 1; index < count; index++) {
    const system = JSON.stringify(first.system)
      .replaceAll(formatTaskId(0), formatTaskId(index))
      .replaceAll(UUID, randomUUID());
    const metadata = { ...first.stored.metadata, title: `Fix the login of customer ${index}.` };
    store.tasks.save(createUnsavedTask(formatTaskId(index), projectId, metadata, JSON.parse(system)), undefined);
  }
}

function addRounds(store: Store, task: string, eventCount: number): void {
  const statuses = ['SENT', 'DONE', 'REVIEWING', 'APPROVED'] as const;
  for (let revision = 0; revision < eventCount; revision++) {
    const text = createText('Check the limit on the login route. '.repeat(10));
    const [round, status] = [`round-${1 + Math.floor(revision / 4)}`, statuses[revision % 4]];
    store.texts.add(task, text);
    store.timeline.add(task, Date.now(), { type: 'round', by: 'planner', round, revision, status, text: text.id });
  }
}

/** The first Task gets the long Timeline. */
async function seedDatabase(tandem: Tandem, taskCount: number): Promise<void> {
  const { projects } = await (await tandem.start()).api('projectList', {});
  await tandem.kill();
  if (taskCount === 0) return;

  const store = openStore(tandem.dataDirectory);
  store.database.transaction(() => {
    addClosedTasks(store, projects[0], taskCount);
    addRounds(store, formatTaskId(0), EVENTS_PER_TASK * taskCount);
  });
  store.database.close();
}

export const measureStoredTasks: Section = async ({ quick }) => {
  const samples = new Samples();

  async function collectSamples(name: string, repeatCount: number, takeSample: () => Promise<number>, atMost?: number) {
    for (let repeat = 0; repeat < (quick ? 2 : repeatCount); repeat++) {
      samples.add(name, await takeSample(), atMost ? { atMost } : undefined);
    }
  }
  async function measureRequest(name: string, request: () => Promise<{ items: unknown[] }>) {
    if ((await request()).items.length === 0) throw new Error(`The request for row "${name}" returned no items.`);
    await collectSamples(name, 21, () => measureDuration(request));
  }

  for (const count of quick ? [0, 1000] : [0, 1000, 10_000]) {
    const tandem = createTandem();
    const { api } = tandem;
    const tasks = `${count.toLocaleString('en')} closed Tasks`;
    const events = `${(EVENTS_PER_TASK * count).toLocaleString('en')} events`;
    const id = formatTaskId(0);

    try {
      await seedDatabase(tandem, count);
      const measureStart = () => tandem.kill('SIGTERM').then(() => measureDuration(() => tandem.start()));
      const measureList = () => measureOverheadOverNode(() => tandem.runCli(['task', 'list']), tandem.env);
      await collectSamples(`\`tandem\` to its link, ${tasks}`, 9, measureStart, 500);
      await collectSamples(`\`tandem task list\`, over \`node -e 0\`, ${tasks}`, 11, measureList, 100);
      if (count === 0) continue;

      await measureRequest(`Tasks: a page, ${tasks}`, () => api('workspaceTaskList', {}));
      await measureRequest(`Tasks: a search that finds an old one, ${tasks}`, () =>
        api('workspaceTaskList', { search: 'customer 1.' }),
      );
      await measureRequest(`Timeline: newest page, ${events}`, () => api('workspaceTaskTimeline', { id }));
      await measureRequest(`Timeline: oldest page, ${events}`, () => api('workspaceTaskTimeline', { id, before: 51 }));
      await measureRequest(`Rounds: newest page, ${events}`, () => api('roundList', { id }));
    } finally {
      await tandem.dispose();
    }
  }
  return samples.toRows();
};
