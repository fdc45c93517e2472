import type { TaskEvent } from '#machines/events';
import type { Effect } from '#machines/outputs';
import type { Job, OutboxRepository } from '../database/outbox-repository.ts';
import type { StoredTask, TaskMetadata } from '../database/task-repository.ts';
import type { Text } from '../database/text-repository.ts';
import type { Submission } from './apply.ts';
import type { Runtime } from './runtime.ts';

export interface EffectCall<Type extends Effect['type']> {
  task: StoredTask;
  effect: Extract<Effect, { type: Type }>;
  /** True if a previous server process committed this effect, and may have started it. */
  resumed: boolean;
  /** Commits the effect's result `event`, and deletes the outbox job in the same transaction. */
  commitResult: (event: TaskEvent, text?: Text, metadata?: Partial<TaskMetadata>) => Promise<void>;
  /** Commits `submission` to the Task `taskId`, and deletes the outbox job in the same transaction. */
  commitToTask: (taskId: string, submission: Submission) => Promise<void>;
}

export type EffectHandlers = { [Type in Effect['type']]: (call: EffectCall<Type>) => Promise<void> };

/**
 * Runs the jobs in `outbox` and every effect committed later, each after `reconciled` resolves. Must be called before
 * this server's first commit, so that only a previous server's jobs count as resumed. Resolves when the resumed
 * `launch` effects have completed.
 */
export function runEffects(
  runtime: Runtime,
  outbox: OutboxRepository,
  handlers: EffectHandlers,
  reconciled: Promise<unknown>,
): Promise<unknown> {
  async function runJob({ id, task, effect }: Job, resumed: boolean): Promise<void> {
    // This await also lets the rest of the committed batch update memory, so no handler reads a stale Task.
    await reconciled;
    let isCompleted = false;
    const completeJob = async (event?: TaskEvent, text?: Text, metadata?: Partial<TaskMetadata>) => {
      isCompleted = true;
      await runtime.recordEvent(task, { event, text, metadata, completedJobId: id });
    };
    const commitToTask = async (taskId: string, submission: Submission) => {
      isCompleted = (await runtime.recordEvent(taskId, { ...submission, completedJobId: id })) !== undefined;
    };

    try {
      const handler = handlers[effect.type] as (call: EffectCall<Effect['type']>) => Promise<void>;
      await handler({ task: runtime.get(task), effect, resumed, commitResult: completeJob, commitToTask });
    } catch (error) {
      // The requesting chart has a timeout for a missing result.
      runtime.emit('unexpectedError', error);
    }
    if (!isCompleted) await completeJob();
  }

  runtime.on('change', ({ jobs }) => {
    for (const job of jobs) void runJob(job, false);
  });

  const resumedJobs = runtime.active.flatMap(({ id }) => outbox.list(id));
  const running = resumedJobs.map((job) => ({ job, done: runJob(job, true) }));
  return Promise.all(running.filter(({ job }) => job.effect.type === 'launch').map(({ done }) => done));
}
