/** The machines of this server, as `machines.json` lists them, and which of them owns each remote Task. */
import { hash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { FastifyBaseLogger } from 'fastify';
import writeFileAtomic from 'write-file-atomic';
import { AppError } from '#protocol/errors';
import { MachineConfig, type Machine } from '#protocol/machine';
import type { Project } from '#protocol/project';
import type { Task } from '#protocol/task';
import type { Push } from '#protocol/workspace';
import { readColors } from '#shared/node/terminal-colors';
import { createBundleLoader } from './bundle.ts';
import { isOpenTask } from './cache.ts';
import { Remote } from './remote.ts';
import { createInvalidReplyError } from './validation.ts';

/** Each has two `ssh` processes. */
const MAX_MACHINE_COUNT = 100;

const MAX_TASK_IDS_PER_MACHINE = 200_000;

interface Dependencies {
  dataDirectory: string;
  logger: FastifyBaseLogger;
  isLocalTask: (id: string) => boolean;
  getToken: () => string;
}

export class RemoteRegistry extends EventEmitter<{ push: [Push]; projects: []; change: [before: Task, task: Task] }> {
  readonly #dependencies: Dependencies;
  readonly #path: string;
  readonly #loadBundle = createBundleLoader();
  readonly #remotes = new Map<string, Remote>();
  /** Those that `add` has not finished, which `machines.json` omits. */
  readonly #pendingRemotes = new Set<Remote>();
  /** The first machine to report an id owns it. Ids are random, so no machine can report another's before it does. */
  readonly #ownerByTaskId = new Map<string, Remote>();
  #loadError: AppError | undefined;

  constructor(dependencies: Dependencies) {
    super();
    this.#dependencies = dependencies;
    this.#path = join(dependencies.dataDirectory, 'machines.json');
  }

  /** Does not wait for any connection. */
  start(): void {
    for (const config of this.#readConfigs()) {
      const remote = this.#createRemote(config);
      remote.cache.load();
      for (const { id } of remote.cache.listTasks()) {
        if (this.#ownerByTaskId.has(id) || this.#dependencies.isLocalTask(id)) remote.cache.deleteTask(id);
        else this.#ownerByTaskId.set(id, remote);
      }
      remote.connectInBackground();
    }
  }

  stop(): void {
    for (const remote of this.list()) {
      remote.stop();
      if (!this.#pendingRemotes.has(remote)) remote.cache.save();
    }
  }

  list = (): Remote[] => [...this.#remotes.values()];

  listMachines = (): Machine[] => this.list().map((remote) => remote.toJSON());

  listProjects = (): Project[] => this.list().flatMap(({ cache }) => cache.projects);

  listOpenTasks = (): Task[] =>
    this.list().flatMap(({ cache, mirror }) => cache.listTasks().filter(isOpenTask).map(mirror.presentTask));

  get(name: string): Remote {
    const remote = this.#remotes.get(name.trim().toLowerCase());
    if (!remote) throw this.#loadError ?? new AppError('MACHINE_NOT_FOUND', `No machine is named "${name}".`);
    return remote;
  }

  /** A local Task always takes precedence. */
  findOwner(taskId: string): Remote | undefined {
    const owner = this.#ownerByTaskId.get(taskId);
    return owner && !this.#dependencies.isLocalTask(taskId) ? owner : undefined;
  }

  findTaskIds = (prefix: string): string[] => [...this.#ownerByTaskId.keys()].filter((id) => id.startsWith(prefix));

  /** Throws if `machines.json` can't be read. It is then left as it is. */
  checkFile(): void {
    if (this.#loadError) throw this.#loadError;
  }

  /** The machine is kept only if its first connection succeeds. */
  async add(config: MachineConfig) {
    this.checkFile();
    if (this.#remotes.has(config.name))
      throw new AppError('INVALID_INPUT', `name: a machine is already named "${config.name}".`);
    if (this.#remotes.size >= MAX_MACHINE_COUNT)
      throw new AppError('INVALID_INPUT', `A server can have at most ${MAX_MACHINE_COUNT} machines.`);

    const remote = this.#createRemote(config);
    this.#pendingRemotes.add(remote);
    try {
      await remote.connect();
      remote.setStep('checking');
      const diagnosis = await remote.call('doctor', {});
      this.#pendingRemotes.delete(remote);
      this.#writeConfigs(this.list());
      remote.setStep(null);
      return { ...remote.toJSON(), diagnosis };
    } catch (error) {
      this.#discard(remote);
      throw error;
    }
  }

  remove(name: string) {
    const remote = this.get(name);
    const openTasks = remote.cache.listTasks().filter((task) => !task.parentId && isOpenTask(task));
    this.#writeConfigs(this.list().filter((other) => other !== remote));
    this.#discard(remote);
    return { name: remote.config.name, openTaskCount: openTasks.length };
  }

  /** An agent asks its terminal for the page's colours at startup. A machine that misses them gets them when it connects. */
  sendColors(remote: Remote): void {
    remote.call('terminalColorsSave', readColors(this.#dependencies.dataDirectory)).catch(() => {});
  }

  #discard(remote: Remote): void {
    if (this.#remotes.get(remote.config.name) !== remote) return;
    remote.stop();
    remote.cache.remove();
    this.#remotes.delete(remote.config.name);
    this.#pendingRemotes.delete(remote);
    for (const [id, owner] of this.#ownerByTaskId) if (owner === remote) this.#ownerByTaskId.delete(id);
    this.emit('projects');
    this.#pushMachines();
  }

  #pushMachines(): void {
    this.emit('push', { type: 'machines', machines: this.listMachines() });
  }

  #createRemote(config: MachineConfig): Remote {
    const { dataDirectory, logger, isLocalTask } = this.#dependencies;
    let claimCount = 0;
    const remote: Remote = new Remote({
      config,
      logger,
      cachePath: join(dataDirectory, 'remotes', `${config.name}.json`),
      loadBundle: this.#loadBundle,
      claimTask: (id) => {
        if (isLocalTask(id)) return false;
        if (!this.#ownerByTaskId.has(id) && ++claimCount > MAX_TASK_IDS_PER_MACHINE)
          throw createInvalidReplyError(config.name, `it has named more than ${MAX_TASK_IDS_PER_MACHINE} Tasks`);
        return this.#ownerByTaskId.getOrInsert(id, remote) === remote;
      },
      checkTokenDigest: (tokenDigest) => this.#checkDistinct(remote, tokenDigest),
      onStatusChanged: () => this.#pushMachines(),
      onConnected: () => this.sendColors(remote),
      onPush: (push) => this.emit('push', push),
      onProjectsChanged: () => this.emit('projects'),
      onTaskChanged: (before, task) => this.emit('change', before, task),
    });
    this.#remotes.set(config.name, remote);
    return remote;
  }

  /** Connecting to this server's own data directory would replace this server. */
  #checkDistinct(remote: Remote, tokenDigest: string): void {
    const { destination } = remote.config;
    if (tokenDigest === hash('sha256', this.#dependencies.getToken()))
      throw new AppError('INVALID_INPUT', `destination: ${destination} has this server's own data folder.`);
    const duplicate = this.list().find((other) => other !== remote && other.tokenDigest === tokenDigest);
    if (duplicate && this.#pendingRemotes.has(remote))
      throw new AppError(
        'INVALID_INPUT',
        `destination: ${destination} is already added, as "${duplicate.config.name}".`,
      );
  }

  #readConfigs(): MachineConfig[] {
    try {
      return existsSync(this.#path) ? MachineConfig.array().parse(JSON.parse(readFileSync(this.#path, 'utf8'))) : [];
    } catch {
      this.#loadError = new AppError(
        'MACHINE_NOT_READY',
        `${this.#path} is invalid. Correct or remove it, and restart the server.`,
      );
      this.#dependencies.logger.warn(this.#loadError.detail);
      return [];
    }
  }

  #writeConfigs(remotes: Remote[]): void {
    const configs = remotes.filter((remote) => !this.#pendingRemotes.has(remote)).map(({ config }) => config);
    writeFileAtomic.sync(this.#path, `${JSON.stringify(configs, null, 2)}\n`, { mode: 0o600 });
  }
}
