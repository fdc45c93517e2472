/** Files with a `working-tree-encoding` attribute. Git exits with 128 when it has to store one that it can't decode. */
import type { GitOptions } from './run.ts';
import { quotePath } from './large-renames.ts';
import type { RawPath, WorkingTree } from './working-tree.ts';

/** Those of `paths` that are invalid in their encoding. Git prints one id for each file before the first invalid one. */
export async function findUndecodableFiles(tree: WorkingTree, paths: RawPath[], options: GitOptions) {
  const undecodable = new Set<RawPath>();
  for (let remaining = paths; remaining.length > 0;) {
    const { text } = await tree.git(['hash-object', '-w', '--stdin-paths'], {
      ...options,
      input: remaining.map((path) => `${quotePath(path)}\n`).join(''),
      allowedExitCodes: [128],
    });
    const [failedPath, ...rest] = remaining.slice(text.split('\n').filter(Boolean).length);
    if (failedPath) undecodable.add(failedPath);
    remaining = rest;
  }
  return undecodable;
}
