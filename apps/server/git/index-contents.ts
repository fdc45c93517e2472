/**
 * Recovers the bytes that a file had on disk when it matched the index. Git converts content on its way into a blob, so
 * each candidate is verified against the file size that the index recorded.
 */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { readBlobs } from './blobs.ts';
import type { Capture } from './capture.ts';
import { listIndexStats, type IndexStat } from './index-stats.ts';
import { findLfsContent } from './lfs.ts';
import { runGitInStore } from './object-store.ts';
import type { GitOptions } from './run.ts';
import { joinPaths, type RawPath } from './working-tree.ts';

/** The entries of `paths` in the index copies of `capture`, each from the innermost repository that contains it. */
export async function findIndexEntries(store: string, capture: Capture, paths: RawPath[]) {
  const repositories = [{ path: '', index: capture.index }, ...capture.repositories];
  const groups = Map.groupBy(paths, (path) => repositories.findLast((repository) => path.startsWith(repository.path)));
  const entries = new Map<RawPath, IndexStat & { hasEncoding: boolean }>();

  for (const [repository, group] of groups) {
    if (!repository?.index) throw new Error(`The capture has no index for the repository at "${repository?.path}".`);
    const env = { GIT_INDEX_FILE: join(store, repository.index) };
    const git = (args: string[], options?: GitOptions) => runGitInStore(store, args, { ...options, env });
    const relativePaths = group.map((path) => path.slice(repository.path.length));
    const [stats, attributes] = await Promise.all([
      listIndexStats(git, relativePaths),
      git(['check-attr', '--cached', '-z', '--stdin', 'working-tree-encoding'], { input: joinPaths(relativePaths) }),
    ]);
    const values = attributes.bytes.toString('latin1').split('\0');
    const encodedPaths = new Set(
      relativePaths.filter((_, index) => !/^(unspecified|unset|utf-?8)$/i.test(values[index * 3 + 2] ?? '')),
    );
    for (const entry of stats) {
      entries.set(repository.path + entry.path, { ...entry, hasEncoding: encodedPaths.has(entry.path) });
    }
  }
  return entries;
}

async function recoverContent(blob: Buffer, size: number, lfsDirectories: string[]): Promise<Buffer | undefined> {
  const lfsPath = await findLfsContent(lfsDirectories, blob, size);
  if (lfsPath) return readFile(lfsPath);
  if (blob.length === size) return blob;
  // The sizes are equal only if every line ended in CRLF. A file with mixed line endings can't be recovered.
  const content = Buffer.from(blob.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
  return content.length === size && !blob.includes('\r') && !blob.includes('$Id$') ? content : undefined;
}

/** The content that each of `entries` had on disk, by path, where it can be recovered exactly. */
export async function recoverContents(store: string, capture: Capture, entries: [RawPath, IndexStat][]) {
  const ids = [...new Set(entries.map(([, { id }]) => id))];
  const blobs = await readBlobs((args, options) => runGitInStore(store, args, options), ids);
  const contents = new Map<RawPath, Buffer>();
  for (const [path, { id, size }] of entries) {
    const blob = blobs.get(id);
    const content = blob && (await recoverContent(blob, size, capture.lfsDirectories));
    if (content) contents.set(path, content);
  }
  return contents;
}
