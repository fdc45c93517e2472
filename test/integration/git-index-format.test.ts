import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect } from 'vitest';
import { hasOnlyOrdinaryEntries } from '../../apps/server/git/index-format.ts';
import { test } from '../support/repository.ts';
import { runShell } from '../support/shell-rounds.ts';

/** The names have every length modulo eight, and so every amount of padding. */
function createIndex(directory: string, objectFormat: string, script = 'true') {
  runShell(
    directory,
    `git init --quiet --object-format=${objectFormat}; touch a ab abc abcd abcde abcdef abcdefg abcdefgh z
    git add .; git commit --quiet --message=Files; ${script}`,
  );
  return readFileSync(join(directory, '.git/index'));
}

describe.each(['sha1', 'sha256'])('in a %s repository', (objectFormat) => {
  test.for([
    ['true', true],
    ['git update-index --assume-unchanged z', false],
    ['git update-index --skip-worktree z', false],
    ['git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),zz', false],
    ['git update-index --assume-unchanged z; git update-index --split-index', false],
    ['git update-index --index-version 4', false],
  ] as const)('after `%s`, the scan returns %s', ([script, expected], { tempDirectory }) => {
    expect(hasOnlyOrdinaryEntries(createIndex(tempDirectory, objectFormat, script), objectFormat)).toBe(expected);
  });
});

test('the scan of a damaged index returns a boolean', async ({ tempDirectory }) => {
  const index = createIndex(tempDirectory, 'sha1');
  await fc.assert(
    fc.property(fc.nat(index.length), fc.nat(index.length - 1), fc.nat(255), (length, offset, byte) => {
      const damaged = Buffer.from(index).fill(byte, offset, offset + 1);
      expect(hasOnlyOrdinaryEntries(damaged.subarray(0, length), 'sha1')).toBeTypeOf('boolean');
    }),
    { seed: 1 },
  );
});
