import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { formatWindowName } from '#shared/usage';
import { Database } from '../../apps/server/database/database.ts';
import { TextRepository } from '../../apps/server/database/text-repository.ts';
import { TimelineRepository } from '../../apps/server/database/timeline-repository.ts';
import { QuotaRepository } from '../../apps/server/usage/quota-repository.ts';
import { UsageRepository } from '../../apps/server/usage/repository.ts';
import { UsageService } from '../../apps/server/usage/service.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const DAY_MS = 86_400_000;

function createFixture(maxStoredRequests?: number) {
  const directory = createTempDirectory();
  const database = new Database(join(directory.path, 'tandem.db'));
  database.exec('PRAGMA synchronous = OFF');
  onTestFinished(() => {
    database.close();
    directory.remove();
  });

  const repository = new UsageRepository(database, maxStoredRequests);
  const changedTaskIds: string[] = [];
  const service = new UsageService({
    usageRepository: repository,
    quotaRepository: new QuotaRepository(database),
    getAgentLabel: (agent) => agent.toUpperCase(),
    onUsageChanged: (taskId) => changedTaskIds.push(taskId),
  });

  function insertTask(id: string, project = 'shop') {
    database.run(`INSERT OR IGNORE INTO projects VALUES (?1, '/code/' || ?1, '{}', 0)`, project);
    database.run(
      `INSERT INTO tasks (id, project, record, version, checkpoint, search, lifecycle_status)
       VALUES (?1, ?2, json_object('title', 'Task ' || ?1), 0, 0, '', 'open')`,
      id,
      project,
    );
  }

  function recordRequest(requestId: string, inputTokens: number, { at = 1, ...origin }: Record<string, unknown> = {}) {
    service.recordSignal(
      { type: 'usage', requestId, at: Number(at), inputTokens, cachedInputTokens: 1, outputTokens: 2 },
      { taskId: 'a', slot: 'executor', session: 'session-1', agent: 'claude', ...origin },
    );
  }

  insertTask('a');
  return { database, repository, service, changedTaskIds, insertTask, recordRequest };
}

const createUsage = (inputTokens: number, requestCount: number) => ({
  inputTokens,
  cachedInputTokens: requestCount,
  outputTokens: 2 * requestCount,
  requestCount,
});

test('the totals count each request once, with its last figures, in any order of reports', async () => {
  const { repository, insertTask, recordRequest } = createFixture();
  const reports = fc.array(fc.tuple(fc.constantFrom('r1', 'r2', 'r3', 'r4'), fc.nat(1e9), fc.uuid()), { minLength: 1 });
  let taskCount = 0;
  await fc.assert(
    fc.property(reports, (requests) => {
      const taskId = `task-${taskCount++}`;
      insertTask(taskId);
      for (const [requestId, inputTokens, session] of requests)
        recordRequest(requestId, inputTokens, { taskId, session });
      const lastFigures = [...new Map(requests.map(([requestId, inputTokens]) => [requestId, inputTokens])).values()];
      const expectedInput = lastFigures.reduce((sum, inputTokens) => sum + inputTokens);
      expect(repository.getTaskUsage(taskId)).toEqual({
        planner: null,
        executor: createUsage(expectedInput, lastFigures.length),
      });
    }),
    { seed: 1, numRuns: 50 },
  );
});

test('a request belongs to the round of its own time, even if it is read later', () => {
  const { database, repository, recordRequest } = createFixture();
  const timeline = new TimelineRepository(database, new TextRepository(database));
  const addStatus = (at: number, round: string, status: 'SENT' | 'DONE' | 'APPROVED') =>
    timeline.add('a', at, { type: 'round', by: 'planner', round, status });
  addStatus(100, 'round-1', 'SENT');
  addStatus(200, 'round-1', 'DONE');
  addStatus(300, 'round-1', 'APPROVED');
  addStatus(400, 'round-2', 'SENT');

  for (const slot of ['planner', 'executor'])
    for (const at of [50, 150, 250, 350, 450]) recordRequest(`${slot}-${at}`, at, { slot, at });

  expect(repository.getRoundUsage('a', 'round-1')).toEqual({
    planner: createUsage(150 + 250, 2),
    executor: createUsage(150 + 250 + 350, 3),
  });
  expect(repository.getRoundUsage('a', 'round-2').planner).toEqual(createUsage(450, 1));
  expect(repository.getRoundUsage('a', 'round-3')).toEqual({ planner: null, executor: null });
  expect(repository.getTaskUsage('a').planner).toEqual(createUsage(1250, 5));
});

test('the report groups the requests of its period by Project, Task and agent', () => {
  const { service, insertTask, recordRequest } = createFixture();
  const now = 10 * DAY_MS;
  insertTask('b');
  insertTask('c', 'blog');
  recordRequest('old', 1000, { at: now - 3 * DAY_MS });
  recordRequest('r1', 10, { at: now });
  recordRequest('r2', 20, { at: now, slot: 'planner', agent: 'codex' });
  recordRequest('r3', 100, { at: now, taskId: 'b' });
  recordRequest('r4', 50, { at: now, taskId: 'c' });

  expect(service.buildReport(2, now)).toMatchObject({
    total: createUsage(180, 4),
    projects: [
      { name: 'shop', path: '/code/shop', usage: createUsage(130, 3) },
      { name: 'blog', usage: createUsage(50, 1) },
    ],
    tasks: [
      { id: 'b', title: 'Task b', usage: createUsage(100, 1) },
      { id: 'c', projectId: 'blog' },
      { id: 'a', usage: createUsage(30, 2) },
    ],
    agents: [
      { agent: 'claude', label: 'CLAUDE', usage: createUsage(160, 3) },
      { agent: 'codex', usage: createUsage(20, 1) },
    ],
  });
  expect(service.buildReport(3, now).total).toEqual(createUsage(1180, 5));
  expect(service.buildReport(1, now + 2 * DAY_MS)).toMatchObject({ total: null, tasks: [], agents: [] });
});

test('usage is deleted with its Task, and a later signal of that Task is ignored', () => {
  const { database, recordRequest } = createFixture();
  recordRequest('r1', 10);
  database.run(`DELETE FROM tasks WHERE id = 'a'`);
  recordRequest('r2', 10);
  expect(database.all('SELECT task FROM usage_requests UNION ALL SELECT task FROM usage_totals')).toEqual([]);
});

test('requests beyond the retention limit are deleted, and stay in the totals', () => {
  const { database, repository, recordRequest } = createFixture(2);
  for (const requestId of ['r1', 'r2', 'r3', 'r3']) recordRequest(requestId, 10);
  expect(database.all('SELECT request FROM usage_requests')).toEqual([{ request: 'r2' }, { request: 'r3' }]);
  expect(repository.getTaskUsage('a').executor).toEqual(createUsage(30, 3));
});

test('the signals of one transaction cause one notification, after it', async () => {
  const { database, changedTaskIds, recordRequest } = createFixture();
  database.transaction(() => ['r1', 'r2'].forEach((requestId) => recordRequest(requestId, 10)));
  expect(changedTaskIds).toEqual([]);
  await Promise.resolve();
  expect(changedTaskIds).toEqual(['a']);
});

test('a quota window shows its latest report until it resets', () => {
  const { service } = createFixture();
  const now = Date.now();
  const recordWindow = (name: string, windowMinutes: number, usedPercent: number, resetsAt: number) =>
    service.recordSignal(
      { type: 'quota', windows: [{ name, windowMinutes, usedPercent, resetsAt }] },
      { taskId: 'a', slot: 'planner', session: 'session-1', agent: 'codex' },
    );
  recordWindow('secondary', 10_080, 5, now + 3 * DAY_MS);
  recordWindow('primary', 300, 10, now + DAY_MS);
  recordWindow('primary', 300, 62, now + DAY_MS);
  recordWindow('primary', 300, 99, now - DAY_MS);

  const [{ label, windows }] = service.listQuotas(now);
  expect(label).toBe('CODEX');
  expect(windows.map((each) => [formatWindowName(each, windows, 'en'), each.usedPercent])).toEqual([
    ['5 hours', 62],
    ['7 days', 5],
  ]);
  expect(service.listQuotas(now + DAY_MS)).toMatchObject([{ windows: [{ name: 'secondary' }] }]);
  expect(service.listQuotas(now + 3 * DAY_MS)).toEqual([]);
});

test("a subtask's usage adds to its parent's", () => {
  const { database, repository, insertTask, recordRequest } = createFixture();
  insertTask('b');
  database.run(`UPDATE tasks SET record = json_set(record, '$.parent', json_object('id', 'a')) WHERE id = 'b'`);
  recordRequest('request-1', 10);
  recordRequest('request-2', 5, { taskId: 'b' });
  expect(repository.getTaskUsage('a', 'b').executor).toEqual(createUsage(15, 2));
  expect(repository.listUsageSince(0)).toMatchObject([{ taskId: 'a', title: 'Task a', ...createUsage(15, 2) }]);
});
