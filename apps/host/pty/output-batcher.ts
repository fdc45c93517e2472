/** A PTY read returns at most 4 KB. Forwarding each read separately would cost more than reading it. */
const BATCH_INTERVAL_MS = 2;

/**
 * Batches output that arrives within `BATCH_INTERVAL_MS` of the last flush. Other output, such as an echo, is flushed
 * at once.
 */
export class OutputBatcher {
  readonly #onBatch: (text: string) => void;
  #pendingText = '';
  #lastFlushTime = -Infinity;
  #timer: NodeJS.Timeout | undefined;

  constructor(onBatch: (text: string) => void) {
    this.#onBatch = onBatch;
  }

  /** Flushes early once the batch reaches `maxLength`. */
  add(text: string, maxLength: number): void {
    this.#pendingText += text;
    if (this.#pendingText.length >= maxLength || performance.now() - this.#lastFlushTime >= BATCH_INTERVAL_MS)
      this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_INTERVAL_MS);
  }

  /** Makes the next `add` flush immediately. */
  expectEcho(): void {
    this.#lastFlushTime = -Infinity;
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#pendingText) return;

    const text = this.#pendingText;
    this.#pendingText = '';
    this.#lastFlushTime = performance.now();
    this.#onBatch(text);
  }
}
