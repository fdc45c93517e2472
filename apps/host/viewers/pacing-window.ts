/** The window size before the viewer's throughput is measured. */
const INITIAL_BYTES = 32 * 1024;

/** Less than one PTY read. At this size nothing is queued, so an increased round-trip time is measured again. */
const MIN_BYTES = 2 * 1024;

/** Enough for a browser's full speed over a link with a round trip of 50 ms. */
const MAX_BYTES = 512 * 1024;

/** The target queueing delay beyond the link's capacity. It keeps a browser busy, and Ctrl-C shows within a frame. */
const TARGET_QUEUE_MS = 10;

/** The maximum factor by which one sample changes the size or raises the round-trip time, because samples are noisy. */
const MAX_FACTOR = 2;

/** The message that is being timed. */
interface Probe {
  sentAt: number;
  /** The unacknowledged bytes up to the end of this message. */
  bytes: number;
  /** Whether no output was queued ahead of it, so that its latency is the link's round-trip time. */
  isQueueEmpty: boolean;
  /** Whether the window has been full since it was sent. If not, its latency doesn't change the window size. */
  hasFilledWindow: boolean;
}

/**
 * The number of unacknowledged bytes that a viewer may have before the PTY is paused. A large window delays Ctrl-C, and
 * a small one limits throughput on a high-latency link. One message at a time is timed, and the size adapts to the
 * viewer's throughput.
 */
export class PacingWindow {
  #size = INITIAL_BYTES;
  #roundTripMs = Infinity;
  #probe: Probe | undefined;

  get size(): number {
    return this.#size;
  }

  /** `unacknowledgedBytes` includes `bytes`. */
  recordSent(bytes: number, unacknowledgedBytes: number): void {
    this.#probe ??= {
      sentAt: performance.now(),
      bytes: unacknowledgedBytes,
      isQueueEmpty: unacknowledgedBytes === bytes,
      hasFilledWindow: false,
    };
    this.#probe.hasFilledWindow ||= unacknowledgedBytes > this.#size;
  }

  recordAcknowledged(bytes: number): void {
    const probe = this.#probe;
    if (!probe) return;
    probe.bytes -= bytes;
    if (probe.bytes > 0) return;

    this.#probe = undefined;
    const elapsedMs = performance.now() - probe.sentAt;
    this.#roundTripMs = Math.min(elapsedMs, this.#roundTripMs * (probe.isQueueEmpty ? MAX_FACTOR : 1));
    if (!probe.hasFilledWindow) return;

    // Twice the round trip, so that the window can double each time until the link is full.
    const factor = clamp((2 * this.#roundTripMs + TARGET_QUEUE_MS) / elapsedMs, 1 / MAX_FACTOR, MAX_FACTOR);
    this.#size = clamp(Math.round(this.#size * factor), MIN_BYTES, MAX_BYTES);
  }
}

const clamp = (value: number, minimum: number, maximum: number): number => Math.min(Math.max(value, minimum), maximum);
