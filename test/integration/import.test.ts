import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { createTestTandem, startTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

const DIRECTORY = '.agent-bus/workspace-tasks';
const ROUND = 'round-6f1c9a52-7be0-4c55-9d0e-3a41c0ffee01';
const createTimestamp = (minute) => `2026-03-04T10:${String(minute).padStart(2, '0')}:00.000Z`;

const createEvent = (revision, status, agent, roundId = ROUND) => ({
  roundId,
  revision,
  timestamp: createTimestamp(revision),
  agent,
  status,
  summary: `words ${revision}`,
});

const createSourceTask = (name, fields = {}) => ({
  schemaVersion: 1,
  id: `workspace-${name.padEnd(8, '0')}`,
  title: name,
  createdAt: createTimestamp(0),
  updatedAt: createTimestamp(30),
  status: 'RUNNING',
  aFieldOfTheFuture: true,
  ...fields,
});

const createBinding = (projectRoot, conversationId, firstConflict = null) => ({
  nativeConversations: {
    codex: { projectRoot, binding: { conversationId, observedAt: createTimestamp(1) }, firstConflict },
  },
});

const saveSourceTasks = (tandem, ...tasks) =>
  writeFiles(
    join(tandem.repository, DIRECTORY),
    Object.fromEntries(tasks.map((task) => [`${task.id}.json`, JSON.stringify(task)])),
  );

function computeFingerprint(directory) {
  const files = readdirSync(directory, { recursive: true })
    .map((name) => join(directory, name))
    .filter((path) => statSync(path).isFile());
  return files.map((path) => [
    path,
    statSync(path).mtimeMs,
    createHash('sha256').update(readFileSync(path)).digest('hex'),
  ]);
}

it('brings in a Task with its binding, round, Revision and whole Timeline, and it reopens and goes on', async () => {
  const tandem = await startTestTandem();
  const conversation = tandem.scripted.createConversation({ cwd: tandem.repository });
  const task = createSourceTask('限流 login', {
    id: 'workspace-Rate_limits-1',
    ...createBinding(tandem.repository, conversation.toUpperCase()),
    resume: { conversationId: conversation, state: 'AWAITING_CONFIRMATION', interruption: null },
    cooperation: { status: 'WORKING', roundId: ROUND, revision: 9, summary: 'words 9', updatedAt: createTimestamp(9) },
    collaborationEvents: [
      createEvent(4, 'APPROVED', 'codex', 'round-7'),
      createEvent(7, 'SENT', 'codex'),
      createEvent(9, 'WORKING', 'antigravity'),
    ],
    collaborationArchive: { pageCount: 1 },
  });
  writeFiles(join(tandem.repository, DIRECTORY), {
    [`${task.id}.json`]: `\uFEFF${JSON.stringify(task, null, 2).replaceAll('\n', '\r\n')}`,
    [`collaboration-history/${task.id}/1.json`]: JSON.stringify([
      createEvent(1, 'SENT', 'codex', 'round-7'),
      createEvent(4, 'APPROVED', 'codex', 'round-7'),
    ]),
    [`collaboration-history/${task.id}/2.json`]: JSON.stringify([
      createEvent(5, 'FAILED', 'antigravity', 'round-leftover'),
    ]),
  });
  const before = computeFingerprint(join(tandem.repository, DIRECTORY));

  const { imported, skipped } = await tandem.runCliJson('import');
  expect(skipped).toEqual([]);
  const { id } = imported[0].task;
  expect(await tandem.getTask(id)).toMatchObject({
    title: '限流 login',
    state: 'CLOSED',
    revision: 9,
    conversation: { state: 'bound', id: conversation },
    round: { id: ROUND, status: 'WORKING', interrupted: true },
  });
  const rounds = (await tandem.getTimeline(id)).filter(({ type }) => type === 'round');
  expect(rounds.map(({ revision, by, text }) => [revision, by, text])).toEqual([
    [1, 'planner', 'words 1'],
    [4, 'planner', 'words 4'],
    [7, 'planner', 'words 7'],
    [9, 'executor', 'words 9'],
  ]);

  expect(await tandem.runCliJson('import', tandem.repository)).toMatchObject({
    imported: [],
    skipped: [{ reason: expect.stringContaining(id) }],
  });
  expect(computeFingerprint(join(tandem.repository, DIRECTORY))).toEqual(before);

  await tandem.runCliJson('task', 'reopen', id);
  await tandem.waitUntilIdle(id);
  expect(tandem.scripted.listEntries('launch', { slot: 'planner' })).toMatchObject([{ resume: conversation }]);
  expect((await tandem.scripted.getAgent(id, 'planner').call('changes', { round: ROUND })).text).toContain('words 9');
  await tandem.scripted.getAgent(id, 'planner').call('dispatch', { instruction: 'Go on.' });
  expect(await tandem.getTask(id)).toMatchObject({ revision: 11, round: { id: 'round-8' } });

  const listRoles = () => tandem.scripted.listEntries('role', { slot: 'planner' });
  expect(listRoles()).toEqual([]);
  for (const text of ['First.', 'Second.']) await tandem.api('workspaceTaskSay', { id, text });
  await expect.poll(() => tandem.scripted.listPrompts({ slot: 'planner' })).toEqual(['First.', 'Second.']);
  expect(listRoles()).toMatchObject([{ text: expect.stringContaining('no longer apply') }]);

  writeFileSync(join(tandem.rootDirectory, 'log.json'), (await tandem.runCli(['task', 'export', id])).stdout);
  expect((await tandem.runCli(['replay', join(tandem.rootDirectory, 'log.json')])).code).toBe(0);
});

it('keeps reserved targets, conflicts and archives, and leaves a copied directory its own Conversations', async () => {
  const tandem = await startTestTandem();
  const [reserved, own, other, originals] = [1, 2, 3, 4].map(() =>
    tandem.scripted.createConversation({ cwd: tandem.repository }),
  );
  saveSourceTasks(
    tandem,
    createSourceTask('reserved', {
      createdAt: createTimestamp(1),
      resume: { conversationId: reserved, state: 'FAILED' },
    }),
    createSourceTask('conflict', {
      createdAt: createTimestamp(2),
      ...createBinding(tandem.repository, own, { conversationId: other }),
    }),
    createSourceTask('archived', {
      createdAt: createTimestamp(3),
      archivedAt: createTimestamp(40),
      cooperation: { status: 'IDLE', roundId: null, revision: 2 },
    }),
    createSourceTask('copied', {
      createdAt: createTimestamp(4),
      ...createBinding('/elsewhere/shop', originals),
      resume: { conversationId: originals },
    }),
  );

  const { imported } = await tandem.api('importRun', { path: tandem.repository });
  expect(imported).toMatchObject([
    { task: { conversation: { state: 'reserved', id: reserved }, recovery: 'reopen' } },
    { task: { conversation: { state: 'conflict', id: own, other }, actions: { return: { allowed: true } } } },
    { task: { state: 'ARCHIVED', revision: 2, round: null } },
    { task: { conversation: { id: null } }, note: expect.stringContaining('copied') },
  ]);

  const ids = imported.slice(0, 2).map(({ task }) => task.id);
  await tandem.api('workspaceTaskResume', { id: ids[0] });
  await tandem.api('workspaceTaskReturn', { id: ids[1] });
  const reopened = await Promise.all(ids.map((id) => tandem.waitUntilIdle(id)));
  expect(reopened.map(({ conversation }) => conversation.id)).toEqual([reserved, own]);
});

it('names each file that it skips and why, and needs no running server', async () => {
  const tandem = createTestTandem();
  const conversation = tandem.scripted.createConversation({ cwd: tandem.repository });
  expect((await tandem.runCliJson('import')).error.message).toContain('nothing to import');

  saveSourceTasks(
    tandem,
    createSourceTask('first', {
      ...createBinding(tandem.repository, conversation),
      collaborationArchive: { pageCount: 1 },
    }),
    createSourceTask('second', { createdAt: createTimestamp(5), ...createBinding(tandem.repository, conversation) }),
    createSourceTask('custom', { mode: 'custom' }),
    createSourceTask('newer', { schemaVersion: 2 }),
    createSourceTask('baduuid', createBinding(tandem.repository, 'nope')),
  );
  writeFiles(join(tandem.repository, DIRECTORY), { 'cut.json': '{"schemaVersion": 1, "id', 'notes.txt': '' });

  const { imported, skipped } = await tandem.runCliJson('import');
  expect(imported.map(({ task }) => task.title)).toEqual(['first']);
  expect(Object.fromEntries(skipped.map(({ file, reason }) => [basename(file), reason]))).toEqual({
    '1.json': expect.stringContaining('without these events'),
    'workspace-second00.json': expect.stringContaining('already holds its Conversation'),
    'workspace-custom00.json': expect.stringContaining('only Default Tasks'),
    'workspace-newer000.json': expect.stringContaining('schemaVersion'),
    'workspace-baduuid0.json': expect.stringContaining('is not a UUID'),
    'cut.json': expect.stringContaining('not JSON'),
    'notes.txt': expect.stringContaining('.json'),
  });
  expect((await tandem.runCliJson('task', 'list')).error.code).toBe('SERVER_DOWN');
});
