/** Lists what has changed a Task's working tree: its own rounds, and the integrated rounds of its subtasks. */
import { getSingletonActor } from '#machines/engine/system';
import { MAX_PAGE_SIZE } from '#protocol/limits';
import type { Round } from '#protocol/task';
import type { StoredTask } from '../database/task-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import type { ArtifactRepository } from './repository.ts';

export interface ChangeSet {
  /** `round-N`, or `subtask-N.round-M`. */
  id: string;
  undone: boolean;
  /** Absent for an integration. */
  round?: Round;
}

/** `items` are oldest first. `isComplete` is false if the Task has more than `MAX_PAGE_SIZE` rounds. */
export function listChangeSets(
  { timeline, artifacts }: { timeline: TimelineRepository; artifacts: ArtifactRepository },
  task: StoredTask,
): { items: ChangeSet[]; isComplete: boolean } {
  const { items: rounds, next } = timeline.listRounds(task.id, { limit: MAX_PAGE_SIZE });
  const { undoneRounds } = getSingletonActor(task.system, 'task').context;
  const integrations = artifacts.listIntegrations(task.id);
  const takeIntegrations = (endTime: number) =>
    integrations
      .splice(0, integrations.findLastIndex(({ integratedAt }) => integratedAt <= endTime) + 1)
      .map(({ id }) => ({ id, undone: undoneRounds.includes(id) }));

  const items: ChangeSet[] = [];
  for (const round of rounds.toReversed()) {
    if (integrations.length > 0) items.push(...takeIntegrations(artifacts.get(task.id, round.id).startedAt ?? 0));
    items.push({ id: round.id, undone: round.undone, round });
  }
  return { items: [...items, ...takeIntegrations(Infinity)], isComplete: next === null };
}
