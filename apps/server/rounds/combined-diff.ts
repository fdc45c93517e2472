/** The net diff of several rounds in a directory that the Task shares with the user. */
import type { Diff } from '#protocol/review';
import { canDiffChange, composeChanges, diffChanges } from '../git/net-diff.ts';
import { toDisplayPath } from '../git/working-tree.ts';
import type { TaskPaths } from '../storage/task-paths.ts';
import { UndoStore } from './undo-store.ts';

export interface CombinedDiff {
  diff: Diff;
  /** The files of each round, by its id, that `diff` does not cover. */
  remainders: Map<string, Diff>;
}

const listPaths = ({ files }: Diff) => files.flatMap(({ path, oldPath }) => [path, oldPath ?? []].flat());

function removeFiles(diff: Diff, paths: Set<string>): Diff {
  const files = diff.files.filter(({ path, oldPath }) => !paths.has(path) || !paths.has(oldPath ?? path));
  return { ...diff, files, total: diff.total - (diff.files.length - files.length) };
}

/**
 * Combines `diffsByRound`, oldest first, through the rounds' records for Undo. A file stays in its rounds' own diffs
 * if something else changed it too, such as the user between two rounds or an incoming commit.
 */
export function combineRoundDiffs(task: TaskPaths, diffsByRound: Map<string, Diff>): Promise<CombinedDiff> {
  const store = new UndoStore(task);
  return store.withLock(async () => {
    const rounds = await Array.fromAsync(diffsByRound, async ([id, diff]) => ({
      id,
      diff,
      record: await store.readRecord(id, 'round'),
    }));
    const files = rounds.flatMap(({ diff }) => diff.files);
    const listedPaths = new Set(rounds.flatMap(({ diff }) => listPaths(diff)));
    const excludedPaths = new Set([
      ...rounds.flatMap(({ diff, record }) => (record ? (diff.incoming?.paths ?? []) : listPaths(diff))),
      ...files.flatMap(({ path, omitted }) => (omitted && omitted !== 'binary' ? path : [])),
    ]);
    const candidatePaths = listedPaths.difference(excludedPaths);

    const changes = [];
    for (const change of composeChanges(rounds.flatMap(({ record }) => record ?? []))) {
      if (candidatePaths.has(toDisplayPath(change.path)) && (await canDiffChange(store.contents, change)))
        changes.push(change);
    }
    const diff = await diffChanges(store.contents, changes, task.createTempPath());
    const attributesByPath = new Map(files.map(({ path, generated }) => [path, generated]));
    const combinedPaths = new Set(changes.map(({ path }) => toDisplayPath(path)));
    return {
      diff: { ...diff, files: diff.files.map((file) => ({ ...file, generated: attributesByPath.get(file.path) })) },
      remainders: new Map(rounds.map((round) => [round.id, removeFiles(round.diff, combinedPaths)])),
    };
  });
}
