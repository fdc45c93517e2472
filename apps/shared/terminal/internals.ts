/**
 * The private APIs of xterm.js that serialization, the output limits and the page's optimizations need. Its version is
 * pinned, and the snapshot or browser tests fail if one of these changes.
 */
import type { IBufferCell, Terminal } from '@xterm/headless';

/** The API that the browser's terminal and the host's have in common. */
export type Emulator = Pick<Terminal, 'parser' | 'unicode' | 'loadAddon' | 'rows' | 'cols'>;

/** The attributes of a cell, or of the next printed cell. `fg` and `bg` also pack the flags. */
export interface CellAttributes extends Omit<IBufferCell, 'getWidth' | 'getChars' | 'getCode'> {
  fg: number;
  bg: number;
  extended: { urlId: number; underlineColor: number; _ext: number };
  hasExtendedAttrs(): number;
}

export type Cell = CellAttributes & IBufferCell;

export interface Row {
  isWrapped: boolean;
  loadCell(column: number, into: Cell): Cell;
  /** The column after the last cell that has text or a background. */
  getNoBgTrimmedLength(): number;
  getString(column: number): string;
  /** Appends a combining mark to a cell. */
  addCodepointToCell: (this: Row, column: number, codePoint: number, width: number) => void;
}

export interface LinkData {
  id?: string;
  uri: string;
}

/** The normal or the alternate screen. `ybase` rows of scrollback come before the viewport. */
export interface TerminalBuffer {
  lines: {
    length: number;
    get(index: number): Row;
    set(index: number, row: undefined): void;
    trimStart(count: number): void;
  };
  x: number;
  y: number;
  ybase: number;
  ydisp: number;
  scrollTop: number;
  scrollBottom: number;
  savedX: number;
  savedY: number;
  savedCurAttrData: CellAttributes;
  tabs: Record<number, boolean | undefined>;
  getNullCell(): Cell & { constructor: new () => Cell };
}

export interface WidthCache {
  _font: string;
  _fontSize: number;
  clear(): void;
  _measure: (this: WidthCache, text: string, variant: number) => number;
}

/** Collects the payload of an OSC or a DCS string for its handlers. */
export interface StringParser {
  put(data: Uint32Array, start: number, end: number): void;
  /** Aborts the current string. It is also called at the start of each string. */
  reset(): void;
}

interface Internals {
  buffers: { normal: TerminalBuffer; alt: TerminalBuffer; active: TerminalBuffer };
  coreService: {
    isCursorHidden: boolean;
    decPrivateModes: { cursorStyle?: 'block' | 'underline' | 'bar'; cursorBlink?: boolean };
    /** Fires just before `onData`, if the data is user input and not a response to a query. */
    onUserInput(listener: () => void): void;
  };
  coreMouseService: { activeEncoding: 'DEFAULT' | 'SGR' | 'SGR_PIXELS' };
  _bufferService: { scroll(erase: CellAttributes): void };
  _charsetService: { glevel: number; _charsets: (Record<string, string> | undefined)[] };
  _oscLinkService: { registerLink(link: LinkData): number; getLinkData(id: number): LinkData | undefined };
  _inputHandler: {
    /** Parses synchronously. The public `write` waits for a timer first. */
    parse(data: string): void;
    /** Unlike the public method, it passes the parameters that later handlers receive, not a copy. */
    registerCsiHandler(id: { final: string }, handler: (parameters: { params: Int32Array }) => boolean): void;
    _parser: { _oscParser: StringParser & { _id: number }; _dcsParser: StringParser };
    _curAttrData: CellAttributes;
    _eraseAttrData(): CellAttributes;
    _dirtyRowTracker: { markAllDirty(): void };
  };
  /** In an opened browser terminal. `_sync` moves the scroll bar to a row, by default to the one that is shown. */
  _viewport: { _sync(row?: number): void };
  /** In an opened browser terminal, while it draws with the DOM. */
  _renderService: { _renderer: { value: { _widthCache: WidthCache } } };
}

export const getInternals = (terminal: Emulator): Internals => (terminal as Emulator & { _core: Internals })._core;
