import { describe, expect, test } from 'vitest';
import { charts as machines } from '#machines/engine/system';
import { layoutCharts } from '../../apps/tools/chart-layout/layout.ts';
import { arrangeRegions } from '../../apps/web/inspector/charts/arrange.ts';
import { isWithin, metrics } from '../../apps/web/inspector/charts/chart.ts';

const charts = await layoutCharts();

const hasOverlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const containsBox = (a, b) =>
  a.x <= b.x && a.y <= b.y && a.x + a.width >= b.x + b.width && a.y + a.height >= b.y + b.height;
const expandBox = ({ x, y, width, height }, by) => ({
  x: x - by,
  y: y - by,
  width: width + 2 * by,
  height: height + 2 * by,
});
const listPairs = (items) => items.flatMap((one, index) => items.slice(index + 1).map((other) => [one, other]));

function isOnBorder(box, { x, y }) {
  const point = { x, y, width: 0, height: 0 };
  return containsBox(expandBox(box, 1), point) && !containsBox(expandBox(box, -2), point);
}

test('every chart is drawn', () => {
  expect(charts.map(({ name }) => name).sort()).toEqual(Object.keys(machines).sort());
});

describe.for(charts)('the $name chart', ({ name, states, transitions, regions }) => {
  const boxes = regions.flatMap((region) => region.states);
  const findBox = (path) => boxes.find((box) => box.path === path);
  const findTransition = (id) => transitions.find((each) => each.id === id);

  test('describes each state, and draws all but the regions that have no states', () => {
    expect(states.filter(({ description }) => !description)).toEqual([]);
    const drawn = [...regions, ...boxes].map(({ path }) => path);
    const { root } = machines[name];
    const isEmptyRegion = (path) => root.type === 'parallel' && root.states[path]?.type === 'atomic';
    expect(states.filter(({ path }) => path && !isEmptyRegion(path) && !drawn.includes(path))).toEqual([]);
  });

  test('has no transition of a kind that the drawing would leave out', () => {
    const nodes = states.map(({ path }) => machines[name].getStateNodeById(path ? `${name}.${path}` : name));
    expect(nodes.flatMap((node) => node.always ?? [])).toEqual([]);
    expect(nodes.slice(1).filter(({ type }) => type !== 'atomic' && type !== 'compound')).toEqual([]);
  });

  test('shows each change of state, as an arrow between its two states or as a line in its target', () => {
    const shown = new Set();
    for (const { points, captions } of regions.flatMap(({ arrows }) => arrows)) {
      for (const id of captions.flatMap((caption) => caption.transitions)) {
        expect(isOnBorder(findBox(findTransition(id).source), points[0]), id).toBe(true);
        expect(isOnBorder(findBox(findTransition(id).target), points.at(-1)), id).toBe(true);
        shown.add(id);
      }
    }
    for (const { path, entrances } of boxes) {
      for (const id of entrances.flatMap((caption) => caption.transitions)) {
        expect(findTransition(id).target).toBe(path);
        shown.add(id);
      }
    }
    expect(shown).toEqual(new Set(transitions.filter(({ target }) => target !== undefined).map(({ id }) => id)));
  });

  test('nests each state in its parent, and lets nothing cover a state or a label', () => {
    for (const region of regions) {
      for (const [one, other] of listPairs(region.states)) {
        const fits = isWithin(other.path, one.path) ? containsBox(one, other) : !hasOverlap(one, other);
        expect(fits, `${one.path} and ${other.path}`).toBe(true);
      }
      const solid = [
        ...region.states.filter(({ isCompound }) => !isCompound),
        ...region.arrows.map(({ label }) => label),
      ];
      expect(listPairs(solid).filter(([one, other]) => hasOverlap(one, other))).toEqual([]);
    }
  });

  test('makes each state wide enough for what is written in it', () => {
    const tooLong = boxes.flatMap(({ entrances, indent, width }) =>
      entrances.filter(({ text }) => indent + metrics.inset + text.length * metrics.letterWidth > width),
    );
    expect(tooLong).toEqual([]);
  });
});

test('parallel regions are stacked in a narrow panel, and side by side on a wide page', () => {
  const { regions } = charts.find(({ name }) => name === 'round');
  const countColumns = (availableWidth) =>
    new Set(arrangeRegions(regions, availableWidth).regions.map(({ x }) => x)).size;
  expect(countColumns({ width: 340, height: 800 })).toBe(1);
  expect(countColumns({ width: 1800, height: 500 })).toBe(3);
});
