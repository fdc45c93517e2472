/** Reads the status through a copy of the index, including the entries whose edits `git status` does not report. */
import { constants, copyFile, readFile, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { hasOnlyOrdinaryEntries } from './index-format.ts';
import type { GitOptions } from './run.ts';
import { joinPaths, readStatus, type RawPath, type Status, type WorkingTree } from './working-tree.ts';

interface HiddenEntries {
  gitlinks: RawPath[];
  assumeUnchanged: RawPath[];
  skipWorktree: RawPath[];
}

/** Listing an index of 50,000 files costs a quarter of a `git status`, so the result is cached until the index changes. */
const MAX_CACHED_INDEXES = 256;
const entriesByIndexVersion = new Map<string, HiddenEntries>();

/** Matches the records of `ls-files -v --stage` other than those of ordinary files. */
const hiddenRecord = /\0(?![HM] 1[02])(?<tag>\w) (?<mode>\d+) [^\t]+\t(?<path>[^\0]+)/g;

async function listHiddenEntries(tree: WorkingTree, index: string, options: GitOptions): Promise<HiddenEntries> {
  const entries: HiddenEntries = { gitlinks: [], assumeUnchanged: [], skipWorktree: [] };
  if (hasOnlyOrdinaryEntries(await readFile(index), tree.objectFormat)) return entries;

  const { bytes } = await tree.git(['ls-files', '-z', '-v', '--stage'], { ...options, maxOutputBytes: Infinity });
  for (const { groups: { tag = '', mode, path = '' } = {} } of `\0${bytes.toString('latin1')}`.matchAll(hiddenRecord)) {
    // A substring would keep the whole listing in memory.
    const copyPath = () => Buffer.from(path, 'latin1').toString('latin1');
    if (mode === '160000') entries.gitlinks.push(copyPath());
    if (tag === 'h' || tag === 's') entries.assumeUnchanged.push(copyPath());
    // In a sparse checkout, Git itself clears the bit of each file that is on disk.
    if (tag.toUpperCase() === 'S' && !tree.isSparse) entries.skipWorktree.push(copyPath());
  }
  return entries;
}

/** Returns a key that changes whenever the index does, or null if there is no index. */
async function copyIndex(tree: WorkingTree, copy: string): Promise<string | null> {
  const original = join(tree.gitDirectory, 'index');
  const stats = await stat(original).catch(() => null);
  if (!stats) return null;
  await copyFile(original, copy, constants.COPYFILE_FICLONE);
  // Git distrusts entries that are as new as the index itself, so the copy has to keep the original's mtime.
  await utimes(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
  return [original, stats.ino, stats.size, stats.ctimeMs, tree.isSparse].join();
}

/**
 * Copies the index of `tree` to `copy`, which `options` must name, clears the copy's assume-unchanged and skip-worktree
 * bits, and reads the status with untracked and ignored paths.
 */
export async function readFullStatus(
  tree: WorkingTree,
  copy: string,
  options: GitOptions,
): Promise<Status & { gitlinks: RawPath[] }> {
  const runStatus = () => readStatus(tree, ['--untracked-files=all', '--ignored=matching'], options);
  const version = await copyIndex(tree, copy);
  if (!version) return { ...(await runStatus()), gitlinks: [] };

  const cached = entriesByIndexVersion.get(version);
  // Few indexes have either bit, so the status runs beside the listing, and again only if one is set.
  const [entries, firstStatus] = cached
    ? [cached]
    : await Promise.all([listHiddenEntries(tree, copy, options), runStatus()]);
  if (entriesByIndexVersion.size >= MAX_CACHED_INDEXES) entriesByIndexVersion.clear();
  entriesByIndexVersion.set(version, entries);

  const { gitlinks, assumeUnchanged, skipWorktree } = entries;
  if (firstStatus && assumeUnchanged.length + skipWorktree.length === 0) return { ...firstStatus, gitlinks };
  const clearBit = async (flag: string, paths: RawPath[]) => {
    const input = joinPaths(paths);
    if (paths.length > 0) await tree.git(['update-index', flag, '-z', '--stdin'], { ...options, input });
  };
  await clearBit('--no-assume-unchanged', assumeUnchanged);
  await clearBit('--no-skip-worktree', skipWorktree);
  return { ...(await runStatus()), gitlinks };
}
