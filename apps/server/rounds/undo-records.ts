/** Fills a Task's `UndoStore` at a round's start and end. A failure here costs the round its Undo, never its diff. */
import type { Diff } from '#protocol/review';
import type { Capture } from '../git/capture.ts';
import { createDiff, type CaptureComparison } from '../git/diff.ts';
import { addRenames, recordExactChanges, storeUncommittedFiles } from '../git/exact-changes.ts';
import type { UndoStore } from './undo-store.ts';

export function storeRoundStart(root: string, store: UndoStore, capture: Capture): Promise<void> {
  return store
    .withLock(async () => {
      await store.saveUncommitted(
        await storeUncommittedFiles(root, store.contents, capture, await store.readUncommitted()),
      );
    })
    .catch(() => {});
}

/** Returns the diff of `comparison`, and meanwhile saves its exact changes as the record of `round`. */
export async function diffAndRecordChanges(
  root: string,
  store: UndoStore,
  round: string,
  comparison: CaptureComparison,
): Promise<Diff> {
  const diff = createDiff(comparison);
  const saved = store.withLock(async () => {
    await store.deleteRecord(round, 'round');
    const record = await recordExactChanges(root, store.contents, comparison, await store.readUncommitted());
    await store.saveRecord(round, 'round', { ...record, changes: addRenames(record.changes, await diff) });
  });
  await Promise.allSettled([diff, saved]);
  return diff;
}
