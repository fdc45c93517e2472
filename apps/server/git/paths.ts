import { isAbsolute, join, relative, sep } from 'node:path';

/** The maximum number of paths in an error message. */
const MAX_LISTED_PATHS = 5;

export function formatPathList(paths: string[]): string {
  const omittedCount = paths.length - MAX_LISTED_PATHS;
  return paths.slice(0, MAX_LISTED_PATHS).join(', ') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
}

/** `path` relative to `root`, or undefined if it is outside. */
export function getPathInside(root: string, path: string): string | undefined {
  const relativePath = relative(root, path);
  return relativePath.split(sep)[0] === '..' || isAbsolute(relativePath) ? undefined : relativePath;
}

/** The former and the present path of a directory. */
export interface Move {
  from: string;
  to: string;
}

/** Returns `path` unchanged unless it is absolute and inside `from`. */
export function movePath(path: string, { from, to }: Move): string {
  const relativePath = isAbsolute(path) ? getPathInside(from, path) : undefined;
  return relativePath === undefined ? path : join(to, relativePath);
}
