import type { IBufferCell, IBufferLine } from '@xterm/headless';
import type { Screen } from '#protocol/screen';

/** The largest difference between the channels of an RGB colour that counts as gray. Themes tint their grays. */
const MAX_GRAY_CHROMA = 24;

/** White and bright black among the 16 ANSI colours, and the grays of the 256-colour cube. */
const GRAY_PALETTE_INDEXES = new Set([7, 8, 59, 102, 145, 188]);
const GRAYSCALE_RAMP_START = 232;

function isGray(cell: IBufferCell): boolean {
  const color = cell.getFgColor();
  if (cell.isFgPalette()) return color >= GRAYSCALE_RAMP_START || GRAY_PALETTE_INDEXES.has(color);
  const channels = [color >> 16, (color >> 8) & 0xff, color & 0xff];
  return Math.max(...channels) - Math.min(...channels) <= MAX_GRAY_CHROMA;
}

/** The class of the foreground colour that all text in `line` from `startColumn` shares, unless it is the default. */
export function classifyTextColor(line: IBufferLine | undefined, startColumn: number): Screen['cursor']['color'] {
  let firstCell: IBufferCell | undefined;
  for (let column = startColumn; column < (line?.length ?? 0); column++) {
    const cell = line?.getCell(column);
    // An inverse cell is a cursor that the program draws itself.
    if (!cell?.getChars().trim() || cell.isInverse()) continue;
    firstCell ??= cell;
    if (cell.isFgDefault() || cell.getFgColor() !== firstCell.getFgColor()) return undefined;
  }
  return firstCell && (isGray(firstCell) ? 'gray' : 'chromatic');
}
