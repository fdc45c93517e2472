/** Decides what a change of a Task notifies the user of. `notifyCommand` and the page word it separately. */
import type { BlockerView, Task } from '#protocol/task';

export type TaskNotification = { type: 'blocker'; blocker: BlockerView } | { type: 'waiting' | 'finished' };

const isSameBlocker = (one: BlockerView, other: BlockerView) =>
  one.code === other.code && one.slot === other.slot && one.subtask === other.subtask;

/**
 * Each is in one change only, so that none is repeated after a restart or a reconnection. A round's end has none: the
 * planner either goes on, or stops, which has one. A subtask has none: its parent gets a blocker.
 */
export function listNotifications(
  before: Pick<Task, 'phase' | 'stoppedAt' | 'concerns'>,
  task: Task,
): TaskNotification[] {
  const { phase, stoppedAt, parentId } = task;
  if (parentId) return [];
  if ((phase === 'waiting' || phase === 'finished') && stoppedAt !== null && stoppedAt !== before.stoppedAt)
    return [{ type: phase }];

  const isKnown = (blocker: BlockerView) => before.concerns.some((previous) => isSameBlocker(previous, blocker));
  const userBlockers = task.concerns.filter(({ needsUser }) => needsUser);
  // One cause can add several blockers to an agent: a usage limit and its menu, or a dialog and a message behind it.
  const notifiedSlots = new Set(userBlockers.filter(isKnown).flatMap(({ slot }) => slot ?? []));
  const blockers = userBlockers.filter(
    (blocker) => !isKnown(blocker) && (blocker.slot === null || !notifiedSlots.has(blocker.slot)),
  );
  // A pause needs the user only once it holds up the work.
  if (phase === 'blocked' && before.phase !== 'blocked' && !task.needsUser) blockers.push(task.why);

  return blockers.map((blocker) => ({ type: 'blocker', blocker }));
}

/** Every cause that holds for `task` now. */
export const listCurrentNotifications = (task: Task): TaskNotification[] =>
  listNotifications({ phase: 'working', stoppedAt: null, concerns: [] }, task);

/** Whether the cause of `notification` still holds for `task`. */
export const isNotificationCurrent = (notification: TaskNotification, task: Task): boolean =>
  notification.type === 'blocker'
    ? task.concerns.some((blocker) => isSameBlocker(blocker, notification.blocker))
    : task.phase === notification.type;
