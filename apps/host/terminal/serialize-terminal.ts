import type { Terminal } from '@xterm/headless';
import { type TerminalBuffer, getInternals } from '#shared/terminal/internals';
import type { KeyboardModes } from '#shared/terminal/keyboard-modes';
import { CSI, RESET_ATTRIBUTES, RowWriter, serializeAttributes } from './row-writer.ts';

/** CAN comes first, because the viewer's parser may be in the middle of a sequence. */
const RESET = '\x18\x1bc';
const TAB_WIDTH = 8;

const MOUSE_TRACKING = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 };
const MOUSE_ENCODING = { DEFAULT: 0, SGR: 1006, SGR_PIXELS: 1016 };
const STEADY_CURSOR = { block: 2, underline: 4, bar: 6 };

const serializeCursorMove = (row: number, column: number): string => `${CSI}${row + 1};${column + 1}H`;

function serializeTabStops(buffer: TerminalBuffer, columns: number): string {
  const columnIndexes = Array.from({ length: columns }, (_, column) => column);
  if (columnIndexes.every((column) => Boolean(buffer.tabs[column]) === (column % TAB_WIDTH === 0))) return '';
  return `${CSI}3g${columnIndexes.map((column) => (buffer.tabs[column] ? `${CSI}${column + 1}G\x1bH` : '')).join('')}`;
}

/**
 * Serializes the per-buffer state other than cells: tab stops, saved cursor, scroll region and kitty keyboard flags.
 */
function serializeBufferState(buffer: TerminalBuffer, columns: number, kittyStack: number[]): string {
  return [
    serializeTabStops(buffer, columns),
    serializeCursorMove(Math.max(buffer.savedY - buffer.ybase, 0), buffer.savedX),
    `${serializeAttributes(buffer.savedCurAttrData)}\x1b7${RESET_ATTRIBUTES}`,
    `${CSI}${buffer.scrollTop + 1};${buffer.scrollBottom + 1}r`,
    ...kittyStack.map((flags, depth) => `${CSI}${depth === 0 ? '=' : '>'}${flags}u`),
  ].join('');
}

function serializeCursor(terminal: Terminal, writer: RowWriter): string {
  const { buffers, coreService, _inputHandler } = getInternals(terminal);
  const { x, y, ybase, scrollTop, lines } = buffers.active;
  const { cursorStyle, cursorBlink } = coreService.decPrivateModes;
  return [
    terminal.modes.originMode
      ? `${CSI}?6h${serializeCursorMove(Math.max(y - scrollTop, 0), x)}`
      : serializeCursorMove(y, x),
    x >= terminal.cols ? writer.serializePendingWrap(lines.get(ybase + y)) : '',
    serializeAttributes(_inputHandler._curAttrData),
    writer.serializeLink(_inputHandler._curAttrData),
    cursorStyle ? `${CSI}${STEADY_CURSOR[cursorStyle] - (cursorBlink ? 1 : 0)} q` : '',
    `${CSI}?25${coreService.isCursorHidden ? 'l' : 'h'}`,
  ].join('');
}

function serializeModes(terminal: Terminal, keyboard: KeyboardModes): string {
  const { modes } = terminal;
  const privateModes = [
    modes.applicationCursorKeysMode && 1,
    modes.reverseWraparoundMode && 45,
    modes.applicationKeypadMode && 66,
    modes.sendFocusMode && 1004,
    modes.bracketedPasteMode && 2004,
    modes.synchronizedOutputMode && 2026,
    MOUSE_TRACKING[modes.mouseTrackingMode],
    MOUSE_ENCODING[getInternals(terminal).coreMouseService.activeEncoding],
  ];
  return [
    ...privateModes.map((mode) => (mode ? `${CSI}?${mode}h` : '')),
    modes.wraparoundMode ? '' : `${CSI}?7l`,
    modes.insertMode ? `${CSI}4h` : '',
    `${CSI}20${terminal.options.convertEol ? 'h' : 'l'}`,
    `${CSI}>4;${keyboard.modifyOtherKeys}m`,
  ].join('');
}

/** Line drawing is the one character set that programs still select. */
function serializeCharacterSets(terminal: Terminal): string {
  const { _charsets, glevel } = getInternals(terminal)._charsetService;
  const isLineDrawingSet = (slot: number) => _charsets[slot]?.q === '─';
  return (isLineDrawingSet(0) ? '\x1b(0' : '') + (isLineDrawingSet(1) ? '\x1b)0' : '') + (glevel === 1 ? '\x0e' : '');
}

/**
 * Returns the output that reproduces the cells, cursor and modes of `terminal` in any terminal of the same size.
 * Scrollback is included only if `scrollback`, the output for the rows already moved out of `terminal`, is provided.
 */
export function serializeTerminal(terminal: Terminal, keyboard: KeyboardModes, scrollback?: string): string {
  const { normal, alt, active } = getInternals(terminal).buffers;
  const writer = new RowWriter(terminal);

  return [
    RESET,
    scrollback ?? '',
    writer.serializeRows(normal, scrollback === undefined ? normal.ybase : 0, normal.ybase + terminal.rows),
    serializeBufferState(normal, terminal.cols, keyboard.stacks.normal),
    // The alternate buffer has no cells while it is inactive, but it keeps the rest of its state.
    `${CSI}?47h${CSI}H`,
    active === alt ? writer.serializeRows(alt, 0, terminal.rows) : '',
    serializeBufferState(alt, terminal.cols, keyboard.stacks.alternate),
    active === alt ? '' : `${CSI}?47l`,
    serializeCursor(terminal, writer),
    serializeModes(terminal, keyboard),
    serializeCharacterSets(terminal),
  ].join('');
}
