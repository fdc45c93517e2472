import type { ChildProcess } from 'node:child_process';
import type { IncomingMessage } from 'node:http';
import { connect, type Socket } from 'node:net';
import { WebSocketServer } from 'ws';
import { type HandoverMessage, type Hello, TERMINAL_PATH } from '#protocol/host';
import { NO_SUCH_TERMINAL } from '#protocol/routes';

const SUBPROTOCOL = 'tandem';

const rejectionServer = new WebSocketServer({ noServer: true, handleProtocols: () => SUBPROTOCOL });

/** Returns the headers of a viewer's upgrade request, without its token. */
const getHandshakeHeaders = ({ headers }: IncomingMessage): Record<string, string> => ({
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-key': headers['sec-websocket-key'] ?? '',
  'sec-websocket-version': headers['sec-websocket-version'] ?? '',
  ...(headers['sec-websocket-protocol'] && { 'sec-websocket-protocol': SUBPROTOCOL }),
});

/**
 * Connects authenticated viewers to the Session Host. A host that this server started receives their sockets, so that
 * input bypasses the server. Node passes sockets only to a child process, so for any other host the server relays the
 * bytes.
 */
export class Viewers {
  readonly #socketPath: string;
  /** The sockets that are relayed, or not yet handed over. */
  readonly #sockets = new Set<Socket>();
  #child: ChildProcess | undefined;

  constructor(socketPath: string) {
    this.#socketPath = socketPath;
  }

  /** Registers a host process that this server has started. */
  setHostProcess(child: ChildProcess): void {
    this.#child = child;
    // An unconfirmed handover would otherwise never complete.
    child.once('exit', () => this.#sockets.forEach((socket) => socket.destroy()));
  }

  /** `hello` resolves with the running host's `hello`, or with undefined if there is no host. */
  async attach(id: string, request: IncomingMessage, hello: Promise<Hello | undefined>): Promise<void> {
    const { socket } = request;
    this.#sockets.add(socket);
    socket.on('error', () => socket.destroy()).once('close', () => this.#sockets.delete(socket));

    const host = await hello;
    if (socket.destroyed) return;
    if (!host) this.#rejectViewer(request);
    else if (host.pid === this.#child?.pid && this.#child.connected) this.#handOver(id, request);
    else this.#relay(id, request);
  }

  disconnectAll(): void {
    for (const socket of this.#sockets) socket.destroy();
    this.#sendToHost({ type: 'dismiss' });
  }

  /**
   * A browser can't read the status of a failed upgrade, so the upgrade succeeds and a close code reports the error.
   */
  #rejectViewer(request: IncomingMessage): void {
    rejectionServer.handleUpgrade(request, request.socket, Buffer.alloc(0), (viewer) =>
      viewer.on('error', () => {}).close(NO_SUCH_TERMINAL),
    );
  }

  /** Node delays `released` until the host has received the socket. macOS can lose a socket that is closed earlier. */
  #handOver(id: string, request: IncomingMessage): void {
    const message: HandoverMessage = { type: 'viewer', id, headers: getHandshakeHeaders(request) };
    this.#child?.send(message, request.socket, { keepOpen: true });
    this.#sendToHost({ type: 'released' }, () => request.socket.destroy());
  }

  #relay(id: string, request: IncomingMessage): void {
    const { socket } = request;
    const headers = Object.entries(getHandshakeHeaders(request)).map(([name, value]) => `${name}: ${value}\r\n`);

    const host = connect(this.#socketPath);
    host.write(`GET ${TERMINAL_PATH}${encodeURIComponent(id)} HTTP/1.1\r\nhost: host\r\n${headers.join('')}\r\n`);
    host.on('error', () => socket.destroy());
    socket.once('close', () => host.destroy());
    socket.pipe(host).pipe(socket);
  }

  /** Send errors are ignored, because a host that has exited has no viewers. */
  #sendToHost(message: HandoverMessage, onSent = () => {}): void {
    this.#child?.send(message, onSent);
  }
}
