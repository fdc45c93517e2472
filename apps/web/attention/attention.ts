import { useShallow } from 'zustand/shallow';
import { isActive } from '#machines/selectors/derived-state';
import type { Task } from '#protocol/task';
import { useTasks } from '../api/tasks.ts';
import { useWorkspace } from '../api/workspace.ts';
import { setPreferences, usePreferences } from '../shell/preferences.ts';

/** How the agents or their round ended. It marks the Task until the user has seen it. */
type Outcome = 'waiting' | 'finished' | 'APPROVED' | 'FAILED';

export function getOutcome(task: Task): Outcome | null {
  const { phase, stoppedAt, round } = task;
  if (task.unreachable) return null;
  if ((phase === 'waiting' || phase === 'finished') && stoppedAt !== null) return phase;
  return isActive(task) && (round?.status === 'APPROVED' || round?.status === 'FAILED') ? round.status : null;
}

/** Differs for each stop of the agents, and for each change to a round. */
const getOutcomeKey = ({ revision, stoppedAt }: Task) => `${revision} ${stoppedAt ?? ''}`;

function getAttention(task: Task, seen: Record<string, string>): Outcome | 'needsUser' | null {
  // A subtask that needs the user marks its parent, and its outcomes go to the planner.
  if (task.parentId || task.unreachable) return null;
  if (task.phase === 'blocked') return 'needsUser';
  const outcome = getOutcome(task);
  // A round's outcome stays seen when the agents go on, and in the preferences of a page that stored only Revisions.
  const isSeen =
    outcome === task.phase ? seen[task.id] === getOutcomeKey(task) : parseInt(seen[task.id] ?? '') === task.revision;
  return isSeen ? null : outcome;
}

export const useAttention = (task: Task) => usePreferences(({ seenOutcomes }) => getAttention(task, seenOutcomes));

export function useMarkedTasks(): Task[] {
  const seen = usePreferences(useShallow(({ seenOutcomes }) => seenOutcomes));
  return useTasks((task) => getAttention(task, seen) !== null);
}

export function markSeen(task: Task) {
  const key = getOutcomeKey(task);
  const { seenOutcomes } = usePreferences.getState();
  if (seenOutcomes[task.id] === key) return;

  const { tasks } = useWorkspace.getState();
  const retainedEntries = Object.entries(seenOutcomes).filter(([id]) => tasks.has(id));
  setPreferences({ seenOutcomes: { ...Object.fromEntries(retainedEntries), [task.id]: key } });
}
