/** Finds the edits to skip-worktree and assume-unchanged files, which `git status` and `git add` pass over. */
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ExcludedPath } from '#protocol/worktree';
import { GITLINK_MODE } from './gitlinks.ts';
import { splitNulFields } from './run.ts';
import { toDisplayPath, type RawPath, type WorkingTree } from './working-tree.ts';

export interface IndexEntry {
  path: RawPath;
  isGitlink: boolean;
  /** It is skip-worktree or assume-unchanged, so Git does not look at its file. */
  isUnchecked: boolean;
  isSkipWorktree: boolean;
  /** The entry as `update-index --index-info` reads it. */
  indexInfo: string;
}

export async function readIndex(tree: WorkingTree): Promise<Map<RawPath, IndexEntry>> {
  const { bytes } = await tree.git(['ls-files', '-z', '-v', '--stage']);
  const entries = splitNulFields(bytes.toString('latin1')).map((line) => ({
    path: line.slice(line.indexOf('\t') + 1),
    isGitlink: line.startsWith(GITLINK_MODE, 2),
    isUnchecked: /^[Sa-z]/.test(line),
    isSkipWorktree: /^s/i.test(line),
    indexInfo: line.slice(2),
  }));
  return new Map(entries.map((entry) => [entry.path, entry]));
}

/** Compares `entries` with their files through a temporary index, which has neither their flags nor their timestamps. */
export async function listModifiedPaths(
  tree: WorkingTree,
  entries: Pick<IndexEntry, 'indexInfo'>[],
): Promise<RawPath[]> {
  if (entries.length === 0) return [];
  const indexPath = join(tree.gitDirectory, `index.tandem-${randomUUID()}`);
  const options = {
    env: { GIT_INDEX_FILE: indexPath },
    config: { 'core.splitIndex': 'false', 'core.ignoreStat': 'false', 'core.sparseCheckout': 'false' },
  };
  try {
    const input = Buffer.from(entries.map(({ indexInfo }) => `${indexInfo}\0`).join(''), 'latin1');
    await tree.git(['update-index', '-z', '--index-info'], { ...options, input });
    return splitNulFields((await tree.git(['ls-files', '-z', '--modified'], options)).bytes.toString('latin1'));
  } finally {
    await rm(indexPath, { force: true });
  }
}

export async function listUncheckedEdits(tree: WorkingTree): Promise<ExcludedPath[]> {
  const index = await readIndex(tree);
  // In a sparse checkout, Git clears the skip-worktree bit of each file that is on disk.
  const entries = [...index.values()].filter((entry) => entry.isUnchecked && !(tree.isSparse && entry.isSkipWorktree));
  return (await listModifiedPaths(tree, entries)).map((path) => ({
    path: toDisplayPath(path),
    reason: index.get(path)?.isSkipWorktree ? 'skipWorktree' : 'assumeUnchanged',
  }));
}
