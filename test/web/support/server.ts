import { http, HttpResponse, ws } from 'msw';
import { setupServer } from 'msw/node';
import type { OperationResult } from '#shared/api-client';
import { operations, type Operation } from '#protocol/operations';
import { toInvalidInputError } from '#protocol/fields';
import { AppError } from '#protocol/errors';
import { getRoute, STREAM_PATH, type OperationId } from '#protocol/routes';
import { Settings } from '#protocol/settings';
import type { Task } from '#protocol/task';
import type { Push, ServerInfo } from '#protocol/workspace';
import { agents, createProject } from './samples.ts';

export const TOKEN = 'the-token';

const stream = ws.link(location.origin.replace('http', 'ws') + STREAM_PATH);

type Reply<Id extends OperationId> = (
  request: Record<string, string>,
) => OperationResult<Id> | AppError | Promise<OperationResult<Id> | AppError>;

/** A mock server. It validates each request against the API schema, and implements no preconditions. */
export function mockServer() {
  const sockets = new Set<{ send(data: string): void; close(): void }>();
  const received: [OperationId, Record<string, unknown>][] = [];
  const state = {
    up: true,
    token: TOKEN,
    projects: [createProject()],
    tasks: new Map<string, Task>(),
    settings: Settings.parse({}),
    info: {
      version: '1.0.0',
      pid: 1,
      home: '/data',
      host: { state: 'running', pid: 2 },
      stalled: false,
      orphans: [],
      unreadable: [],
    } as ServerInfo,
  };

  const isOpen = (task: Task) => task.state !== 'CLOSED' && task.state !== 'ARCHIVED';
  const send = (push: Push) => sockets.forEach((socket) => socket.send(JSON.stringify(push)));

  const msw = setupServer(
    stream.addEventListener('connection', ({ client, info }) => {
      if (!state.up || !info.protocols?.includes(`bearer.${state.token}`)) return client.close();
      sockets.add(client);
      const tasks = [...state.tasks.values()].filter(isOpen);
      client.send(JSON.stringify({ type: 'hello', server: state.info, projects: state.projects, tasks, machines: [] }));
    }),
  );

  function on<Id extends OperationId>(id: Id, reply: Reply<Id>) {
    const { method, path } = getRoute(id);
    const handler = http[method.toLowerCase() as 'get'](location.origin + path, async ({ request, params }) => {
      if (!state.up) return HttpResponse.error();
      const input = method === 'GET' ? Object.fromEntries(new URL(request.url).searchParams) : await request.json();
      const invalid = (operations[id] as Operation).input?.safeParse(input).error;
      const signedIn = id === 'login' || request.headers.get('authorization') === `Bearer ${state.token}`;
      const fullRequest = { ...params, ...(input as object) };
      received.push([id, fullRequest]);

      const result = signedIn
        ? invalid
          ? toInvalidInputError(invalid)
          : await reply(fullRequest)
        : new AppError('UNAUTHORIZED');
      return result instanceof AppError
        ? HttpResponse.json(result.toJSON(), { status: result.status })
        : HttpResponse.json(result);
    });
    msw.use(handler);
  }

  on('serverGet', () => state.info);
  on('terminalColorsSave', () => ({}));
  on('settingsGet', () => state.settings);
  on('settingsSave', (settings) => (state.settings = Settings.parse(settings)));
  on('agentList', () => ({ agents, defaultPlanner: 'codex', defaultExecutor: 'antigravity' }));
  on('projectBranches', () => ({ branches: ['main'], current: 'main', remotes: [] }));
  on('conversationList', () => ({ conversations: [] }));
  on('folderList', ({ path }) => ({ path, parent: null, folders: [], truncated: false }));
  on('doctor', () => ({ ok: true, findings: [] }));
  on('machineList', () => ({ machines: [] }));
  on('search', () => ({ results: [], unindexedTaskCount: 0 }));
  on('quotaList', () => ({ quotas: [] }));
  on(
    'workspaceTaskGet',
    ({ id }) => [...state.tasks.values()].find((task) => task.id.startsWith(id)) ?? new AppError('TASK_NOT_FOUND'),
  );
  on('workspaceTaskList', ({ project, show, search = '', before = Infinity, limit }) => {
    const all = [...state.tasks.values()]
      .filter((task) => (show === 'all' || task.state === show.toUpperCase()) && task.position < Number(before))
      .filter((task) => task.title.includes(search) && (!project || task.projectId === project))
      .sort((left, right) => right.position - left.position);
    const items = all.slice(0, Number(limit));
    return { items, next: all.length > items.length ? items.at(-1)!.position : null };
  });

  return {
    msw,
    state,
    on,
    send,

    /** The requests received for operation `id`. */
    requests: (id: OperationId) => received.filter(([each]) => each === id).map(([, request]) => request),

    /** Stores `task` and pushes it. */
    put(task: Task, timeline = false) {
      state.tasks.set(task.id, task);
      send({ type: 'task', task, timeline });
      return task;
    },

    /** Defers the response of operation `id` until the returned function is called. */
    hold<Id extends OperationId>(id: Id) {
      let release!: (result: OperationResult<Id> | AppError) => void;
      const result = new Promise<OperationResult<Id> | AppError>((resolve) => (release = resolve));
      on(id, () => result);
      return release;
    },

    disconnect() {
      sockets.forEach((socket) => socket.close());
      sockets.clear();
    },
  };
}
