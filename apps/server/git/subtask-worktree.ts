/**
 * Moves work between a parent's snapshots and a subtask's worktree. Only files are written: the worktree's branch and
 * index stay at the commit that was the parent's HEAD, so no uncommitted content enters the user's repository.
 */
import { readFile, rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { AppError } from '#protocol/errors';
import { applyChanges, backUpChanges } from './apply-changes.ts';
import type { Capture } from './capture.ts';
import { copySnapshotEntries, endRoundCheck, listChangedPaths, readChangeTimes } from './check-output.ts';
import { ContentStore } from './content-store.ts';
import { createIgnoredPredicate } from './ignored-paths.ts';
import { formatPathList } from './paths.ts';
import type { ChangePlan } from './plan-changes.ts';
import {
  getRepositoryRoot,
  listSnapshotChanges,
  planSnapshotDifference,
  takeSnapshot,
  type Snapshot,
  type SnapshotLocation,
  type Trees,
} from './snapshot.ts';
import { readSubtaskState, saveSubtaskState, type SubtaskPaths, type SubtaskState } from './subtask-state.ts';
import { GITLINK_MODE } from './tree-changes.ts';
import { mergePreferringOurs, mergeTrees, SUBTASK_MARKER_PATTERN } from './tree-merge.ts';
import { resolveRawPath, toDisplayPath, type RawPath } from './working-tree.ts';

/** The manifests and lockfiles of common package managers, by file name. */
const MANIFEST_PATTERN =
  /^(package(-lock)?\.json|pnpm-.*\.yaml|.*\.lockb?|requirements.*\.txt|(pyproject|Cargo)\.toml|(Gem|Pip|Pod)file|go\.(mod|sum)|composer\.json|pom\.xml|build\.gradle(\.kts)?|mix\.exs|environment\.ya?ml|.*\.csproj)$/;

export interface SubtaskWork {
  state: SubtaskState;
  snapshot: Snapshot;
  /** `state.parent` with the subtask's work. */
  trees: Trees;
}

export interface SubtaskMerge {
  parent: Trees;
  /** `parent` with the subtask's work, and with conflict markers. */
  trees: Trees;
  conflicts: RawPath[];
}

export function requireWritablePlan({ conflicts, missing }: ChangePlan, root: string): void {
  const formatPaths = (paths: RawPath[]) => formatPathList(paths.map(toDisplayPath));
  if (conflicts.length > 0)
    throw new AppError('FILES_NOT_WRITTEN', `The merge would overwrite ${formatPaths(conflicts)} in ${root}.`);
  if (missing.length > 0)
    throw new AppError('FILES_NOT_WRITTEN', `Tandem can't read ${formatPaths(missing)}, or it is too large.`);
}

/** The caller serializes the calls for one subtask. */
export class SubtaskWorktree {
  readonly #location: SnapshotLocation & SubtaskPaths;
  readonly #round: string;
  readonly #lastCapture: Capture | undefined;

  /** `round` is the subtask's current round, and `lastCapture` the latest capture of its rounds. */
  constructor(location: SnapshotLocation & SubtaskPaths, round = '', lastCapture?: Capture) {
    this.#location = location;
    this.#round = round;
    this.#lastCapture = lastCapture;
  }

  /** Writes the files of `parent` into a new checkout, and saves the result as the baseline. */
  async initialize(parent: Trees, addIgnoredFiles: () => Promise<void>): Promise<void> {
    const { trees } = await takeSnapshot(this.#location, undefined);
    const contents = this.#getContentStore();
    const plan = await planSnapshotDifference(this.#location, contents, trees, parent);
    requireWritablePlan(plan, this.#location.root);
    await applyChanges(this.#location.root, contents, plan.changes);
    await rm(contents.directory, { recursive: true, force: true });
    await addIgnoredFiles();
    await this.#saveBaseline(parent, undefined);
  }

  /** Saves the whole worktree as the baseline. Does nothing once a round has begun. */
  async recordSetup(): Promise<void> {
    if (this.#lastCapture) return;
    const { parent, capture } = await readSubtaskState(this.#location);
    await this.#saveBaseline(parent, capture);
  }

  /** Completes an interrupted merge first, and adds the output of the round's check to the baseline. */
  async readWork(): Promise<SubtaskWork> {
    const state = await this.finishMerge();
    const snapshot = await this.#takeSnapshot(state);
    // A file that both the setup and the subtask changed, in the same lines, is the subtask's.
    const readTrees = () => this.#applyDifference(state.baseline, snapshot.trees, state.parent);
    // A later round can have edited the same paths.
    if (state.check?.round === this.#round) {
      if (state.check.start)
        state.check = await endRoundCheck(this.#location.store, state.check, state.parent, await readTrees());
      state.baseline = await copySnapshotEntries(this.#location, snapshot.trees, state.baseline, state.check.output);
      await saveSubtaskState(this.#location, state);
    }
    return { state, snapshot, trees: await readTrees() };
  }

  /** The next `readWork` presumes that the check of the current round wrote whatever has changed since this call. */
  async beginRoundCheck(): Promise<void> {
    const { state, trees: start } = await this.readWork();
    const check = { output: [], rewrittenWork: [], ...state.check, round: this.#round, start };
    await saveSubtaskState(this.#location, { ...state, check });
  }

  /**
   * Call it before the check of `merge`, and its result once that has passed. The result returns the paths that were
   * edited during this check or the round's, by something other than the check. They are now the subtask's work.
   */
  async beginMergeCheck(merge: SubtaskMerge): Promise<() => Promise<RawPath[]>> {
    const { root, store } = this.#location;
    const { check } = await readSubtaskState(this.#location);
    const { output = [], rewrittenWork = [] } = check ?? {};
    const timesBefore = await readChangeTimes(root, output);

    return async () => {
      const timesAfter = await readChangeTimes(root, output);
      const unwrittenPaths = new Set(output.filter((path) => timesAfter.get(path) === timesBefore.get(path)));
      const { state, trees } = await this.readWork();
      if (state.check && unwrittenPaths.size > 0) {
        state.baseline = await copySnapshotEntries(this.#location, state.parent, state.baseline, [...unwrittenPaths]);
        state.check.output = output.filter((path) => !unwrittenPaths.has(path));
        await saveSubtaskState(this.#location, state);
      }
      const changedPaths = await listChangedPaths(store, merge.trees, trees);
      return [...changedPaths.difference(new Set([...output, ...rewrittenWork])).union(unwrittenPaths)];
    };
  }

  /** The changed paths that can't be carried to `parent` as file contents. */
  async listUnsupportedPaths({ state, snapshot }: SubtaskWork, parent: Trees): Promise<RawPath[]> {
    const changes = await listSnapshotChanges(this.#location.store, state.baseline, snapshot.trees);
    const gitlinks = changes.filter(({ modes }) => modes.includes(GITLINK_MODE)).map(({ path }) => path);
    const unsharedSubmodules = Object.keys(snapshot.trees).filter((prefix) =>
      prefix in state.baseline
        ? !(prefix in parent && prefix in state.parent) && snapshot.trees[prefix] !== state.baseline[prefix]
        : snapshot.capture.uncommittedPaths.some((path) => path.startsWith(prefix)),
    );
    return [...listOmittedWork(state, snapshot), ...gitlinks, ...unsharedSubmodules];
  }

  /** `conflicts` includes the files that still have the markers of an earlier merge. */
  async mergeWork({ state, trees: work }: SubtaskWork, parent: Trees): Promise<SubtaskMerge> {
    const trees = { ...parent };
    let conflicts = await this.#filterMarkedPaths(state.conflicts);
    for (const [prefix, theirs] of Object.entries(parent)) {
      const [base, ours] = [state.parent[prefix], work[prefix]];
      if (!base || !ours) continue;
      const merge = await mergeTrees(this.#getMergeContext(prefix), { base, ours, theirs });
      trees[prefix] = merge.tree;
      conflicts = conflicts.concat(merge.conflicts.map((path) => prefix + path));
    }
    return { parent, trees, conflicts: [...new Set(conflicts)].sort() };
  }

  /**
   * Writes `merge` into the worktree, and keeps the setup's files. Nothing that changes from now until `finishMerge`
   * is the subtask's work. Returns whether the setup has to run again.
   */
  async writeMerge({ state, snapshot, trees: work }: SubtaskWork, merge: SubtaskMerge): Promise<boolean> {
    const target = await this.#applyDifference(work, merge.trees, snapshot.trees);
    const contents = this.#getContentStore();
    const plan = await planSnapshotDifference(this.#location, contents, snapshot.trees, target);
    requireWritablePlan(plan, this.#location.root);
    await backUpChanges(this.#location.root, contents, plan.changes);

    const { changes } = plan;
    const needsSetup = state.needsSetup || changes.some(({ path }) => MANIFEST_PATTERN.test(posix.basename(path)));
    const nextState = {
      ...state,
      parent: merge.parent,
      baseline: await this.#applyDifference(merge.trees, merge.parent, target),
      conflicts: merge.conflicts,
      needsSetup,
      merge: { round: this.#round, trees: merge.trees, write: { changes, previous: state } },
    };
    await saveSubtaskState(this.#location, nextState);
    await this.#completeWrite(nextState);
    return needsSetup;
  }

  async clearSetupNeed(): Promise<void> {
    await saveSubtaskState(this.#location, { ...(await readSubtaskState(this.#location)), needsSetup: false });
  }

  /** Adds to the baseline whatever has changed since `writeMerge`. Does nothing if no merge is open. */
  async finishMerge(): Promise<SubtaskState> {
    const { merge, ...state } = await this.#completeWrite(await readSubtaskState(this.#location));
    if (!merge) return state;
    // The edits of a later round are the subtask's work.
    if (merge.round === this.#round) {
      const snapshot = await this.#takeSnapshot(state);
      const omittedWork = new Set(listOmittedWork(state, snapshot));
      state.baseline = await this.#applyDifference(merge.trees, state.parent, snapshot.trees);
      const workPaths = await listChangedPaths(this.#location.store, state.baseline, snapshot.trees);
      // An omitted file keeps its entry, and thereby its protection. Without a `fingerprint` it counts as added.
      const fileStats = snapshot.capture.fileStats
        .filter(({ path }) => !workPaths.has(path))
        .map((file) => (omittedWork.has(file.path) ? { ...file, fingerprint: null } : file));
      state.capture = { ...snapshot.capture, fileStats };
      state.omitted = snapshot.omitted.filter((path) => !omittedWork.has(path));
    }
    await saveSubtaskState(this.#location, state);
    return state;
  }

  async #completeWrite(state: SubtaskState): Promise<SubtaskState> {
    if (!state.merge?.write) return state;
    const { write, ...merge } = state.merge;
    const contents = this.#getContentStore();
    try {
      await applyChanges(this.#location.root, contents, write.changes);
    } catch (error) {
      await saveSubtaskState(this.#location, write.previous);
      throw error;
    }
    await saveSubtaskState(this.#location, { ...state, merge });
    await rm(contents.directory, { recursive: true, force: true });
    return { ...state, merge };
  }

  async #saveBaseline(parent: Trees, previous: Capture | undefined): Promise<void> {
    const { trees: baseline, capture, omitted } = await takeSnapshot(this.#location, previous, parent);
    await saveSubtaskState(this.#location, { parent, baseline, capture, omitted, conflicts: [], needsSetup: false });
  }

  #takeSnapshot({ capture, baseline }: SubtaskState): Promise<Snapshot> {
    return takeSnapshot(this.#location, this.#lastCapture ?? capture, baseline);
  }

  /** Applies the difference from `from` to `to` to `target`. A conflicting path takes its entry from `to`. */
  async #applyDifference(from: Trees, to: Trees, target: Trees): Promise<Trees> {
    const result = { ...target };
    for (const [prefix, theirs] of Object.entries(target)) {
      const [base, ours] = [from[prefix], to[prefix]];
      if (base && ours)
        result[prefix] = await mergePreferringOurs(this.#getMergeContext(prefix), { base, ours, theirs });
    }
    return result;
  }

  async #filterMarkedPaths(paths: RawPath[]): Promise<RawPath[]> {
    const markedPaths: RawPath[] = [];
    for (const path of paths) {
      const content = await readFile(resolveRawPath(this.#location.root, path), 'latin1').catch(() => '');
      if (SUBTASK_MARKER_PATTERN.test(content)) markedPaths.push(path);
    }
    return markedPaths;
  }

  #getMergeContext(prefix: RawPath) {
    return { store: this.#location.store, root: getRepositoryRoot(this.#location.root, prefix) };
  }

  #getContentStore(): ContentStore {
    return new ContentStore(join(this.#location.directory, 'contents'));
  }
}

/** The omitted paths that the subtask created. A file that it only stopped ignoring, such as `.env`, is not its work. */
function listOmittedWork({ omitted, capture }: SubtaskState, snapshot: Snapshot): RawPath[] {
  const knownPaths = new Set(omitted);
  const wasIgnored = createIgnoredPredicate(capture);
  return snapshot.omitted.filter((path) => !knownPaths.has(path) && !wasIgnored(path));
}
