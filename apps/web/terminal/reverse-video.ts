import type { Terminal } from '@xterm/xterm';

/** The spans that have a background, as each one in reverse video does. */
const BACKGROUND_SELECTOR = ':is([class*="xterm-bg-"], [style*="background-color"]):not(.xterm-cursor)';

/** Lists the spans of `rowElement` whose text has the default background color, through reverse video. */
function listReversedSpans(terminal: Terminal, rowElement: Element, rowIndex: number): HTMLElement[] {
  const buffer = terminal.buffer.active;
  const line = rowElement.querySelector(BACKGROUND_SELECTOR) && buffer.getLine(buffer.viewportY + rowIndex);
  if (!line) return [];

  const cell = buffer.getNullCell();
  const reversedOffsets = new Set<number>();
  for (let column = 0, offset = 0; line.getCell(column, cell); column++) {
    if (cell.getWidth() === 0) continue;
    if (cell.isInverse() && cell.isBgDefault()) reversedOffsets.add(offset);
    offset += cell.getChars().length || 1;
  }

  let endOffset = 0;
  return [...rowElement.querySelectorAll('span')].filter((span) => {
    const startOffset = endOffset;
    endOffset += span.textContent.length;
    return reversedOffsets.has(startOffset) && span.matches(BACKGROUND_SELECTOR);
  });
}

/**
 * The DOM renderer of xterm.js corrects the contrast of reverse video as if its text had the default foreground color.
 * This recolors those spans before they are painted.
 */
export function correctReverseVideo(terminal: Terminal): void {
  const rowsElement = terminal.element?.querySelector('.xterm-rows');
  if (!rowsElement) return;

  new MutationObserver((mutations) => {
    const changedRows = new Set(mutations.map(({ target }) => target));
    const spans = [...rowsElement.children].flatMap((row, index) =>
      changedRows.has(row) ? listReversedSpans(terminal, row, index) : [],
    );
    // All styles are read before any is written, so that they are recalculated once.
    const backgrounds = spans.map((span) => getComputedStyle(span).backgroundColor);
    for (const [index, span] of spans.entries()) {
      span.style.color = 'var(--surface)';
      // A browser without `contrast-color` ignores this assignment.
      span.style.color = `contrast-color(${backgrounds[index]})`;
    }
  }).observe(rowsElement, { childList: true, subtree: true });
}
