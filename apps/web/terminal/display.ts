import { FitAddon } from '@xterm/addon-fit';
import { WebLinksAddon } from '@xterm/addon-web-links';
import { Terminal } from '@xterm/xterm';
import { configureEmulator, emulatorOptions } from '#shared/terminal/emulator';
import type { KeyboardModes } from '#shared/terminal/keyboard-modes';
import { getChunkLength } from '#shared/terminal/output-limits';
import { MAX_COLUMNS, MAX_ROWS } from '#protocol/limits';
import { allowCopyRequests } from './clipboard.ts';
import { forwardInput, handleKeys, scrollByTouch } from './input.ts';
import { encodeSoftKey, platform, type SoftKey } from './keys.ts';
import { correctReverseVideo } from './reverse-video.ts';
import { findAnchorRow, getScrollAnchor, type ScrollAnchor } from './scroll-anchor.ts';
import { type ThemeName, themes } from './themes.ts';
import { moveScrollbarOnce, shareCharacterWidths } from './xterm-speed.ts';

/** The WCAG contrast ratio for text. It corrects the colors of a program that assumes the wrong background. */
const MINIMUM_CONTRAST = 4.5;

/** A collapsing pane passes through sizes that are too small for any program. */
const MIN_COLUMNS = 10;
const MIN_ROWS = 3;

/** An agent's footer is this far below its prompt. */
const ROWS_BELOW_CURSOR = 3;

export interface Size {
  columns: number;
  rows: number;
}

interface Appearance {
  theme: ThemeName;
  fontSize: number;
}

const toTerminalOptions = ({ theme, fontSize }: Appearance) => ({ theme: themes[theme], fontSize });

export interface DisplayListener {
  onInput(bytes: Uint8Array<ArrayBuffer>): void;
  onSearch(): void;
  /** Called with the hovered link's URL, or undefined when the pointer leaves it. */
  onLink(url: string | undefined): void;
}

/** Cached, since reading it forces a style recalculation. */
let fontFamily: string | undefined;

let accelerated: boolean | undefined;

/** Without a GPU, WebGL is slower than drawing with the DOM. */
function hasGpu(): boolean {
  if (accelerated === undefined) {
    const context = document.createElement('canvas').getContext('webgl2', { failIfMajorPerformanceCaveat: true });
    const details = context?.getExtension('WEBGL_debug_renderer_info');
    const renderer = details ? String(context?.getParameter(details.UNMASKED_RENDERER_WEBGL)) : '';
    accelerated = context !== null && !/SwiftShader|llvmpipe/.test(renderer);
    context?.getExtension('WEBGL_lose_context')?.loseContext();
  }
  return accelerated;
}

/** Requires a modifier key, except on touch screens: a plain click selects text or is sent to the program. */
function openLink(event: MouseEvent, url: string): void {
  const shouldOpen = (platform === 'mac' ? event.metaKey : event.ctrlKey) || matchMedia('(hover: none)').matches;
  if (shouldOpen) window.open(url, '_blank', 'noopener,noreferrer');
}

/** An xterm.js terminal in an element. Its size is the Session's, whatever the element's is. */
export class Display {
  readonly terminal: Terminal;
  /** Resolves when the renderer is chosen. Each has its own width of a cell, so there is no `fit` before. */
  readonly measured: Promise<void>;
  readonly #keyboard: KeyboardModes;
  readonly #fit = new FitAddon();
  #hasRenderer = false;
  #disposed = false;
  /** The scroll position before a snapshot, until the scrollback has been drawn or the user types. */
  #scrollAnchor: ScrollAnchor | undefined;
  #isCompleteSnapshotNext = false;
  /** Set while the key row's Ctrl is latched. */
  #onCtrlRelease: (() => void) | undefined;

  constructor(element: HTMLElement, appearance: Appearance, listener: DisplayListener) {
    const links = {
      hover: (_: MouseEvent, url: string) => listener.onLink(url),
      leave: () => listener.onLink(undefined),
    };
    const terminal = new Terminal({
      ...emulatorOptions,
      ...toTerminalOptions(appearance),
      fontFamily: (fontFamily ??= getComputedStyle(element).getPropertyValue('--font-mono')),
      minimumContrastRatio: MINIMUM_CONTRAST,
      macOptionClickForcesSelection: true,
      // Alt+click would send arrow keys, which change the selection in an agent's dialog.
      altClickMovesCursor: false,
      linkHandler: { activate: openLink, ...links },
    });
    this.terminal = terminal;
    this.#keyboard = configureEmulator(terminal);
    terminal.loadAddon(this.#fit);
    terminal.loadAddon(new WebLinksAddon(openLink, links));
    terminal.open(element);
    moveScrollbarOnce(terminal);
    shareCharacterWidths(terminal);
    correctReverseVideo(terminal);

    forwardInput(terminal, (bytes) => listener.onInput(this.#applyLatchedCtrl(bytes)));
    terminal.onKey(() => (this.#scrollAnchor = undefined));
    handleKeys(terminal, this.#keyboard, () => listener.onSearch());
    allowCopyRequests(terminal);
    if (terminal.element) scrollByTouch(terminal, terminal.element);
    this.measured = this.#accelerate()
      .catch(console.warn)
      .then(() => {
        this.#hasRenderer = true;
      });
  }

  /** The size that fills the element, if that has room for a terminal. */
  get fit(): Size | undefined {
    const { cols = 0, rows = 0 } = this.#fit.proposeDimensions() ?? {};
    if (!(this.#hasRenderer && cols >= MIN_COLUMNS && rows >= MIN_ROWS)) return undefined;
    return { columns: Math.min(cols, MAX_COLUMNS), rows: Math.min(rows, MAX_ROWS) };
  }

  setAppearance(appearance: Appearance & { label: string }): void {
    this.terminal.options = toTerminalOptions(appearance);
    this.terminal.textarea?.setAttribute('aria-label', appearance.label);
  }

  /** Writes in chunks, because xterm.js yields to the page's other terminals only between two writes. */
  draw(output: Uint8Array, onDrawn: () => void): void {
    const chunkLength = getChunkLength(this.terminal.cols, this.terminal.rows);
    let start = 0;
    for (; start + chunkLength < output.length; start += chunkLength) {
      this.terminal.write(output.subarray(start, start + chunkLength));
    }
    this.terminal.write(output.subarray(start), onDrawn);
    // The microtask follows the one in which `moveScrollbarOnce` updates the scroll height.
    if (this.#isCompleteSnapshotNext)
      this.terminal.write('', () => queueMicrotask(() => this.#restoreScrollPosition()));
    this.#isCompleteSnapshotNext = false;
  }

  /** Saves the scroll position, which the next `draw` resets. It is restored after a snapshot that `isComplete`. */
  beginSnapshot(isComplete: boolean): void {
    this.#isCompleteSnapshotNext = isComplete;
    this.terminal.write('', () => (this.#scrollAnchor ??= getScrollAnchor(this.terminal.buffer.active)));
  }

  /** Takes effect after the output that came before it. */
  resize({ columns, rows }: Size): void {
    this.terminal.write('', () => this.terminal.resize(columns, rows));
  }

  /** Rewraps an ended program's output. The alternate buffer is not resized, since it would only be truncated. */
  reflow({ columns, rows }: Size): void {
    this.terminal.write('', () => {
      this.terminal.options.reflowCursorLine = true;
      if (this.terminal.buffer.active.type === 'normal') this.terminal.resize(columns, rows);
    });
  }

  /** Keeps the cursor visible in an element that is shorter than the terminal. Returns a function that stops this. */
  followCursor(): () => void {
    const { element, buffer } = this.terminal;
    const follow = () => {
      if (!element?.parentElement) return;
      const bottom = ((buffer.active.cursorY + 1 + ROWS_BELOW_CURSOR) * element.clientHeight) / this.terminal.rows;
      element.parentElement.scrollTop = bottom - element.parentElement.clientHeight;
    };
    const rendering = this.terminal.onRender(follow);
    follow();
    return () => rendering.dispose();
  }

  press(key: SoftKey): void {
    this.terminal.input(this.#encodeSoftKey(key));
  }

  /** Sends the next typed letter with Ctrl, then calls `onRelease`. Without `onRelease`, it releases Ctrl. */
  latchCtrl(onRelease: (() => void) | undefined): void {
    this.#onCtrlRelease = onRelease;
  }

  /** The active buffer's text, with wrapped rows joined. */
  readText(): string {
    const buffer = this.terminal.buffer.active;
    const rows = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row));
    return rows
      .map((row, index) => `${row?.translateToString(true)}${rows[index + 1]?.isWrapped ? '' : '\n'}`)
      .join('')
      .trimEnd();
  }

  dispose(): void {
    this.#disposed = true;
    this.terminal.dispose();
  }

  #encodeSoftKey(key: SoftKey): string {
    const applicationCursorKeys = this.terminal.modes.applicationCursorKeysMode;
    return encodeSoftKey(key, { kitty: this.#keyboard.kitty, applicationCursorKeys });
  }

  #applyLatchedCtrl(bytes: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
    if (!this.#onCtrlRelease) return bytes;
    const letter = new TextDecoder().decode(bytes);
    if (!/^[a-z]$/i.test(letter)) return bytes;
    this.#onCtrlRelease();
    this.#onCtrlRelease = undefined;
    return new TextEncoder().encode(this.#encodeSoftKey({ ctrl: letter }));
  }

  #restoreScrollPosition(): void {
    if (this.#scrollAnchor && !this.#disposed)
      this.terminal.scrollToLine(findAnchorRow(this.terminal.buffer.active, this.#scrollAnchor));
    this.#scrollAnchor = undefined;
  }

  /**
   * Switches to the WebGL renderer, which is faster and joins box-drawing lines. On failure, the DOM renderer is used.
   */
  async #accelerate(): Promise<void> {
    if (!hasGpu()) return;
    const { WebglAddon } = await import('@xterm/addon-webgl');
    if (this.#disposed) return;

    const webgl = new WebglAddon();
    webgl.onContextLoss(() => webgl.dispose());
    this.terminal.loadAddon(webgl);
  }
}
