/** Keeps each Task's `diffSize`, so that a list of Tasks needs no Git process. */
import { isDeepStrictEqual } from 'node:util';
import { selectStopTime } from '#machines/selectors/phase';
import type { DiffSize } from '#protocol/task';
import { sumLineCounts } from '#shared/diff/patch';
import { withMutex } from '#shared/node/mutex';
import type { StoredTask } from '../database/task-repository.ts';
import { readSections, type SectionDependencies } from '../diffs/sections.ts';
import { definePlugin } from '../http/plugin.ts';
import type { Runtime } from '../runtime/runtime.ts';

/** Keeps a measurement's Git processes from competing with the notice or the instruction that follows its cause. */
const MEASUREMENT_DELAY_MS = 1000;

type Dependencies = SectionDependencies & { runtime: Runtime };

/** True if a round's capture or a Git action has just ended, or the agents have just stopped. */
function mayHaveChangedFiles(before: StoredTask, after: StoredTask): boolean {
  const stopTime = selectStopTime(after.system);
  return Boolean(
    (before.derived.round?.isCollectingArtifacts && !after.derived.round?.isCollectingArtifacts) ||
    (before.derived.gitAction && !after.derived.gitAction) ||
    (stopTime !== null && stopTime !== selectStopTime(before.system)),
  );
}

/** A subtask's worktree can be removed during its measurement. Its rounds' diffs are then measured instead. */
const hasLostUnmeasuredWorktree = (before: StoredTask, { metadata }: StoredTask) =>
  before.metadata.worktree !== null && metadata.worktree === null && !metadata.diffSize;

/** The size of what the `changes` tool returns for the scope `task`. Null if no file has changed. */
async function measureDiff(dependencies: Dependencies, task: StoredTask): Promise<DiffSize | null> {
  const diffs = (await readSections(dependencies, task, undefined)).sections.map(({ diff }) => diff);
  const files = diffs.flatMap((diff) => diff.files);
  const unlistedCount = diffs.reduce((sum, diff) => sum + diff.total - diff.files.length, 0);
  const fileCount = new Set(files.map(({ path }) => path)).size + unlistedCount;
  return fileCount > 0 ? { fileCount, ...sumLineCounts(files) } : null;
}

export function createDiffSizesPlugin(dependencies: Dependencies) {
  const { runtime } = dependencies;
  const scheduledIds = new Set<string>();

  async function updateDiffSize(id: string): Promise<void> {
    scheduledIds.delete(id);
    const task = runtime.get(id);
    // Its end schedules another measurement.
    if (task.derived.gitAction) return;
    const diffSize = await measureDiff(dependencies, task);
    if (!isDeepStrictEqual(diffSize, task.metadata.diffSize ?? null))
      await runtime.recordEvent(id, { metadata: { diffSize } });
  }

  /** Measures one Task at a time. On an error, such as a removed worktree, the last size stays. */
  function scheduleMeasurement(id: string): void {
    if (scheduledIds.has(id)) return;
    scheduledIds.add(id);
    const measure = () => void withMutex('diff-size', () => updateDiffSize(id)).catch(() => {});
    setTimeout(measure, MEASUREMENT_DELAY_MS).unref();
  }

  return definePlugin({
    start() {
      runtime.on('change', ({ before, task, deleted }) => {
        if (deleted || before.position === 0) return;
        if (mayHaveChangedFiles(before, task) || hasLostUnmeasuredWorktree(before, task)) scheduleMeasurement(task.id);
      });
      for (const { id, derived, metadata } of runtime.active)
        if (derived.round && !metadata.diffSize) scheduleMeasurement(id);
    },
  });
}
