/** `npm run store-database`: runs the built product to create a database of the current format, for fixtures/databases. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { migrations, getSnapshotVersionAfter } from '../../apps/server/database/migrations.ts';
import { withDatabase } from '../support/database.ts';
import { createTandem } from '../support/tandem.ts';
import {
  readStoredContents,
  replaceProjectPath,
  moveProject,
  NEUTRAL_DIRECTORY,
  getSnapshotShape,
  getFixturePath,
} from './stored.ts';

const NEUTRAL_CODEX_HOME = '/agents/codex';

const steps = [
  { instruction: 'Add a greeting.', files: { 'hello.txt': 'helo\n' }, report: 'Added.', verdict: 'changes-requested' },
  { instruction: '改正拼写。', files: { 'hello.txt': 'hello\n' }, report: 'Fixed.', verdict: 'approved' },
];

const tandem = createTandem();
const { api, scripted, repository } = tandem;
const writeJson = (name, value) =>
  writeFileSync(
    getFixturePath(name),
    `${replaceProjectPath(JSON.stringify(value, null, 2), repository, NEUTRAL_DIRECTORY)}\n`,
  );

async function createTasks() {
  const project = await api('projectOpen', { path: repository });
  await api('projectUpdate', { id: project.id, check: { command: 'cat hello.txt', sandboxed: false } });

  scripted.setBehaviour('all', { auto: steps });
  const { id } = await tandem.createTask({ title: 'Two rounds', prompt: 'Greet the user' });
  await tandem.waitUntil(id, 'APPROVED');
  await tandem.waitUntilIdle(id);
  await tandem.runCliJson('task', 'comment', id, 'hello.txt:1', 'A capital, please.');
  await api('workspaceTaskClose', { id });
  scripted.setBehaviour('all', {});

  const switched = await tandem.createReadyTask({ title: 'In conflict' });
  await scripted.getAgent(switched.id, 'planner').fork();
  await tandem.waitUntil(switched.id, 'FAILED');
  await api('workspaceTaskClose', { id: switched.id });

  const custom = await tandem.createTask({ title: 'Two terminals', custom: ['cat', ''] });
  await api('workspaceTaskArchive', { id: custom.id });

  // This Task stays open, with a round in progress and a queued message.
  const open = await tandem.createReadyTask({ title: 'Left open' });
  await scripted.getAgent(open.id, 'planner').call('dispatch', { instruction: 'Add a farewell.' });
  await tandem.waitUntil(open.id, ({ round }) => round.delivery === 'submitted');
  await api('workspaceTaskPause', { id: open.id });
  await api('workspaceTaskSay', { id: open.id, text: 'Keep it short.' });
}

try {
  await tandem.start();
  await createTasks();
  const contents = await readStoredContents(tandem);
  await tandem.kill('SIGTERM');

  const file = getFixturePath(`version-${migrations.length}.db`);
  const copy = `${tandem.rootDirectory}/tandem.db`;
  withDatabase(tandem, (database) => database.prepare('VACUUM INTO ?').run(copy));
  rmSync(file, { force: true });
  withDatabase({ dataDirectory: tandem.rootDirectory }, (database) => {
    moveProject(database, repository, NEUTRAL_DIRECTORY);
    moveProject(database, scripted.codexHome, NEUTRAL_CODEX_HOME);
    database.prepare('VACUUM INTO ?').run(file);
  });
  if (readFileSync(file).includes(tandem.rootDirectory))
    throw new Error(`${file} still names ${tandem.rootDirectory}.`);

  writeJson(`version-${migrations.length}.json`, contents);
  writeJson(`snapshots-${getSnapshotVersionAfter(migrations)}.json`, getSnapshotShape());
} finally {
  await tandem.dispose();
}
