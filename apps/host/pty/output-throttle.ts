/** Longer than the interval between two keystrokes during typing. */
const TYPING_MS = 1000;

/** The length of output that can be queued ahead of a keystroke, in this thread, in the server and in the page. */
const BATCH_LENGTH = 16 * 1024;

/** The shortest timer delay. It limits bulk output to about 10 MB/s, which is more than a browser renders. */
const PAUSE_MS = 1;

/** The user's latest keystroke in any terminal. */
export interface LastKeystroke {
  sessionId?: string;
  time: number;
}

/**
 * Throttles this Session's output for `TYPING_MS` after input to another Session: pauses the PTY for `PAUSE_MS` after
 * every `BATCH_LENGTH` characters.
 */
export class OutputThrottle {
  readonly #sessionId: string;
  readonly #lastKeystroke: LastKeystroke;
  readonly #onResume: () => void;
  #lengthSincePause = 0;
  #isPaused = false;

  constructor(sessionId: string, lastKeystroke: LastKeystroke, onResume: () => void) {
    this.#sessionId = sessionId;
    this.#lastKeystroke = lastKeystroke;
    this.#onResume = onResume;
  }

  /** Whether the PTY should be paused. */
  get appliesBackpressure(): boolean {
    return this.#isPaused;
  }

  get batchLength(): number {
    const isThrottled =
      this.#lastKeystroke.sessionId !== this.#sessionId && performance.now() - this.#lastKeystroke.time < TYPING_MS;
    return isThrottled ? BATCH_LENGTH : Infinity;
  }

  handleInput(): void {
    this.#lastKeystroke.sessionId = this.#sessionId;
    this.#lastKeystroke.time = performance.now();
  }

  handleOutput(length: number): void {
    this.#lengthSincePause += length;
    if (this.#isPaused || this.#lengthSincePause < this.batchLength) return;

    this.#isPaused = true;
    setTimeout(() => {
      this.#isPaused = false;
      this.#lengthSincePause = 0;
      this.#onResume();
    }, PAUSE_MS);
  }
}
