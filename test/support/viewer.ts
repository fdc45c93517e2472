import xterm from '@xterm/headless';
import { WebSocket } from 'ws';
import { configureEmulator, emulatorOptions } from '#shared/terminal/emulator';
import { getInternals } from '#shared/terminal/internals';

/** A terminal as the browser sets it up, without the browser. */
export function createHeadlessTerminal(cols = 120, rows = 36) {
  const terminal = new xterm.Terminal({ ...emulatorOptions, cols, rows });
  const keyboard = configureEmulator(terminal);
  const core = getInternals(terminal);

  function serializeRows(buffer, from = 0) {
    return Array.from({ length: buffer.length - from }, (_, index) => {
      const line = buffer.getLine(from + index);
      let cells = index > 0 && line.isWrapped ? '↪' : '';
      for (let column = 0; column < terminal.cols; column++) {
        const cell = line.getCell(column);
        const blank = `·${cell.isBgDefault() ? '' : cell.getBgColor()}`;
        const plainSpace = cell.getChars() === ' ' && /^(bg[\d:]+)?$/.test(serializeAttributes(cell));
        cells += cell.getChars() && !plainSpace ? `${cell.getChars()}<${serializeAttributes(cell)}>` : blank;
      }
      return cells;
    });
  }

  function serializeAttributes(attributes) {
    const link = attributes.hasExtendedAttrs() && core._oscLinkService.getLinkData(attributes.extended.urlId)?.uri;
    const flags = ['Bold', 'Dim', 'Italic', 'Blink', 'Inverse', 'Invisible', 'Strikethrough', 'Overline'];
    return [
      attributes.getFgColorMode() && `fg${attributes.getFgColorMode()}:${attributes.getFgColor()}`,
      attributes.getBgColorMode() && `bg${attributes.getBgColorMode()}:${attributes.getBgColor()}`,
      ...flags.filter((flag) => attributes[`is${flag}`]()),
      link ||
        (attributes.getUnderlineStyle() &&
          `underline${attributes.getUnderlineStyle()}:${attributes.getUnderlineColor()}`),
    ]
      .filter(Boolean)
      .join();
  }

  return {
    terminal,
    write: (output: string | Buffer) => core._inputHandler.parse(output),
    /** The normal screen with its scrollback, as text. */
    lines: () =>
      Array.from({ length: terminal.buffer.normal.length }, (_, row) =>
        terminal.buffer.normal.getLine(row)!.translateToString(true),
      ),
    /** The visible content, and the modes that affect later output and input. */
    state: () => ({
      size: [terminal.cols, terminal.rows],
      normal: serializeRows(terminal.buffer.normal),
      alternate: terminal.buffer.active.type === 'alternate' && serializeRows(terminal.buffer.alternate),
      cursor: [terminal.buffer.active.cursorX, terminal.buffer.active.cursorY, core.coreService.isCursorHidden],
      pen: serializeAttributes(core._inputHandler._curAttrData),
      region: [core.buffers.active.scrollTop, core.buffers.active.scrollBottom],
      modes: { ...terminal.modes, ...core.coreService.decPrivateModes, mouse: core.coreMouseService.activeEncoding },
      keyboard: [keyboard.kitty, keyboard.modifyOtherKeys],
    }),
  };
}

/** A viewer of a Session's terminal. With `stalled`, it draws and acknowledges nothing until `resume`. */
export class TestViewer {
  screen = createHeadlessTerminal();
  messages = [];
  received = 0;
  closeCode: number | undefined;
  socket: WebSocket;
  #opened: Promise<unknown>;
  #waiting: (() => void)[] | undefined;

  constructor(url: string, token: string, { size, resumed = false, stalled = false } = {}) {
    this.socket = new WebSocket(url, ['tandem', `bearer.${token}`]);
    this.#waiting = stalled ? [] : undefined;
    this.#opened = new Promise((resolve) => this.socket.once('open', resolve));
    this.socket.on('error', () => {}).on('close', (code) => (this.closeCode = code));
    this.socket.on('message', (data: Buffer, isBinary) => {
      if (isBinary) this.received += data.length;
      if (this.#waiting) this.#waiting.push(() => this.#draw(data, isBinary));
      else this.#draw(data, isBinary);
    });
    if (size) void this.send({ type: 'show', columns: size[0], rows: size[1], resumed });
  }

  /** Whether its latest snapshot held the scrollback. */
  get complete() {
    return this.messages.findLast((message) => message.type === 'snapshot')?.complete ?? false;
  }

  text = () => this.screen.lines().join('\n').trimEnd();

  async send(message: object) {
    await this.#opened;
    this.socket.send(JSON.stringify(message));
  }

  async type(keys: string) {
    await this.#opened;
    this.socket.send(Buffer.from(keys));
  }

  /** Resolves when the host has handled all that this viewer has sent. */
  async waitUntilIdle() {
    await this.#opened;
    await new Promise((resolve) => this.socket.once('pong', resolve).ping());
  }

  resume() {
    const waiting = this.#waiting ?? [];
    this.#waiting = undefined;
    for (const draw of waiting) draw();
  }

  #draw(data: Buffer, isBinary: boolean) {
    if (isBinary) {
      this.screen.write(data);
      return this.socket.send(JSON.stringify({ type: 'ack', bytes: data.length }));
    }
    const message = JSON.parse(data.toString());
    this.messages.push(message);
    if (message.columns) this.screen.terminal.resize(message.columns, message.rows);
  }
}
