import type { WebSocket } from 'ws';
import type { TerminalMessage } from '#protocol/terminal';
import type { Size, Snapshot } from '../terminal/messages.ts';
import { PacingWindow } from './pacing-window.ts';

/**
 * How long the PTY stays paused without an acknowledgement from the active viewer. Then that viewer's output is
 * suspended.
 */
const ACK_TIMEOUT_MS = 200;

/** The unacknowledged bytes above which any other viewer's output is suspended. */
const MAX_LAG_BYTES = 256 * 1024;

/**
 * After a suspension, the scrollback is resent once `IDLE_INTERVAL_MS` passes with at most `MAX_IDLE_BYTES` of output.
 */
const IDLE_INTERVAL_MS = 500;
const MAX_IDLE_BYTES = 48 * 1024;

export interface ViewerSource {
  /** Resolves with the terminal's state after all output that has been passed to `Viewer.send`. */
  getSnapshot(includeScrollback: boolean): Promise<Snapshot>;
  /** Called when `appliesBackpressure` may have changed. */
  onBackpressureChange(): void;
}

/**
 * The stream to one viewer: a snapshot, then output. If the viewer lags, a new snapshot replaces the skipped output.
 */
export class Viewer {
  /** The size that the viewer requested. Undefined while it is hidden. */
  preferredSize: Size | undefined;
  readonly #socket: WebSocket;
  readonly #source: ViewerSource;
  readonly #window = new PacingWindow();
  #state: 'loading' | 'live' | 'behind' = 'loading';
  /** Items that arrived after the pending snapshot was requested. */
  #queue: (Buffer | TerminalMessage)[] = [];
  #unacknowledgedBytes = 0;
  /** The part of `#unacknowledgedBytes` that belongs to a snapshot, and doesn't count as lag. */
  #unacknowledgedSnapshotBytes = 0;
  #recentBytes = 0;
  #isScrollbackPending = false;
  #hasEnded = false;
  #ackTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(socket: WebSocket, source: ViewerSource) {
    this.#socket = socket;
    this.#source = source;
    // The viewport is sent first, because a browser is slow to render a full scrollback.
    this.#sendSnapshot(false, () => (this.#isScrollbackPending = true));
  }

  get isVisible(): boolean {
    return this.preferredSize !== undefined && this.#socket.readyState === this.#socket.OPEN;
  }

  /** Whether the PTY should be paused for this viewer. */
  get appliesBackpressure(): boolean {
    return this.#ackTimer !== undefined;
  }

  /** The unacknowledged bytes above which it applies backpressure. */
  get windowSize(): number {
    return this.#window.size;
  }

  get #lagBytes(): number {
    return this.#unacknowledgedBytes - this.#unacknowledgedSnapshotBytes;
  }

  /** If `controlsFlow` is true, this viewer can apply backpressure for as long as it keeps acknowledging output. */
  send(output: Buffer, controlsFlow: boolean): void {
    this.#recentBytes += output.length;
    this.#sendItem(output);
    if (this.#state !== 'live') return;

    if (controlsFlow) {
      this.#window.recordSent(output.length, this.#unacknowledgedBytes);
      if (this.#lagBytes > this.windowSize) this.#ackTimer ??= setTimeout(() => this.#suspendOutput(), ACK_TIMEOUT_MS);
    } else if (this.#lagBytes > MAX_LAG_BYTES) {
      this.#suspendOutput();
    }
  }

  resize(size: Size): void {
    this.#sendItem({ type: 'resize', ...size });
  }

  end(): void {
    this.#hasEnded = true;
    if (this.#state === 'live') this.#sendItem({ type: 'ended' });
  }

  acknowledge(bytes: number): void {
    this.#unacknowledgedBytes = Math.max(this.#unacknowledgedBytes - bytes, 0);
    this.#unacknowledgedSnapshotBytes = Math.max(this.#unacknowledgedSnapshotBytes - bytes, 0);
    this.#window.recordAcknowledged(bytes);
    if (this.#lagBytes <= this.windowSize) this.#releaseBackpressure();
    else this.#ackTimer?.refresh();
    if (this.#unacknowledgedBytes === 0) this.#resynchronize();
  }

  close(code?: number): void {
    this.#state = 'behind';
    clearTimeout(this.#idleTimer);
    this.#releaseBackpressure();
    this.#socket.close(code);
  }

  #sendItem(item: Buffer | TerminalMessage): void {
    if (this.#state === 'loading') this.#queue.push(item);
    if (this.#state !== 'live') return;

    if (Buffer.isBuffer(item)) this.#unacknowledgedBytes += item.length;
    this.#socket.send(Buffer.isBuffer(item) ? item : JSON.stringify(item));
  }

  #suspendOutput(): void {
    this.#state = 'behind';
    this.#releaseBackpressure();
  }

  #releaseBackpressure(): void {
    if (!this.appliesBackpressure) return;
    clearTimeout(this.#ackTimer);
    this.#ackTimer = undefined;
    this.#source.onBackpressureChange();
  }

  #resynchronize(): void {
    if (this.#state === 'behind') this.#sendSnapshot(false, () => this.#scheduleIdleCheck());
    if (this.#state !== 'live' || !this.#isScrollbackPending) return;

    if (this.#recentBytes > MAX_IDLE_BYTES) this.#scheduleIdleCheck();
    else this.#sendSnapshot(true);
  }

  #scheduleIdleCheck(): void {
    this.#isScrollbackPending = false;
    this.#recentBytes = 0;
    this.#idleTimer = setTimeout(() => {
      this.#isScrollbackPending = true;
      if (this.#unacknowledgedBytes === 0) this.#resynchronize();
    }, IDLE_INTERVAL_MS);
  }

  #sendSnapshot(includeScrollback: boolean, onIncomplete?: () => void): void {
    this.#state = 'loading';
    this.#isScrollbackPending = false;
    clearTimeout(this.#idleTimer);

    this.#source.getSnapshot(includeScrollback).then(
      ({ output, ...snapshot }) => {
        if (this.#state !== 'loading') return;
        this.#state = 'live';
        this.#sendItem({ type: 'snapshot', ...snapshot });
        this.#sendItem(Buffer.from(output));
        this.#unacknowledgedSnapshotBytes = this.#unacknowledgedBytes;

        for (const item of this.#queue.splice(0)) this.#sendItem(item);
        if (this.#hasEnded) this.#sendItem({ type: 'ended' });
        if (!snapshot.complete) onIncomplete?.();
      },
      () => this.close(),
    );
  }
}
