import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { operations } from '#protocol/operations';
import { getRoute } from '#protocol/routes';
import { Task } from '#protocol/task';
import { Push } from '#protocol/workspace';
import { createPair, createReadyPair, getErrorCode } from '../support/pair.ts';
import { createRepository } from '../support/temp-directory.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { followStream } from '../support/stream.ts';

const tandem = createSharedTandem();
const { api } = tandem;

const shells = { custom: ['cat', 'cat'] };

async function sendRequest(method, path, body) {
  const { url, token } = tandem.readAddress();
  const headers = {
    authorization: `Bearer ${token}`,
    ...(body !== undefined && { 'content-type': 'application/json' }),
  };
  const response = await fetch(url + path, { method, headers, body });
  return { status: response.status, body: await response.json() };
}

test('the OpenAPI document has every operation under its id, with its schemas', async () => {
  const { body: document } = await sendRequest('GET', '/api/openapi.json');
  const described = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { operationId }]) => [operationId, { method: method.toUpperCase(), path }]),
  );
  const served = Object.keys(operations).map((id) => [
    id,
    { ...getRoute(id), path: getRoute(id).path.replace(/:(\w+)/g, '{$1}') },
  ]);
  expect(Object.fromEntries(described)).toEqual(Object.fromEntries(served));

  // Scripts outside the project use these.
  const fixed = ['Create', 'Close', 'Resume', 'Continue', 'Restart', 'Archive', 'ConfirmConversation'];
  expect(described.map(([id]) => id)).toEqual(expect.arrayContaining(fixed.map((name) => `workspaceTask${name}`)));
  const { requestBody, responses } = document.paths['/api/tasks'].post;
  expect(requestBody.content['application/json'].schema.required).toEqual(['project']);
  expect(responses[200].content['application/json'].schema.properties.state.enum).toContain('AWAITING_INPUT');
});

test('a Task is what its schema says, by its id or a prefix of it', async () => {
  const pair = await createReadyPair(tandem);
  await pair.dispatch();
  const { status, body } = await sendRequest('GET', `/api/tasks/${pair.id.slice(0, 8).toUpperCase()}`);

  expect([status, Task.parse(body)]).toEqual([200, body]);
  expect(body).toMatchObject({
    id: pair.id,
    slots: { planner: { agent: 'codex', sessionId: expect.any(String) }, executor: { agent: 'antigravity' } },
    round: { id: 'round-1', status: 'SENT', delivery: 'submitted', interrupted: false },
  });
});

test('a refusal has its status, its code and its cause, whatever was wrong with the request', async () => {
  const { id } = await tandem.createTask(shells);
  const buildCreateRequest = (request) => [
    'POST',
    '/api/tasks',
    JSON.stringify({ project: tandem.repository, ...request }),
  ];
  const cases = [
    [['GET', '/api/tasks/zz'], 404, 'TASK_NOT_FOUND', 'zz'],
    [['GET', '/api/nothing'], 404, 'NOT_FOUND', 'openapi'],
    [['GET', '/api/tasks/%zz'], 400, 'INVALID_INPUT', '%zz'],
    [['GET', '/api/tasks?limit=0'], 400, 'INVALID_INPUT', 'limit'],
    [['GET', `/api/tasks/${id}/slots/planner/screen`], 404, 'SLOT_NOT_FOUND', 'planner'],
    [['POST', `/api/tasks/${id}/resume`], 409, 'TASK_CUSTOM', 'Restart Pair'],
    [['POST', '/api/tasks', '{"project":'], 400, 'INVALID_INPUT', 'JSON'],
    [['POST', '/api/tasks', '[]'], 400, 'INVALID_INPUT', 'object'],
    [buildCreateRequest({ title: 7 }), 400, 'INVALID_INPUT', 'title'],
    [buildCreateRequest({ custom: ['cat'] }), 400, 'INVALID_INPUT', 'two commands'],
    [buildCreateRequest({ executor: 'nobody' }), 400, 'AGENT_UNKNOWN', 'nobody'],
    [buildCreateRequest({ project: tandem.homeDirectory }), 422, 'NOT_A_REPOSITORY', tandem.homeDirectory],
    [buildCreateRequest({ project: 'a\0b' }), 404, 'FOLDER_NOT_FOUND', 'folder'],
    [buildCreateRequest({ prompt: 'x'.repeat(256 * 1024 + 1) }), 413, 'TOO_LARGE', '256 KiB'],
  ];
  for (const [[method, path, body], status, code, cause] of cases) {
    expect(await sendRequest(method, path, body)).toMatchObject({
      status,
      body: { error: { code, message: expect.stringContaining(cause) } },
    });
  }
  expect(tandem.readLog()).not.toContain('Error');
});

test('a prefix that fits several Tasks is refused, and a list comes in pages that leave nothing out', async () => {
  const project = createRepository(join(tandem.rootDirectory, 'many'));
  // Seventeen ids can't all start with a digit of their own.
  const ids = [];
  while (new Set(ids.map((id) => id[0])).size === ids.length || ids.length < 3) {
    ids.unshift((await tandem.createTask({ ...shells, project })).id);
  }
  const shared = ids.find((id) => ids.some((other) => other !== id && other[0] === id[0]))[0];
  expect(await getErrorCode(api('workspaceTaskClose', { id: shared }))).toBe('TASK_AMBIGUOUS');

  const { projectId } = await tandem.getTask(ids[0]);
  const first = await api('workspaceTaskList', { project: projectId, limit: 2 });
  const rest = await api('workspaceTaskList', { project: projectId, before: first.next });
  expect([[...first.items, ...rest.items].map(({ id }) => id), rest.next]).toEqual([ids, null]);
});

test("a Task whose directory is gone can't be reopened until it is back, and can still be read and closed", async () => {
  const project = createRepository(join(tandem.rootDirectory, '项目 one'));
  const pair = await createReadyPair(tandem, { project });
  renameSync(project, `${project}-aside`);

  expect(await pair.runAction('Close')).toMatchObject({ state: 'CLOSED' });
  expect(await getErrorCode(pair.runAction('Resume'))).toBe('FOLDER_NOT_FOUND');
  renameSync(`${project}-aside`, project);
  await pair.runAction('Resume');
  await pair.waitUntilIdle();
});

describe('the stream', () => {
  test('begins with the present, then pushes each change of a Task, in order, up to its deletion', async () => {
    const earlier = await tandem.createTask(shells);
    const { pushes } = await followStream(tandem);
    expect(pushes[0]).toMatchObject({
      type: 'hello',
      server: { home: tandem.dataDirectory },
      tasks: [{ id: earlier.id }],
    });

    const pair = await createPair(tandem);
    await pair.waitUntilIdle();
    const archived = await pair.runAction('Archive');
    await pair.runAction('Delete');
    await expect.poll(() => pushes).toContainEqual({ type: 'taskDeleted', id: pair.id });

    const own = pushes.map((push) => Push.parse(push)).filter(({ task }) => task?.id === pair.id);
    expect(own.map(({ task }) => task.version)).toEqual(own.map((_, index) => index + 1));
    expect([...new Set(own.map(({ task }) => task.state))]).toEqual(['STARTING', 'READY', 'CLOSING', 'ARCHIVED']);
    expect(own.filter(({ timeline }) => timeline)).toHaveLength(3);
    expect(own.at(-1).task).toEqual(archived);
  });

  test('tells of a new Project', async () => {
    const { pushes } = await followStream(tandem);
    const project = await api('projectOpen', { path: createRepository(join(tandem.rootDirectory, 'new')) });
    await expect.poll(() => pushes.find(({ type }) => type === 'projects')?.projects).toContainEqual(project);
  });
});
