import { readSync, statSync, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type IPty, spawn } from 'node-pty';
import which from 'which';
import type { Exit, Launch } from '#protocol/host';
import { MAX_INPUT_BYTES } from '#protocol/limits';
import type { Size } from '../terminal/messages.ts';

/** The input queued for a program that has stopped reading. Further input is dropped, as in a real terminal. */
const MAX_QUEUED_BYTES = 2 * MAX_INPUT_BYTES;

/** The delay before a write is retried doubles up to this value, so that a stalled program costs no CPU. */
const MAX_RETRY_MS = 16;

/** A PTY buffers under 100 KB. This limit applies when a descendant keeps writing after the exit. */
const MAX_TAIL_BYTES = 1024 * 1024;

/** The maximum size of one PTY read on Linux. A read of this size means that more output is available. */
const FULL_READ_BYTES = 4095;

/** node-pty has no public event for when the pid becomes available on Windows. */
const PID_POLL_INTERVAL_MS = 5;

export interface OutputReader {
  onOutput(text: string): void;
  /** The maximum number of bytes for one call of `onOutput`. */
  getMaxReadBytes(): number;
}

/** Properties that node-pty has on Linux and macOS but omits from its types. */
type UnixPty = IPty & { fd: number; _socket: Readable };
const isUnix = (pty: IPty): pty is UnixPty => process.platform !== 'win32' && '_socket' in pty;

/** Validates `cwd` and `command` before the fork, because node-pty only prints such errors in the forked child. */
function resolveExecutable({ command, cwd, env }: Launch): string {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`The working directory ${cwd} does not exist.`);

  const name = basename(command) === command ? command : resolve(cwd, command);
  const executablePath = which.sync(name, { path: env.PATH, nothrow: true });
  if (executablePath === null) throw new Error(`The command ${command} was not found, or is not executable.`);
  return executablePath;
}

/** Returns `prefix` followed by the bytes that can be read without blocking, up to about `maxBytes` in total. */
function readAvailable(fd: number, prefix: Buffer, maxBytes: number): Buffer {
  const buffer = Buffer.allocUnsafe(prefix.length + maxBytes);
  let length = prefix.copy(buffer);
  try {
    for (let bytesRead = -1; bytesRead !== 0 && length < maxBytes; length += bytesRead) {
      bytesRead = readSync(fd, buffer, length, buffer.length - length, null);
    }
  } catch {
    // EIO or EAGAIN: no more output is available.
  }
  return buffer.subarray(0, length);
}

/**
 * Reads from `fd` ahead of the stream, for two reasons. During bulk output, the stream's overhead for each small read
 * exceeds the cost of the read. Also, node-pty destroys a paused stream 200 ms after the exit, which would lose the
 * program's last output, so the remaining bytes are read first.
 */
function installReadAhead({ fd, _socket: socket }: UnixPty, reader: OutputReader, onClose: () => void): void {
  const push = socket.push.bind(socket);
  const destroy = socket.destroy.bind(socket);
  let isDrained = false;

  function drain(): void {
    if (isDrained) return;
    isDrained = true;
    onClose();
    const tail = readAvailable(fd, Buffer.alloc(0), MAX_TAIL_BYTES);
    if (tail.length > 0) push(tail);
  }

  socket.push = (chunk: Buffer | null) => {
    const hasMoreOutput = chunk !== null && chunk.length >= FULL_READ_BYTES && !isDrained && !socket.isPaused();
    return push(hasMoreOutput ? readAvailable(fd, chunk, reader.getMaxReadBytes()) : chunk);
  };
  socket.destroy = (error) => {
    drain();
    while (socket.read() !== null);
    return destroy(error);
  };
}

/** A program in a pseudo-terminal. */
export class Pty {
  /** Resolves after the program's last output. */
  readonly exited: Promise<Exit>;
  readonly #pty: IPty;
  #queue: Buffer[] = [];
  #queuedBytes = 0;
  #isPaused = false;
  /** Once true, the file descriptor may have been reused by another PTY. */
  #isClosed = false;

  constructor(launch: Launch, size: Size, reader: OutputReader) {
    this.#pty = spawn(resolveExecutable(launch), launch.args, {
      name: 'xterm-256color',
      cols: size.columns,
      rows: size.rows,
      cwd: launch.cwd,
      env: { ...launch.env, TANDEM_SESSION: launch.id, COLORTERM: 'truecolor' },
    });
    this.#pty.onData((text) => reader.onOutput(text));
    if (isUnix(this.#pty)) installReadAhead(this.#pty, reader, () => (this.#isClosed = true));

    this.exited = new Promise((resolve) => {
      this.#pty.onExit(({ exitCode, signal }) => {
        this.#isClosed = true;
        const name = Object.entries(constants.signals).find(([, number]) => number === signal)?.[0];
        resolve(signal ? { code: null, signal: name ?? String(signal) } : { code: exitCode, signal: null });
      });
    });
  }

  /** On Windows it is 0 until the process has been created, and stays 0 if that fails. */
  get pid(): number {
    return this.#pty.pid;
  }

  /** Resolves with the pid, or with undefined if the PTY exits without a process. */
  async waitForPid(): Promise<number | undefined> {
    while (this.pid === 0 && !this.#isClosed) await sleep(PID_POLL_INTERVAL_MS);
    return this.pid || undefined;
  }

  /**
   * Bypasses node-pty's queue, which busy-waits while the program doesn't read, and can write to a closed descriptor.
   */
  write(bytes: Buffer): void {
    if (this.#isClosed || this.#queuedBytes > MAX_QUEUED_BYTES) return;
    if (!isUnix(this.#pty)) return this.#pty.write(bytes);

    this.#queuedBytes += bytes.length;
    if (this.#queue.push(bytes) === 1) this.#flush(this.#pty.fd, 1);
  }

  resize({ columns, rows }: Size): void {
    if (!this.#isClosed) this.#pty.resize(columns, rows);
  }

  /** While it is paused, the program's writes block. */
  setPaused(isPaused: boolean): void {
    if (isPaused === this.#isPaused) return;
    this.#isPaused = isPaused;
    if (isPaused) this.#pty.pause();
    else this.#pty.resume();
  }

  #flush(fd: number, retryMs: number): void {
    try {
      for (let bytes = this.#queue[0]; bytes && !this.#isClosed; bytes = this.#queue[0]) {
        const bytesWritten = writeSync(fd, bytes);
        this.#queuedBytes -= bytesWritten;
        retryMs = 1;
        if (bytesWritten < bytes.length) this.#queue[0] = bytes.subarray(bytesWritten);
        else this.#queue.shift();
      }
    } catch (error) {
      if (error instanceof Error && 'code' in error && error.code === 'EAGAIN') {
        setTimeout(() => this.#flush(fd, Math.min(2 * retryMs, MAX_RETRY_MS)), retryMs);
        return;
      }
    }
    this.#queue = [];
    this.#queuedBytes = 0;
  }
}
