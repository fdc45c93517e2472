import { EventEmitter } from 'node:events';

/** How long a tab's input shows that the user is there. Someone who reads a screen of text gives none meanwhile. */
const IDLE_TIMEOUT_MS = 60_000;

/** Tracks whether the user is active in a focused tab. Emits `input` for each report, and `idle` after the timeout. */
export class Presence extends EventEmitter<{ input: []; idle: [] }> {
  readonly #idleTimers = new Map<object, NodeJS.Timeout>();

  get isUserActive(): boolean {
    return this.#idleTimers.size > 0;
  }

  /** Leaving an active tab is input too: the user has seen what it showed until then. */
  recordActivity(tab: object, isActive: boolean): void {
    if (isActive || this.#idleTimers.has(tab)) this.emit('input');
    clearTimeout(this.#idleTimers.get(tab));
    if (isActive) this.#idleTimers.set(tab, setTimeout(() => this.removeTab(tab), IDLE_TIMEOUT_MS).unref());
    else this.#idleTimers.delete(tab);
  }

  removeTab(tab: object): void {
    clearTimeout(this.#idleTimers.get(tab));
    if (this.#idleTimers.delete(tab) && !this.isUserActive) this.emit('idle');
  }
}
