import type { Plugin } from 'vite';
import { layoutCharts } from './layout.ts';

const NAME = 'virtual:charts';

/** Provides the `virtual:charts` module: the machines' layouts, computed at build time. */
export const createChartLayoutPlugin = (): Plugin => ({
  name: 'drawn-charts',
  resolveId: (id) => (id === NAME ? `\0${NAME}` : undefined),
  async load(id) {
    if (id !== `\0${NAME}`) return undefined;
    const charts = Object.fromEntries((await layoutCharts()).map((chart) => [chart.name, chart]));
    return `export const charts = JSON.parse(${JSON.stringify(JSON.stringify(charts))});`;
  },
});
