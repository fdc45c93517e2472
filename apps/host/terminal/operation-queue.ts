import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

/** The CPU time after which a queue lets the thread's other queues run. */
const TIME_SLICE_MS = 5;

/** Runs one terminal's operations in order, and shares the thread with the queues of the other terminals. */
export class OperationQueue {
  readonly #operations: (() => void)[] = [];
  #elapsedMs = 0;

  /** An operation that throws is logged, and the next one runs. */
  enqueue(operation: () => void): void {
    if (this.#operations.push(operation) === 1) void this.#drain();
  }

  async #drain(): Promise<void> {
    for (let operation = this.#operations[0]; operation; operation = this.#operations[0]) {
      if (this.#elapsedMs >= TIME_SLICE_MS) {
        await yieldToEventLoop();
        this.#elapsedMs = 0;
      }
      const startTime = performance.now();
      try {
        operation();
      } catch (error) {
        console.error(error);
      }
      this.#elapsedMs += performance.now() - startTime;
      this.#operations.shift();
    }
  }
}
