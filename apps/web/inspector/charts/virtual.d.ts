/** Made by `.build/charts/plugin.ts`. */
declare module 'virtual:charts' {
  export const charts: Record<import('#machines/system').ChartName, import('./chart.ts').Chart>;
}
