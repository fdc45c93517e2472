/** Reads the `linguist-generated` attribute, with which a repository marks the files that nobody reviews by line. */
import { join } from 'node:path';
import type { Capture } from './capture.ts';
import { runGitInStore } from './object-store.ts';
import { splitNulFields } from './run.ts';
import { joinPaths, type RawPath } from './working-tree.ts';

/** The attribute's value for each of `paths` that has it, by the outermost repository's `.gitattributes` in `capture`. */
export async function readGeneratedAttributes(
  store: string,
  { index }: Capture,
  paths: RawPath[],
): Promise<Map<RawPath, boolean>> {
  if (index === undefined || paths.length === 0) return new Map();
  const { bytes } = await runGitInStore(store, ['check-attr', '--cached', '-z', '--stdin', 'linguist-generated'], {
    env: { GIT_INDEX_FILE: join(store, index) },
    input: joinPaths(paths),
  });
  const fields = splitNulFields(bytes.toString('latin1'));
  return new Map(
    paths.flatMap((path, pathIndex) => {
      const value = fields[pathIndex * 3 + 2] ?? 'unspecified';
      return value === 'unspecified' ? [] : [[path, value !== 'unset' && value !== 'false'] as const];
    }),
  );
}
