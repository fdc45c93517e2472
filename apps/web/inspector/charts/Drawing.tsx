/** Renders a chart as SVG. The page adds highlights; the docs use it without them. */
import type { ReactNode, SVGProps } from 'react';
import { REGION_HEADING, type Arrangement } from './arrange.ts';
import { metrics, getStateName, type Arrow, type Caption, type Point, type StateBox } from './chart.ts';

const { lineHeight, titleHeight, inset } = metrics;
const CORNER_RADIUS = 7;

interface DrawingProps {
  arrangement: Arrangement;
  /** The transitions to highlight, by id: those last taken, and the outgoing ones of the selected state. */
  highlights?: ReadonlyMap<string, 'taken' | 'exit'>;
  getStateProps?: (state: StateBox) => SVGProps<SVGGElement>;
  /** Rendered above the state and the arrows, with its origin at the state's top left corner. */
  renderOverlay?: (state: StateBox) => ReactNode;
}

const toTranslation = ({ x, y }: Point) => `translate(${x} ${y})`;

/** The point that lies at most `distance` from `from`, and at most halfway to `to`. */
function interpolatePoint(from: Point, to: Point, distance: number): string {
  const ratio = Math.min(0.5, distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1));
  return `${Math.round(from.x + (to.x - from.x) * ratio)} ${Math.round(from.y + (to.y - from.y) * ratio)}`;
}

function buildRoundedPath(points: Point[]): string {
  const commands = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? 'L' : 'M'}${point.x} ${point.y}`;
    return `L${interpolatePoint(point, before, CORNER_RADIUS)}Q${point.x} ${point.y} ${interpolatePoint(point, after, CORNER_RADIUS)}`;
  });
  return commands.join('');
}

function Arrowhead({ points }: Pick<Arrow, 'points'>) {
  const [before, tip] = points.slice(-2);
  if (!before || !tip) return null;
  const angle = Math.round((Math.atan2(tip.y - before.y, tip.x - before.x) * 180) / Math.PI);
  return <path className="chart-arrowhead" d="M0 0l-7-3.5v7z" transform={`${toTranslation(tip)} rotate(${angle})`} />;
}

export function Drawing({ arrangement, highlights, getStateProps, renderOverlay }: DrawingProps) {
  const getHighlight = (captions: Caption[]) =>
    captions.flatMap(({ transitions }) => transitions.map((id) => highlights?.get(id))).find(Boolean);

  const renderCaptions = (captions: Caption[], x: number, y: number) =>
    captions.map((caption, index) => (
      <text
        key={index}
        className="chart-caption"
        data-light={getHighlight([caption])}
        x={x}
        y={y + (index + 1) * lineHeight - 3}
      >
        {caption.text}
      </text>
    ));

  const renderState = (state: StateBox) => (
    <g
      key={state.path}
      className="chart-state"
      data-compound={state.isCompound || undefined}
      transform={toTranslation(state)}
      {...getStateProps?.(state)}
    >
      <rect width={state.width} height={state.height} rx={state.isCompound ? 9 : 6} />
      {state.isInitial && <path className="chart-initial" d="M-14 14a2 2 0 1 0 0-.1zM-10 14h9m-3-3l3 3l-3 3" />}
      <text className="chart-name" x={state.indent + inset} y={18}>
        {getStateName(state.path)}
      </text>
      {renderCaptions(state.entrances, state.indent + inset, titleHeight - 4)}
    </g>
  );

  return arrangement.regions.map((region) => (
    <g key={region.path} transform={toTranslation(region)}>
      {region.path && (
        <g className="chart-region">
          <rect width={region.width} height={region.height} rx={10} />
          <text className="chart-name" x={inset + 2} y={20}>
            {region.path}
          </text>
        </g>
      )}
      <g transform={toTranslation({ x: 0, y: region.path ? REGION_HEADING : 0 })}>
        {region.states.map(renderState)}
        {region.arrows.map(({ points, captions }, index) => (
          <g key={index} className="chart-arrow" data-light={getHighlight(captions)}>
            <path d={buildRoundedPath(points)} />
            <Arrowhead points={points} />
          </g>
        ))}
        {region.arrows.map(({ label, captions }, index) => (
          <g key={index} className="chart-label" transform={toTranslation(label)}>
            <rect width={label.width} height={label.height} rx={4} />
            {renderCaptions(captions, label.width / 2, 1)}
          </g>
        ))}
        {renderOverlay &&
          region.states.map((state) => (
            <g key={state.path} transform={toTranslation(state)}>
              {renderOverlay(state)}
            </g>
          ))}
      </g>
    </g>
  ));
}
