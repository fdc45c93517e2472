/**
 * Serializes rows of cells as the output that draws them. xterm's serialize addon is not used: it drops links and
 * underline styles, turns bold off after dim text, and takes ten times as long.
 */
import type { Terminal } from '@xterm/headless';
import {
  type Cell,
  type TerminalBuffer,
  getInternals,
  type CellAttributes,
  type Row,
} from '#shared/terminal/internals';
import { MAX_STRING_LENGTH } from '#shared/terminal/output-limits';

export const CSI = '\x1b[';
export const RESET_ATTRIBUTES = `${CSI}m`;
const END_LINK = '\x1b]8;;\x1b\\';

/** The total length of one row's link sequences. Cells that alternate between two links repeat a URI for each cell. */
const MAX_ROW_LINKS_LENGTH = 2 * MAX_STRING_LENGTH;

/** How xterm.js packs a colour: the mode in these bits, and the value below them. */
const COLOR_MODE = 0x3000000;
const COLOR_VALUE = 0xffffff;
const SIXTEEN_COLORS = 0x1000000;
const TRUE_COLOR = 0x3000000;

/** Read from the bits, since the public getters report every link as a dashed underline. */
const UNDERLINED = 0x10000000;
const getUnderlineStyle = (attributes: CellAttributes): number => (attributes.extended._ext >> 26) & 7;

const FOREGROUND = 30;
const BACKGROUND = 40;
const UNDERLINE = 50;

function serializeColor(packed: number, base: number): string {
  const mode = packed & COLOR_MODE;
  const value = packed & COLOR_VALUE;
  if (mode === 0) return '';
  if (mode === TRUE_COLOR) return `;${base + 8};2;${value >> 16};${(value >> 8) & 255};${value & 255}`;

  const index = value & 255;
  if (mode !== SIXTEEN_COLORS) return `;${base + 8};5;${index}`;
  return `;${index < 8 ? base + index : base + 52 + index}`;
}

/** Returns the SGR sequence that sets `attributes`, regardless of the previous attributes. */
export function serializeAttributes(attributes: CellAttributes): string {
  let codes = serializeColor(attributes.fg, FOREGROUND) + serializeColor(attributes.bg, BACKGROUND);
  if (attributes.isBold()) codes += ';1';
  if (attributes.isDim()) codes += ';2';
  if (attributes.isItalic()) codes += ';3';
  if (attributes.isBlink()) codes += ';5';
  if (attributes.isInverse()) codes += ';7';
  if (attributes.isInvisible()) codes += ';8';
  if (attributes.isStrikethrough()) codes += ';9';
  if (attributes.isOverline()) codes += ';53';

  if (attributes.fg & UNDERLINED)
    codes += `;4:${(attributes.hasExtendedAttrs() && getUnderlineStyle(attributes)) || 1}`;
  if (attributes.hasExtendedAttrs()) codes += serializeColor(attributes.extended.underlineColor, UNDERLINE);

  return codes ? `${CSI}0${codes}m` : RESET_ATTRIBUTES;
}

const getLinkId = (attributes: CellAttributes): number =>
  attributes.hasExtendedAttrs() ? attributes.extended.urlId : 0;

/** Returns the sequence that erases `count` cells from the cursor with the background of `cell`. */
const serializeErase = (cell: Cell, count: number): string =>
  `${CSI}0${serializeColor(cell.bg, BACKGROUND)}m${CSI}${count}X${RESET_ATTRIBUTES}`;

export class RowWriter {
  readonly #terminal: Terminal;
  readonly #cell: Cell;

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
    this.#cell = new (getInternals(terminal).buffers.normal.getNullCell().constructor)();
  }

  /**
   * Serializes the rows from `start` to `end` (exclusive). The output assumes blank rows and a cursor in the first
   * column, and ends with default attributes.
   */
  serializeRows(buffer: TerminalBuffer, start: number, end: number): string {
    const parts: string[] = [];
    for (let index = start; index < end; index++) {
      const row = buffer.lines.get(index);
      if (index > start) parts.push(row.isWrapped ? this.#serializeWrap(buffer.lines.get(index - 1)) : '\r\n');
      parts.push(this.#serializeCells(row, 0));
    }
    return parts.join('');
  }

  /** Prints the last character of `row` again, which is the only way to leave the cursor past the last column. */
  serializePendingWrap(row: Row): string {
    const last = this.#terminal.cols - 1;
    const start = row.loadCell(last, this.#cell).getWidth() === 0 ? last - 1 : last;
    const cell = row.loadCell(start, this.#cell);
    const blank = `${CSI}0${serializeColor(cell.bg, BACKGROUND)}m `;
    return `${CSI}${start + 1}G${cell.getChars() ? this.#serializeCells(row, start) : blank}`;
  }

  /** Returns the OSC 8 sequence that opens the link of `attributes`, or `END_LINK` if there is none. */
  serializeLink(attributes: CellAttributes): string {
    const link = getInternals(this.#terminal)._oscLinkService.getLinkData(getLinkId(attributes));
    return link ? `\x1b]8;${link.id ? `id=${link.id}` : ''};${link.uri}\x1b\\` : END_LINK;
  }

  /** Prints blanks past the last column and erases them, because only that marks the next row as wrapped. */
  #serializeWrap(row: Row): string {
    const columns = this.#terminal.cols;
    const endsWithWideCharacter = row.loadCell(columns - 2, this.#cell).getWidth() === 2;
    const last = row.loadCell(columns - 1, this.#cell);
    if (endsWithWideCharacter || (last.getWidth() === 1 && last.getChars())) return ` \r${CSI}X`;
    return `${CSI}${columns}G  ${CSI}A${CSI}${columns}G${serializeErase(last, 1)}${CSI}B\r${CSI}X`;
  }

  #serializeCells(row: Row, start: number): string {
    const columns = this.#terminal.cols;
    const end = Math.min(row.getNoBgTrimmedLength(), columns);
    const cell = this.#cell;
    let text = '';
    let fg = 0;
    let bg = 0;
    let extended: CellAttributes['extended'] | undefined;
    let link = 0;
    let linksLength = 0;

    for (let column = start; column < end;) {
      const characters = row.loadCell(column, cell).getChars();
      const width = cell.getWidth();

      if (!characters || column + width > columns) {
        const count = this.#countBlankCells(row, column, end);
        if (!row.loadCell(column, cell).isBgDefault()) {
          text += serializeErase(cell, count);
          fg = bg = 0;
        }
        text += `${CSI}${count}C`;
        column += count;
        continue;
      }

      if (cell.fg !== fg || cell.bg !== bg || (cell.hasExtendedAttrs() && cell.extended !== extended)) {
        ({ fg, bg, extended } = cell);
        text += serializeAttributes(cell);
      }
      if (getLinkId(cell) !== link) {
        link = getLinkId(cell);
        const sequence = linksLength < MAX_ROW_LINKS_LENGTH ? this.serializeLink(cell) : END_LINK;
        linksLength += sequence.length;
        text += sequence;
      }
      // Without a cursor move, a combining mark that has its own cell would join the previous character.
      text += width === 0 ? `${CSI}${column + 1}G${characters}` : characters;
      column += width || 1;
    }

    return text + (link ? END_LINK : '') + (fg || bg ? RESET_ATTRIBUTES : '');
  }

  /** Counts the consecutive empty cells from `start` that have the same background. */
  #countBlankCells(row: Row, start: number, end: number): number {
    const { bg } = row.loadCell(start, this.#cell);
    let column = start + 1;
    while (column < end && !row.loadCell(column, this.#cell).getChars() && this.#cell.bg === bg) column++;
    return column - start;
  }
}
