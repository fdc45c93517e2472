import { isWithin, type Box, type Point, type Region, type Size } from './chart.ts';

/** The height of the heading above each parallel region. */
export const REGION_HEADING = 22;

/** Below this scale, a caption is under 8 pixels high. */
export const READABLE_SCALE = 0.75;

const GAP = 12;

export interface Arrangement extends Size {
  regions: (Region & Point)[];
}

function arrangeInColumns(columns: Region[][]): Arrangement {
  const arrangement: Arrangement = { regions: [], width: -GAP, height: 0 };
  for (const column of columns.filter(({ length }) => length > 0)) {
    const x = arrangement.width + GAP;
    const width = Math.max(...column.map((region) => region.width));
    let y = 0;
    for (const region of column) {
      const height = region.height + (region.path ? REGION_HEADING : 0);
      arrangement.regions.push({ ...region, x, y, width, height });
      arrangement.height = Math.max(arrangement.height, y + height);
      y += height + GAP;
    }
    arrangement.width = x + width;
  }
  return arrangement;
}

export const getScaleToFit = (drawing: Size, viewport: Size): number =>
  Math.min(viewport.width / drawing.width, viewport.height / drawing.height);

/**
 * Arranges `regions`, largest first, in the layout that allows the largest scale in `viewport`. A layout with several
 * columns must fit its width at `READABLE_SCALE`. The fallback is one column, to be panned.
 */
export function arrangeRegions(regions: Region[], viewport: Size): Arrangement {
  const sorted = regions.toSorted((left, right) => right.states.length - left.states.length);
  const [first, rest] = [sorted.slice(0, 1), sorted.slice(1)];
  return [[first, rest], [first, rest.slice(0, -1), rest.slice(-1)], sorted.map((region) => [region])]
    .map(arrangeInColumns)
    .filter(({ width }) => width * READABLE_SCALE <= viewport.width)
    .reduce(
      (left, right) => (getScaleToFit(right, viewport) > getScaleToFit(left, viewport) ? right : left),
      arrangeInColumns([sorted]),
    );
}

/** The boxes of the region, the ancestors and the state at `path`, outermost first, in drawing coordinates. */
export function listEnclosingBoxes({ regions }: Arrangement, path: string): Box[] {
  return regions
    .filter((region) => isWithin(path, region.path))
    .flatMap((region) => {
      const top = region.y + (region.path ? REGION_HEADING : 0);
      const states = region.states.filter((state) => state.path === path || isWithin(path, state.path));
      return [region, ...states.map((state) => ({ ...state, x: region.x + state.x, y: top + state.y }))];
    });
}
