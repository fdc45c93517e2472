import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { TerminalEvents, TerminalService, ScreenState, Size, Snapshot } from './messages.ts';

/**
 * The limit on unparsed output: three full batches. Above it the PTY is paused, which bounds memory and the output
 * queued for a viewer while its snapshot is created.
 */
const MAX_BACKLOG_LENGTH = 192 * 1024;

/**
 * Output is sent to the worker after this delay, so that the worker doesn't compete for a core with an echo in transit.
 */
const FLUSH_DELAY_MS = 1;

/** The worker replies within `FRAME_TIMEOUT_MS`, unless it has a backlog of very expensive output. */
const REQUEST_TIMEOUT_MS = 20_000;

/** By default, V8 lets each thread's young generation grow to 48 MB of short-lived garbage. */
const YOUNG_GENERATION_MB = 4;

export interface TerminalListener {
  onResponse(text: string): void;
  onChange(screenState: ScreenState): void;
  /** Called when `appliesBackpressure` may have changed. */
  onProgress(): void;
}

interface WorkerPort {
  postMessage(message: unknown): void;
  on(event: 'message', listener: (message: unknown) => void): unknown;
}

type TerminalRpc = BirpcReturn<TerminalService, TerminalEvents>;

/** The main thread's proxy for one Session's `HeadlessTerminal`. */
export class RemoteTerminal {
  readonly listener: TerminalListener;
  readonly #id: string;
  readonly #rpc: TerminalRpc;
  #backlogLength = 0;
  #unsentText = '';

  constructor(id: string, rpc: TerminalRpc, listener: TerminalListener) {
    this.#id = id;
    this.#rpc = rpc;
    this.listener = listener;
  }

  get appliesBackpressure(): boolean {
    return this.#backlogLength > MAX_BACKLOG_LENGTH;
  }

  write(text: string): void {
    this.#backlogLength += text.length;
    if (!this.#unsentText) setTimeout(() => this.#flushOutput(), FLUSH_DELAY_MS);
    this.#unsentText += text;
  }

  resize(size: Size): void {
    this.#flushOutput();
    void this.#rpc.resize.asEvent(this.#id, size);
  }

  getScreenState(): Promise<ScreenState> {
    this.#flushOutput();
    return this.#rpc.getScreenState(this.#id);
  }

  getSnapshot(includeScrollback: boolean): Promise<Snapshot> {
    this.#flushOutput();
    return this.#rpc.getSnapshot(this.#id, includeScrollback);
  }

  reduceBacklog(length: number): void {
    this.#backlogLength -= length;
    this.listener.onProgress();
  }

  #flushOutput(): void {
    if (this.#unsentText) void this.#rpc.write.asEvent(this.#id, this.#unsentText);
    this.#unsentText = '';
  }
}

export const startWorkerThread = (dataDirectory: string): Worker =>
  new Worker(new URL('host-worker.js', import.meta.url), {
    workerData: dataDirectory,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });

/** The client of the worker thread that is connected to `port`. */
export class TerminalWorker {
  readonly #terminals = new Map<string, RemoteTerminal>();
  readonly #rpc: TerminalRpc;

  constructor(port: WorkerPort, timeoutMs = REQUEST_TIMEOUT_MS) {
    const events: TerminalEvents = {
      onProgress: (id, length) => this.#terminals.get(id)?.reduceBacklog(length),
      onResponse: (id, text) => this.#terminals.get(id)?.listener.onResponse(text),
      onChange: (id, screenState) => this.#terminals.get(id)?.listener.onChange(screenState),
    };
    this.#rpc = createBirpc<TerminalService, TerminalEvents>(events, {
      post: (message) => port.postMessage(message),
      on: (listener) => void port.on('message', listener),
      timeout: timeoutMs,
      onTimeoutError(method, [id]) {
        throw new Error(`Terminal worker timed out after ${timeoutMs} ms (request ${method}, Session ${id}).`);
      },
    });
  }

  open(id: string, size: Size, watch: boolean, listener: TerminalListener): RemoteTerminal {
    const terminal = new RemoteTerminal(id, this.#rpc, listener);
    this.#terminals.set(id, terminal);
    void this.#rpc.open.asEvent(id, size, watch);
    return terminal;
  }

  close(id: string): void {
    this.#terminals.delete(id);
    void this.#rpc.close.asEvent(id);
  }
}
