/** `TANDEM_PROJECT_DIR` and `TANDEM_PORT`, which every process of a Task gets. */
import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { withMutex } from '#shared/node/mutex';
import type { PortRepository } from '../database/port-repository.ts';
import type { StoredTask } from '../database/task-repository.ts';
import type { ProjectService } from './service.ts';

/** Below the ephemeral ports of every platform, and apart from the default ports of common databases. */
const PORT_RANGE = { first: 20_000, count: 5000 };

/** On Linux a wildcard listener also makes a bind to a loopback address fail. Elsewhere it does not. */
const probedHosts = ['127.0.0.1', '::1', ...(process.platform === 'linux' ? [] : ['0.0.0.0', '::'])];

/** An address family that the machine lacks counts as free. */
const canBind = (host: string, port: number) =>
  new Promise<boolean>((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', ({ code }: NodeJS.ErrnoException) => resolve(code !== 'EADDRINUSE' && code !== 'EACCES'));
    server.listen({ host, port }, () => server.close(() => resolve(true)));
  });

async function isPortFree(port: number): Promise<boolean> {
  for (const host of probedHosts) if (!(await canBind(host, port))) return false;
  return true;
}

export class TaskVariables {
  readonly #projects: ProjectService;
  readonly #ports: PortRepository;
  readonly #range: typeof PORT_RANGE;

  constructor(projects: ProjectService, ports: PortRepository, range = PORT_RANGE) {
    this.#projects = projects;
    this.#ports = ports;
    this.#range = range;
  }

  async get({ id, projectId }: Pick<StoredTask, 'id' | 'projectId'>) {
    return { TANDEM_PROJECT_DIR: this.#projects.get(projectId).path, TANDEM_PORT: String(await this.ensurePort(id)) };
  }

  /** Returns the port of the stored Task `taskId`, and assigns one if it has none. */
  async ensurePort(taskId: string): Promise<number> {
    return (
      this.#ports.find(taskId) ?? withMutex('ports', async () => this.#ports.find(taskId) ?? this.#assignPort(taskId))
    );
  }

  async #assignPort(taskId: string): Promise<number> {
    for (const port of this.#listCandidatePorts()) {
      if ((await isPortFree(port)) && this.#ports.assign(taskId, port)) return port;
    }
    const { first, count } = this.#range;
    throw new Error(`No port from ${first} to ${first + count - 1} is free for TANDEM_PORT.`);
  }

  /** The start is random, because servers of other data directories assign from the same range. */
  *#listCandidatePorts(): Generator<number> {
    const { first, count } = this.#range;
    const offset = randomInt(count);
    for (let index = 0; index < count; index++) {
      const port = first + ((offset + index) % count);
      if (!this.#ports.isAssigned(port)) yield port;
    }
    yield* this.#ports.listReclaimable();
  }
}
