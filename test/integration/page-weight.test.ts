import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { getBuiltFilePath } from '../../apps/server/installation.ts';

const readAsset = (name: string) => readFileSync(getBuiltFilePath(`web/assets/${name}`), 'utf8');

/** The gzipped size of the entry script, the chunks named in `chunkNames`, and all that they import statically. */
function getGzippedBytes(chunkNames: string[]): number {
  const assets = readdirSync(getBuiltFilePath('web/assets'));
  const scripts = new Set([
    ...readFileSync(getBuiltFilePath('web/index.html'), 'utf8').match(/(?<=assets\/)[^"]+\.js/g)!,
    ...chunkNames.map((chunk) => assets.find((name) => name.startsWith(`${chunk}-`) && name.endsWith('.js'))!),
  ]);
  for (const name of scripts)
    for (const [, imported] of readAsset(name).matchAll(/(?:from|import)"\.\/([^"]+\.js)"/g)) scripts.add(imported!);
  return [...scripts].reduce((sum, name) => sum + gzipSync(readAsset(name)).length, 0);
}

/** One import can double the bundle size: `import { z } from 'zod'` includes all of zod's locales. */
test.for([
  ['the inbox', ['Inbox']],
  ["a Task's page", ['TaskPage']],
] as [string, string[]][])('the scripts of %s are at most 350 kB gzipped', ([, chunkNames]) => {
  expect(getGzippedBytes(chunkNames)).toBeLessThanOrEqual(350_000);
});
