import { constants, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Terminal } from '@xterm/headless';
import { SCROLLBACK_ROWS } from '#shared/terminal/emulator';
import { getInternals } from '#shared/terminal/internals';
import { RowWriter } from './row-writer.ts';

/** Smaller blocks compress poorly, and use little memory as cells. */
const MIN_BLOCK_ROWS = 100;

/**
 * Scrollback that has been moved out of a terminal and compressed. A full scrollback takes 10 MB as cells, and about 1%
 * of that compressed.
 */
export class CompressedScrollback {
  readonly #terminal: Terminal;
  #blocks: { rowCount: number; deflated: Uint8Array }[] = [];

  constructor(terminal: Terminal) {
    this.#terminal = terminal;

    terminal.parser.registerEscHandler({ final: 'c' }, () => this.#clearBlocks());
    for (const eraseSequence of [{ final: 'J' }, { prefix: '?', final: 'J' }]) {
      terminal.parser.registerCsiHandler(
        eraseSequence,
        ([mode]) => mode === 3 && terminal.buffer.active.type === 'normal' && this.#clearBlocks(),
      );
    }
  }

  get rowCount(): number {
    return this.#blocks.reduce((sum, block) => sum + block.rowCount, 0);
  }

  get shouldCompress(): boolean {
    return getInternals(this.#terminal).buffers.normal.ybase >= MIN_BLOCK_ROWS;
  }

  /** Moves the terminal's scrollback into a new block. The block ends at a line start, so no wrapped line is split. */
  compress(): void {
    const buffer = getInternals(this.#terminal).buffers.normal;
    let rowCount = buffer.ybase;
    while (rowCount > 0 && buffer.lines.get(rowCount).isWrapped) rowCount--;
    if (rowCount === 0) return;

    const text = `${new RowWriter(this.#terminal).serializeRows(buffer, 0, rowCount)}\r\n`;
    // Copied, because zlib's result is a view that would retain its whole work buffer.
    this.#blocks.push({ rowCount, deflated: new Uint8Array(deflateRawSync(text, { level: constants.Z_BEST_SPEED })) });

    for (let index = 0; index < rowCount; index++) buffer.lines.set(index, undefined);
    buffer.lines.trimStart(rowCount);
    buffer.ybase -= rowCount;
    buffer.ydisp = buffer.ybase;
    buffer.savedY -= rowCount;
    this.#trimBlocks();
  }

  /** Returns the output that draws the stored rows and leaves the cursor at the start of the next row. */
  decompress(): string {
    this.#trimBlocks();
    return this.#blocks.map((block) => inflateRawSync(block.deflated).toString()).join('');
  }

  /** Drops whole blocks only. The terminal that parses the rest drops any rows over its scrollback limit. */
  #trimBlocks(): void {
    const remainingRowCount = SCROLLBACK_ROWS - getInternals(this.#terminal).buffers.normal.ybase;
    while (this.#blocks[0] && this.rowCount - this.#blocks[0].rowCount >= remainingRowCount) this.#blocks.shift();
  }

  /** Returns false, so that the terminal's own handler also runs. */
  #clearBlocks(): false {
    this.#blocks = [];
    return false;
  }
}
