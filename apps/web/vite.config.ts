import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { createChartLayoutPlugin } from '../tools/chart-layout/plugin.ts';

export default defineConfig({
  root: import.meta.dirname,
  plugins: [react(), createChartLayoutPlugin()],
  build: {
    outDir: '../../dist/web',
    emptyOutDir: true,
    // The page's content security policy forbids `data:` URLs.
    assetsInlineLimit: 0,
    // The diff viewer could load these on demand, and never does: it is given its one WebAssembly highlighter and two
    // themes. Bundled, they would add 17 MB.
    rolldownOptions: { external: [/^shiki\//, '@pierre/theming/themes', '@pierre/highlights/themes/loader'] },
    reportCompressedSize: false,
    // In kB before compression. A test holds the real budget, which is for the first view, gzipped.
    chunkSizeWarningLimit: 1200,
  },
});
