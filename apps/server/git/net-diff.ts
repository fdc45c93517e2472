/** Combines the exact changes of consecutive rounds into one diff. */
import { rm } from 'node:fs/promises';
import type { Diff } from '#protocol/review';
import { Capture } from './capture.ts';
import type { ContentStore } from './content-store.ts';
import { diffCaptures } from './diff.ts';
import type { ExactChanges } from './exact-changes.ts';
import { hasSameContent, isSymlink, type FileChange, type FileVersion } from './file-versions.ts';
import { MAX_FILE_BYTES } from './limits.ts';
import { createStore, runGitInStore } from './object-store.ts';
import { ABSENT_MODE, writeTreePair } from './tree-changes.ts';

/**
 * The first and the last version of each path that only `records`, oldest first, changed. A path is left out if one
 * record starts at another content than the previous one ended with, or if a version is not stored.
 */
export function composeChanges(records: ExactChanges[]): FileChange[] {
  const unstored = new Set(records.flatMap((record) => record.unstored));
  const changesByPath = Map.groupBy(
    records.flatMap(({ changes }) => changes),
    ({ path }) => path,
  );
  return [...changesByPath].flatMap(([path, changes]) => {
    const isContinuous = changes
      .slice(1)
      .every(({ before }, previousIndex) => hasSameContent(changes[previousIndex]?.after ?? null, before));
    if (!isContinuous || unstored.has(path)) return [];
    return { path, before: changes[0]?.before ?? null, after: changes.at(-1)?.after ?? null };
  });
}

const listVersions = ({ before, after }: FileChange): FileVersion[] => [before ?? [], after ?? []].flat();

/** True if both versions of `change` are in `contents`, and are small enough to be diffed by line. */
export async function canDiffChange(contents: ContentStore, change: FileChange): Promise<boolean> {
  for (const { digest, size } of listVersions(change)) {
    if (size > MAX_FILE_BYTES || !(await contents.has(digest, size))) return false;
  }
  return true;
}

function toGitMode(version: FileVersion | null): string {
  if (!version) return ABSENT_MODE;
  if (isSymlink(version)) return '120000';
  return version.mode & 0o100 ? '100755' : '100644';
}

/** `tempDirectory` is deleted afterwards. */
export async function diffChanges(contents: ContentStore, changes: FileChange[], tempDirectory: string): Promise<Diff> {
  if (changes.length === 0) return { files: [], total: 0 };
  try {
    await createStore(tempDirectory, { objectFormat: 'sha1' });
    const digests = [...new Set(changes.flatMap(listVersions).map(({ digest }) => digest))];
    const { text } = await runGitInStore(tempDirectory, ['hash-object', '-w', '--no-filters', '--stdin-paths'], {
      input: digests.map((digest) => `${contents.getPath(digest)}\n`).join(''),
    });
    const idsByDigest = new Map(text.split('\n').map((id, index) => [digests[index], id]));

    const [beforeTree, afterTree] = await writeTreePair(
      tempDirectory,
      changes.map(({ path, before, after }) => ({
        path,
        modes: [before, after].map(toGitMode),
        objects: [before, after].map((version) => idsByDigest.get(version?.digest) ?? ''),
      })),
    );
    const toCapture = (tree?: string) => Capture.parse({ tree, fileStats: [] });
    return await diffCaptures(tempDirectory, toCapture(beforeTree), toCapture(afterTree));
  } finally {
    await rm(tempDirectory, { recursive: true, force: true });
  }
}
