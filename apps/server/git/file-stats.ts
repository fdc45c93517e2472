/** Stats the files that differ from the index, and selects those whose content a capture stores. */
import { accessSync, constants, lstatSync, realpathSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import * as z from 'zod';
import { Omission } from '#protocol/review';
import { getInodeKey } from './large-renames.ts';
import { MAX_CAPTURE_BYTES, MAX_DIFF_FILES, MAX_FILE_BYTES } from './limits.ts';
import { resolveRawPath, type RawPath, type StatusEntry } from './working-tree.ts';

/** Synchronous `lstat` calls per event loop iteration. A batch takes a few ms, which bounds the terminals' latency. */
const STAT_BATCH_SIZE = 400;

/** A file that differed from the index. `fingerprint` detects a later change, even if the content was omitted. */
export const FileStat = z.object({
  path: z.string(),
  /** Size and ctime, a blob id for a filtered file, or `folder` for a directory. Null if absent. */
  fingerprint: z.string().nullable(),
  untracked: z.boolean(),
  omitted: Omission.nullable(),
  /** Identifies a file above `MAX_FILE_BYTES` after a rename. */
  inode: z.string().optional(),
  /** The inode and its birth time, which a rename and a write both preserve. */
  fileId: z.string().optional(),
  size: z.number().optional(),
  /** Its `filter` attribute. */
  filter: z.string().optional(),
  /** See `sampleLines`. Only a filtered file has one. */
  lineSample: z.array(z.number()).optional(),
  /** The blob in the index, if the file is tracked. */
  indexObject: z.string().optional(),
  /** How a filtered file compares with the index. `unknown` means that only its filter could tell. */
  indexState: z.enum(['same', 'different', 'unknown']).optional(),
});
export type FileStat = z.infer<typeof FileStat>;

interface StatResult {
  fileStat: FileStat;
  size: number;
  changedAt: number;
  createdAt: number;
  isFile: boolean;
}

export type FileReference = Pick<StatusEntry, 'path' | 'indexObject'> & Partial<Pick<StatusEntry, 'kind'>>;

export async function statFiles(root: string, files: FileReference[]): Promise<StatResult[]> {
  const statResults: StatResult[] = [];

  for (const file of files) {
    if (statResults.length % STAT_BATCH_SIZE === STAT_BATCH_SIZE - 1) await yieldToEventLoop();
    const location = resolveRawPath(root, file.path);
    const stats = tryOrNull(() => lstatSync(location));
    const fileStat = {
      path: file.path,
      fingerprint: stats && getFingerprint(stats),
      untracked: file.kind === 'untracked',
      omitted: stats && getOmission(file.path, location, stats),
      ...(file.kind && { indexObject: file.indexObject }),
      ...(stats && { fileId: `${stats.ino}-${stats.birthtimeMs}`, size: stats.size }),
      ...(stats && stats.size > MAX_FILE_BYTES && { inode: getInodeKey(stats) }),
    };
    statResults.push({
      fileStat,
      size: stats?.size ?? 0,
      changedAt: stats?.ctimeMs ?? 0,
      createdAt: stats?.birthtimeMs ?? 0,
      isFile: stats?.isFile() ?? false,
    });
  }
  return statResults;
}

const getFingerprint = (stats: Stats) => (stats.isDirectory() ? 'folder' : `${stats.size}-${stats.ctimeMs}`);

function getOmission(path: RawPath, location: Buffer, stats: Stats): Omission | null {
  // Git lists an untracked directory instead of its files only if the directory is a repository.
  if (path.endsWith('/')) return 'repository';
  if (stats.isSymbolicLink() || stats.isDirectory()) return null;
  if (!stats.isFile() || tryOrNull(() => accessSync(location, constants.R_OK)) === null) return 'unreadable';
  return stats.size > MAX_FILE_BYTES ? 'large' : null;
}

/** Returns those of the first `STAT_BATCH_SIZE` `deleted` files whose parent directory exists and is not a symlink. */
export function filterInRealDirectories(root: string, deleted: StatusEntry[]): StatusEntry[] {
  return deleted.slice(0, STAT_BATCH_SIZE).filter(({ path }) => {
    const directory = join(root, dirname(path));
    return tryOrNull(() => realpathSync.native(directory)) === directory;
  });
}

function tryOrNull<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/**
 * Sorts by priority, and omits the files beyond the limits: tracked files first, then those inside the fewest oversized
 * directories, then the newest. A round's edits thus precede a build directory missing from .gitignore.
 */
export function applyCaptureLimits(statResults: StatResult[]): FileStat[] {
  const oversizedDirectories = listOversizedDirectories(statResults);
  const rank = ({ path, untracked }: FileStat) =>
    untracked ? oversizedDirectories.filter((directory) => path.startsWith(directory)).length : -1;
  let fileCount = 0;
  let totalBytes = 0;

  return statResults
    .map((statResult) => ({ statResult, rank: rank(statResult.fileStat) }))
    .sort((a, b) => a.rank - b.rank || b.statResult.changedAt - a.statResult.changedAt)
    .map(({ statResult: { fileStat, size } }) => {
      if (fileStat.omitted) return fileStat;
      if (fileCount === MAX_DIFF_FILES || totalBytes + size > MAX_CAPTURE_BYTES)
        return { ...fileStat, omitted: 'overflow' };
      fileCount += 1;
      totalBytes += size;
      return fileStat;
    });
}

/** Lists the directories that contain at least `MAX_DIFF_FILES` of `statResults`. */
function listOversizedDirectories(statResults: StatResult[]): RawPath[] {
  const counts = new Map<RawPath, number>();
  for (const { fileStat } of statResults) {
    const { path } = fileStat;
    for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      const directory = path.slice(0, end + 1);
      counts.set(directory, (counts.get(directory) ?? 0) + 1);
    }
  }
  return [...counts].filter(([, count]) => count >= MAX_DIFF_FILES).map(([directory]) => directory);
}
