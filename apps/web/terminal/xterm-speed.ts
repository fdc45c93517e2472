/** Two patches that remove redundant work in xterm.js. */
import type { Terminal } from '@xterm/xterm';
import { getInternals, type WidthCache } from '#shared/terminal/internals';

/**
 * xterm.js updates its scroll bar and restarts two timers for every scrolled line, which takes twice as long as parsing
 * the line. Nothing is painted before the rest of the output is parsed, so the updates are batched into one microtask.
 */
export function moveScrollbarOnce(terminal: Terminal): void {
  const viewport = getInternals(terminal)._viewport;
  const sync = viewport._sync.bind(viewport);
  let isScheduled = false;

  function flushSync() {
    isScheduled = false;
    if (terminal.element?.isConnected) sync();
  }

  viewport._sync = (row) => {
    if (row !== undefined) return sync(row);
    if (!isScheduled) queueMicrotask(flushSync);
    isScheduled = true;
  };
}

/** More than the characters of any script. Only arbitrary sequences of combining marks reach it. */
const MAX_CACHED_WIDTHS = 100_000;

let widths: Map<string, number> | undefined;

/** Measuring a character forces a layout, so all terminals share one width cache. */
export function shareCharacterWidths(terminal: Terminal): void {
  if (widths) return;
  const sharedWidths = (widths = new Map());
  const cache = Object.getPrototypeOf(getInternals(terminal)._renderService._renderer.value._widthCache) as WidthCache;
  const measure = cache._measure;

  cache._measure = function (text, variant) {
    if (sharedWidths.size >= MAX_CACHED_WIDTHS) {
      sharedWidths.clear();
      this.clear();
    }
    const key = [devicePixelRatio, this._font, this._fontSize, variant, text].join();
    // A terminal that is not laid out measures 0.
    const width = sharedWidths.get(key) || measure.call(this, text, variant);
    sharedWidths.set(key, width);
    return width;
  };
}
