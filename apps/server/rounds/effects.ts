/** The effects that capture a round's working tree. */
import { setTimeout as sleep } from 'node:timers/promises';
import { CAPTURE_TIMEOUT_MS } from '#machines/vocabulary';
import { waitForDirectoryLock } from '../git/directory-lock.ts';
import type { ProjectService } from '../projects/service.ts';
import type { EffectHandlers } from '../runtime/effects.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import type { CaptureService } from './capture-service.ts';

/** How long a start capture waits for a Commit or a Merge. It leaves part of `CAPTURE_TIMEOUT_MS` to capture. */
const DIRECTORY_LOCK_TIMEOUT_MS = 45_000;

const createTimeoutError = () => new Error(`The capture timed out after ${CAPTURE_TIMEOUT_MS / 1000} s.`);

export interface CaptureEffectDependencies {
  dataDirectory: string;
  projects: ProjectService;
  captures: CaptureService;
  notifyFilesChanged: (task: string) => void;
}

export function createCaptureEffects(dependencies: CaptureEffectDependencies) {
  const { dataDirectory, projects, captures, notifyFilesChanged } = dependencies;

  return {
    async captureStart({ task, effect: { round, delivery }, commitResult }) {
      await Promise.race([
        waitForDirectoryLock(task.metadata.cwd),
        sleep(DIRECTORY_LOCK_TIMEOUT_MS, null, { ref: false }),
      ]);
      await captures.captureStart(getTaskPaths(dataDirectory, task), round, delivery);
      await commitResult({ type: 'delivery.captured', delivery });
      notifyFilesChanged(task.id);
    },

    async captureEnd({ task, effect: { round, check: isDone, laterEdits }, commitResult }) {
      await captures.captureEnd(getTaskPaths(dataDirectory, task), round, laterEdits);
      const check = isDone ? projects.get(task.projectId).check : null;
      await commitResult({ type: 'round.captured', round, checkSeconds: check?.timeoutSeconds ?? null });
      notifyFilesChanged(task.id);
    },

    async abortCapture({ task, effect: { round, delivery } }) {
      const error = createTimeoutError();
      captures.abortPending(task.id, error);
      if (delivery) await captures.failStart(getTaskPaths(dataDirectory, task), round, delivery, error);
      notifyFilesChanged(task.id);
    },

    async releaseCapture({ task, effect }) {
      // No state waits for a release, so no chart has a timer for it.
      using _timer = setTimeout(() => captures.abortPending(task.id, createTimeoutError()), CAPTURE_TIMEOUT_MS).unref();
      await captures.releaseCapture(getTaskPaths(dataDirectory, task), effect.round);
      notifyFilesChanged(task.id);
    },
  } satisfies Partial<EffectHandlers>;
}
