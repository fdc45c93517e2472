import { defineConfig } from 'vitest/config';
import { createChartLayoutPlugin } from './apps/tools/chart-layout/plugin.ts';

/** Timeouts only end a hung test. They are generous, because no test measures speed. */
const project = (name: string, options = {}) => ({
  test: { name, include: [`test/${name}/**/*.test.{ts,tsx}`], testTimeout: 120_000, hookTimeout: 60_000, ...options },
});

const waitsForProcesses = { expect: { poll: { timeout: 30_000, interval: 50 } } };

export default defineConfig({
  test: {
    maxWorkers: 4,
    projects: [
      project('unit'),
      project('model'),
      project('integration', waitsForProcesses),
      project('native', waitsForProcesses),
      { ...project('web', { environment: 'jsdom' }), plugins: [createChartLayoutPlugin()] },
    ],
  },
});
