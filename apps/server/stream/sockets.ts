/** The two WebSockets: the stream that pushes every change, and a Session's terminal. */
import { STATUS_CODES, type IncomingMessage, type Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer, type WebSocket } from 'ws';
import { isActive } from '#machines/selectors/derived-state';
import { AppError } from '#protocol/errors';
import { PresenceMessage } from '#protocol/notifications';
import { STREAM_PATH } from '#protocol/routes';
import type { Push, ServerInfo } from '#protocol/workspace';
import type { FastifyBaseLogger } from 'fastify';
import type { Access } from '../access/access.ts';
import { toAppError } from '../errors/to-app-error.ts';
import type { Presence } from '../notifications/presence.ts';
import type { ProjectService } from '../projects/service.ts';
import type { RemoteRegistry } from '../remotes/registry.ts';
import { relayTerminal } from '../remotes/terminal-relay.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import type { TaskViews } from '../views/task-views.ts';

/** A client with more buffered bytes is disconnected. On reconnection it gets the current state in one message. */
const MAX_BACKLOG_BYTES = 8 * 1024 * 1024;

/** Below the 60 s idle timeout of common proxies. A client that did not answer the previous ping is disconnected. */
const PING_INTERVAL_MS = 30_000;

interface Dependencies {
  runtime: Runtime;
  projects: ProjectService;
  supervisor: Supervisor;
  views: TaskViews;
  access: Access;
  remotes: RemoteRegistry;
  presence: Presence;
  logger: FastifyBaseLogger;
  getServerInfo: () => ServerInfo;
  /** Upgrades wait for this promise. */
  ready: Promise<unknown>;
}

function rejectUpgrade(socket: Duplex, appError: AppError): void {
  const head = `HTTP/1.1 ${appError.status} ${STATUS_CODES[appError.status]}\r\nContent-Type: application/json\r\nConnection: close`;
  socket.end(`${head}\r\n\r\n${JSON.stringify(appError)}`);
}

/** Undefined for any other message, which a later version of the page may send. */
function parsePresence(data: Buffer): PresenceMessage | undefined {
  try {
    return PresenceMessage.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}

export function serveSockets(server: Server, dependencies: Dependencies) {
  const { runtime, projects, supervisor, views, access, remotes, presence, logger, getServerInfo, ready } =
    dependencies;
  const stream = new WebSocketServer({ noServer: true, maxPayload: 1024, handleProtocols: () => 'tandem' });
  const sockets = new Set<Duplex>();
  const listProjects = () => [...projects.list(), ...remotes.listProjects()];

  function broadcast(createPush: () => Push): void {
    if (stream.clients.size === 0) return;
    const message = JSON.stringify(createPush());
    for (const client of stream.clients) {
      if (client.bufferedAmount > MAX_BACKLOG_BYTES) client.terminate();
      else client.send(message);
    }
  }

  function handleStreamConnection(client: WebSocket): void {
    let hasReceivedPong = true;
    const pingTimer = setInterval(() => {
      if (!hasReceivedPong) return client.terminate();
      hasReceivedPong = false;
      client.ping();
    }, PING_INTERVAL_MS);
    client.on('pong', () => (hasReceivedPong = true));
    client.on('error', () => client.terminate());
    client.on('close', () => {
      clearInterval(pingTimer);
      presence.removeTab(client);
    });
    client.on('message', (data: Buffer) => {
      const message = parsePresence(data);
      if (message) presence.recordActivity(client, message.isActive);
    });

    const tasks = runtime.active.filter(({ derived }) => isActive(derived)).map((task) => views.get(task));
    client.send(
      JSON.stringify({
        type: 'hello',
        server: getServerInfo(),
        projects: listProjects(),
        tasks: [...tasks, ...remotes.listOpenTasks()],
        machines: remotes.listMachines(),
      } satisfies Push),
    );
  }

  async function handleUpgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    access.checkOrigin(request);
    access.checkToken(request);
    const [path = ''] = (request.url ?? '').split('?');
    const session = /^\/api\/sessions\/([\w-]+)\/terminal$/.exec(path)?.[1];
    // A Session's id starts with its Task's.
    const remote = session && remotes.findOwner(session.replace(/-.*/, ''));

    if (remote) await relayTerminal(remote, session, request, head);
    else if (session) supervisor.host.attach(session, request);
    else if (path === STREAM_PATH) stream.handleUpgrade(request, socket, head, handleStreamConnection);
    else throw new AppError('NOT_FOUND');
  }

  server.on('upgrade', (request, socket, head) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy()).once('close', () => sockets.delete(socket));
    ready
      .then(() => handleUpgrade(request, socket, head))
      .catch((error: unknown) => rejectUpgrade(socket, toAppError(error, logger)));
  });

  const broadcastServerInfo = () => broadcast(() => ({ type: 'server', server: getServerInfo() }));
  runtime.on('change', ({ before, task, timelineEntries: notes, deleted }) => {
    if ((deleted ? before : task).derived.isProvisional) return;
    broadcast(() =>
      deleted
        ? { type: 'taskDeleted', id: task.id }
        : { type: 'task', task: views.get(task), timeline: notes.length > 0 },
    );
  });
  // A Task's view names the holder of the Conversation that it conflicts with.
  runtime.on('change', ({ before, task, deleted }) => {
    const { id: conversation } = (deleted ? before : task).derived.conversation;
    const isUnchanged = !deleted && before.derived.conversation.id === conversation && !before.derived.isProvisional;
    if (conversation === null || isUnchanged) return;
    for (const dependent of views.listDependentIds(conversation).flatMap((id) => runtime.find(id) ?? [])) {
      const view = views.rebuild(dependent);
      broadcast(() => ({ type: 'task', task: view, timeline: false }));
    }
  });
  runtime.on('unreadable', broadcastServerInfo).on('stalled', broadcastServerInfo);
  supervisor.on('change', broadcastServerInfo);
  const broadcastProjects = () => broadcast(() => ({ type: 'projects', projects: listProjects() }));
  projects.on('change', broadcastProjects);
  remotes.on('projects', broadcastProjects).on('push', (push) => broadcast(() => push));

  return {
    /** Sends a message that no Task, Project or host event causes. */
    push: (push: Push) => broadcast(() => push),
    disconnectAll: () => {
      for (const socket of sockets) socket.destroy();
      supervisor.host.dismissViewers();
    },
  };
}
