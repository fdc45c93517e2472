/** `reopenOnStart`: does what a user would after a reboot, with the same commands and preconditions. */
import { isDown, isOpen } from '#machines/selectors/derived-state';
import { listAwaitingSubtasks } from '#machines/selectors/subtasks';
import { AppError } from '#protocol/errors';
import type { Slot, Task } from '#protocol/task';
import type { FastifyBaseLogger } from 'fastify';
import type { StoredTask } from '../database/task-repository.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { TaskViews } from '../views/task-views.ts';
import type { RecoveryService } from './recovery.ts';

/** The signals of a shutdown, which a CLI may report as the exit code 128 + N. */
const SHUTDOWN_SIGNALS = { SIGHUP: 1, SIGKILL: 9, SIGTERM: 15 };

interface Dependencies {
  runtime: Runtime;
  recovery: RecoveryService;
  views: TaskViews;
  logger: FastifyBaseLogger;
}

/** A Session that was lost with its host has neither an exit code nor a signal. */
function hasShutdownExit({ state, exit }: Slot): boolean {
  if (state !== 'EXITED') return false;
  if (exit?.signal) return exit.signal in SHUTDOWN_SIGNALS;
  return typeof exit?.code !== 'number' || Object.values(SHUTDOWN_SIGNALS).includes(exit.code - 128);
}

/** A planner that the user quit or that crashed is not started again. A subtask follows its parent. */
const wasEndedByReboot = ({ parentId, recovery, slots: { planner, executor } }: Task) =>
  !parentId &&
  recovery === 'reopen' &&
  planner !== undefined &&
  hasShutdownExit(planner) &&
  (executor?.state === 'EXITED' || executor?.state === 'FAILED');

const hasLaunched = ({ derived }: StoredTask) =>
  !isOpen(derived) || Object.values(derived.slots).every(({ state }) => state !== 'LAUNCHING');

/** A failed round needs no verdict, so a planner that had stopped after it has handled it. */
const hasHandledFailure = ({ derived }: StoredTask, { stoppedAt }: Task) =>
  derived.round?.status === 'FAILED' && stoppedAt !== null && listAwaitingSubtasks(derived).length === 0;

/** Waits for the round's diff and check, which the planner reads. The notice and the flag's removal are one commit. */
async function notifyPlanner(runtime: Runtime, id: string): Promise<void> {
  const { derived } = await runtime.waitUntil(id, (task) => !task.derived.round?.isCollectingArtifacts);
  const metadata = { isRebootNoticeDue: undefined };
  try {
    if (!isDown(derived.slots.planner)) await runtime.executeCommand(id, { event: { type: 'tell' }, metadata });
  } finally {
    if (runtime.find(id)?.metadata.isRebootNoticeDue) await runtime.recordEvent(id, { metadata });
  }
}

/**
 * Resolves once the agents of every Task that it reopens have launched. It also tells the planners that an earlier
 * server reopened and did not tell.
 */
export async function reopenAfterReboot({ runtime, recovery, views, logger }: Dependencies): Promise<void> {
  async function resumeTask(storedTask: StoredTask): Promise<void> {
    const { id, metadata } = storedTask;
    function logFailure(error: unknown): void {
      if (!(error instanceof AppError)) logger.error({ err: error });
      else if (error.code !== 'NOTHING_TO_TELL') logger.warn(`reopenOnStart failed for Task ${id} (${error.code}).`);
    }
    try {
      const task = views.get(storedTask);
      if (wasEndedByReboot(task))
        await recovery.reopen(id, undefined, undefined, { isRebootNoticeDue: !hasHandledFailure(storedTask, task) });
      else if (!metadata.isRebootNoticeDue) return;
      const launchedTask = await runtime.waitUntil(id, hasLaunched);
      if (launchedTask.metadata.isRebootNoticeDue) notifyPlanner(runtime, id).catch(logFailure);
    } catch (error) {
      logFailure(error);
    }
  }

  await Promise.all(runtime.active.map(resumeTask));
}
