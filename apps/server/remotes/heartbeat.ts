/** Pings a machine's stream. Times are on the wall clock, so that they include this machine's sleep. */
import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';

const PING_INTERVAL_MS = 1000;

export const SILENCE_TIMEOUT_MS = 15_000;

/** With a ping unanswered for this long beyond the round-trip time, a request that spans machines omits this one. */
const LAG_THRESHOLD_MS = 500;

/** With a ping unanswered for this long, no action is sent, since it could wait in a buffer and run much later. */
const STALL_THRESHOLD_MS = 3000;

interface Listener {
  onContact: () => void;
  onSilence: () => void;
}

export class Heartbeat {
  readonly #stream: WebSocket;
  #lastContactAt = Date.now();
  #lastPingAt = 0;
  #minRoundTripMs: number | undefined;
  /** Exists from a ping until the next received byte. */
  #pendingPing: PromiseWithResolvers<boolean> | undefined;
  #lagTimer: NodeJS.Timeout | undefined;
  #isLagging = false;

  /** Any byte on `socket` counts as an answer, since a pong can be behind one large message. */
  constructor(stream: WebSocket, socket: Socket, { onContact, onSilence }: Listener) {
    this.#stream = stream;
    socket.on('data', () => {
      this.#lastContactAt = Date.now();
      clearTimeout(this.#lagTimer);
      this.#pendingPing?.resolve(true);
      this.#pendingPing = undefined;
      this.#isLagging = false;
      onContact();
    });
    stream.on('pong', () => {
      this.#minRoundTripMs = Math.min(this.#minRoundTripMs ?? Infinity, Date.now() - this.#lastPingAt);
    });
    const timer = setInterval(() => (this.#isSilent ? onSilence() : void this.ping()), PING_INTERVAL_MS);
    stream.once('close', () => clearInterval(timer));
  }

  get isLagging(): boolean {
    return this.#isLagging;
  }

  get isStalled(): boolean {
    return this.#isSilent || (this.#isLagging && Date.now() - this.#lastPingAt > STALL_THRESHOLD_MS);
  }

  get #isSilent(): boolean {
    return Date.now() - this.#lastContactAt > SILENCE_TIMEOUT_MS;
  }

  /** Resolves with true when the machine answers, or with false once it lags. Joins a pending ping. */
  ping(): Promise<boolean> {
    if (this.#pendingPing) return this.#pendingPing.promise;
    const ping = (this.#pendingPing = Promise.withResolvers<boolean>());
    this.#lastPingAt = Date.now();
    this.#stream.ping();
    const handleLag = () => {
      if (this.#pendingPing === ping) this.#isLagging = true;
      ping.resolve(false);
    };
    // `setImmediate` lets an answer be read first, if this process was the busy one.
    this.#lagTimer = setTimeout(() => setImmediate(handleLag), LAG_THRESHOLD_MS + (this.#minRoundTripMs ?? 0));
    return ping.promise;
  }
}
