import { AppError } from '#protocol/errors';
import { Task } from '#protocol/task';
import { withProgress } from './output.ts';
import { formatUnreachable } from './phase-text.ts';
import { watchTask } from './watch-task.ts';

/** `WORKING` is the round's status, and not the phase of that name. */
const awaitablePhases: string[] = ['FINISHED', 'WAITING', 'BLOCKED', 'LIMITED'];

const awaitableStates = [
  ...new Set([
    ...awaitablePhases,
    ...Task.shape.state.options,
    ...Task.shape.round.unwrap().shape.status.options,
    'BOUND',
  ]),
];

const hasReached = (task: Task, expectedState: string) =>
  !task.unreachable &&
  (awaitablePhases.includes(expectedState)
    ? task.phase.toUpperCase() === expectedState
    : [task.state, task.round?.status, task.conversation.state.toUpperCase()].includes(expectedState));

/** Waits until the Task's phase, state, round status or Conversation state matches `rawState`. */
export async function waitForTask(rawId: string, rawState: string, timeoutSeconds: number | undefined): Promise<Task> {
  const expectedState = rawState
    .trim()
    .toUpperCase()
    .replace(/[\s-]+/g, '_');
  if (!awaitableStates.includes(expectedState))
    throw new AppError('INVALID_INPUT', `--for: "${rawState}" is none of ${awaitableStates.join(', ')}.`);

  const task = await withProgress(`Waiting for ${expectedState}.`, (update) =>
    watchTask(rawId, {
      timeoutSeconds,
      isDone(latest) {
        update(`Waiting for ${expectedState}. ${formatUnreachable(latest) || latest.why.reason}`);
        return hasReached(latest, expectedState);
      },
    }),
  );
  if (hasReached(task, expectedState)) return task;
  throw new AppError(
    'WAIT_TIMEOUT',
    `Timed out after ${timeoutSeconds} s waiting for Task ${task.id} to reach ${expectedState}; its state is ${task.state}. ${formatUnreachable(task) || task.why.reason}`,
  );
}
