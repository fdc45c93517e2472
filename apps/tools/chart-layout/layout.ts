/** Lays the charts out with ELK. It runs in the build, so that the page gets coordinates and not the engine. */
import Elk from 'elkjs/lib/elk.bundled.js';
import type { ElkExtendedEdge, ElkNode, ElkShape } from 'elkjs/lib/elk-api.js';
import type { AnyStateNode } from 'xstate';
import { charts, type ChartName } from '#machines/engine/system';
import {
  isWithin,
  metrics,
  type Arrow,
  type Box,
  type Caption,
  type Chart,
  type Region,
  type Size,
  type StateBox,
} from '../../web/inspector/charts/chart.ts';
import { foldTransitions, type Link } from './fold.ts';
import { listChildStates, listStateNodes, getChartOutline, getStatePath } from './outline.ts';

const { letterWidth, lineHeight, titleHeight, inset } = metrics;

/** An upper estimate of the average character width in a state name, whose font is proportional. */
const TITLE_LETTER_WIDTH = 8.2;

/** Leaves room for the mark of the initial state. */
const PADDING = 18;

const elk = new Elk();

const layered = {
  'elk.algorithm': 'layered',
  'elk.direction': 'DOWN',
  'elk.hierarchyHandling': 'INCLUDE_CHILDREN',
  'elk.json.shapeCoords': 'ROOT',
  'elk.json.edgeCoords': 'ROOT',
  'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
  'elk.layered.thoroughness': '40',
  'elk.layered.spacing.nodeNodeBetweenLayers': '13',
  'elk.layered.spacing.edgeNodeBetweenLayers': '13',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '7',
  'elk.spacing.nodeNode': '22',
  'elk.spacing.edgeNode': '12',
  'elk.spacing.edgeEdge': '10',
};

/** For substates that no arrow touches: as layers they would make one long row. */
const packed = {
  'elk.algorithm': 'rectpacking',
  'elk.hierarchyHandling': 'SEPARATE_CHILDREN',
  'elk.aspectRatio': '1.7',
  'elk.spacing.nodeNode': '16',
};

const measureCaptions = (captions: Caption[]) => Math.max(0, ...captions.map(({ text }) => text.length * letterWidth));

const toBox = ({ x = 0, y = 0, width = 0, height = 0 }: ElkShape = {}): Box => ({
  x: Math.round(x),
  y: Math.round(y),
  width: Math.round(width),
  height: Math.round(height),
});

const listDescendants = (shape: ElkNode): ElkNode[] =>
  (shape.children ?? []).flatMap((child) => [child, ...listDescendants(child)]);

/** The horizontal offset at which no arrow to a substate crosses the state's heading. */
function findHeadingIndent(box: Box, headingWidth: number, arrows: Arrow[]): number {
  const level = box.y + titleHeight / 2;
  const crossings = arrows
    .flatMap(({ points }) => points.filter(({ y }, index) => y < level !== (points[index + 1]?.y ?? y) < level))
    .map(({ x }) => x - box.x)
    .filter((x) => x > 0)
    .sort((left, right) => left - right);

  const isClear = (start: number) =>
    start + headingWidth <= box.width && !crossings.some((x) => x > start && x < start + headingWidth - inset);
  return [0, ...crossings].find(isClear) ?? 0;
}

async function layoutRegion(
  region: AnyStateNode,
  { links: allLinks, listEntrances }: ReturnType<typeof foldTransitions>,
): Promise<Region> {
  const nodes = listStateNodes(region).slice(1);
  const links = allLinks.filter(({ source }) => isWithin(source, getStatePath(region)));
  const findNodeIndex = (path: string) => nodes.findIndex((node) => getStatePath(node) === path);
  // The charts declare their states in the order of the main path, so that order runs down the page.
  const isBackEdge = ({ source, target }: Link) => findNodeIndex(source) > findNodeIndex(target);

  function measureHeading(node: AnyStateNode): Size {
    const entrances = listEntrances(getStatePath(node));
    return {
      width: Math.max(node.key.length * TITLE_LETTER_WIDTH, measureCaptions(entrances)) + 2 * inset,
      height: titleHeight + entrances.length * lineHeight + (entrances.length > 0 ? 3 : 0),
    };
  }

  function toElkNode(node: AnyStateNode): ElkNode {
    const id = getStatePath(node);
    const heading = measureHeading(node);
    if (node.type === 'atomic') return { id, ...heading };

    const children = listChildStates(node).map(toElkNode);
    const widest = Math.max(...children.map(({ width = 0 }) => width));
    const right = Math.max(inset, heading.width - PADDING - widest);
    const padding = { 'elk.padding': `[top=${heading.height + 6},left=${PADDING},right=${right},bottom=${inset}]` };

    if (links.some(({ source, target }) => isWithin(source, id) || isWithin(target, id))) {
      return { id, children, layoutOptions: { ...layered, ...padding } };
    }
    const cells = children.map((child) => (child.children ? child : { ...child, width: widest }));
    return { id, children: cells, layoutOptions: { ...packed, ...padding } };
  }

  function toElkEdge(link: Link, index: number): ElkExtendedEdge {
    const [from, to] = isBackEdge(link) ? [link.target, link.source] : [link.source, link.target];
    const size = { width: measureCaptions(link.captions) + 6, height: link.captions.length * lineHeight + 2 };
    const label = { text: 'label', ...size, layoutOptions: { 'elk.edgeLabels.inline': 'true' } };
    return { id: String(index), sources: [from], targets: [to], labels: [label] };
  }

  const graph = await elk.layout({
    id: 'region',
    layoutOptions: { ...layered, 'elk.padding': `[top=${PADDING},left=${PADDING},right=${inset},bottom=${inset}]` },
    children: listChildStates(region).map(toElkNode),
    edges: links.map(toElkEdge),
  } satisfies ElkNode as ElkNode);

  const shapes = new Map(listDescendants(graph).map((shape) => [shape.id, shape]));
  const arrows = links.map((link, index): Arrow => {
    const { sections = [], labels } = graph.edges?.[index] ?? {};
    const points = sections
      .flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint])
      .map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
    return { points: isBackEdge(link) ? points.reverse() : points, label: toBox(labels?.[0]), captions: link.captions };
  });

  const states = nodes.map((node): StateBox => {
    const box = toBox(shapes.get(getStatePath(node)));
    return {
      path: getStatePath(node),
      ...box,
      indent: findHeadingIndent(box, measureHeading(node).width, arrows),
      isCompound: node.type !== 'atomic',
      isInitial: node.parent?.initial.target[0] === node,
      entrances: listEntrances(getStatePath(node)),
    };
  });

  const { width, height } = toBox(graph);
  return { path: getStatePath(region), width, height, states, arrows };
}

async function layoutChart(name: ChartName): Promise<Chart> {
  const { root } = charts[name];
  const outline = getChartOutline(charts[name]);
  const folded = foldTransitions(name, outline.transitions);
  // A region without states has nothing to draw. Preconditions are shown as a table.
  const regions = root.type === 'parallel' ? listChildStates(root).filter(({ type }) => type !== 'atomic') : [root];
  return { name, ...outline, regions: await Promise.all(regions.map((region) => layoutRegion(region, folded))) };
}

/** Parents before their children. */
const order: ChartName[] = ['task', 'slot', 'session', 'conversation', 'round', 'delivery', 'subtask'];

export const layoutCharts = (): Promise<Chart[]> => Promise.all(order.map(layoutChart));
