/** Bounds the time and memory that xterm.js spends on one escape sequence or one cell. */
import { MAX_COLUMNS } from '#protocol/limits';
import { type Emulator, getInternals, type Row, type StringParser } from './internals.ts';

/** UTF-16 code units in one cell. The longest emoji sequence that shares a cell has 14. */
export const MAX_CELL_LENGTH = 32;

/** The length of an OSC or DCS string, such as a title or a link. xterm.js would buffer 10 million characters. */
export const MAX_STRING_LENGTH = 8192;

/** The length of a request to set the clipboard. */
const MAX_CLIPBOARD_LENGTH = 1024 * 1024;
const CLIPBOARD_OSC_CODE = 52;

/** The product of a chunk's length and the screen's cell count. Three characters of output can rewrite every cell. */
const CHUNK_CELL_BUDGET = 4096 * 120 * 36;
const MIN_CHUNK_LENGTH = 128;
const MAX_CHUNK_LENGTH = 4096;

/** The length of output that a terminal of this size may parse without yielding to other terminals. */
export const getChunkLength = (columns: number, rows: number): number =>
  Math.min(Math.max(Math.floor(CHUNK_CELL_BUDGET / (columns * rows)), MIN_CHUNK_LENGTH), MAX_CHUNK_LENGTH);

/** xterm.js loops once per count, up to 2^31. Except for REP, a count above these maximums has no further effect. */
function clampCounts(terminal: Emulator): void {
  const getRowCount = () => terminal.rows;
  const getColumnCount = () => terminal.cols;
  const maximumByFinal = {
    L: getRowCount, // IL
    M: getRowCount, // DL
    S: getRowCount, // SU
    T: getRowCount, // SD
    I: getColumnCount, // CHT
    Z: getColumnCount, // CBT
    b: () => MAX_COLUMNS, // REP
  };

  for (const [final, getMaximum] of Object.entries(maximumByFinal)) {
    getInternals(terminal)._inputHandler.registerCsiHandler({ final }, ({ params }) => {
      params[0] = Math.min(params[0] ?? 0, getMaximum());
      return false;
    });
  }
}

const patchedPrototypes = new WeakSet<Row>();

/** Drops the combining marks that exceed `MAX_CELL_LENGTH`. All terminals share the patched prototype. */
function limitCellLength(terminal: Emulator): void {
  const prototype = Object.getPrototypeOf(getInternals(terminal).buffers.normal.lines.get(0)) as Row;
  if (patchedPrototypes.has(prototype)) return;
  patchedPrototypes.add(prototype);

  const { addCodepointToCell } = prototype;
  prototype.addCodepointToCell = function (column, codePoint, width) {
    if (this.getString(column).length < MAX_CELL_LENGTH) addCodepointToCell.call(this, column, codePoint, width);
  };
}

/** Discards a string once it exceeds its maximum length. */
function limitStringLength(parser: StringParser, getMaximum: () => number): void {
  const put = parser.put.bind(parser);
  const reset = parser.reset.bind(parser);
  let length = 0;
  let isDiscarded = false;

  parser.reset = () => {
    length = 0;
    isDiscarded = false;
    reset();
  };
  parser.put = (data, start, end) => {
    if (isDiscarded) return;
    // Called before the check, because it reads the OSC code on which the maximum depends.
    put(data, start, end);
    length += end - start;
    isDiscarded = length > getMaximum();
    if (isDiscarded) reset();
  };
}

export function limitOutputCost(terminal: Emulator): void {
  clampCounts(terminal);
  limitCellLength(terminal);
  const { _oscParser, _dcsParser } = getInternals(terminal)._inputHandler._parser;
  limitStringLength(_oscParser, () =>
    _oscParser._id === CLIPBOARD_OSC_CODE ? MAX_CLIPBOARD_LENGTH : MAX_STRING_LENGTH,
  );
  limitStringLength(_dcsParser, () => MAX_STRING_LENGTH);
}
