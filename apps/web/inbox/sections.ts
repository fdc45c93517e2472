/** Which section of the inbox a Task is in, and its order there. */
import { isActive } from '#machines/selectors/derived-state';
import type { BlockerView, Task } from '#protocol/task';

export const sectionNames = ['needsUser', 'working', 'finished', 'idle', 'closed', 'unreachable'] as const;
export type SectionName = (typeof sectionNames)[number];

/** A subtask has no row of its own: its parent's row stands for it. */
export const isInInbox = (task: Task): boolean => isActive(task) && task.phase !== 'closed' && task.parentId === null;

const CLOSED_RESULT_TTL_MS = 7 * 24 * 60 * 60_000;

/** `tandem run` closes its Task, and the user comes back for the result. */
export const isRecentClosedResult = ({ state, result, stoppedAt, parentId }: Task): boolean =>
  state === 'CLOSED' && result !== null && parentId === null && Date.now() - (stoppedAt ?? 0) < CLOSED_RESULT_TTL_MS;

/** The blocker that a row describes: one that needs the user, if there is one. */
export const getMainBlocker = ({ concerns, why }: Task): BlockerView =>
  concerns.find(({ needsUser }) => needsUser) ?? why;

export function getSectionName({ phase, stoppedAt, unreachable }: Task): SectionName {
  if (unreachable) return 'unreachable';
  switch (phase) {
    case 'blocked':
      return 'needsUser';
    case 'waiting':
      return stoppedAt === null ? 'idle' : 'needsUser';
    case 'finished':
      return 'finished';
    case 'closed':
      return 'closed';
    default:
      return 'working';
  }
}

/** When the Task entered the situation that its row describes. */
export function getRowTime(task: Task): number {
  if (task.phase === 'blocked') return getMainBlocker(task).since;
  return task.work?.since ?? task.stoppedAt ?? task.why.since;
}

/**
 * `needsUser` has the longest wait first, so that a new row never moves the one being read. Results have the latest
 * first. The others keep the order of `tasks`, since their times change with every round.
 */
export function groupBySection(tasks: Task[]): Partial<Record<SectionName, Task[]>> {
  const sections = Object.groupBy(tasks, getSectionName);
  sections.needsUser?.sort((left, right) => getRowTime(left) - getRowTime(right));
  for (const results of [sections.finished, sections.closed])
    results?.sort((left, right) => getRowTime(right) - getRowTime(left));
  return sections;
}
