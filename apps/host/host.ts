import { createServer, type IncomingMessage } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import {
  Call,
  CONTROL_PATH,
  HOST_CAPABILITIES,
  HOST_PROTOCOL,
  type HostEvent,
  HostRequest,
  type Reply,
  TERMINAL_PATH,
} from '#protocol/host';
import { MAX_INPUT_BYTES } from '#protocol/limits';
import { listenOnLocalSocket } from '#shared/node/local-socket';
import { NO_SUCH_TERMINAL } from '#protocol/routes';
import { acceptViewerHandovers } from './viewers/handover.ts';
import { startLogReceiver } from './otlp/receiver.ts';
import { TerminalWorker, startWorkerThread } from './terminal/terminal-worker.ts';
import { Sessions } from './sessions.ts';

/** How long a new host waits for a connection from the server that started it, which may have been killed since. */
const FIRST_CONNECTION_TIMEOUT_MS = 10_000;

/** The time that servers get to read the last replies during a shutdown. */
const SHUTDOWN_GRACE_MS = 1000;

/** A server with more unread bytes, such as a suspended one, is disconnected. It reconciles when it reconnects. */
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;

function sendToServer(server: WebSocket, message: HostEvent | Reply): void {
  if (server.bufferedAmount > MAX_UNREAD_BYTES) server.terminate();
  else server.send(JSON.stringify(message));
}

/** Serves a data directory's Sessions to servers and viewers. It exits when it has no live Session and no server. */
export class Host {
  readonly #dataDirectory: string;
  readonly #sessions: Sessions;
  readonly #servers = new Set<WebSocket>();
  readonly #httpServer = createServer((_, response) => response.writeHead(426).end());
  #logPort = 0;
  #isShuttingDown = false;

  /** The caller must hold `host.lock` in `dataDirectory`. */
  constructor(dataDirectory: string) {
    this.#dataDirectory = dataDirectory;
    const worker = startWorkerThread(dataDirectory).on('error', (error) => {
      // Without the worker, screens are stale and every PTY is soon paused. The next host terminates surviving
      // processes.
      console.error(error);
      process.exit(1);
    });
    this.#sessions = new Sessions(dataDirectory, new TerminalWorker(worker), (event) => {
      for (const server of this.#servers) sendToServer(server, event);
      if (event.type === 'exit') this.#exitIfIdle();
    });
  }

  async listen(): Promise<void> {
    this.#logPort = await startLogReceiver((path) => this.#sessions.getLogBatchHandler(path));

    const options = { noServer: true, clientTracking: false };
    const controlServer = new WebSocketServer(options);
    const terminalServer = new WebSocketServer({ ...options, maxPayload: MAX_INPUT_BYTES });
    const handleUpgrade = (request: IncomingMessage) => {
      const isServer = request.url === CONTROL_PATH;
      (isServer ? controlServer : terminalServer).handleUpgrade(request, request.socket, Buffer.alloc(0), (client) => {
        // Each error is followed by `close`.
        client.on('error', () => {});
        if (isServer) this.#addServer(client);
        else this.#addViewer(client, request.url?.slice(TERMINAL_PATH.length) ?? '');
      });
    };
    this.#httpServer.on('upgrade', handleUpgrade);
    acceptViewerHandovers(handleUpgrade);

    await listenOnLocalSocket(this.#httpServer, this.#dataDirectory, 'host');
    setTimeout(() => this.#exitIfIdle(), FIRST_CONNECTION_TIMEOUT_MS);
  }

  /** Stops every Session, and then exits this process. */
  async shutdown(): Promise<void> {
    this.#isShuttingDown = true;
    this.#httpServer.close();
    await this.#sessions.stopAll();

    setImmediate(() => {
      for (const server of this.#servers) server.close();
      this.#exitIfIdle();
    });
    setTimeout(() => process.exit(0), SHUTDOWN_GRACE_MS);
  }

  #exitIfIdle(): void {
    if (this.#servers.size > 0 || this.#sessions.hasLiveSession) return;
    this.#httpServer.close();
    process.exit(0);
  }

  #addViewer(viewer: WebSocket, id: string): void {
    const session = this.#sessions.get(id);
    if (session) session.viewers.add(viewer);
    else viewer.close(NO_SUCH_TERMINAL);
  }

  #addServer(server: WebSocket): void {
    this.#servers.add(server);
    server.on('message', (data: Buffer) => {
      // A message that is not a `Call` is an event of a newer server, and is ignored.
      const call = Call.safeParse(JSON.parse(data.toString())).data;
      if (call) void this.#handleCall(server, call);
    });
    server.once('close', () => {
      this.#servers.delete(server);
      if (this.#servers.size === 0) this.#sessions.releaseAll();
      this.#exitIfIdle();
    });

    sendToServer(server, {
      type: 'hello',
      protocol: HOST_PROTOCOL,
      capabilities: [...HOST_CAPABILITIES],
      pid: process.pid,
      logPort: this.#logPort,
      sessions: this.#sessions.list(),
    });
    for (const event of this.#sessions.listPendingEvents()) sendToServer(server, event);
  }

  async #handleCall(server: WebSocket, { call, request }: { call: number; request: unknown }): Promise<void> {
    try {
      const result = this.#executeRequest(HostRequest.parse(request));
      // A synchronous result is not awaited, so that the reply to `launch` precedes every event of its Session.
      sendToServer(server, { type: 'reply', call, result: result instanceof Promise ? await result : result });
    } catch (error) {
      sendToServer(server, { type: 'reply', call, error: error instanceof Error ? error.message : String(error) });
    }
  }

  #executeRequest(request: HostRequest): unknown {
    const sessions = this.#sessions;
    switch (request.type) {
      case 'launch':
        if (this.#isShuttingDown) return { outcome: 'failed', reason: 'The Session Host is shutting down.' };
        return sessions.launch(request);
      case 'stop':
        return sessions.stop(request.id);
      case 'acknowledge':
        return sessions.acknowledge(request.id);
      case 'acknowledgeNomination':
        return sessions.acknowledgeNomination(request.id, request.conversation);
      case 'screen':
        return sessions.get(request.id)?.getScreen();
      case 'screenAfter':
        return sessions.get(request.id)?.waitForScreenAfter(request.version, request.withinMs);
      case 'input':
        return sessions.get(request.id)?.sendInput(Buffer.from(request.text));
      case 'write':
        return sessions.get(request.id)?.write(request);
      case 'release':
        return sessions.get(request.id)?.release();
      case 'ping':
        return undefined;
      case 'shutdown':
        return this.shutdown();
    }
  }
}
