/** Builds `dist`. With arguments, builds only the named parts: `programs`, `web`. */
import { writeFileSync } from 'node:fs';
import { buildPrograms } from './programs.ts';

const targets = {
  programs: buildPrograms,
  web: async () => {
    const { build } = await import('vite');
    await build({ configFile: 'apps/web/vite.config.ts', logLevel: 'warn' });
  },
};

const requestedNames = process.argv.slice(2);
const selectedTargets = Object.entries(targets).filter(
  ([name]) => requestedNames.length === 0 || requestedNames.includes(name),
);
await Promise.all(selectedTargets.map(([, build]) => build()));

// The mtime of this file tells `npm start`, `npm test` and `npm pack` whether `dist` is up to date.
if (requestedNames.length === 0) writeFileSync('dist/.built', '');
