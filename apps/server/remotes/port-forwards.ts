/**
 * A listener on 127.0.0.1 for the `TANDEM_PORT` of each open Task of one machine. The OS assigns its port, so that a
 * remote machine can't take a port of its choice here. It keeps that port while the link is down.
 */
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import type { Task } from '#protocol/task';
import { isOpenTask } from './cache.ts';

/** Each is an `ssh` process. A browser opens six for one origin. */
const MAX_TUNNEL_COUNT = 128;

interface Dependencies {
  /** Returns undefined while the machine is unreachable. */
  spawnTunnel: (port: number) => ChildProcessWithoutNullStreams | undefined;
  onListening: (taskId: string) => void;
}

const isValidPort = (port: number | null): port is number =>
  port !== null && Number.isInteger(port) && port > 0 && port <= 65_535;

export class PortForwards {
  readonly #dependencies: Dependencies;
  readonly #forwards = new Map<string, { server: Server; remotePort: number }>();
  #tunnelCount = 0;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  getLocalPort = (taskId: string): number | null =>
    (this.#forwards.get(taskId)?.server.address() as AddressInfo | null | undefined)?.port ?? null;

  update(task: Task): void {
    const { id, port } = task;
    if (isOpenTask(task) && this.#forwards.get(id)?.remotePort === port) return;
    this.close(id);
    if (!isOpenTask(task) || !isValidPort(port)) return;
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => this.#openTunnel(socket, port));
    this.#forwards.set(id, { server, remotePort: port });
    server.on('error', () => this.close(id)).listen(0, '127.0.0.1', () => this.#dependencies.onListening(id));
  }

  close(taskId: string): void {
    this.#forwards.get(taskId)?.server.close();
    this.#forwards.delete(taskId);
  }

  closeAll(): void {
    for (const taskId of this.#forwards.keys()) this.close(taskId);
  }

  #openTunnel(socket: Socket, remotePort: number): void {
    socket.on('error', () => socket.destroy());
    const tunnel = this.#tunnelCount < MAX_TUNNEL_COUNT && this.#dependencies.spawnTunnel(remotePort);
    if (!tunnel) return void socket.destroy();
    this.#tunnelCount++;
    tunnel.stderr.resume();
    tunnel.once('close', () => {
      this.#tunnelCount--;
      socket.destroySoon();
    });
    socket.once('close', () => {
      tunnel.stdout.destroy();
      tunnel.kill();
    });
    socket.pipe(tunnel.stdin);
    tunnel.stdout.pipe(socket);
  }
}
