/** Code shared by `npm run store-database` and the tests that open its databases. */
import { createHash } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import type { AnyStateNode } from 'xstate';
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { getInitialTransition } from '#machines/engine/snapshot';
import { createSystem, step } from '#machines/engine/step';
import { listActors, charts } from '#machines/engine/system';
import type { Tandem } from '../support/tandem.ts';

/** The path that replaces the temporary directory in a stored database. */
export const NEUTRAL_DIRECTORY = '/projects/sample';

export const getFixturePath = (name: string) =>
  fileURLToPath(new URL(`../../fixtures/databases/${name}`, import.meta.url));

/** Replaces `from` with `to` in `text`, and also the Project id, which is a hash of the path. */
export function replaceProjectPath(text: string, from: string, to: string) {
  const getProjectId = (path) => createHash('sha256').update(path).digest('hex').slice(0, 12);
  return text.replaceAll(from, to).replaceAll(getProjectId(from), getProjectId(to));
}

export function moveProject(database, from: string, to: string) {
  database.function('moved', (value) => replaceProjectPath(value, from, to));
  database.exec('PRAGMA foreign_keys = OFF');
  const columns = database
    .prepare(
      `SELECT tables.name AS owner, columns.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
       WHERE tables.type = 'table' AND columns.type = 'TEXT'`,
    )
    .all();
  for (const { owner, name } of columns) {
    database.exec(`UPDATE ${owner} SET ${name} = moved(${name}) WHERE ${name} IS NOT NULL`);
  }
}

/** Reads the user-visible data that every migration must preserve. */
export async function readStoredContents({ api, getTimeline }: Tandem) {
  const { items } = await api('workspaceTaskList', { show: 'all' });
  const tasks = items.map(async ({ id, title, mode, cwd, state, revision, conversation, round, paused }) => ({
    task: { id, title, mode, cwd, state, revision, conversation, round, paused },
    timeline: await getTimeline(id),
    rounds: (await api('roundList', { id })).items,
    comments: (await api('commentList', { id })).comments.map(({ path, text }) => ({ path, text })),
  }));
  const projects = (await api('projectList', {})).projects.map(({ id, path, check }) => ({ id, path, check }));
  return { projects, tasks: await Promise.all(tasks) };
}

const listStates = (node: AnyStateNode): string[] =>
  Object.values(node.states).flatMap((state) => [
    state.path.join('.'),
    ...new Set(state.after.map(({ eventType }) => eventType)),
    ...listStates(state),
  ]);

/** Lists the identifiers that a snapshot can contain: each chart's states, timers and context fields. */
export function getSnapshotShape() {
  const start = createSystem({ id: 'sample', mode: 'default', agents: ['codex', 'codex'] }, 0);
  const { system } = step(start, { type: 'create', request: 'text', preflightResult: PREFLIGHT_OK }, 0);
  const subtask = {
    name: 'subtask-1',
    childId: 'child',
    title: 'text',
    agent: 'codex',
    instruction: 'text',
    projectRequiresApproval: false,
  };
  system.actors['subtask:subtask-1'] = getInitialTransition(charts.subtask, subtask, 0).actor;
  return Object.fromEntries(
    Object.entries(charts).map(([name, chart]) => [
      name,
      { states: listStates(chart.root).sort(), context: Object.keys(listActors(system, name)[0].context).sort() },
    ]),
  );
}
