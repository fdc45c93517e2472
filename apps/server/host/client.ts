import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Hello, type HostEvent, type HostRequest, type Launch, LaunchResult } from '#protocol/host';
import { type Write, WriteResult } from '#protocol/host';
import { FILE_POLL_INTERVAL_MS } from '#shared/node/keep-file';
import { isLockHeld } from '#shared/node/lock';
import { withMutex } from '#shared/node/mutex';
import { getSocketPath } from '#shared/node/paths';
import { Screen } from '#protocol/screen';
import { type Connection, HostLostError, HostTimeoutError, openConnection } from './connection.ts';
import { SilenceMonitor } from './silence-monitor.ts';
import { startHost } from './start.ts';
import { Viewers } from './viewers.ts';

/** The delay between attempts to connect to a host that holds the lock doubles from the minimum to the maximum. */
const MIN_RETRY_MS = 10;
const MAX_RETRY_MS = 500;

export type HostClientEvent =
  | HostEvent
  /** The host died, which closed its terminals. Not emitted after `shutdown` or `close`. */
  | { type: 'disconnected' }
  /** A request timed out. One of `responsive`, `hello` and `disconnected` follows when that changes. */
  | { type: 'unresponsive' }
  | { type: 'responsive' };

/**
 * The client of a data directory's Session Host. Only `start`, `launch` and `stop` start a host. Requests reach the
 * host in call order. Any may reject with HostVersionError, HostLostError or HostTimeoutError.
 */
export class HostClient {
  readonly #dataDirectory: string;
  readonly #socketPath: string;
  readonly #onEvent: (event: HostClientEvent) => void;
  readonly #viewers: Viewers;
  #connection: Connection | undefined;
  /** Serializes this client's connection attempts, so there is never a second connection. */
  readonly #mutexName = `host-connection:${randomUUID()}`;
  /** Rejects each caller that is waiting for a connection. */
  readonly #pendingCallers = new Set<(error: Error) => void>();
  #isClosed = false;

  constructor(dataDirectory: string, onEvent: (event: HostClientEvent) => void) {
    this.#dataDirectory = dataDirectory;
    this.#socketPath = getSocketPath(dataDirectory, 'host');
    this.#onEvent = onEvent;
    this.#viewers = new Viewers(this.#socketPath);
  }

  /** Connects to a running host. Resolves with the connection's `hello`, which is also emitted as its first event. */
  async connect(): Promise<Hello | undefined> {
    return (await this.#getConnection())?.hello;
  }

  /** Like `connect`, but starts a host if none is running. A new host's `hello` lists the Sessions of earlier hosts. */
  async start(): Promise<Hello> {
    return (await this.#ensureConnection()).hello;
  }

  /** Starts a program, at most once for each id until that id is acknowledged. */
  async launch(launch: Launch): Promise<LaunchResult> {
    const connection = await this.#ensureConnection();
    try {
      return LaunchResult.parse(await connection.call({ type: 'launch', ...launch }));
    } catch (error) {
      // The caller records a failed launch, so a host that resumes must not leave the program running.
      if (error instanceof HostTimeoutError) connection.call({ type: 'stop', id: launch.id }).catch(() => {});
      throw error;
    }
  }

  /** Rejects with HostTimeoutError if a host is running and doesn't answer. */
  async ping(): Promise<void> {
    if ((await this.connect())?.capabilities.includes('ping')) await this.#sendIgnoringHostLoss({ type: 'ping' });
  }

  /**
   * Resolves after the Session's processes have exited and its `exit` event is emitted. An unknown `id` emits no event.
   */
  async stop(id: string): Promise<void> {
    const connection = await this.#ensureConnection();
    await connection.call({ type: 'stop', id });
  }

  /** Lets the host delete an ended Session's state, except its last screen. */
  async acknowledge(id: string): Promise<void> {
    await this.#sendIgnoringHostLoss({ type: 'acknowledge', id });
  }

  async acknowledgeNomination(id: string, conversation: string): Promise<void> {
    await this.#sendIgnoringHostLoss({ type: 'acknowledgeNomination', id, conversation });
  }

  /**
   * Resolves with the screen after all output so far, or with an ended Session's last screen while the host retains it.
   */
  async readScreen(id: string): Promise<Screen | undefined> {
    return Screen.optional().parse(await this.#sendRequest({ type: 'screen', id }));
  }

  /**
   * Resolves with the screen once its version exceeds `version` or `withinMs` elapses, or with undefined if the Session
   * has ended.
   */
  async waitForScreenAfter(id: string, version: number, withinMs: number): Promise<Screen | undefined> {
    return Screen.optional().parse(await this.#sendRequest({ type: 'screenAfter', id, version, withinMs }));
  }

  /** Sends `text` as user input. Resolves with false if the Session is not live. */
  async sendInput(id: string, text: string): Promise<boolean> {
    return (await this.#sendRequest({ type: 'input', id, text })) === true;
  }

  /** Writes `write.text` as Tandem's input, only if the screen's version equals `write.ifVersion`. */
  async write(write: Write): Promise<WriteResult> {
    return WriteResult.parse((await this.#sendRequest({ type: 'write', ...write })) ?? { outcome: 'ended' });
  }

  /** Ends a hold, and delivers the buffered user input. */
  async release(id: string): Promise<void> {
    await this.#sendIgnoringHostLoss({ type: 'release', id });
  }

  /** Takes over an authenticated WebSocket upgrade, and makes it a viewer of the Session's terminal. */
  attach(id: string, request: IncomingMessage): void {
    const hello = this.connect().catch((error: unknown) => {
      // The terminal still exists, so the viewer gets a failed connection, which it retries, instead of
      // `NO_SUCH_TERMINAL`.
      if (error instanceof HostTimeoutError) request.socket.destroy();
      return undefined;
    });
    void this.#viewers.attach(id, request, hello);
  }

  dismissViewers(): void {
    this.#viewers.disconnectAll();
  }

  /** Stops every Session and then the host, if one is running. */
  async shutdown(): Promise<void> {
    const connection = await this.#getConnection();
    await connection?.call({ type: 'shutdown' });
    this.#connection = undefined;
    await connection?.closed;
  }

  /** Closes the connection permanently and disconnects the viewers. The Sessions keep running. */
  close(): void {
    this.#isClosed = true;
    this.#connection?.close();
    this.#connection = undefined;
    this.#viewers.disconnectAll();
  }

  async #sendRequest(request: HostRequest): Promise<unknown> {
    const connection = await this.#getConnection();
    return connection?.call(request);
  }

  /**
   * Ignores HostLostError. For requests that are obsolete after the host exits, or are repeated after the next `hello`.
   */
  async #sendIgnoringHostLoss(request: HostRequest): Promise<void> {
    await this.#sendRequest(request).catch((error: unknown) => {
      if (!(error instanceof HostLostError)) throw error;
    });
  }

  #getConnection(): Promise<Connection | undefined> {
    return this.#enqueueAttempt(() => this.#findHost());
  }

  #ensureConnection(): Promise<Connection> {
    return this.#enqueueAttempt(async () => (await this.#findHost()) ?? this.#startHost());
  }

  async #startHost(): Promise<Connection> {
    const { connection, child } = await startHost(this.#dataDirectory, () => this.#openConnection());
    this.#viewers.setHostProcess(child);
    return connection;
  }

  #enqueueAttempt<T>(attempt: () => Promise<T>): Promise<T> {
    const result = withMutex(this.#mutexName, attempt);
    return new Promise((resolve, reject) => {
      this.#pendingCallers.add(reject);
      void result.then(resolve, reject).finally(() => this.#pendingCallers.delete(reject));
    });
  }

  /**
   * Resolves with undefined only when no host is alive. While one holds the lock but doesn't answer, the callers time
   * out and this attempt continues, so that the client connects as soon as the host recovers.
   */
  async #findHost(): Promise<Connection | undefined> {
    if (this.#connection) return this.#connection;

    let isTimedOut = false;
    const monitor = new SilenceMonitor(() => {
      const cause = existsSync(this.#socketPath) ? undefined : `Its socket ${this.#socketPath} is missing.`;
      const error = new HostTimeoutError(`host.js ${this.#dataDirectory}`, cause);
      if (this.#isClosed) monitor.stop();
      else if (!isTimedOut) this.#onEvent({ type: 'unresponsive' });
      isTimedOut = true;
      for (const reject of this.#pendingCallers) reject(error);
    });

    monitor.start();
    try {
      for (let delayMs = MIN_RETRY_MS; ; delayMs = Math.min(2 * delayMs, MAX_RETRY_MS)) {
        const connection = await this.#openConnection();
        if (connection) return connection;
        if (!(await this.#isHostAlive())) break;
        await sleep(delayMs);
      }
    } finally {
      monitor.stop();
    }
    if (isTimedOut) this.#onEvent({ type: 'disconnected' });
    return undefined;
  }

  async #isHostAlive(): Promise<boolean> {
    const lockFile = join(this.#dataDirectory, 'host.lock');
    if (existsSync(lockFile)) return isLockHeld(lockFile);
    // Every host creates both. If only the lock file is missing, a live host is about to restore it.
    if (!existsSync(join(this.#dataDirectory, 'launches'))) return false;
    await sleep(1.5 * FILE_POLL_INTERVAL_MS);
    return existsSync(this.#dataDirectory) && isLockHeld(lockFile);
  }

  async #openConnection(): Promise<Connection | undefined> {
    if (this.#isClosed) throw new Error('The connection to the Session Host was closed.');
    if (this.#connection) return this.#connection;

    const connection = await openConnection(this.#socketPath, {
      onEvent: this.#onEvent,
      onTimeout: () => this.#onEvent({ type: 'unresponsive' }),
      onRecovery: () => this.#onEvent({ type: 'responsive' }),
    });
    if (this.#isClosed) connection?.close();
    else this.#connection = connection;

    void connection?.closed.then(() => {
      if (this.#connection !== connection) return;
      this.#connection = undefined;
      this.#onEvent({ type: 'disconnected' });
    });
    return connection;
  }
}
