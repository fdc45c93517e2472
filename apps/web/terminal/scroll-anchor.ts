/** Finds a scroll position again in a redrawn buffer, which can have lost rows at its top. */
import type { IBuffer } from '@xterm/xterm';

/** Enough rows to tell apart the repeated lines of most output. */
const ANCHOR_ROW_COUNT = 5;

export interface ScrollAnchor {
  row: number;
  lines: (string | undefined)[];
}

const readLine = (buffer: IBuffer, row: number) => buffer.getLine(row)?.translateToString(true).trimEnd();

/** Undefined if the viewport is at the end of `buffer`, where it follows the output. */
export function getScrollAnchor(buffer: IBuffer): ScrollAnchor | undefined {
  const row = buffer.viewportY;
  if (row === buffer.baseY) return undefined;
  return { row, lines: Array.from({ length: ANCHOR_ROW_COUNT }, (_, offset) => readLine(buffer, row + offset)) };
}

/** The nearest row at or above `anchor.row` that starts `anchor.lines`, or `anchor.row` if there is none. */
export function findAnchorRow(buffer: IBuffer, anchor: ScrollAnchor): number {
  for (let row = anchor.row; row >= 0; row--) {
    if (anchor.lines.every((line, offset) => line === readLine(buffer, row + offset))) return row;
  }
  return anchor.row;
}
