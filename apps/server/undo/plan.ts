/** Plans the Undo or the Redo of one round on the present working tree. */
import { hash } from 'node:crypto';
import { AppError } from '#protocol/errors';
import type { UndoPreview } from '#protocol/undo';
import { invertChanges } from '../git/file-versions.ts';
import { MAX_DIFF_FILES } from '../git/limits.ts';
import { formatPathList } from '../git/paths.ts';
import { planChanges, type ChangePlan } from '../git/plan-changes.ts';
import { toDisplayPath, type RawPath } from '../git/working-tree.ts';
import { describeChanges } from '../rounds/change-summary.ts';
import type { UndoStore } from '../rounds/undo-store.ts';

export type UndoAction = 'undo' | 'redo';

/** Undo inverts what the round changed, and Redo inverts what that Undo changed. */
export async function planUndo(root: string, store: UndoStore, round: string, action: UndoAction): Promise<ChangePlan> {
  const record = await store.readRecord(round, action === 'undo' ? 'round' : 'undo');
  if (!record) {
    const causes = 'it has expired, its capture failed, or the round ran in an earlier version of Tandem';
    throw new AppError('CONTENT_NOT_KEPT', `Tandem has no content to ${action} ${round} with: ${causes}.`);
  }
  const plan = await planChanges(root, store.contents, invertChanges(record.changes));
  return { ...plan, missing: [...record.unstored, ...plan.missing] };
}

const toDisplayPaths = (paths: RawPath[]) => paths.slice(0, MAX_DIFF_FILES).map(toDisplayPath);

const computeToken = ({ changes }: ChangePlan) => hash('sha256', JSON.stringify(changes));

export const createPreview = (round: string, plan: ChangePlan): UndoPreview => ({
  ...describeChanges(round, plan),
  conflicts: toDisplayPaths(plan.conflicts),
  notKept: toDisplayPaths(plan.missing),
  token: computeToken(plan),
});

/** Throws the cause for which `plan` can't be applied, if it has one. */
export function requireApplicable(plan: ChangePlan, round: string, action: UndoAction, token?: string): void {
  const formatPaths = (paths: RawPath[]) => formatPathList(paths.map(toDisplayPath));
  if (plan.missing.length > 0) {
    const detail = `Tandem can't ${action} ${round}, because it has not kept the content of ${formatPaths(plan.missing)}.`;
    throw new AppError('CONTENT_NOT_KEPT', detail);
  }
  if (plan.conflicts.length > 0) {
    throw new AppError(
      'UNDO_CONFLICT',
      `The ${action} of ${round} collides with later edits in ${formatPaths(plan.conflicts)}.`,
    );
  }
  if (action === 'undo' && plan.changes.length === 0) {
    throw new AppError('NOTHING_TO_UNDO', `The working tree has no change of ${round}.`);
  }
  if (token !== undefined && token !== computeToken(plan)) {
    throw new AppError('CONCURRENT_EDIT', `The files of ${round} have changed since the preview.`);
  }
}
