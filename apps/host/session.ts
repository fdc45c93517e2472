import { setImmediate as yieldToEventLoop, setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { identifyChild, type ProcessIdentity } from '#shared/node/process-table';
import { type Exit, HOLD_TIMEOUT_MS, type HostEvent, type Launch, type Write, type WriteResult } from '#protocol/host';
import type { Screen } from '#protocol/screen';
import { ViewerGroup } from './viewers/viewer-group.ts';
import { OutputBatcher } from './pty/output-batcher.ts';
import { OutputThrottle, type LastKeystroke } from './pty/output-throttle.ts';
import { KeyReader } from './pty/key-reader.ts';
import type { ScreenState, Size } from './terminal/messages.ts';
import type { TerminalWorker, RemoteTerminal } from './terminal/terminal-worker.ts';
import { terminateProcessTree } from './pty/process-tree.ts';
import { Pty } from './pty/pty.ts';

const DEFAULT_SIZE: Size = { columns: 120, rows: 36 };

/**
 * A conditional write waits this long after the last keystroke, because a prompt appears empty until the echo arrives.
 */
const ECHO_TIMEOUT_MS = 300;

/**
 * A conditional write rereads the screen if output arrived during the read. This limit ends the loop during an
 * animation.
 */
const MAX_SCREEN_READS = 3;

/** One run of one program: its PTY, its screen and its viewers. */
export class Session {
  /** Resolves with the pid once it is known, or with undefined if no process was created. */
  readonly spawned: Promise<number | undefined>;
  readonly root: Promise<ProcessIdentity | undefined>;
  /** Resolves when the program and its descendants have exited, and the last screen has been reported. */
  readonly ended: Promise<Exit>;
  readonly viewers: ViewerGroup;

  readonly #launch: Launch;
  readonly #emit: (event: HostEvent) => void;
  readonly #pty: Pty;
  readonly #terminal: RemoteTerminal;
  readonly #batcher = new OutputBatcher((text) => this.#broadcastOutput(text));
  readonly #throttle: OutputThrottle;
  readonly #keyReader: KeyReader;
  #size = DEFAULT_SIZE;
  #screenState: ScreenState | undefined;
  #version = 0;
  #reportedVersion = 0;
  #readCount = 0;
  #lastKeystrokeTime = -Infinity;
  /** Each is called once, on the next output, keystroke or exit. */
  readonly #activityListeners = new Set<() => void>();
  #hold: { input: Buffer[]; timer: NodeJS.Timeout } | undefined;
  #stopping: Promise<void> | undefined;
  #hasExited = false;

  constructor(launch: Launch, worker: TerminalWorker, lastKeystroke: LastKeystroke, emit: (event: HostEvent) => void) {
    this.#launch = launch;
    this.#emit = emit;
    this.#keyReader = new KeyReader(launch.submitKey);
    this.#throttle = new OutputThrottle(launch.id, lastKeystroke, () => this.#updateBackpressure());
    this.#pty = new Pty(launch, this.#size, {
      onOutput: (text) => this.#handleOutput(text),
      getMaxReadBytes: () => this.#batchLength,
    });
    this.spawned = this.#pty.waitForPid();
    this.root = this.#identifyRoot();

    this.#terminal = worker.open(launch.id, this.#size, launch.watch, {
      onResponse: (text) => this.#pty.write(Buffer.from(text)),
      onChange: (screenState) => this.#updateScreenState(screenState),
      onProgress: () => this.#updateBackpressure(),
    });
    this.viewers = new ViewerGroup({
      getSnapshot: (includeScrollback) => this.#terminal.getSnapshot(includeScrollback),
      onBackpressureChange: () => this.#updateBackpressure(),
      sendInput: (bytes, onKeystroke) => this.sendInput(bytes, onKeystroke),
      resize: (size) => this.#resize(size),
    });
    this.ended = this.#pty.exited.then((exit) => this.#handleExit(exit));
  }

  /** 0 while it is unknown. */
  get pid(): number {
    return this.#pty.pid;
  }

  /** The last screen that was reported, if the Session is watched. */
  get lastReportedScreen(): Screen | undefined {
    return this.#launch.watch && this.#screenState ? { ...this.#screenState, version: this.#version } : undefined;
  }

  get #batchLength(): number {
    return Math.min(this.viewers.batchLength, this.#throttle.batchLength);
  }

  async getScreen(): Promise<Screen> {
    this.#batcher.flush();
    const screenState = await this.#terminal.getScreenState();
    // A watched terminal reports each state before it replies with it, and may have reported a newer one since.
    return this.lastReportedScreen ?? this.#updateScreenState(screenState);
  }

  async waitForScreenAfter(version: number, timeoutMs: number): Promise<Screen | undefined> {
    let isTimedOut = false;
    const timer = setTimeout(() => {
      isTimedOut = true;
      this.#notifyActivity();
    }, timeoutMs);

    try {
      while (!this.#hasExited) {
        const activity = new Promise<void>((resolve) => this.#activityListeners.add(resolve));
        const screen = await this.getScreen();
        if (screen.version > version || isTimedOut) return screen;
        await activity;
      }
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  /** Writes the user's input to the PTY, or buffers it during a hold. Returns false if the program has exited. */
  sendInput(bytes: Buffer, onKeystroke?: () => void): boolean {
    if (this.#hasExited) return false;
    if (this.#hold) {
      this.#hold.input.push(bytes);
      return true;
    }

    const { hasKeystroke, keys, isSingleEscape } = this.#keyReader.read(bytes.toString('latin1'));
    if (hasKeystroke) onKeystroke?.();
    this.#pty.write(bytes);
    this.#batcher.expectEcho();
    if (!hasKeystroke) return true;

    this.#version++;
    this.#lastKeystrokeTime = performance.now();
    this.#throttle.handleInput();
    this.#notifyActivity();
    for (const key of keys) {
      const screenBeforeEscape = key === 'interrupt' && isSingleEscape && this.lastReportedScreen;
      this.#emit({ type: 'input', id: this.#launch.id, key, ...(screenBeforeEscape && { screenBeforeEscape }) });
    }
    return true;
  }

  async write({ text, ifVersion, hold }: Write): Promise<WriteResult> {
    const screen = await this.#waitForStableScreen();
    if (this.#hasExited || this.#stopping) return { outcome: 'ended' };
    if (this.#version !== ifVersion) return { outcome: 'changed', screen: { ...screen, version: this.#version } };

    this.#pty.write(Buffer.from(text));
    this.#batcher.expectEcho();
    if (hold) {
      clearTimeout(this.#hold?.timer);
      this.#hold = { input: this.#hold?.input ?? [], timer: setTimeout(() => this.release(), HOLD_TIMEOUT_MS) };
    } else {
      this.release();
    }
    return { outcome: 'written' };
  }

  release(): void {
    const hold = this.#hold;
    this.#hold = undefined;
    clearTimeout(hold?.timer);
    for (const bytes of hold?.input ?? []) this.sendInput(bytes);
  }

  /** Terminates the program and its descendants. `ended` resolves afterwards. */
  stop(): Promise<void> {
    this.#stopping ??= this.root.then((root) =>
      terminateProcessTree({ sessionId: this.#launch.id, root, leader: this.pid || undefined }),
    );
    return this.#stopping;
  }

  async #identifyRoot(): Promise<ProcessIdentity | undefined> {
    const pid = await this.spawned;
    const root = pid === undefined ? undefined : await identifyChild(pid);
    // If the program exited before the process table was read, another Session may have reused its pid.
    return this.#hasExited ? undefined : root;
  }

  /** The event must follow the reply to `launch`, which waits for `spawned`. */
  async #emitFirstOutput(): Promise<void> {
    await this.spawned;
    await yieldToEventLoop();
    this.#emit({ type: 'output', id: this.#launch.id });
  }

  #handleOutput(text: string): void {
    if (this.#readCount++ === 0) void this.#emitFirstOutput();
    this.#batcher.add(text, this.#batchLength);
  }

  #broadcastOutput(text: string): void {
    this.viewers.send(text);
    this.#terminal.write(text);
    this.#throttle.handleOutput(text.length);
    this.#notifyActivity();
    this.#updateBackpressure();
  }

  #notifyActivity(): void {
    for (const listener of this.#activityListeners) listener();
    this.#activityListeners.clear();
  }

  #updateBackpressure(): void {
    this.#pty.setPaused(
      this.#terminal.appliesBackpressure || this.viewers.appliesBackpressure || this.#throttle.appliesBackpressure,
    );
  }

  #resize(size: Size): void {
    if (this.#hasExited || (size.columns === this.#size.columns && size.rows === this.#size.rows)) return;
    this.#batcher.flush();
    this.#size = size;
    this.#pty.resize(size);
    this.#terminal.resize(size);
    this.viewers.handleResize(size);
  }

  #updateScreenState(screenState: ScreenState): Screen {
    if (!isDeepStrictEqual(screenState, this.#screenState)) this.#version++;
    this.#screenState = screenState;

    const screen = { ...screenState, version: this.#version };
    if (this.#launch.watch && this.#version !== this.#reportedVersion) {
      this.#reportedVersion = this.#version;
      this.#emit({ type: 'screen', id: this.#launch.id, screen });
    }
    return screen;
  }

  /** Waits for the echo of the last keystroke, then reads the screen until no output arrives during a read. */
  async #waitForStableScreen(): Promise<Screen> {
    const echoDelayMs = this.#lastKeystrokeTime + ECHO_TIMEOUT_MS - performance.now();
    if (echoDelayMs > 0) await sleep(echoDelayMs);

    for (let attempt = 1; ; attempt++) {
      const readCount = this.#readCount;
      const screen = await this.getScreen();
      if (readCount === this.#readCount || attempt === MAX_SCREEN_READS) return screen;
    }
  }

  async #handleExit(exit: Exit): Promise<Exit> {
    this.#hasExited = true;
    this.#notifyActivity();
    this.release();
    // Errors are only logged, because the exit must still be reported.
    await Promise.all([this.stop().catch(console.error), this.getScreen().catch(console.error)]);
    this.viewers.end();
    return exit;
  }
}
