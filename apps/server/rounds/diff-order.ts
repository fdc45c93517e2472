/** Orders a diff's files for a reviewer that reads only its first pages. */
import type { Diff } from '#protocol/review';

type DiffFile = Diff['files'][number];

const LOCK_FILE_PATTERN =
  /(^|\/)([^/]*[.-]lock(\.json|\.ya?ml|\.hcl|b|file)?|npm-shrinkwrap\.json|go(\.work)?\.sum|Package\.resolved)$/;
const GENERATED_PATH_PATTERN =
  /(^|\/)(dist|vendor|node_modules|_*generated_*|__snapshots__)\/|\.(min\.(js|css)|(js|css)\.map|snap|pb\.\w+|(generated|gen|g)\.\w+)$|_pb2\.pyi?$/;
const GENERATED_HEADER_PATTERN = /@generated\b|\bDO NOT EDIT\b|\bauto-?generated\b/i;

/** A generator writes its marker in a file's first lines, which a patch has only if a hunk starts at line 1. */
const HEADER_SEARCH_LENGTH = 600;

function isGenerated({ path, patch, generated }: DiffFile): boolean {
  if (generated !== undefined) return generated;
  if (LOCK_FILE_PATTERN.test(path) || GENERATED_PATH_PATTERN.test(path)) return true;
  const header = /^@@ -[01](?:,\d+)? .*\n((?:.*\n){1,3})/m.exec(patch.slice(0, HEADER_SEARCH_LENGTH))?.[1];
  return header !== undefined && GENERATED_HEADER_PATTERN.test(header);
}

/** The executor's own edits, then lock files and generated files, then the files that incoming commits changed. */
export function sortForReview({ files, incoming }: Diff): DiffFile[] {
  const incomingPaths = new Set(incoming?.paths);
  const groups = Object.groupBy(files, (file) =>
    incomingPaths.has(file.path) ? 'incoming' : isGenerated(file) ? 'generated' : 'own',
  );
  return [groups.own, groups.generated, groups.incoming].flatMap((group) => group ?? []);
}
