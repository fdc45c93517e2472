import { connect } from 'node:net';
import { WebSocket } from 'ws';
import * as z from 'zod';
import { CONTROL_PATH, Handshake, Hello, HOST_PROTOCOL, HostEvent, type HostRequest, Reply } from '#protocol/host';
import { AppError } from '#protocol/errors';
import { HOST_TIMEOUT_SECONDS, SilenceMonitor } from './silence-monitor.ts';

/** The error codes of a connection attempt when no host is listening, or the host is exiting. */
const NOT_LISTENING_CODES = new Set(['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE']);

const Message = z.discriminatedUnion('type', [Reply, HostEvent]);

/** A host with another protocol version is running. It and its agents are not stopped. */
export class HostVersionError extends Error {
  readonly pid: number;
  readonly protocol: number;

  constructor(pid: number, protocol: number) {
    super(
      `The running Session Host (pid ${pid}) uses protocol ${protocol}; this server requires protocol ${HOST_PROTOCOL}.`,
    );
    this.pid = pid;
    this.protocol = protocol;
  }
}

/** The host exited before it replied, so the request may or may not have been executed. */
export class HostLostError extends Error {
  constructor() {
    super('The Session Host has ended.');
  }
}

/** The host is alive but unresponsive. If it resumes, it still executes the requests that it was sent. */
export class HostTimeoutError extends AppError {
  /** `process` identifies the host, by its pid where that is known. */
  constructor(process: string, cause = 'It may be suspended.') {
    super(
      'HOST_UNRESPONSIVE',
      `The Session Host (${process}) did not answer within ${HOST_TIMEOUT_SECONDS} s. ${cause}`,
    );
  }
}

export interface ConnectionListener {
  /** Receives the `hello` first. */
  onEvent(event: HostEvent): void;
  /** The host was silent during a request, and the pending requests are rejected. */
  onTimeout(): void;
  /** The host has answered after a timeout. */
  onRecovery(): void;
}

export interface Connection {
  hello: Hello;
  call(request: HostRequest): Promise<unknown>;
  /** Resolves when the connection has ended, from either side. */
  closed: Promise<void>;
  close(): void;
}

/**
 * Connects to the host at `socketPath`, or resolves with undefined if none listens. Stays pending while the host is
 * suspended.
 */
export function openConnection(socketPath: string, listener: ConnectionListener): Promise<Connection | undefined> {
  const socket = new WebSocket(`ws://host${CONTROL_PATH}`, {
    createConnection: () => connect(socketPath),
    perMessageDeflate: false,
  });
  const pendingCalls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  let lastCallId = 0;

  let hostPid: number | undefined;
  let isTimedOut = false;

  function rejectPending(error: Error): void {
    monitor.stop();
    for (const caller of pendingCalls.values()) caller.reject(error);
    pendingCalls.clear();
  }

  function handleTimeout(): void {
    isTimedOut = true;
    rejectPending(new HostTimeoutError(`pid ${hostPid}`));
    listener.onTimeout();
  }

  function handleActivity(): void {
    monitor.reset();
    if (isTimedOut) listener.onRecovery();
    isTimedOut = false;
  }

  const monitor = new SilenceMonitor(handleTimeout, () => socket.ping());
  socket.on('pong', handleActivity);

  const closed = new Promise<void>((resolve) => {
    socket.once('close', () => {
      rejectPending(new HostLostError());
      resolve();
    });
  });

  function call(request: HostRequest): Promise<unknown> {
    if (socket.readyState !== WebSocket.OPEN) return Promise.reject(new HostLostError());
    monitor.start();
    return new Promise((resolve, reject) => {
      pendingCalls.set(++lastCallId, { resolve, reject });
      socket.send(JSON.stringify({ call: lastCallId, request }));
    });
  }

  function handleMessage(data: Buffer): void {
    handleActivity();
    // A message that doesn't parse is an event of a newer host.
    const message = Message.safeParse(JSON.parse(data.toString())).data;
    if (!message) return;
    if (message.type !== 'reply') return listener.onEvent(message);

    const caller = pendingCalls.get(message.call);
    pendingCalls.delete(message.call);
    if (pendingCalls.size === 0) monitor.stop();
    if (message.error === undefined) caller?.resolve(message.result);
    else caller?.reject(new Error(message.error));
  }

  function close(): void {
    socket.off('message', handleMessage).terminate();
  }

  return new Promise((resolve, reject) => {
    socket.on('error', (error: NodeJS.ErrnoException) =>
      NOT_LISTENING_CODES.has(error.code ?? '') ? resolve(undefined) : reject(error),
    );
    socket.once('close', () => resolve(undefined));
    socket.once('message', (data: Buffer) => {
      const firstMessage: unknown = JSON.parse(data.toString());
      const { protocol, pid } = Handshake.parse(firstMessage);
      if (protocol !== HOST_PROTOCOL) {
        reject(new HostVersionError(pid, protocol));
        return close();
      }

      const hello = Hello.parse(firstMessage);
      hostPid = pid;
      socket.on('message', handleMessage);
      resolve({ hello, call, closed, close });
      listener.onEvent(hello);
    });
  });
}
