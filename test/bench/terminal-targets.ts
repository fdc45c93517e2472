/** Tandem and its peers behind one interface, each through the WebSocket that its own page uses. */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import { WebSocket } from 'ws';
import { SCROLLBACK_ROWS } from '#shared/terminal/emulator';
import { createTandem } from '../support/tandem.ts';
import { canReadUsage } from './usage.ts';

export const TANDEM = 'Tandem';
const RELAYED = 'Tandem, restarted';
export const BASELINE = 'ttyd + tmux';

export const [COLUMNS, ROWS] = [120, 40];
const WAIT_TIMEOUT_MS = 60_000;

/** A timer fires up to this late. A throttled viewer compensates for that. */
const TIMER_SLACK_MS = 2;

interface ViewerProtocol {
  encode(keys: string): Buffer;
  /** Returns the terminal output in a message, if it contains any. */
  decode(data: Buffer, isBinary: boolean): Buffer | undefined;
  onConsumed?(bytes: number): void;
}

/** One viewer of one terminal. It renders nothing, so that only the server is measured. */
export class Viewer {
  /** The simulated link speed. */
  bytesPerSecond = Infinity;
  receivedBytes = 0;
  /** The number of snapshots received. */
  snapshotCount = 0;
  readonly #socket: WebSocket;
  readonly #protocol: ViewerProtocol;
  #onOutput: ((output: Buffer) => void) | undefined;
  #queue: Buffer[] = [];
  /** The time at which the simulated link will have transferred all output consumed so far. */
  #busyUntil = 0;

  constructor(socket: WebSocket, protocol: ViewerProtocol) {
    this.#socket = socket;
    this.#protocol = protocol;
    socket.on('error', () => {});
    socket.on('message', (data: Buffer, isBinary) => {
      const output = protocol.decode(data, isBinary);
      if (!output) return;
      if (this.bytesPerSecond === Infinity) this.#consume(output);
      else if (this.#queue.push(output) === 1) void this.#consumeThrottled();
    });
  }

  type(keys: string) {
    this.#socket.send(this.#protocol.encode(keys));
  }

  /** Resolves with the milliseconds from `start` until `text` is next received. */
  waitForText(text: string, start = performance.now()): Promise<number> {
    return new Promise((resolve, reject) => {
      const handleTimeout = () =>
        reject(
          new Error(
            `Timed out waiting for ${text} from ${this.#socket.url}; last output: ${JSON.stringify(String(tail))}`,
          ),
        );
      const timer = setTimeout(handleTimeout, WAIT_TIMEOUT_MS);
      let tail = Buffer.alloc(0);
      this.#onOutput = (output) => {
        const boundary = Buffer.concat([tail, output.subarray(0, text.length)]);
        tail = Buffer.concat([tail, output.subarray(-text.length)]).subarray(-text.length);
        if (!output.includes(text) && !boundary.includes(text)) return;
        resolve(performance.now() - start);
        this.#onOutput = undefined;
        clearTimeout(timer);
      };
    });
  }

  measureResponse(keys: string, expected: string) {
    const elapsedMs = this.waitForText(expected);
    this.type(keys);
    return elapsedMs;
  }

  /** Stops reading from the socket, like a frozen tab. */
  stall() {
    this.#socket.pause();
  }

  async close() {
    if (this.#socket.readyState === WebSocket.CLOSED) return;
    const closed = once(this.#socket, 'close');
    this.#socket.terminate();
    await closed;
  }

  #consume(output: Buffer) {
    this.receivedBytes += output.length;
    this.#onOutput?.(output);
    this.#protocol.onConsumed?.(output.length);
  }

  async #consumeThrottled() {
    this.#socket.pause();
    // The time is carried over between calls. Otherwise messages too short for a timer would cost none.
    this.#busyUntil = Math.max(this.#busyUntil, performance.now() - TIMER_SLACK_MS);
    while (this.#queue.length > 0) {
      this.#busyUntil += (1000 * this.#queue[0].length) / this.bytesPerSecond;
      const delayMs = this.#busyUntil - performance.now();
      if (delayMs >= 1) await sleep(delayMs);
      this.#consume(this.#queue.shift()!);
    }
    this.#socket.resume();
  }
}

export interface BenchmarkTarget {
  name: string;
  /** Whether a terminal outlives its viewer, with its screen and scrollback. */
  isPersistent: boolean;
  /** Creates a terminal that runs `shell`, and resolves with a function that attaches a viewer to it. */
  createTerminal(): Promise<() => Viewer>;
  /** Returns the pids of the target's own processes, excluding the shells. */
  listPids(): number[];
  stop(): Promise<void>;
}

function listChildPids(pid: number) {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
}

export function attachViewer({ url, token }: { url: string; token: string }, session: string) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/api/sessions/${session}/terminal`, [
    'tandem',
    `bearer.${token}`,
  ]);
  const send = (message: object) => socket.send(JSON.stringify(message));
  socket.once('open', () => send({ type: 'show', columns: COLUMNS, rows: ROWS, resumed: false }));
  const viewer = new Viewer(socket, {
    encode: (keys) => Buffer.from(keys),
    decode(data, isBinary) {
      if (!isBinary && data.includes('snapshot')) viewer.snapshotCount++;
      return isBinary ? data : undefined;
    },
    onConsumed: (bytes) => send({ type: 'ack', bytes }),
  });
  return viewer;
}

/** If `isRestarted`, the server connects to a running Session Host, and has to relay the bytes of its terminals. */
async function startTandem(shell: string, isRestarted: boolean): Promise<BenchmarkTarget> {
  const product = await createTandem().start();
  const unusedSessionIds: string[] = [];

  async function createSessions() {
    const { id } = await product.createTask({ custom: [shell, shell] });
    unusedSessionIds.push(...Object.values((await product.waitUntil(id, 'READY')).slots).map((slot) => slot.sessionId));
  }

  await createSessions();
  const children = canReadUsage ? listChildPids(product.readAddress().pid) : [];
  if (isRestarted) await product.kill().then(() => product.start());
  const address = product.readAddress();

  return {
    name: isRestarted ? RELAYED : TANDEM,
    isPersistent: true,
    async createTerminal() {
      if (unusedSessionIds.length === 0) await createSessions();
      const session = unusedSessionIds.pop()!;
      return () => attachViewer(address, session);
    },
    listPids: () => [address.pid, ...children],
    stop: () => product.dispose(),
  };
}

async function startTtyd(name: string, command: string[], directory: string): Promise<BenchmarkTarget> {
  const server = spawn('ttyd', ['--port', '0', '--interface', '127.0.0.1', '--writable', '--url-arg', ...command], {
    env: { PATH: process.env.PATH, HOME: directory, LANG: 'C.UTF-8' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const port = await new Promise<string>((resolve, reject) => {
    server.once('exit', () => reject(new Error('ttyd exited before it was listening.')));
    createInterface(server.stderr).on('line', (line) => {
      const [, port] = /Listening on port: (\d+)/.exec(line) ?? [];
      if (port) resolve(port);
    });
  });
  let count = 0;

  function attach(session: string) {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/ws?arg=${session}`, ['tty'], { perMessageDeflate: false });
    socket.once('open', () => socket.send(JSON.stringify({ AuthToken: '', columns: COLUMNS, rows: ROWS })));
    // Each message begins with its kind, and `0` is input or output.
    return new Viewer(socket, {
      encode: (keys) => Buffer.from(`0${keys}`),
      decode: (data) => (data.toString('latin1', 0, 1) === '0' ? data.subarray(1) : undefined),
    });
  }

  return {
    name,
    isPersistent: false,
    createTerminal: async () => attach.bind(null, `terminal${++count}`),
    listPids: () => [server.pid!],
    async stop() {
      server.kill('SIGKILL');
      await once(server, 'exit');
    },
  };
}

async function startTtydWithTmux(shell: string, directory: string): Promise<BenchmarkTarget> {
  const config = join(directory, 'tmux.conf');
  const settings = [
    `history-limit ${SCROLLBACK_ROWS}`,
    'status off',
    'default-shell /bin/sh',
    `default-command ${shell}`,
  ];
  writeFileSync(config, [...settings, 'exit-empty off'].map((setting) => `set -g ${setting}\n`).join(''));

  const options = ['-S', join(directory, 'tmux.sock'), '-f', config];
  const env = { PATH: process.env.PATH, HOME: directory, LANG: 'C.UTF-8' };
  const runTmux = (...args: string[]) => execFileSync('tmux', [...options, ...args], { env, encoding: 'utf8' });
  const pid = Number(runTmux('start-server', ';', 'display-message', '-p', '#{pid}'));
  const ttyd = await startTtyd(BASELINE, ['tmux', ...options, 'new-session', '-A', '-s'], directory);

  return {
    ...ttyd,
    isPersistent: true,
    listPids: () => [pid, ...ttyd.listPids(), ...ttyd.listPids().flatMap(listChildPids)],
    async stop() {
      await ttyd.stop();
      runTmux('kill-server');
    },
  };
}

const isInstalled = (program: string) => which.sync(program, { nothrow: true }) !== null;

export function listMissingPeers(): string[] {
  const installHints = {
    ttyd: 'ttyd is not on PATH. It is in conda-forge (`micromamba install -c conda-forge ttyd`) and in Homebrew.',
    tmux: 'tmux is not on PATH. It is in Debian (`apt install tmux`) and in Homebrew.',
  };
  return Object.entries(installHints).flatMap(([program, hint]) => (isInstalled(program) ? [] : [hint]));
}

/** Returns a factory for each installed benchmark target. `shell` is a program that ignores its arguments. */
export const listBenchmarkTargets = (shell: string, directory: string): (() => Promise<BenchmarkTarget>)[] => [
  () => startTandem(shell, false),
  () => startTandem(shell, true),
  ...(isInstalled('ttyd') ? [() => startTtyd('ttyd', [shell], directory)] : []),
  ...(isInstalled('ttyd') && isInstalled('tmux') ? [() => startTtydWithTmux(shell, directory)] : []),
];
