import { hash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Database } from '../../apps/server/database/database.ts';
import { migrations, getSnapshotVersionAfter } from '../../apps/server/database/migrations.ts';
import { TaskRepository } from '../../apps/server/database/task-repository.ts';
import {
  readStoredContents,
  replaceProjectPath,
  moveProject,
  NEUTRAL_DIRECTORY,
  getSnapshotShape,
  getFixturePath,
} from '../databases/stored.ts';
import { withDatabase } from '../support/database.ts';
import { getCliErrorCode, createPairDriver } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';

const formats = migrations.map((_, index) => index + 1);
const readJson = (name) => JSON.parse(readFileSync(getFixturePath(name), 'utf8'));

function createTandemWithFormat(format = migrations.length) {
  const tandem = createTestTandem();
  const path = join(tandem.dataDirectory, 'tandem.db');
  cpSync(getFixturePath(`version-${format}.db`), path);
  withDatabase(tandem, (database) => moveProject(database, NEUTRAL_DIRECTORY, tandem.repository));
  return Object.assign(tandem, { path });
}

const readTables = (tandem) =>
  withDatabase(tandem, (database) => database.prepare('SELECT name, sql FROM sqlite_schema ORDER BY name').all());

test.each(formats)('a stored database of format %i opens whole, and its Tasks go on', async (format) => {
  const tandem = await createTandemWithFormat(format).start();
  const stored = JSON.parse(
    replaceProjectPath(JSON.stringify(readJson(`version-${format}.json`)), NEUTRAL_DIRECTORY, tandem.repository),
  );
  const [open, ...others] = stored.tasks;

  // Its Sessions are gone, as after a reboot.
  await tandem.waitUntil(open.task.id, ({ state, slots }) => state === 'FAILED' && slots.executor.exit);
  const { projects, tasks } = await readStoredContents(tandem);
  expect({ projects, others: tasks.slice(1) }).toMatchObject({ projects: stored.projects, others });
  expect(tasks[0].timeline.slice(0, open.timeline.length)).toMatchObject(open.timeline);
  for (const { task } of tasks) await tandem.api('workspaceTaskInspect', { id: task.id, sequence: 2 });

  const { id, conversation, revision, round, paused } = open.task;
  const pair = createPairDriver(tandem, id);
  tandem.scripted.createConversation({ id: conversation.id, cwd: tandem.repository });
  await pair.runAction('Resume');
  expect(await pair.waitUntilIdle()).toMatchObject({
    conversation,
    revision,
    paused,
    round: { ...round, interrupted: true },
  });
  await pair.runAction('Unpause');
  expect(await pair.dispatch()).toBe('round-2');
  expect(tandem.readLog()).not.toContain('Error');
});

test('a Conversation that was imported in format 1 is told once that its old role no longer applies', async () => {
  const tandem = createTandemWithFormat(1);
  const { id, conversation } = readJson('version-1.json').tasks[0].task;
  withDatabase(tandem, (database) =>
    database
      .prepare(
        "UPDATE timeline SET note = json_set(note, '$.type', 'imported') WHERE task = ? AND note ->> 'type' = 'created'",
      )
      .run(id),
  );
  await tandem.start();
  await tandem.waitUntil(id, ({ state, slots }) => state === 'FAILED' && slots.executor.exit);
  tandem.scripted.createConversation({ id: conversation.id, cwd: tandem.repository });
  const pair = createPairDriver(tandem, id);
  await pair.runAction('Resume');
  await pair.runAction('Unpause');
  for (const text of ['First.', 'Second.']) await pair.runAction('Say', { text });
  await expect.poll(() => pair.listPrompts('planner')).toContain('Second.');
  expect(tandem.scripted.listEntries('context')).toMatchObject([{ text: expect.stringContaining('no longer apply') }]);
});

describe('without a migration', () => {
  test("no chart's states, timers or context change", () => {
    expect(getSnapshotShape()).toEqual(readJson(`snapshots-${getSnapshotVersionAfter(migrations)}.json`));
  });

  test('no table changes', () => {
    const [stored, fresh] = [createTandemWithFormat(), createTestTandem()];
    new Database(join(fresh.dataDirectory, 'tandem.db')).close();
    expect(readTables(fresh)).toEqual(readTables(stored));
  });
});

describe('a migration', () => {
  const markSnapshot = ({ actors, timers }) => ({
    actors: { ...actors, task: { ...actors.task, context: { ...actors.task.context, mark: true } } },
    timers,
  });
  const readAllContents = (tandem) =>
    withDatabase(tandem, (database) =>
      ['PRAGMA user_version', 'SELECT * FROM tasks', 'SELECT * FROM actors', 'SELECT * FROM log'].map((sql) =>
        database.prepare(sql).all(),
      ),
    );

  test("backs the database up, then rewrites tables, actors and the log's checkpoints, but no broken record", () => {
    const tandem = createTandemWithFormat();
    const [broken, ...sound] = readJson(`version-${migrations.length}.json`).tasks.map(({ task }) => task.id);
    withDatabase(tandem, (database) => database.prepare(`UPDATE actors SET snapshot = '{' WHERE task = ?`).run(broken));
    const before = readAllContents(tandem);

    const next = [...migrations, { sql: 'ALTER TABLE tasks ADD COLUMN colour TEXT' }, { system: markSnapshot }];
    const database = new Database(tandem.path, next);
    const tasks = new TaskRepository(database);
    for (const id of sound) {
      expect(tasks.load(id).system.actors.task.context.mark).toBe(true);
      const log = database.all('SELECT checkpoint FROM log WHERE task = ? AND checkpoint IS NOT NULL', id);
      expect(log.map(({ checkpoint }) => JSON.parse(checkpoint).actors.task.context.mark)).toEqual([true]);
    }
    expect(database.all('SELECT DISTINCT snapshot, version FROM actors WHERE task = ?', broken)).toEqual([
      { snapshot: '{', version: getSnapshotVersionAfter(migrations) },
    ]);
    expect(database.get('SELECT colour FROM tasks')).toEqual({ colour: null });
    database.close();

    const backup = `${tandem.path}.version-${migrations.length}`;
    expect(statSync(backup).mode & 0o077).toBe(0);
    cpSync(backup, join(tandem.homeDirectory, 'tandem.db'));
    expect(readAllContents({ dataDirectory: tandem.homeDirectory })).toEqual(before);
  });

  test('that fails changes nothing', () => {
    const tandem = createTandemWithFormat();
    const before = readAllContents(tandem);
    const next = [...migrations, { system: markSnapshot }, { sql: 'ALTER TABLE missing ADD COLUMN colour' }];
    expect(() => new Database(tandem.path, next)).toThrow('no such table');
    expect(readAllContents(tandem)).toEqual(before);
  });
});

describe('a server refuses to start, and changes no byte,', () => {
  const readDatabaseFiles = ({ dataDirectory }) =>
    ['tandem.db', 'tandem.db-wal'].map((name) =>
      existsSync(join(dataDirectory, name))
        ? hash('sha256', readFileSync(join(dataDirectory, name)))
        : hash('sha256', ''),
    );

  test.each(['stopped', 'was killed'])('on the database of a newer release that %s', async (end) => {
    const [newer, tandem] = [createTandemWithFormat(), createTestTandem()];
    const copyDatabase = () => {
      for (const name of readdirSync(newer.dataDirectory))
        cpSync(join(newer.dataDirectory, name), join(tandem.dataDirectory, name));
    };
    withDatabase(newer, (database) => {
      database.exec('PRAGMA journal_mode = WAL; PRAGMA user_version = 99');
      if (end === 'was killed') copyDatabase();
    });
    if (end === 'stopped') copyDatabase();
    const before = readDatabaseFiles(tandem);

    expect(await tandem.runCli(['--port', '0', '--no-open'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^\S+ has format 99, .* untouched\. Update Tandem\.\n$/),
    });
    expect(readDatabaseFiles(tandem)).toEqual(before);
  });

  test('on a file that is no database', async () => {
    const tandem = createTestTandem();
    writeFileSync(join(tandem.dataDirectory, 'tandem.db'), 'Something else. '.repeat(100));
    const before = readDatabaseFiles(tandem);
    expect(await getCliErrorCode(tandem, '--port', '0', '--no-open')).toBe('DATABASE_DAMAGED');
    expect(readDatabaseFiles(tandem)).toEqual(before);
  });
});
