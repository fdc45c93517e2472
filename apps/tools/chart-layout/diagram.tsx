import { readFileSync } from 'node:fs';
import { renderToStaticMarkup } from 'react-dom/server';
import { arrangeRegions } from '../../web/inspector/charts/arrange.ts';
import type { Chart } from '../../web/inspector/charts/chart.ts';
import { Drawing } from '../../web/inspector/charts/Drawing.tsx';

/** About what a rendered Markdown page shows of a picture without scrolling. */
const PAGE = { width: 1000, height: 1000 };
const MARGIN = 12;

/** A diagram has its own background, so that it is readable on a page whose theme differs from the system's. */
const palette = `
svg { --font: Inter, Helvetica, Arial, sans-serif; --font-mono: ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace;
  --surface: #fff; --surface-raised: #fff; --border-strong: #cfd0d9; --text: #1c1d22; --text-muted: #5d606c; }
@media (prefers-color-scheme: dark) {
  svg { --surface: #141519; --surface-raised: #1c1d23; --border-strong: #3a3d48; --text: #e6e7eb; --text-muted: #9a9eab; }
}
`;

/** Renders a chart as a standalone SVG file, with the inspector's components. */
export function renderDiagram(chart: Chart): string {
  const styles = readFileSync(new URL('../../web/inspector/charts/drawing.css', import.meta.url), 'utf8');
  const arrangement = arrangeRegions(chart.regions, PAGE);
  const size = { width: arrangement.width + 2 * MARGIN, height: arrangement.height + 2 * MARGIN };

  const markup = renderToStaticMarkup(
    <svg xmlns="http://www.w3.org/2000/svg" viewBox={`0 0 ${size.width} ${size.height}`} {...size}>
      <title>{`The ${chart.name} chart`}</title>
      <style>{palette + styles.replace(/\/\*.*\*\/\n/, '')}</style>
      <rect {...size} rx={10} fill="var(--surface)" />
      <g transform={`translate(${MARGIN} ${MARGIN})`}>
        <Drawing arrangement={arrangement} />
      </g>
    </svg>,
  );
  return `${markup.replaceAll('<g ', '\n<g ')}\n`;
}
