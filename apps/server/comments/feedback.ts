/** Reads a file's lines as comments quote them. */
import { lstat, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { MAX_FILE_BYTES } from '../git/limits.ts';
import { decodeLines } from '../git/patch-text.ts';

/** Long enough to identify a line. One line of a minified file can be megabytes long. */
const MAX_QUOTED_LINE_LENGTH = 400;

export function truncateLine(line: string): string {
  return line.length > MAX_QUOTED_LINE_LENGTH ? `${line.slice(0, MAX_QUOTED_LINE_LENGTH)}…` : line;
}

/** Returns the file's lines, truncated as in a quote. A symbolic link's content is its target path, as in a diff. */
export async function readFileLines(root: string, path: string): Promise<string[]> {
  try {
    const location = join(root, path);
    const stats = await lstat(location);
    if (stats.isSymbolicLink()) return [await readlink(location)];
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return [];
    return decodeLines(await readFile(location))
      .split(/\r?\n/)
      .map(truncateLine);
  } catch {
    return [];
  }
}
