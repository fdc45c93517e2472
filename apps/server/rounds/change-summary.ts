/** Describes the file changes of an Undo, a Redo or an integration. */
import type { UndoResult } from '#protocol/undo';
import { MAX_DIFF_FILES } from '../git/limits.ts';
import type { ChangePlan } from '../git/plan-changes.ts';
import { toDisplayPath } from '../git/working-tree.ts';

/** The files that a Timeline entry lists. */
export const MAX_SUMMARY_FILES = 20;

export function describeChanges(
  round: string,
  { changes, merged }: Pick<ChangePlan, 'changes' | 'merged'>,
): UndoResult {
  const renamedPaths = new Set(changes.map(({ oldPath }) => oldPath));
  const mergedPaths = new Set(merged);
  const listed = changes.filter(({ path }) => !renamedPaths.has(path));
  const files = listed
    .slice(0, MAX_DIFF_FILES)
    .map(({ path, oldPath, before, after }): UndoResult['files'][number] => ({
      path: toDisplayPath(path),
      oldPath: oldPath ? toDisplayPath(oldPath) : null,
      status: oldPath ? 'renamed' : !before ? 'added' : after ? 'modified' : 'deleted',
      keepsEdits: mergedPaths.has(path),
    }));
  return { round, files, total: listed.length };
}
