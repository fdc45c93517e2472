/** The host answers a WebSocket ping at once, whatever request it is working on. */
export const HOST_TIMEOUT_SECONDS = 5;

/**
 * Calls `onTimeout` each time the host has been silent for `HOST_TIMEOUT_SECONDS`, between `start` and `stop`. It
 * counts ticks instead of reading a clock, so time during which this process was suspended is not the host's silence.
 */
export class SilenceMonitor {
  readonly #onTimeout: () => void;
  readonly #onTick: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #silentSeconds = 0;

  constructor(onTimeout: () => void, onTick?: () => void) {
    this.#onTimeout = onTimeout;
    this.#onTick = onTick;
  }

  start(): void {
    this.#timer ??= setInterval(() => {
      this.#onTick?.();
      if (++this.#silentSeconds % HOST_TIMEOUT_SECONDS === 0) this.#onTimeout();
    }, 1000);
  }

  reset(): void {
    this.#silentSeconds = 0;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#timer = undefined;
    this.reset();
  }
}
