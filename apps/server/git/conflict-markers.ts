/** Tells a conflict that was resolved in an editor, without `git add`, from one that is still open. */
import { readFile } from 'node:fs/promises';
import { splitNulFields } from './run.ts';
import { listModifiedPaths } from './unchecked-files.ts';
import { resolveCommit, resolveRawPath, type RawPath, type WorkingTree } from './working-tree.ts';

/** A line of equals signs is also a heading's underline, so only the outer markers count. */
const MARKER_PATTERN = /^(<{7,}|>{7,})( |\r?$)/m;

/** The files that have a marker of the merge in progress, even if `git add --all` has staged them. */
async function listMarkedPaths(tree: WorkingTree): Promise<RawPath[]> {
  const mergeHead = await resolveCommit(tree, 'MERGE_HEAD');
  if (!mergeHead) return [];
  const args = ['grep', '--files-with-matches', '-z', '--no-color', '--extended-regexp', `^>{7,} ${mergeHead}`];
  return splitNulFields((await tree.git(args, { allowedExitCodes: [1] })).bytes.toString('latin1'));
}

/**
 * The unmerged paths whose file has conflict markers. Git writes none into a binary file, or a file that one side
 * deleted, so such a path is unresolved until its file is edited or deleted, or is staged.
 */
export async function listUnresolvedPaths(tree: WorkingTree): Promise<RawPath[]> {
  const { bytes } = await tree.git(['ls-files', '-z', '--unmerged']);
  const entries = Map.groupBy(splitNulFields(bytes.toString('latin1')), (entry) =>
    entry.slice(entry.indexOf('\t') + 1),
  );

  const unresolved: RawPath[] = [];
  for (const [path, stages] of entries) {
    const content = await readFile(resolveRawPath(tree.root, path), 'latin1').catch(() => null);
    if (content === null) continue;
    const sides = stages.filter((entry) => /^\d+ \w+ [23]\t/.test(entry));
    const indexInfo = sides[0]?.replace(/ [23]\t/, '\t');
    const canHaveMarkers = sides.length === 2 && !content.includes('\0');
    const isUnresolved = canHaveMarkers
      ? MARKER_PATTERN.test(content)
      : indexInfo !== undefined && (await listModifiedPaths(tree, [{ indexInfo }])).length === 0;
    if (isUnresolved) unresolved.push(path);
  }
  return [...new Set([...unresolved, ...(await listMarkedPaths(tree))])].sort();
}
