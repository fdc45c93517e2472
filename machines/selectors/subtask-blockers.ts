/** Selects the blockers that a parent has because of its subtasks. */
import { getSingletonActor, isInState, type System } from '../engine/system.ts';
import { isPlannerFree } from './activity.ts';
import type { Blocker } from './blockers.ts';
import type { DerivedState } from './derived-state.ts';
import { listAwaitingSubtasks, listBusySubtasks, needsUser } from './subtasks.ts';

export function selectSubtaskBlockers(system: System, derived: DerivedState): Blocker[] {
  const task = getSingletonActor(system, 'task');
  const blockers = [
    ...derived.subtasks
      .filter(needsUser)
      .map(({ name, updatedAt }): Blocker => ({ code: 'subtaskNeedsUser', since: updatedAt, subtask: name })),
    ...listBusySubtasks(derived)
      .filter(({ child }) => child?.phase === 'limited')
      .map(({ name, updatedAt, child }): Blocker => {
        return { code: 'subtaskLimited', since: updatedAt, subtask: name, until: child?.resetsAt ?? undefined };
      }),
  ];

  const isFlagged = isInState(task, 'subtaskNotice.unattended.flagged') || derived.progress === 'stopped';
  const unreviewed = listAwaitingSubtasks(derived).find(
    ({ outcome }) => isFlagged || outcome?.subscriberSessionId !== derived.slots.planner.session,
  );
  if (unreviewed && isPlannerFree(derived))
    blockers.push({
      code: 'subtaskUnreviewed',
      since: unreviewed.updatedAt,
      slot: 'planner',
      subtask: unreviewed.name,
    });
  return blockers;
}
