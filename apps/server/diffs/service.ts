import { AppError } from '#protocol/errors';
import type { Diff, DiffListing, DiffScope, RoundEvidence } from '#protocol/review';
import type { StoredTask } from '../database/task-repository.ts';
import { diffSinceCapture, diffWorkingTree } from '../git/changes.ts';
import { getBaselineCapture, readSubtaskState } from '../git/subtask-state.ts';
import type { CaptureService } from '../rounds/capture-service.ts';
import type { RoundService } from '../rounds/service.ts';
import { INTEGRATED_SCOPE, readDiff as readStoredDiff } from '../rounds/stored-diffs.ts';
import { getTaskPaths, type TaskPaths } from '../storage/task-paths.ts';
import type { WatchService } from './watch-service.ts';

/** The total length of the patches inlined in a listing: about 20,000 lines, which the page renders without delay. */
const MAX_INLINED_PATCH_LENGTH = 2 ** 20;

const missingDiffReasons: Partial<Record<RoundEvidence['capture'], string>> = {
  none: 'its instruction was not delivered.',
  expired: 'it was deleted to make room for newer ones.',
};

interface Dependencies {
  dataDirectory: string;
  rounds: RoundService;
  captures: CaptureService;
  watchers: WatchService;
}

/** A subtask's diff leaves out what it got from its parent and from the setup. */
async function readWholeDiff({ derived }: StoredTask, paths: TaskPaths): Promise<Diff> {
  const { subtask } = paths;
  if (!subtask) return diffWorkingTree(paths.cwd, paths.createTempPath(), paths.base);
  const integratedDiff = derived.worktreeRemoved && (await readStoredDiff(paths, INTEGRATED_SCOPE).catch(() => null));
  if (integratedDiff) return integratedDiff;
  const { cwd } = paths;
  const baseline = getBaselineCapture(await readSubtaskState(subtask));
  return diffSinceCapture(cwd, paths.createTempPath(), subtask.store, baseline);
}

/** Reads the diff of a Task's working tree, or of one of its rounds. */
export class DiffService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async getDiff(task: StoredTask, scope: DiffScope): Promise<Diff> {
    const { dataDirectory, rounds, captures } = this.#dependencies;
    const taskPaths = getTaskPaths(dataDirectory, task);
    if (scope.round === undefined) return readWholeDiff(task, taskPaths);

    const { id } = rounds.resolve(task, scope.round);
    const diff = await captures.getDiff(taskPaths, id, scope.part);
    if (diff) return diff;
    const { capture, failure } = await rounds.getArtifacts(task, id);
    throw new AppError('DIFF_UNAVAILABLE', `${id} has no diff: ${missingDiffReasons[capture] ?? failure}`);
  }

  /** Returns the diff with only the shortest patches inlined. If it can still change, subscribes to its next change. */
  async getListing(task: StoredTask, scope: DiffScope): Promise<DiffListing> {
    const { dataDirectory, rounds, captures, watchers } = this.#dependencies;
    const taskPaths = getTaskPaths(dataDirectory, task);
    const readDiff = () => this.getDiff(task, scope);
    const isLive =
      scope.round === undefined
        ? !task.derived.worktreeRemoved
        : captures.isLive(taskPaths, rounds.resolve(task, scope.round).id, scope.part);
    const { files, ...summary } = await (isLive ? watchers.readAndWatch(taskPaths, readDiff) : readDiff());

    let remainingLength = MAX_INLINED_PATCH_LENGTH;
    const fittingFiles = files
      .toSorted((a, b) => a.patch.length - b.patch.length)
      .filter(({ patch }) => (remainingLength -= patch.length) >= 0);
    const inlinedFiles = new Set(fittingFiles);
    return {
      files: files.map((file) => ({
        ...file,
        patch: inlinedFiles.has(file) ? file.patch : null,
        patchBase64: undefined,
      })),
      ...summary,
    };
  }
}
