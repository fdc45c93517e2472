import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isRunning } from '../support/host.ts';
import {
  getCliErrorCode,
  createPair,
  createPairDriver,
  listPids,
  createReadyPair,
  getErrorCode,
} from '../support/pair.ts';
import { createRepository, runGit } from '../support/temp-directory.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { TestViewer } from '../support/viewer.ts';

const tandem = createSharedTandem();
const { scripted, api } = tandem;

const shells = { custom: ['cat', 'cat'] };
const summarizeSlots = (task) =>
  Object.values(task.slots).map(({ sessionId, generation, pid }) => [sessionId, generation, pid]);

test('a viewer that leaves and comes back finds the same screen, and nothing is launched or typed', async () => {
  const pair = await createReadyPair(tandem);
  await pair.planner.say('Said before the viewer came.');
  const { url, token } = tandem.readAddress();

  for (const _ of [1, 2]) {
    const viewer = new TestViewer(`${url}/api/sessions/${pair.first.slots.planner.sessionId}/terminal`, token, {
      size: [120, 40],
    });
    const readCells = () => String(viewer.screen.state().alternate).replace(/<.*?>/g, '').replaceAll('·', ' ');
    await expect.poll(readCells).toContain('Said before the viewer came.');
    viewer.socket.close();
  }
  expect(summarizeSlots(await pair.getTask())).toEqual(summarizeSlots(pair.first));
  expect(pair.listLaunches()).toHaveLength(2);
  expect(scripted.listPrompts({ task: pair.id })).toEqual([]);
});

describe('Close', () => {
  test("returns when the Task's processes and their SIGTERM-ignoring descendants are gone, and keeps all else", async () => {
    scripted.setBehaviour('executor', { ignoreSignals: ['SIGHUP'] });
    const [pair, unaffected] = [await createReadyPair(tandem), await tandem.createTask(shells)];
    const grandchild = await pair.executor.spawnStubborn();
    const others = listPids(await tandem.waitUntil(unaffected.id, 'READY'));
    await pair.dispatch();
    writeFileSync(join(tandem.repository, 'unsaved.txt'), 'work');

    const closing = pair.runAction('Close');
    expect(await pair.waitUntil(({ state }) => state !== 'READY')).toMatchObject({
      state: 'CLOSING',
      status: 'CLOSED',
    });
    expect(await closing).toMatchObject({
      state: 'CLOSED',
      revision: 1,
      conversation: pair.first.conversation,
      round: { id: 'round-1', status: 'SENT', interrupted: true },
    });
    expect([...listPids(pair.first), grandchild].filter(isRunning)).toEqual([]);
    expect(others.filter(isRunning)).toEqual(others);
    expect(runGit(tandem.repository, 'status', '--porcelain')).toBe('?? unsaved.txt\n');

    await pair.runAction('Close');
    expect((await pair.listTimelineTypes()).filter((type) => type === 'closed')).toHaveLength(1);
  });

  test('right after the Task was created leaves no process either', async () => {
    const pair = await createPair(tandem);
    await pair.runAction('Close');
    expect(pair.listLaunches().filter(({ pid }) => isRunning(pid))).toEqual([]);
    await expect.poll(() => readdirSync(join(tandem.dataDirectory, 'launches'))).toEqual([]);
  });

  test("of all closes one Project's Tasks, and no other's", async () => {
    const otherLocation = createRepository(join(tandem.rootDirectory, 'elsewhere'));
    const tasks = [await tandem.createTask(shells), await tandem.createTask(shells)];
    const other = await tandem.waitUntil((await tandem.createTask({ ...shells, project: otherLocation })).id, 'READY');

    const closed = await tandem.runCliJson('task', 'close', '--all');
    expect(closed).toMatchObject(tasks.map(({ id }) => ({ id, state: 'CLOSED' })));
    expect(await tandem.getTask(other.id)).toEqual(other);
    expect(await getErrorCode(api('projectRemove', { id: other.projectId }))).toBe('PROJECT_IN_USE');
  });

  // Only Linux shows another process's descriptors.
  test.runIf(process.platform === 'linux')('leaves no descriptor or file behind, however often', async () => {
    const countDescriptors = () => readdirSync(`/proc/${tandem.readAddress().pid}/fd`).length;
    const pair = await createPair(tandem, shells);
    await pair.waitUntil('READY');
    const before = countDescriptors();

    for (let turn = 0; turn < 20; turn++) {
      await pair.runAction('Restart');
      await pair.waitUntil('READY');
    }
    await pair.runAction('Close');
    await expect.poll(countDescriptors).toBeLessThanOrEqual(before);
    await expect.poll(() => readdirSync(join(tandem.dataDirectory, 'tasks', pair.id, 'sessions'))).toEqual([]);
  });
});

describe('Reopen', () => {
  test('resumes the Conversation and types nothing into it, and the fresh executor gets only its role', async () => {
    const pair = await createReadyPair(tandem);
    await pair.dispatch('An old instruction.');
    const closed = await pair.runAction('Close');

    await pair.runAction('Resume');
    const reopened = await pair.waitUntilIdle();
    expect(reopened).toMatchObject({ conversation: closed.conversation, round: closed.round, revision: 1 });
    expect(pair.listLaunches('planner').map(({ resume }) => resume)).toEqual([undefined, pair.conversation]);
    expect(scripted.listEntries('role', { task: pair.id, generation: 2 })).toMatchObject([{ slot: 'executor' }]);
    expect(JSON.stringify(pair.listLaunches('executor')[1])).not.toContain('An old instruction.');

    const offering = await pair.waitUntil(({ why }) => why.code === 'roundInterrupted' && why.remedy === 'tell');
    expect(offering.deliveries.filter(({ state }) => state === 'queued' || state === 'typing')).toEqual([]);
    expect(scripted.listPrompts({ task: pair.id, generation: 2 })).toEqual([]);
    await tandem.runCliJson('task', 'tell', pair.id);
    expect(await pair.waitForPlannerPrompts(1)).toEqual([expect.stringContaining('before it finished round-1')]);
  });

  test('offers to tell Codex of a round that it never reviewed', async () => {
    const pair = await createReadyPair(tandem);
    await pair.dispatch();
    await pair.report();
    await pair.waitForPlannerPrompts(1);
    await pair.runAction('Close');

    await pair.runAction('Resume');
    expect((await pair.waitUntilIdle()).why).toMatchObject({ code: 'roundUnreviewed', remedy: 'tell' });
    expect(pair.listPrompts('planner')).toHaveLength(1);
  });

  test('is refused while both terminals run, and starts only the one that is missing', async () => {
    const pair = await createReadyPair(tandem);
    expect(await getCliErrorCode(tandem, 'task', 'reopen', pair.id)).toBe('NOTHING_TO_RECOVER');

    await pair.executor.exit();
    await pair.waitUntil('PARTIAL');
    await pair.runAction('Resume');
    const recovered = await pair.waitUntilIdle();
    expect(summarizeSlots(recovered)[0]).toEqual(summarizeSlots(pair.first)[0]);
    expect(recovered.slots.executor.generation).toBe(2);

    await pair.planner.exit();
    await pair.waitUntil('FAILED');
    await pair.runAction('Resume');
    expect(summarizeSlots(await pair.waitUntilIdle())[1]).toEqual(summarizeSlots(recovered)[1]);
    expect(pair.listLaunches()).toHaveLength(4);
  });

  test('from several clients at once is one attempt', async () => {
    const pair = await createReadyPair(tandem);
    await pair.runAction('Close');
    scripted.setBehaviour('planner', { startup: ['loading'] });

    await Promise.all([1, 2, 3, 4, 5].map(() => pair.runAction('Resume')));
    await expect.poll(() => pair.listLaunches()).toHaveLength(4);
    await pair.runAction('Resume');
    await pair.planner.dismiss();
    await pair.waitUntilIdle();
    expect(pair.listLaunches()).toHaveLength(4);
    expect((await pair.listTimelineTypes()).filter((type) => type === 'reopened')).toHaveLength(1);
  });

  test('during Close waits until the previous Codex has let go of the Conversation', async () => {
    scripted.setBehaviour('planner', { lingerMs: 3000 });
    const pair = await createReadyPair(tandem);
    scripted.setBehaviour('planner', {});

    const closing = pair.runAction('Close');
    await pair.waitUntil('CLOSING');
    await pair.runAction('Resume');
    await Promise.all([closing, pair.waitUntilIdle()]);

    const events = scripted.journal({ task: pair.id, slot: 'planner' });
    expect(events.filter(({ type }) => type === 'screen')).toEqual([]);
    expect(events.findIndex(({ generation }) => generation === 2)).toBeGreaterThan(
      events.findLastIndex(({ generation }) => generation === 1),
    );
  });

  test('keeps Codex up when the executor fails to start, and retries only the executor', async () => {
    const pair = await createReadyPair(tandem);
    await pair.runAction('Close');
    tandem.configure({ agents: { antigravity: { command: 'no-such-agent' } } });

    await pair.runAction('Resume');
    const partial = await pair.waitUntil(({ slots }) => slots.planner.state === 'READY');
    expect(partial).toMatchObject({
      state: 'PARTIAL',
      status: 'ERROR',
      recovery: 'recoverExecutor',
      why: { code: 'executorLaunchFailed', detail: expect.stringContaining('no-such-agent') },
    });

    tandem.configure();
    await pair.runAction('Resume');
    expect(summarizeSlots(await pair.waitUntilIdle())[0]).toEqual(summarizeSlots(partial)[0]);
  });

  test('recovers the executor of a Task that has no UUID, and checks one that is given', async () => {
    scripted.setBehaviour('planner', { records: 'none' });
    const pair = await createPair(tandem);
    await pair.waitUntil('READY');
    await pair.executor.exit();
    await pair.waitUntil('PARTIAL');

    const conversation = scripted.createConversation({ cwd: tandem.rootDirectory });
    expect(await getErrorCode(pair.runAction('Resume', { conversation }))).toBe('CONVERSATION_WRONG_PROJECT');
    await pair.runAction('Resume');
    expect((await pair.waitUntil('READY')).slots).toMatchObject({
      planner: { generation: 1 },
      executor: { generation: 2 },
    });
  });
});

describe('Restart Pair', () => {
  test('is refused on a bound Task before any terminal is touched, and points to what helps', async () => {
    const pair = await createReadyPair(tandem);
    const { error } = await tandem.runCliJson('task', 'restart', pair.id);

    expect(error).toMatchObject({ code: 'RESTART_BOUND', message: expect.stringMatching(/Reopen.*new Task/) });
    expect(summarizeSlots(await pair.getTask())).toEqual(summarizeSlots(pair.first));
    expect(scripted.listEntries('signal', { task: pair.id })).toEqual([]);
  });

  test("starts afresh a Task that was closed before Codex's first turn, with the request that was never sent", async () => {
    scripted.setBehaviour('planner', { startup: ['trust'] });
    const pair = await createPair(tandem, { prompt: 'Add a route' });
    await pair.waitUntil('AWAITING_INPUT');

    expect(await pair.runAction('Close')).toMatchObject({
      conversation: { state: 'unavailable', id: null },
      why: { code: 'closedUnbound', remedy: 'restart' },
      recovery: 'askForConversation',
    });
    expect(await getCliErrorCode(tandem, 'task', 'reopen', pair.id)).toBe('CONVERSATION_REQUIRED');

    scripted.setBehaviour('planner', {});
    await tandem.runCliJson('task', 'restart', pair.id);
    await pair.waitUntilIdle();
    expect(await pair.waitForPlannerPrompts(1)).toEqual(['Add a route']);
  });

  test('replaces both live terminals of an unbound Task, resets its round, and keeps its Timeline', async () => {
    scripted.setBehaviour('planner', { records: 'none' });
    const pair = await createPair(tandem);
    const before = await pair.waitUntil('READY');
    await pair.dispatch();

    scripted.setBehaviour('planner', {});
    await pair.runAction('Restart');
    expect(await pair.waitUntilIdle()).toMatchObject({ round: null, slots: { planner: { generation: 2 } } });
    expect(listPids(before).filter(isRunning)).toEqual([]);
    expect(await pair.listTimelineTypes()).toEqual(
      expect.arrayContaining(['created', 'SENT', 'CANCELLED', 'restarted']),
    );
  });
});

describe('an archived Task', () => {
  test('is closed and hidden, refuses every way back in, holds its UUID, and comes back CLOSED', async () => {
    const pair = await createReadyPair(tandem);
    const listTaskIds = async (...options) => (await tandem.runCliJson('task', 'list', ...options)).map(({ id }) => id);
    expect(await getErrorCode(pair.runAction('Delete'))).toBe('TASK_NOT_ARCHIVED');

    expect(await tandem.runCliJson('task', 'archive', pair.id)).toMatchObject({ state: 'ARCHIVED', recovery: null });
    expect(listPids(pair.first).filter(isRunning)).toEqual([]);
    expect(await listTaskIds()).not.toContain(pair.id);
    expect(await listTaskIds('--archived')).toContain(pair.id);
    for (const action of ['Resume', 'Restart', 'Continue', 'Return', 'Close', 'Archive', 'Pause', 'Tell']) {
      expect([action, await getErrorCode(pair.runAction(action))]).toEqual([action, 'TASK_ARCHIVED']);
    }
    expect(await getErrorCode(tandem.createTask({ conversation: pair.conversation }))).toBe('CONVERSATION_TAKEN');

    expect(await tandem.runCliJson('task', 'unarchive', pair.id)).toMatchObject({
      state: 'CLOSED',
      recovery: 'reopen',
    });
    expect(pair.listLaunches()).toHaveLength(2);
  });

  test("is deleted with all that Tandem kept of it, and with nothing of the user's or of Codex's", async () => {
    const pair = await createReadyPair(tandem);
    const words = 'An instruction that nobody may find later.';
    await pair.dispatch(words);
    writeFileSync(join(tandem.repository, 'kept.txt'), 'work');
    const image = await pair.runAction('SaveImage', { type: 'image/png', base64: 'AAAA' });
    await pair.runAction('Archive');
    const record = readFileSync(scripted.findRolloutFile(pair.conversation));

    await tandem.runCliJson('task', 'delete', pair.id);
    expect(await getErrorCode(pair.getTask())).toBe('TASK_NOT_FOUND');
    expect([image.path, join(tandem.dataDirectory, 'tasks', pair.id)].filter(existsSync)).toEqual([]);
    for (const file of ['tandem.db', 'tandem.db-wal']) {
      expect(readFileSync(join(tandem.dataDirectory, file)).includes(words)).toBe(false);
    }
    expect(readFileSync(join(tandem.repository, 'kept.txt'), 'utf8')).toBe('work');
    expect(readFileSync(scripted.findRolloutFile(pair.conversation))).toEqual(record);

    const successor = createPairDriver(tandem, (await tandem.createTask({ conversation: pair.conversation })).id);
    expect((await successor.waitUntilIdle()).conversation.id).toBe(pair.conversation);
  });
});

test('a Custom Task has no Reopen and no startup to continue', async () => {
  const pair = await createPair(tandem, shells);
  expect(await getErrorCode(pair.runAction('Continue'))).toBe('TASK_CUSTOM');
  expect(await pair.runAction('Close')).toMatchObject({ recovery: null });
  expect(await getCliErrorCode(tandem, 'task', 'reopen', pair.id)).toBe('TASK_CUSTOM');
});

test('a Task can be renamed, and is found by its new title', async () => {
  const { id } = await tandem.createTask(shells);
  expect(await tandem.runCliJson('task', 'rename', id, '- 登录\tRoute\r\n')).toMatchObject({ title: '- 登录 Route' });
  expect(await tandem.runCliJson('task', 'list', '--search', '登录 route')).toMatchObject([{ id }]);
  expect(await getErrorCode(api('workspaceTaskRename', { id, title: ' ' }))).toBe('INVALID_INPUT');
});
