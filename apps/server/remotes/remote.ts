/** One remote machine: its link, which it restores with backoff, and the calls to its server. */
import { hash } from 'node:crypto';
import type { FastifyBaseLogger } from 'fastify';
import type { WebSocket } from 'ws';
import { AppError } from '#protocol/errors';
import { MAX_PAGE_SIZE } from '#protocol/limits';
import type { Machine, MachineConfig } from '#protocol/machine';
import { operations, type Operation } from '#protocol/operations';
import { getRoute, type OperationId } from '#protocol/routes';
import type { Push } from '#protocol/workspace';
import type { OperationResult, Request } from '#shared/api-client';
import { toAppError } from '../errors/to-app-error.ts';
import type { Bundle } from './bundle.ts';
import { isOpenTask, MachineCache } from './cache.ts';
import type { Heartbeat } from './heartbeat.ts';
import { runLink, type Link } from './link.ts';
import { Mirror, type MirrorListener } from './mirror.ts';
import { PortForwards } from './port-forwards.ts';
import { createInvalidReplyError } from './validation.ts';

const MIN_RETRY_DELAY_MS = 500;
const MAX_RETRY_DELAY_MS = 30_000;

/** Frequent failed logins get an address banned. */
const LOGIN_RETRY_DELAY_MS = 5 * 60_000;

/** Shorter links in a row are backed off like failed attempts. */
const STABLE_LINK_MS = 10_000;

interface Dependencies extends MirrorListener {
  config: MachineConfig;
  cachePath: string;
  logger: FastifyBaseLogger;
  loadBundle: () => Promise<Bundle>;
  checkTokenDigest: (tokenDigest: string) => void;
  onStatusChanged: () => void;
  onConnected: () => void;
}

export class Remote {
  readonly config: MachineConfig;
  readonly cache: MachineCache;
  readonly mirror: Mirror;
  tokenDigest: string | undefined;
  readonly #dependencies: Dependencies;
  readonly #forwards: PortForwards;
  readonly #stopController = new AbortController();
  #link: Link | undefined;
  #step: Machine['step'] = null;
  #error: AppError | undefined;
  #hasConnected = false;
  #failureCount = 0;
  #shortLinkCount = 0;
  #hasTaskIds = false;
  #retryTimer: NodeJS.Timeout | undefined;
  /** The current link's outcome: it resolves when connected, and rejects if the link ends before that. */
  #attempt: Promise<void> | undefined;

  constructor(dependencies: Dependencies) {
    const { config, cachePath, logger } = dependencies;
    this.#dependencies = dependencies;
    this.config = config;
    this.cache = new MachineCache(cachePath, (err) => logger.warn({ err }, `The cache of ${config.name} failed.`));
    this.#forwards = new PortForwards({
      spawnTunnel: (port) => this.#link?.ssh.spawnTunnel(port),
      onListening: (id) => this.mirror.pushTask(id),
    });
    this.mirror = new Mirror({
      ...dependencies,
      machine: config.name,
      cache: this.cache,
      forwards: this.#forwards,
      isConnected: () => this.isConnected,
    });
  }

  get isConnected(): boolean {
    return this.#link !== undefined;
  }

  /** Undefined while the machine is unreachable. */
  get heartbeat(): Heartbeat | undefined {
    return this.#link?.heartbeat;
  }

  /** Whether the registry has the id of every Task there. */
  get hasTaskIds(): boolean {
    return this.#hasTaskIds;
  }

  /** Translating the reply records this machine as the owner of each id. Pushes add later ones. */
  async loadTaskIds(): Promise<void> {
    await this.call('workspaceTaskIdList', {});
    this.#hasTaskIds = this.isConnected;
  }

  toJSON(): Machine {
    const error = this.#error?.toJSON().error;
    return {
      ...this.config,
      status: this.isConnected ? 'connected' : 'unreachable',
      lastContactAt: this.cache.lastContactAt,
      step: this.#step,
      error: error ? { code: error.code, message: error.message, detail: error.detail } : null,
    };
  }

  setStep(step: Machine['step']): void {
    this.#step = step;
    this.#dependencies.onStatusChanged();
  }

  /** Starts an attempt unless a link exists, and settles with its outcome. Any failure schedules the next attempt. */
  connect(): Promise<void> {
    clearTimeout(this.#retryTimer);
    return (this.#attempt ??= new Promise((resolve, reject) => void this.#runAttempt(resolve).then(reject)));
  }

  connectInBackground(): void {
    // The error is in the machine's status.
    this.connect().catch(() => {});
  }

  stop(): void {
    clearTimeout(this.#retryTimer);
    this.#stopController.abort(new AppError('MACHINE_NOT_FOUND', `${this.config.name} was removed.`));
    this.#forwards.closeAll();
  }

  /** Runs operation `id` there, with that server's own ids in `input`. Throws at once if the machine is unreachable. */
  async call<Id extends OperationId>(id: Id, input: Request<Id>): Promise<OperationResult<Id>> {
    const { output }: Operation = operations[id];
    const { client, heartbeat } = this.#requireLink();
    if (heartbeat.isStalled && getRoute(id).method !== 'GET')
      throw new AppError('MACHINE_UNREACHABLE', `${this.config.name} does not answer, so nothing was sent.`);
    const reply = await client.call(id, input).catch((error: unknown) => Promise.reject(this.#translateError(error)));
    const result = this.mirror.translate(output, reply);
    if (result === undefined) throw createInvalidReplyError(this.config.name, "it has another machine's Task");
    return result as OperationResult<Id>;
  }

  openTerminal(sessionId: string): WebSocket {
    return this.#requireLink().client.openWebSocket(`/api/sessions/${sessionId}/terminal`);
  }

  /** Removes a link to a Task that this machine is not known to have. */
  #translateError(error: unknown): unknown {
    if (!(error instanceof AppError && error.target?.task) || this.cache.getTask(error.target.task.id)) return error;
    return new AppError(error.code, error.detail, error.planner);
  }

  #requireLink(): Link {
    if (this.#link) return this.#link;
    const cause = this.#error ? ` ${this.#error.detail ?? this.#error.message}` : '';
    throw new AppError('MACHINE_UNREACHABLE', `${this.config.name} is unreachable, so nothing was sent.${cause}`);
  }

  /** Resolves with the error that ended the link. */
  async #runAttempt(onConnected: () => void): Promise<AppError> {
    const { config, logger, loadBundle, checkTokenDigest } = this.#dependencies;
    const { signal } = this.#stopController;
    let openedAt = Infinity;
    const runWithBundle = (bundle: Bundle) =>
      runLink({
        config,
        bundle,
        signal,
        checkTokenDigest,
        // Once only, so that two servers with different builds don't replace the remote one in turns.
        replace: !this.#hasConnected,
        onStep: (step) => this.setStep(step),
        onTokenReceived: (token) => (this.tokenDigest = hash('sha256', token)),
        onContact: () => signal.aborted || this.cache.recordContact(),
        onOpen: (link) => {
          this.#link = link;
          openedAt = Date.now();
        },
        onPush: (push) => {
          this.mirror.applyPush(push);
          if (push.type !== 'hello') return;
          this.#handleHello(push);
          onConnected();
        },
      });
    const error = toAppError(await loadBundle().then(runWithBundle, (thrown: unknown) => thrown), logger);

    const wasConnected = this.isConnected;
    this.#link = this.#attempt = undefined;
    this.#hasTaskIds = false;
    if (signal.aborted) return error;
    if (error.code !== this.#error?.code) logger.warn(`${config.name} is unreachable (${error.code}).`);
    this.#error = error;
    this.setStep(null);
    if (wasConnected) {
      this.cache.save();
      for (const { id } of this.cache.listTasks().filter(isOpenTask)) this.mirror.pushTask(id);
      this.#shortLinkCount = Date.now() - openedAt > STABLE_LINK_MS ? 0 : this.#shortLinkCount + 1;
      this.#failureCount = this.#shortLinkCount;
    }
    this.#scheduleRetry(error);
    return error;
  }

  #scheduleRetry({ code }: AppError): void {
    const backoffMs = Math.min(MIN_RETRY_DELAY_MS * 2 ** this.#failureCount++, MAX_RETRY_DELAY_MS);
    const delayMs = code === 'MACHINE_LOGIN_FAILED' ? Math.min(backoffMs * 10, LOGIN_RETRY_DELAY_MS) : backoffMs;
    // The jitter spreads the logins of machines that share a jump host.
    this.#retryTimer = setTimeout(() => this.connectInBackground(), delayMs * (1 - Math.random() / 4));
  }

  #handleHello({ tasks }: Push & { type: 'hello' }): void {
    this.#hasConnected = true;
    this.#error = undefined;
    this.cache.recordContact();
    this.setStep(null);
    this.#dependencies.onConnected();
    for (const { id } of tasks) this.mirror.applyPush({ type: 'files', id });
    // After a failure, a lookup by id loads them.
    this.loadTaskIds().catch(() => {});
    // A failure leaves the cache as it was, until the next connection.
    this.#refreshClosedTasks(new Set(tasks.map(({ id }) => id))).catch(() => {});
  }

  /** `hello` has only `openIds`. Any other Task may have been closed, changed or deleted while the link was down. */
  async #refreshClosedTasks(openIds: Set<string>): Promise<void> {
    const { cache, mirror } = this;
    const earlierTasks = new Map(cache.listTasks().map((task) => [task.id, task]));
    const hasNoPush = (id: string) => cache.getTask(id) === earlierTasks.get(id) && !openIds.has(id);

    const { items } = await this.call('workspaceTaskList', { show: 'all', limit: MAX_PAGE_SIZE });
    for (const task of items) {
      if (hasNoPush(task.id) && task.version !== cache.getTask(task.id)?.version) mirror.storeTask(task, false);
    }
    const listedIds = new Set(items.map(({ id }) => id));
    for (const id of earlierTasks.keys()) {
      if (listedIds.has(id) || !hasNoPush(id)) continue;
      try {
        const task = await this.call('workspaceTaskGet', { id });
        if (hasNoPush(id)) mirror.storeTask(task, false);
      } catch (error) {
        if (!(error instanceof AppError && error.code === 'TASK_NOT_FOUND')) throw error;
        mirror.deleteTask(id);
      }
    }
  }
}
