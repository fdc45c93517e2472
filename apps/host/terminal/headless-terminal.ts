import xterm, { type Terminal } from '@xterm/headless';
import { configureEmulator, emulatorOptions, SCROLLBACK_ROWS } from '#shared/terminal/emulator';
import { getInternals } from '#shared/terminal/internals';
import type { KeyboardModes } from '#shared/terminal/keyboard-modes';
import type { Colors } from '#shared/node/terminal-colors';
import { DeferredOutput } from './deferred-output.ts';
import { CompressedScrollback } from './compressed-scrollback.ts';
import type { ScreenState, Size, Snapshot } from './messages.ts';
import { registerQueryHandlers } from './queries.ts';
import { serializeTerminal } from './serialize-terminal.ts';
import { ScreenSampler } from './screen-sampler.ts';
import { findIncompleteSequenceIndex } from './incomplete-sequence.ts';

/** The parser retains a buffer of four times the longest chunk that it has parsed. This is its initial size. */
const PARSE_CHUNK_LENGTH = 4096;

/**
 * The delay before scrollback is compressed. It is short, so that few terminals hold uncompressed scrollback at once.
 */
const COMPRESSION_DELAY_MS = 200;

/**
 * More output than this within `COMPRESSION_DELAY_MS` postpones compression, because the rows would soon be evicted.
 */
const BULK_OUTPUT_LENGTH = 64 * 1024;

export interface HeadlessTerminalOptions {
  size: Size;
  getColors: () => Colors;
  onResponse: (text: string) => void;
  onChange?: (screenState: ScreenState) => void;
}

/** Emulates one Session's terminal without rendering it. */
export class HeadlessTerminal {
  readonly #terminal: Terminal;
  readonly #keyboard: KeyboardModes;
  readonly #scrollback: CompressedScrollback;
  readonly #sampler: ScreenSampler;
  readonly #deferredOutput = new DeferredOutput((output) => this.#parse(output));
  /** Withheld from the parser until it is complete, so that the parser has no state that a snapshot lacks. */
  #incompleteSequence = '';
  #compressionTimer: NodeJS.Timeout | undefined;
  #recentLength = 0;

  constructor({ size, getColors, onResponse, onChange }: HeadlessTerminalOptions) {
    this.#terminal = new xterm.Terminal({
      ...emulatorOptions,
      cols: size.columns,
      rows: size.rows,
      windowOptions: { getWinSizeChars: true },
    });
    this.#keyboard = configureEmulator(this.#terminal);
    this.#scrollback = new CompressedScrollback(this.#terminal);
    this.#sampler = new ScreenSampler(this.#terminal, () => this.#deferredOutput.flush(), onChange);
    registerQueryHandlers(this.#terminal, this.#keyboard, getColors, onResponse);
  }

  write(text: string): void {
    const output = this.#incompleteSequence + text;
    const end = findIncompleteSequenceIndex(output);
    this.#incompleteSequence = output.slice(end);
    this.#deferredOutput.add(output.slice(0, end), this.#retainedLineCount);
    this.#recentLength += text.length;
    this.#handleChange();
  }

  /**
   * Restores the compressed scrollback first, because a resize rewraps it and can move some of it into the viewport.
   */
  resize({ columns, rows }: Size): void {
    this.#deferredOutput.flush();
    if (this.#scrollback.rowCount > 0)
      this.#parse(serializeTerminal(this.#terminal, this.#keyboard, this.#scrollback.decompress()));
    this.#terminal.resize(columns, rows);
    this.#handleChange();
  }

  requestScreenState(callback: (screenState: ScreenState) => void): void {
    this.#sampler.requestSample(callback);
  }

  getSnapshot(includeScrollback: boolean): Snapshot {
    this.#deferredOutput.flush();
    const { cols, rows, buffer } = this.#terminal;
    return {
      columns: cols,
      rows,
      output:
        serializeTerminal(
          this.#terminal,
          this.#keyboard,
          includeScrollback ? this.#scrollback.decompress() : undefined,
        ) + this.#incompleteSequence,
      complete: includeScrollback || this.#scrollback.rowCount + buffer.normal.baseY === 0,
    };
  }

  dispose(): void {
    clearTimeout(this.#compressionTimer);
    this.#sampler.dispose();
    this.#terminal.dispose();
  }

  /**
   * The number of lines that move the cursor from the top row to the bottom, and then evict the screen and its
   * scrollback.
   */
  get #retainedLineCount(): number {
    const { rows } = this.#terminal;
    const { scrollTop, scrollBottom } = getInternals(this.#terminal).buffers.active;
    return scrollTop === 0 && scrollBottom === rows - 1 ? SCROLLBACK_ROWS + 2 * rows : Infinity;
  }

  #parse(output: string): void {
    const parser = getInternals(this.#terminal)._inputHandler;
    for (let start = 0; start < output.length; start += PARSE_CHUNK_LENGTH) {
      parser.parse(output.slice(start, start + PARSE_CHUNK_LENGTH));
    }
  }

  #handleChange(): void {
    this.#sampler.handleChange();
    if (this.#compressionTimer === undefined && (!this.#deferredOutput.isEmpty || this.#scrollback.shouldCompress))
      this.#scheduleCompression();
  }

  #scheduleCompression(): void {
    this.#recentLength = 0;
    this.#compressionTimer = setTimeout(() => {
      if (this.#recentLength > BULK_OUTPUT_LENGTH) return this.#scheduleCompression();
      this.#compressionTimer = undefined;
      this.#deferredOutput.flush();
      if (this.#scrollback.shouldCompress) this.#scrollback.compress();
    }, COMPRESSION_DELAY_MS);
  }
}
