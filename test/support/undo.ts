/** Rounds, Undo and Redo on a real repository, without a server. */
import { hash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { applyChanges, backUpChanges } from '../../apps/server/git/apply-changes.ts';
import { captureWorkingTree, type Capture } from '../../apps/server/git/capture.ts';
import { compareCaptures } from '../../apps/server/git/diff.ts';
import { openWorkingTree, resolveRawPath } from '../../apps/server/git/working-tree.ts';
import { diffAndRecordChanges, storeRoundStart } from '../../apps/server/rounds/undo-records.ts';
import { UndoStore } from '../../apps/server/rounds/undo-store.ts';
import { planUndo, requireApplicable, type UndoAction } from '../../apps/server/undo/plan.ts';
import { runShell } from './shell-rounds.ts';

/** The mode and the digest of each file under `root`, outside `.git`. */
export function readTreeState(root: string, prefix = ''): Record<string, string> {
  const entries = readdirSync(resolveRawPath(root, prefix), 'latin1').flatMap((name) => {
    const [path, location] = [prefix + name, resolveRawPath(root, prefix + name)];
    const stats = lstatSync(location);
    if (name === '.git') return [];
    if (stats.isDirectory()) return Object.entries(readTreeState(root, `${path}/`));
    const content = stats.isFile() ? readFileSync(location) : readlinkSync(location, 'buffer');
    return [[path, `${stats.mode.toString(8)} ${hash('sha1', content)}`]];
  });
  return Object.fromEntries(entries);
}

export function createUndoFixture(repository: string) {
  const store = new UndoStore({ directory: `${repository}-task` });
  const objectStore = `${repository}-store`;
  let [roundCount, lastCapture]: [number, Capture?] = [0];

  /** Returns the changes that are ready to apply. */
  async function prepareAction(action: UndoAction, round = `round-${roundCount}`) {
    const plan = await planUndo(repository, store, round, action);
    requireApplicable(plan, round, action);
    await backUpChanges(repository, store.contents, plan.changes);
    if (action === 'undo') await store.saveRecord(round, 'undo', { changes: plan.changes, unstored: [] });
    return plan.changes;
  }

  return {
    store,
    prepareAction,
    runRound: async (edit: string | (() => unknown)) => {
      const start = await captureWorkingTree(await openWorkingTree(repository), objectStore, undefined, lastCapture);
      await storeRoundStart(repository, store, start);
      await (typeof edit === 'string' ? runShell(repository, edit) : edit());
      lastCapture = await captureWorkingTree(await openWorkingTree(repository), objectStore, start);
      const comparison = await compareCaptures(objectStore, start, lastCapture);
      await diffAndRecordChanges(repository, store, `round-${++roundCount}`, comparison);
      rmSync(objectStore, { recursive: true });
    },
    applyAction: async (action: UndoAction, round?: string) =>
      applyChanges(repository, store.contents, await prepareAction(action, round)),
  };
}
