import type { Terminal } from '@xterm/xterm';
import { getInternals } from '#shared/terminal/internals';
import type { KeyboardModes } from '#shared/terminal/keyboard-modes';
import { getKeyCommand, encodeKey } from './keys.ts';

/**
 * A Korean IME repeats the Enter that ends a composition as a plain Enter within this interval, faster than a user can.
 */
const REPEATED_ENTER_MS = 50;

/** Forwards user input, but not xterm's responses to queries: only the Session Host sends those. */
export function forwardInput(terminal: Terminal, send: (bytes: Uint8Array<ArrayBuffer>) => void): void {
  const sendText = (text: string) => send(new TextEncoder().encode(text));
  let fromUser = false;

  getInternals(terminal).coreService.onUserInput(() => (fromUser = true));
  terminal.onData((text) => {
    if (fromUser) sendText(text);
    fromUser = false;
  });
  terminal.onBinary((report) => send(Uint8Array.from(report, (byte) => byte.charCodeAt(0))));

  // xterm's own focus reports are dropped with its query responses, since it also sends one whenever a redraw sets the
  // mode.
  terminal.textarea?.addEventListener('focus', () => terminal.modes.sendFocusMode && sendText('\x1b[I'));
  terminal.textarea?.addEventListener('blur', () => terminal.modes.sendFocusMode && sendText('\x1b[O'));
}

export function handleKeys(terminal: Terminal, modes: KeyboardModes, onSearch: () => void): void {
  let composedEnterAt = -Infinity;

  /** True leaves the event to xterm.js. */
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.type !== 'keydown') return true;

    // The IME handles every key during composition. For some keys, xterm.js would send the text early, and then again.
    if (event.isComposing) {
      if (event.code === 'Enter') composedEnterAt = event.timeStamp;
      return false;
    }
    if (event.keyCode === 229) return true;

    const command = getKeyCommand(event);
    // The browser follows this key with a paste event.
    if (command === 'paste') return false;

    const bytes = encodeKey(event, modes);
    if (command === 'search') onSearch();
    // Unlike the clipboard API, this also works on a page that came over plain HTTP.
    else if (command === 'copy') document.execCommand('copy');
    else if (event.key === 'Enter' && event.timeStamp - composedEnterAt < REPEATED_ENTER_MS)
      composedEnterAt = -Infinity;
    else if (bytes) terminal.input(bytes);
    else return true;

    event.preventDefault();
    return false;
  });
}

/** xterm.js 6 has no touch scrolling. In the alternate buffer, a drag is converted to wheel events. */
export function scrollByTouch(terminal: Terminal, element: HTMLElement): void {
  let lastY = 0;

  element.addEventListener('touchstart', ({ touches }) => (lastY = touches[0]?.clientY ?? 0), { passive: true });
  element.addEventListener(
    'touchmove',
    ({ touches, target }) => {
      const touch = touches[0];
      if (!touch || touches.length > 1) return;

      const rowHeight = element.clientHeight / terminal.rows;
      const rows = Math.trunc((lastY - touch.clientY) / rowHeight);
      if (rows === 0) return;
      lastY -= rows * rowHeight;

      if (terminal.buffer.active.type === 'normal') return terminal.scrollLines(rows);
      const { clientX, clientY } = touch;
      const wheelInit = { deltaY: rows, deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY, bubbles: true };
      target?.dispatchEvent(new WheelEvent('wheel', wheelInit));
    },
    { passive: true },
  );
}
