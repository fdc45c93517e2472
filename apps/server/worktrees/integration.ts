/** Integrates a subtask: merges it with its parent's tree, checks the result in its worktree, and writes the parent. */
import type { Diff } from '#protocol/review';
import { formatUndoFiles } from '#shared/diff/undo-text';
import { getCheckContext, type CheckContextDependencies } from '../checks/context.ts';
import type { CommandResult } from '../commands/run-command.ts';
import type { StoredTask } from '../database/task-repository.ts';
import { getErrorCause } from '../errors/cause.ts';
import { applyChanges, backUpChanges, revertChanges } from '../git/apply-changes.ts';
import { listChangedPaths } from '../git/check-output.ts';
import { diffCaptures } from '../git/diff.ts';
import { addRenames } from '../git/exact-changes.ts';
import type { FileChange } from '../git/file-versions.ts';
import { takeFingerprint } from '../git/fingerprint.ts';
import { MAX_DIFF_FILES } from '../git/limits.ts';
import { formatPathList } from '../git/paths.ts';
import { planChanges } from '../git/plan-changes.ts';
import { planSnapshotDifference } from '../git/snapshot.ts';
import { getBaselineCapture } from '../git/subtask-state.ts';
import {
  requireWritablePlan,
  type SubtaskMerge,
  type SubtaskWork,
  type SubtaskWorktree,
} from '../git/subtask-worktree.ts';
import type { Journal, ProjectContext } from '../git/user-git.ts';
import { toDisplayPath, type RawPath } from '../git/working-tree.ts';
import type { CaptureService } from '../rounds/capture-service.ts';
import { describeChanges, MAX_SUMMARY_FILES } from '../rounds/change-summary.ts';
import type { RoundRecord } from '../rounds/repository.ts';
import { INTEGRATED_SCOPE, saveDiff } from '../rounds/stored-diffs.ts';
import { UndoStore } from '../rounds/undo-store.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import { runSetupCommand, type SetupDependencies } from './setup.ts';
import { getParentLocation, takeParentSnapshot, withParentLock, withSubtaskWorktree } from './subtask-context.ts';

/** How often the check runs for one integration while files keep changing. */
const MAX_ATTEMPTS = 3;

const STOPPED_CAUSE = 'The integration was stopped.';

export interface IntegrationDependencies extends SetupDependencies, CheckContextDependencies {
  captures: CaptureService;
}

/** Saved before the first write to the parent. */
export interface IntegrationCheckpoint {
  changes: FileChange[];
}

export interface IntegrationRequest extends Journal<IntegrationCheckpoint> {
  parent: StoredTask;
  child: StoredTask;
  /** The approved round, as `subtask-N.round-M`. */
  round: string;
  project: ProjectContext;
  /** True once the integration is cancelled. It then starts no check and no write to the parent. */
  isStopped: () => boolean;
}

/** Only `integrated` has changed the parent. */
export type IntegrationResult =
  /** `isChecked` is true if the Project's check passed on exactly the parent's new tree. */
  | { outcome: 'integrated'; summary: string; isChecked: boolean }
  | { outcome: 'conflict'; files: string[] }
  | { outcome: 'checkFailed'; check: CommandResult }
  | { outcome: 'failed'; cause: string };

/** The attempt's check does not cover these edits, so nothing was written. */
interface OutdatedAttempt {
  outcome: 'outdated';
  directory: 'parent' | 'subtask';
  paths: RawPath[];
}

function describeOutdatedAttempt({ directory, paths }: OutdatedAttempt): string {
  const location = directory === 'parent' ? "the Task's working tree" : "the subtask's worktree";
  const files = formatPathList(paths.map(toDisplayPath));
  return `Files changed during each of ${MAX_ATTEMPTS} attempts, last in ${location}: ${files}. The subtask can be approved again once the edits have stopped. A file that a program keeps writing belongs in .gitignore.`;
}

/** Writes `merge` into the worktree of `child`, and runs the setup again if that changed a dependency manifest. */
export async function writeMergedTree(
  dependencies: SetupDependencies,
  child: StoredTask,
  worktree: SubtaskWorktree,
  { work, merge }: { work: SubtaskWork; merge: SubtaskMerge },
): Promise<void> {
  const needsSetup = await worktree.writeMerge(work, merge);
  const { setup } = dependencies.projects.get(child.projectId);
  if (needsSetup && setup !== null && (await runSetupCommand(dependencies, child, setup)).outcome === 'passed')
    await worktree.clearSetupNeed();
  await worktree.finishMerge();
  dependencies.notifyFilesChanged(child.id);
}

class Integration {
  readonly #dependencies: IntegrationDependencies;
  readonly #request: IntegrationRequest;
  readonly #parentPaths;
  readonly #undoStore;

  constructor(dependencies: IntegrationDependencies, request: IntegrationRequest) {
    this.#dependencies = dependencies;
    this.#request = request;
    this.#parentPaths = getTaskPaths(dependencies.dataDirectory, request.parent);
    this.#undoStore = new UndoStore(this.#parentPaths);
  }

  async run(): Promise<IntegrationResult> {
    const { dataDirectory, captures } = this.#dependencies;
    const { parent, child, project, checkpoint } = this.#request;
    if (checkpoint) return withParentLock(this.#parentPaths, () => this.#resumeWrite(checkpoint));

    // Waits for the release of each Task's last capture, which would count the merge as a later edit.
    for (const task of [parent, child])
      if (task.derived.round) await captures.getArtifacts(getTaskPaths(dataDirectory, task), task.derived.round.id);
    return withSubtaskWorktree(dataDirectory, project, child, async (worktree) => {
      for (let attempt = 1; ; attempt++) {
        const result = await this.#runAttempt(worktree);
        if (result.outcome !== 'outdated') return result;
        if (attempt === MAX_ATTEMPTS) return { outcome: 'failed', cause: describeOutdatedAttempt(result) };
      }
    });
  }

  async #runAttempt(worktree: SubtaskWorktree): Promise<IntegrationResult | OutdatedAttempt> {
    const { parent, project } = this.#request;
    const work = await worktree.readWork();
    const snapshot = await withParentLock(this.#parentPaths, () =>
      takeParentSnapshot(project, this.#parentPaths, work.state.parent),
    );
    const unsupportedPaths = await worktree.listUnsupportedPaths(work, snapshot.trees);
    if (unsupportedPaths.length > 0) {
      const paths = formatPathList(unsupportedPaths.map(toDisplayPath));
      const kinds =
        "a copy of an ignored or encrypted file, an unreadable or oversized file, or a repository's commits";
      return { outcome: 'failed', cause: `Tandem can't integrate ${paths}: it does not carry ${kinds}.` };
    }
    const merge = await worktree.mergeWork(work, snapshot.trees);
    if (merge.conflicts.length > 0)
      return { outcome: 'conflict', files: merge.conflicts.slice(0, MAX_DIFF_FILES).map(toDisplayPath) };

    const { store } = getParentLocation(project, this.#parentPaths);
    const diff = await diffCaptures(store, getBaselineCapture(work.state), work.snapshot.capture);
    const check = await this.#runCheck(worktree, work, merge);
    if (check && check.outcome !== 'passed') return check;
    if (this.#request.isStopped()) return { outcome: 'failed', cause: STOPPED_CAUSE };

    return withParentLock(this.#parentPaths, async () => {
      const isChecked = check !== null;
      const current = isChecked ? await takeParentSnapshot(project, this.#parentPaths, merge.parent) : snapshot;
      const paths = [...(await listChangedPaths(store, merge.parent, current.trees))];
      if (paths.length > 0) return { outcome: 'outdated', directory: 'parent', paths };

      const changes = await this.#writeParent(merge, diff, current.capture.uncommittedPaths);
      if (!Array.isArray(changes)) return changes;
      const checkedTree = isChecked ? await takeFingerprint(parent.metadata.cwd).catch(() => null) : null;
      return this.#recordIntegration(changes, checkedTree, isChecked);
    });
  }

  /** Null if the Project has no check. */
  async #runCheck(
    worktree: SubtaskWorktree,
    work: SubtaskWork,
    merge: SubtaskMerge,
  ): Promise<{ outcome: 'passed' } | IntegrationResult | OutdatedAttempt | null> {
    const { projects, artifacts, commands, notifyFilesChanged } = this.#dependencies;
    const { parent, child, round } = this.#request;
    const { check } = projects.get(parent.projectId);
    artifacts.update(parent.id, round, { check: null });
    if (!check) return null;

    await writeMergedTree(this.#dependencies, child, worktree, { work, merge });
    const listEdits = await worktree.beginMergeCheck(merge);
    if (this.#request.isStopped()) return { outcome: 'failed', cause: STOPPED_CAUSE };
    const run = await commands.run({
      ...check,
      task: parent.id,
      name: round,
      getExecutionContext: () => getCheckContext(this.#dependencies, child, check),
      saveRun(savedRun) {
        artifacts.update(parent.id, round, { check: savedRun });
        notifyFilesChanged(parent.id);
      },
    });
    if (run.outcome === 'notRun') return { outcome: 'failed', cause: `The check did not run. ${run.output}`.trim() };
    if (run.outcome !== 'passed') return { outcome: 'checkFailed', check: run };
    const paths = await listEdits();
    return paths.length > 0 ? { outcome: 'outdated', directory: 'subtask', paths } : { outcome: 'passed' };
  }

  /** Returns the changes that it wrote. It writes none if one of their files was edited since the last snapshot. */
  #writeParent(merge: SubtaskMerge, diff: Diff, uncommitted: string[]): Promise<FileChange[] | OutdatedAttempt> {
    const { project, child, round, saveCheckpoint } = this.#request;
    const location = getParentLocation(project, this.#parentPaths);
    const { contents } = this.#undoStore;
    return this.#undoStore.withLock(async () => {
      const plan = await planSnapshotDifference(location, contents, merge.parent, merge.trees);
      if (plan.merged.length > 0) return { outcome: 'outdated', directory: 'parent', paths: plan.merged };
      requireWritablePlan(plan, location.root);
      const changes = addRenames(plan.changes, diff);
      const changedPaths = new Set(changes.map(({ path }) => path));
      const uncommittedPaths = uncommitted.filter((path) => changedPaths.has(path));

      await backUpChanges(location.root, contents, changes);
      await this.#undoStore.saveRecord(round, 'round', { changes, unstored: [], uncommittedPaths });
      await saveDiff(this.#parentPaths, { round, part: 'round' }, diff);
      await saveDiff(getTaskPaths(this.#dependencies.dataDirectory, child), INTEGRATED_SCOPE, diff);
      saveCheckpoint({ changes });
      await applyChanges(location.root, contents, changes);
      return changes;
    });
  }

  /** Completes the write that a crash interrupted. An edit that was made since is merged, unless it conflicts. */
  async #resumeWrite({ changes }: IntegrationCheckpoint): Promise<IntegrationResult> {
    const { parent, round } = this.#request;
    const { capture, checkedTree } = this.#dependencies.artifacts.get(parent.id, round);
    if (capture === 'none') {
      const root = this.#parentPaths.cwd;
      const { contents } = this.#undoStore;
      await this.#undoStore.withLock(async () => {
        try {
          const plan = await planChanges(root, contents, changes);
          requireWritablePlan(plan, root);
          await applyChanges(root, contents, plan.changes);
        } catch (error) {
          await revertChanges(root, contents, changes);
          throw error;
        }
      });
    }
    return this.#recordIntegration(changes, checkedTree, Boolean(checkedTree));
  }

  #recordIntegration(
    changes: FileChange[],
    checkedTree: RoundRecord['checkedTree'],
    isChecked: boolean,
  ): IntegrationResult {
    const { parent, round } = this.#request;
    const now = Date.now();
    this.#dependencies.artifacts.update(parent.id, round, {
      capture: 'complete',
      startedAt: now,
      endedAt: now,
      checkedTree,
    });
    const summary = formatUndoFiles(describeChanges(round, { changes, merged: [] }), MAX_SUMMARY_FILES);
    return { outcome: 'integrated', summary, isChecked };
  }
}

/** The caller holds the lock of the parent's directory, and calls it again after a crash. It never rejects. */
export async function integrateSubtask(
  dependencies: IntegrationDependencies,
  request: IntegrationRequest,
): Promise<IntegrationResult> {
  try {
    return await new Integration(dependencies, request).run();
  } catch (error) {
    return { outcome: 'failed', cause: getErrorCause(error) };
  }
}
