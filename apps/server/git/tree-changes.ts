/** Lists the paths that differ between the trees of two captures, without reading any file's content. */
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { ChangedFile, Omission } from '#protocol/review';
import type { Capture, NestedRepository } from './capture.ts';
import { MAX_LISTING_BYTES } from './limits.ts';
import { openNestedRepository } from './nested-repositories.ts';
import { runGitInStore, hashEmptyTree } from './object-store.ts';
import { joinPaths, type RawPath } from './working-tree.ts';

export const GITLINK_MODE = '160000';
export const ABSENT_MODE = '000000';

export interface TreeChange {
  path: RawPath;
  oldPath: RawPath | null;
  status: ChangedFile['status'];
  /** Its modes before and after. */
  modes: string[];
  /** Its objects before and after. */
  objects: string[];
  version: string;
  omitted?: Omission;
}

export function createOmittedChange(
  path: RawPath,
  status: TreeChange['status'],
  omitted: Omission,
  version: string,
): TreeChange {
  return { path, oldPath: null, status, modes: [], objects: [], version, omitted };
}

const RAW_DIFF_ENTRY_PATTERN =
  /:(?<modes>\d+ \d+) (?<objects>\w+ \w+) (?:R\d+\0(?<oldPath>[^\0]+)|(?<letter>[A-Z]))\0(?<path>[^\0]+)\0/gy;
const statusesByLetter: Partial<Record<string, TreeChange['status']>> = { A: 'added', D: 'deleted', R: 'renamed' };

/** Parses the output of `diff-tree -z --raw`. */
export function parseRawDiff(listing: string): (TreeChange & { isTypeChange: boolean })[] {
  return [...listing.matchAll(RAW_DIFF_ENTRY_PATTERN)].map(({ groups = {} }) => {
    const { modes = '', objects = '', letter = 'R', oldPath = null, path = '' } = groups;
    return {
      path,
      oldPath,
      status: statusesByLetter[letter] ?? 'modified',
      modes: modes.split(' '),
      objects: objects.split(' '),
      version: `${modes} ${objects}`.replace(/(\w{12})\w+/g, '$1'),
      isTypeChange: letter === 'T',
    };
  });
}

export async function listTreeChanges(store: string, before: string, after: string): Promise<TreeChange[]> {
  if (before === after) return [];
  const args = ['diff-tree', '-r', '-z', '--raw', '--no-renames', before, after];
  return parseRawDiff(
    (await runGitInStore(store, args, { maxOutputBytes: MAX_LISTING_BYTES })).bytes.toString('latin1'),
  );
}

/**
 * The commit that a new repository was checked out at, whose files are not edits: the first HEAD of a linked worktree,
 * or the newest ancestor of HEAD that a remote has. Null if there is none.
 */
async function findInitialCommit(
  root: string,
  { path, head, isLinkedWorktree }: NestedRepository,
): Promise<string | null> {
  if (!head) return null;
  const repository = await openNestedRepository(root, path);
  if (isLinkedWorktree) {
    const reflog = await repository.git(['rev-list', '--walk-reflogs', 'HEAD', '--']);
    return reflog.text.split('\n').at(-1) || head;
  }
  const { text } = await repository.git(['rev-list', '--boundary', head, '--not', '--remotes']);
  return text ? (/^-(\w+)/m.exec(text)?.[1] ?? null) : head;
}

/** Returns `rootChanges` with the changes inside each nested repository. One that can't be compared is itself a change. */
export async function addNestedChanges(
  store: string,
  rootChanges: TreeChange[],
  before: Capture,
  after: Capture,
): Promise<TreeChange[]> {
  const changes = new Map(rootChanges.map((change) => [change.path, change]));
  const uncaptured = new Set([...before.uncaptured, ...after.uncaptured]);
  const emptyTree = hashEmptyTree(after.tree);

  /** What to compare `repository` with, for the capture that lacks it: `side` is 0 for `before` and 1 for `after`. */
  async function findCounterpart(repository: NestedRepository, side: 0 | 1): Promise<string | null | undefined> {
    // A moved repository has all its files on both sides, so that rename detection pairs them.
    const otherRepositories = (side === 0 ? before : after).repositories;
    if (repository.fileId && otherRepositories.some(({ fileId }) => fileId === repository.fileId)) return null;
    const gitlink = changes.get(repository.path.slice(0, -1));
    if (gitlink?.modes[side] === GITLINK_MODE) return gitlink.objects[side];
    if (repository.isGitlink && !gitlink) return repository.head;
    // The commits of a removed worktree remain in its repository.
    if (side === 1) return repository.isLinkedWorktree ? repository.head : null;
    return before.isComplete && after.root ? findInitialCommit(after.root, repository) : repository.head;
  }

  function addChange(change: TreeChange): void {
    const other = changes.get(change.path);
    // A file moves from one repository to another when a `.git` is created or deleted above it.
    const [deleted, added] = change.status === 'added' ? [other, change] : [change, other];
    if (deleted?.status !== 'deleted' || added?.status !== 'added') return void changes.set(change.path, change);
    const modes = [...deleted.modes.slice(0, 1), ...added.modes.slice(1)];
    const objects = [...deleted.objects.slice(0, 1), ...added.objects.slice(1)];
    changes.set(change.path, { ...change, status: 'modified', modes, objects });
  }

  const paths = new Set([...before.repositories, ...after.repositories].map(({ path }) => path)).difference(uncaptured);
  for (const path of [...paths].sort()) {
    const [older, newer] = [before, after].map(({ repositories }) => repositories.find((item) => item.path === path));
    try {
      const beforeTree = older?.tree ?? (newer && (await findCounterpart(newer, 0))) ?? emptyTree;
      const afterTree = newer?.tree ?? (older && (await findCounterpart(older, 1))) ?? emptyTree;
      for (const change of await listTreeChanges(store, beforeTree, afterTree)) {
        addChange({ ...change, path: path + change.path });
      }
    } catch {
      // The commit was never fetched, or was deleted with its repository.
      changes.set(
        path,
        createOmittedChange(path, newer ? 'modified' : 'deleted', 'missing', `${older?.tree} ${newer?.tree}`),
      );
    }
  }
  for (const path of uncaptured) changes.set(path, createOmittedChange(path, 'modified', 'unverified', path));
  return [...changes.values()];
}

/** Writes the two trees that hold `changes` and nothing else. */
export function writeTreePair(
  store: string,
  changes: Pick<TreeChange, 'path' | 'modes' | 'objects'>[],
): Promise<string[]> {
  const writeTree = async (side: number) => {
    const index = join(store, `index-${randomUUID()}`);
    const options = { env: { GIT_INDEX_FILE: index }, config: { 'core.protectNTFS': 'false' } };
    const present = changes.filter(({ modes }) => modes[side] !== ABSENT_MODE);
    const input = joinPaths(present.map(({ modes, objects, path }) => `${modes[side]} ${objects[side]}\t${path}`));
    try {
      await runGitInStore(store, ['update-index', '-z', '--index-info'], { ...options, input });
      return (await runGitInStore(store, ['write-tree', '--missing-ok'], options)).text;
    } finally {
      await rm(index, { force: true });
    }
  };
  return Promise.all([0, 1].map(writeTree));
}
