import { EventEmitter } from 'node:events';
import type { ScreenKind } from '#machines/vocabulary';
import type { Screen } from '#protocol/screen';
import type { AgentSignal, SignalSource } from '../agents/signals.ts';

/** The interval of reads during a turn, and the delay of a read after a screen change that is not significant. */
const POLL_INTERVAL_MS = 1000;

/** The interval of reads while `catchUp` waits for a turn's end. */
const CATCH_UP_INTERVAL_MS = 25;

/** Bounds the signals in memory: after this many batches they are committed, even if the source has more. */
const MAX_BATCHES_PER_COMMIT = 64;

/** What a reader needs to continue in the next server process. */
export interface ReaderState {
  cursor?: unknown;
  isTurnRunning: boolean;
}

interface Options {
  createSource: (requestRead: () => void) => SignalSource;
  state: ReaderState;
  /** Stores `signals` and `state` in one transaction. */
  commit: (signals: AgentSignal[], state: ReaderState) => Promise<void>;
}

const isTurnSignal = ({ type }: AgentSignal) => type === 'turnStarted' || type === 'turnEnded';

/** Omits the turns before the last one, so that nothing reacts to an error that a later turn has superseded. */
function omitSupersededTurns(signals: AgentSignal[]): AgentSignal[] {
  const startIndex = signals.findLastIndex(({ type }) => type === 'turnStarted');
  const lastIndex = signals.findLastIndex(isTurnSignal);
  return signals.filter((signal, index) => !isTurnSignal(signal) || index === startIndex || index === lastIndex);
}

/** Reads one Session's source, one call at a time, and commits each signal once. Emits `turn` after a turn's signal. */
export class SignalReader extends EventEmitter<{ turn: [] }> {
  readonly #source: SignalSource;
  readonly #commit: Options['commit'];
  #state: ReaderState;
  #screen: Screen | undefined;
  #turnEndCount = 0;
  #ignoresInterrupt = false;
  #lastOperation: Promise<void> = Promise.resolve();
  /** A read that has not started yet. Further requests share it. */
  #queuedRead: Promise<void> | undefined;
  #pollTimer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor({ createSource, state, commit }: Options) {
    super();
    this.#state = state;
    this.#commit = commit;
    this.#source = createSource(() => void this.read());
  }

  get isTurnRunning(): boolean {
    return this.#state.isTurnRunning;
  }

  /** Reads at once if `isSignificant`, and in any case after `POLL_INTERVAL_MS`. An unchanging idle Session costs nothing. */
  handleScreen(screen: Screen, isSignificant: boolean): void {
    this.#screen = screen;
    if (isSignificant) void this.read();
    this.#schedulePoll();
  }

  /** Resolves once a read that starts after this call has been committed. */
  read(): Promise<void> {
    return (this.#queuedRead ??= this.#enqueue(() => {
      this.#queuedRead = undefined;
      return this.#readSource();
    }));
  }

  /**
   * Reads the signals that precede the current screen, for at most `timeoutMs`. It waits for the source's lag: until a
   * turn's end is read if `previousKind` is `working`, and for a switch of Conversation after a draft or a dialog.
   */
  async catchUp(previousKind: ScreenKind | undefined, timeoutMs: number): Promise<void> {
    const initialCount = this.#turnEndCount;
    const { maxLagMs, switchLagMs } = this.#source;
    const lagMsByKind: Partial<Record<ScreenKind, number>> = {
      working: maxLagMs,
      draft: switchLagMs,
      dialog: switchLagMs,
    };
    const deadline = Date.now() + ((previousKind && lagMsByKind[previousKind]) ?? 0);
    const { promise, resolve } = Promise.withResolvers<void>();
    const timer = setTimeout(resolve, timeoutMs).unref();
    const poll = async () => {
      await this.read();
      if (this.#turnEndCount > initialCount || Date.now() >= deadline) return resolve();
      setTimeout(() => void poll(), CATCH_UP_INTERVAL_MS).unref();
    };
    void poll();
    await promise;
    clearTimeout(timer);
  }

  /** Ends a turn whose end the source has failed to report. */
  endTurn(): void {
    void this.read();
    void this.#enqueue(async () => {
      if (this.isTurnRunning) await this.#applySignals([{ type: 'turnEnded' }], this.#state.cursor);
    });
  }

  /** The charts know of this turn's interrupt. A second report could follow, and so undo, the user's next prompt. */
  ignoreNextInterrupt(): void {
    this.#ignoresInterrupt = true;
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#pollTimer);
    this.#source.close?.();
  }

  #enqueue(operation: () => Promise<void>): Promise<void> {
    return (this.#lastOperation = this.#lastOperation.then(() => (this.#isStopped ? undefined : operation())));
  }

  #schedulePoll(): void {
    if (this.#isStopped) return;
    this.#pollTimer ??= setTimeout(() => {
      this.#pollTimer = undefined;
      void this.read();
    }, POLL_INTERVAL_MS).unref();
  }

  async #readSource(): Promise<void> {
    for (let hasMore = true; hasMore && !this.#isStopped;) {
      const batches: AgentSignal[][] = [];
      let { cursor } = this.#state;
      while (hasMore && batches.length < MAX_BATCHES_PER_COMMIT) {
        // A record that can't be read leaves the state to the screen.
        const batch = await Promise.try(() => this.#source.read(cursor, this.#screen)).catch(() => undefined);
        hasMore = batch?.hasMore ?? false;
        batches.push(batch?.signals ?? []);
        if (batch) cursor = batch.cursor;
      }
      await this.#applySignals(omitSupersededTurns(batches.flat()), cursor);
    }
    if (this.isTurnRunning) this.#schedulePoll();
  }

  /** A cursor with no signal before it is not stored: rereading those records yields no signal either. */
  async #applySignals(signals: AgentSignal[], cursor: unknown): Promise<void> {
    const turnSignal = signals.findLast(isTurnSignal);
    const state = { cursor, isTurnRunning: turnSignal ? turnSignal.type === 'turnStarted' : this.isTurnRunning };
    if (this.#isStopped) return;
    if (turnSignal?.type === 'turnEnded') {
      if (this.#ignoresInterrupt) delete turnSignal.isInterrupted;
      this.#ignoresInterrupt = false;
    }
    if (signals.length > 0) await this.#commit(signals, state);

    this.#state = state;
    if (turnSignal?.type === 'turnEnded') this.#turnEndCount += 1;
    if (turnSignal) this.emit('turn');
  }
}
