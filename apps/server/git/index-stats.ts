/** Reads index entries together with the stat data that Git recorded for their files. */
import type { GitOptions, GitResult } from './run.ts';
import type { RawPath } from './working-tree.ts';

export interface IndexStat {
  path: RawPath;
  mode: string;
  id: string;
  ctime: string;
  /** The size on disk, before any conversion. */
  size: number;
}

const DEBUG_RECORD_PATTERN =
  /(?<mode>\d+) (?<id>\w+) \d\t(?<path>[^\0]+)\0 +ctime: (?<ctime>\S+)\n(?:.*\n){3} +size: (?<size>\d+).*\n/g;

/** Fits the command line of every platform. */
const MAX_PATHSPEC_LENGTH = 16_000;

/** Parses the output of `ls-files -z --stage --debug`. */
export const parseIndexStats = (listing: Buffer): IndexStat[] =>
  Array.from(
    listing.toString('latin1').matchAll(DEBUG_RECORD_PATTERN),
    ({ groups: { mode = '', id = '', path = '', ctime = '', size } = {} }) => ({
      path,
      mode,
      id,
      ctime,
      size: Number(size),
    }),
  );

export async function listIndexStats(
  git: (args: string[], options?: GitOptions) => Promise<GitResult>,
  paths: RawPath[],
): Promise<IndexStat[]> {
  // An argument can't hold arbitrary bytes. Without pathspecs, Git lists the whole index.
  const joined = paths.join(' ');
  const pathspecs = joined.length <= MAX_PATHSPEC_LENGTH && !/[\x80-\xff]/.test(joined) ? paths : [];
  const { bytes } = await git(['ls-files', '-z', '--stage', '--debug', '--', ...pathspecs], {
    maxOutputBytes: Infinity,
  });
  const requested = new Set(paths);
  return parseIndexStats(bytes).filter(({ path }) => requested.has(path));
}
