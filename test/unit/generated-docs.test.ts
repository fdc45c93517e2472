import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generateDocs } from '../../apps/tools/docs-generator/pages.ts';

test.for(Object.entries(await generateDocs()))('%s says what the machines say', ([path, text]) => {
  expect(readFileSync(path, 'utf8'), 'Run `npm run docs`').toBe(text);
});
