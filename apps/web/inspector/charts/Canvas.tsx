/** Pans and zooms a drawing. Until the first user gesture, it keeps `target` visible at a readable scale. */
import { select } from 'd3-selection';
import { zoom, zoomIdentity, type D3ZoomEvent, type ZoomTransform } from 'd3-zoom';
import { LocateFixed, Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { IconButton } from '../../ui/Button.tsx';
import { useMessages } from '../messages.ts';
import { READABLE_SCALE, getScaleToFit } from './arrange.ts';
import type { Box, Point, Size } from './chart.ts';

const scales = { min: 0.15, following: 0.9, natural: 1.1, max: 3 };
const ZOOM_STEP = 1.25;
const PAN_STEP = 60;
const MARGIN = 12;

const clamp = (value: number, min: number, max: number) => Math.min(Math.max(value, min), max);

/**
 * Fits the whole drawing if that scale is readable. Otherwise fits the width, and centers on the outermost box of
 * `target` that fits.
 */
function computeTransform(viewport: Size, drawing: Size, target: Box[], shouldFitAll: boolean): ZoomTransform {
  const inner = { width: viewport.width - 2 * MARGIN, height: viewport.height - 2 * MARGIN };
  const fitScale = Math.min(getScaleToFit(drawing, inner), scales.natural);
  const scale =
    shouldFitAll || fitScale >= READABLE_SCALE
      ? fitScale
      : clamp(inner.width / drawing.width, READABLE_SCALE, scales.following);

  function getOffset(side: keyof Size, start: keyof Point): number {
    const freeSpace = viewport[side] - drawing[side] * scale;
    const box = target.find((each) => each[side] * scale <= viewport[side]);
    if (freeSpace >= 0 || !box) return freeSpace / 2;
    return clamp(viewport[side] / 2 - (box[start] + box[side] / 2) * scale, freeSpace - MARGIN, MARGIN);
  }
  return zoomIdentity.translate(getOffset('width', 'x'), getOffset('height', 'y')).scale(scale);
}

interface CanvasProps {
  label: string;
  viewport: Size;
  drawing: Size;
  /** The boxes to keep visible, outermost first. */
  target: Box[];
  children: ReactNode;
}

export function Canvas({ label, viewport, drawing, target, children }: CanvasProps) {
  const t = useMessages();
  const svg = useRef<SVGSVGElement>(null);
  const [viewMode, setViewMode] = useState<'follow' | 'fit' | ZoomTransform>('follow');
  const [zoomBehavior] = useState(() =>
    zoom<SVGSVGElement, unknown>()
      .scaleExtent([scales.min, scales.max])
      .clickDistance(4)
      .on(
        'zoom',
        ({ sourceEvent, transform }: D3ZoomEvent<SVGSVGElement, unknown>) => sourceEvent && setViewMode(transform),
      ),
  );

  const view =
    typeof viewMode === 'string' ? computeTransform(viewport, drawing, target, viewMode === 'fit') : viewMode;
  const { x, y, k } = view;

  useEffect(() => {
    if (svg.current) select(svg.current).call(zoomBehavior);
  }, [zoomBehavior]);

  // d3 starts a gesture from the transform in `__zoom`, so it is kept in sync.
  useEffect(() => {
    if (svg.current) select(svg.current).property('__zoom', zoomIdentity.translate(x, y).scale(k));
  }, [x, y, k]);

  function zoomBy(factor: number) {
    const [centreX, centreY] = view.invert([viewport.width / 2, viewport.height / 2]);
    const scale = clamp(k * factor, scales.min, scales.max);
    setViewMode(
      zoomIdentity
        .translate(viewport.width / 2, viewport.height / 2)
        .scale(scale)
        .translate(-centreX, -centreY),
    );
  }
  const panBy = (right: number, down: number) =>
    setViewMode(view.translate((-right * PAN_STEP) / k, (-down * PAN_STEP) / k));

  const keys: Record<string, () => void> = {
    ArrowLeft: () => panBy(-1, 0),
    ArrowRight: () => panBy(1, 0),
    ArrowUp: () => panBy(0, -1),
    ArrowDown: () => panBy(0, 1),
    '+': () => zoomBy(ZOOM_STEP),
    '=': () => zoomBy(ZOOM_STEP),
    '-': () => zoomBy(1 / ZOOM_STEP),
    '0': () => setViewMode('fit'),
  };

  function onKeyDown(event: KeyboardEvent) {
    const handleKey = event.ctrlKey || event.metaKey || event.altKey ? undefined : keys[event.key];
    if (!handleKey) return;
    event.preventDefault();
    handleKey();
  }

  return (
    <>
      <svg
        ref={svg}
        className="inspector-chart"
        role="group"
        aria-label={label}
        aria-description={t('chart.keys')}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <g
          data-gliding={typeof viewMode === 'string' || undefined}
          style={{ transform: `translate(${x}px, ${y}px) scale(${k})` }}
        >
          {children}
        </g>
      </svg>
      <div className="inspector-zoom">
        <IconButton size="small" repeatable icon={ZoomOut} label={t('chart.zoomOut')} onClick={keys['-']} />
        <IconButton size="small" repeatable icon={ZoomIn} label={t('chart.zoomIn')} onClick={keys['+']} />
        <IconButton
          size="small"
          icon={Maximize}
          label={t('chart.fit')}
          aria-pressed={viewMode === 'fit'}
          onClick={keys['0']}
        />
        <IconButton
          size="small"
          icon={LocateFixed}
          label={t('chart.follow')}
          aria-pressed={viewMode === 'follow'}
          onClick={() => setViewMode('follow')}
        />
      </div>
    </>
  );
}
