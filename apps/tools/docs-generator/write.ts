import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { runnerImport } from 'vite';

// The diagrams are drawn by the page's own components, and Node runs no JSX.
const { module } = await runnerImport<typeof import('./pages.ts')>(join(import.meta.dirname, 'pages.ts'));

for (const [path, text] of Object.entries(await module.generateDocs())) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}
