import type { Terminal } from '@xterm/headless';
import { getInternals } from '#shared/terminal/internals';
import type { ScreenState } from './messages.ts';
import { STATUS_OSC_CODE } from './queries.ts';
import { classifyTextColor } from './text-color.ts';

/** The interval between reports during continuous output, such as a spinner. */
const THROTTLE_INTERVAL_MS = 100;

/** The number of unthrottled reports after an idle period: enough for a paste, its echo and the submit. */
const MAX_BURST_REPORTS = 8;

/** A program without synchronized output uses several writes for one frame. */
const DEBOUNCE_MS = 2;

/** A synchronized frame that stays open this long is sampled incomplete, as in xterm.js. */
const FRAME_TIMEOUT_MS = 1000;

/**
 * The limit on title and status changes queued for one report. Only a program that changes them in a loop exceeds it.
 */
const MAX_SIGNALS = 32;

/** A status change bypasses `THROTTLE_INTERVAL_MS`, for up to this many reports in a second. */
const MAX_STATUS_REPORTS_PER_SECOND = 100;

/** Real titles and statuses are one line long. */
const MAX_SIGNAL_LENGTH = 4096;

/** A status with an `id` is that of one background task or subagent, and says nothing about the program's turn. */
const childStatusPattern = /(^|:)id=/;

type Signals = Pick<ScreenState, 'title' | 'status'>;

/**
 * Samples a terminal's screen state: debounced, never inside a synchronized frame, and throttled during continuous
 * output.
 */
export class ScreenSampler {
  readonly #terminal: Terminal;
  readonly #flushOutput: () => void;
  readonly #onReport: ((screenState: ScreenState) => void) | undefined;
  #signals: Signals = { title: '', status: null };
  #unreportedSignals: Signals[] = [];
  #pendingCallbacks: ((screenState: ScreenState) => void)[] = [];
  #hasStatusChanged = false;
  /** The reports since `startTime`, which is at most a second before the latest. */
  #rateWindow = { startTime: -Infinity, reportCount: 0 };
  /** A leaky bucket: each report adds `THROTTLE_INTERVAL_MS`, and the bucket holds `MAX_BURST_REPORTS`. */
  #bucketEmptyTime = 0;
  #frameStartTime: number | undefined;
  #timer: NodeJS.Timeout | undefined;
  #nextSampleTime = Infinity;

  /** `flushOutput` parses any deferred output. Without `onReport`, samples are taken only on request. */
  constructor(terminal: Terminal, flushOutput: () => void, onReport?: (screenState: ScreenState) => void) {
    this.#terminal = terminal;
    this.#flushOutput = flushOutput;
    this.#onReport = onReport;

    terminal.onTitleChange((title) => this.#recordSignal('title', title));
    terminal.parser.registerOscHandler(STATUS_OSC_CODE, (status) => {
      if (status !== '?' && !childStatusPattern.test(status)) this.#recordSignal('status', status);
      return status !== '?';
    });
  }

  /** Must be called after each chunk of output. */
  handleChange(): void {
    if (this.#frameStartTime !== undefined || this.#pendingCallbacks.length > 0) return this.#takeSample();
    if (!this.#onReport) return;

    const throttleDelayMs = this.#bucketEmptyTime - (MAX_BURST_REPORTS - 1) * THROTTLE_INTERVAL_MS - performance.now();
    const isUrgent = this.#hasStatusChanged && this.#rateWindow.reportCount < MAX_STATUS_REPORTS_PER_SECOND;
    this.#scheduleSample(isUrgent ? DEBOUNCE_MS : Math.max(throttleDelayMs, DEBOUNCE_MS));
  }

  /** Calls `callback` with the screen state, immediately or when the open synchronized frame ends. */
  requestSample(callback: (screenState: ScreenState) => void): void {
    this.#pendingCallbacks.push(callback);
    this.#takeSample();
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  #recordSignal(name: keyof Signals, payload: string): void {
    const value = payload.slice(0, MAX_SIGNAL_LENGTH);
    if (this.#signals[name] === value) return;

    this.#signals = { ...this.#signals, [name]: value };
    this.#hasStatusChanged ||= name === 'status';
    if (this.#unreportedSignals.push(this.#signals) > MAX_SIGNALS) this.#unreportedSignals.shift();
  }

  #scheduleSample(delayMs: number): void {
    const sampleTime = performance.now() + delayMs;
    if (this.#nextSampleTime <= sampleTime + DEBOUNCE_MS) return;

    clearTimeout(this.#timer);
    this.#nextSampleTime = sampleTime;
    this.#timer = setTimeout(() => this.#takeSample(), delayMs);
  }

  #takeSample(): void {
    const now = performance.now();
    clearTimeout(this.#timer);
    this.#nextSampleTime = Infinity;

    if (this.#terminal.modes.synchronizedOutputMode) {
      this.#frameStartTime ??= now;
      const remainingMs = this.#frameStartTime + FRAME_TIMEOUT_MS - now;
      if (remainingMs > 0) return this.#scheduleSample(remainingMs);
      getInternals(this.#terminal)._inputHandler.parse('\x1b[?2026l');
    }

    const screenState = this.#readScreenState();
    for (const signals of this.#unreportedSignals.slice(0, -1)) this.#onReport?.({ ...screenState, ...signals });
    this.#onReport?.(screenState);
    for (const callback of this.#pendingCallbacks.splice(0)) callback(screenState);

    if (now - this.#rateWindow.startTime > 1000) this.#rateWindow = { startTime: now, reportCount: 0 };
    this.#rateWindow.reportCount += this.#unreportedSignals.length;
    this.#unreportedSignals = [];
    this.#hasStatusChanged = false;
    this.#frameStartTime = undefined;
    this.#bucketEmptyTime = Math.min(
      Math.max(this.#bucketEmptyTime, now) + THROTTLE_INTERVAL_MS,
      now + MAX_BURST_REPORTS * THROTTLE_INTERVAL_MS,
    );
  }

  #readScreenState(): ScreenState {
    this.#flushOutput();
    const { buffer, cols, rows, modes } = this.#terminal;
    const { baseY, cursorX, cursorY } = buffer.active;
    const getLine = (row: number) => buffer.active.getLine(baseY + row);
    const getCell = (offset: number) => getLine(cursorY)?.getCell(cursorX + offset);
    const color = classifyTextColor(getLine(cursorY), cursorX);

    return {
      columns: cols,
      lines: Array.from({ length: rows }, (_, row) => getLine(row)?.translateToString(true, 0, cols).trimEnd() ?? ''),
      cursor: {
        column: cursorX,
        row: cursorY,
        visible: !getInternals(this.#terminal).coreService.isCursorHidden,
        // Claude Code draws a cursor of its own, by inverting its placeholder's first letter.
        dim: Boolean(getCell(0)?.isDim() || (getCell(0)?.isInverse() && getCell(1)?.isDim())),
        ...(color && { color }),
      },
      ...this.#signals,
      bracketedPaste: modes.bracketedPasteMode,
    };
  }
}
