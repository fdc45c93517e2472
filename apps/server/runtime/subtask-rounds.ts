/** Resolves the names by which a parent refers to its subtasks' rounds. */
import type { DerivedSubtask } from '#machines/selectors/derived-state';
import { parseSubtaskRound } from '#machines/subtask/names';
import { AppError } from '#protocol/errors';
import type { StoredTask } from '../database/task-repository.ts';
import type { Runtime } from './runtime.ts';

export interface SubtaskRound {
  subtask: DerivedSubtask;
  /** The round's id within the child. */
  round: string;
}

export function requireSubtask({ derived }: StoredTask, name: string): DerivedSubtask {
  const subtask = derived.subtasks.find((candidate) => candidate.name === name);
  if (!subtask) throw new AppError('ROUND_NOT_FOUND', `This Task has no ${name}.`);
  return subtask;
}

/** Undefined unless `roundId` has the form `subtask-N.round-M`, or `subtask-N` for the current round. */
export function findSubtaskRound(parent: StoredTask, roundId: string | undefined): SubtaskRound | undefined {
  const parsed = parseSubtaskRound(roundId);
  if (!parsed) return undefined;
  const subtask = requireSubtask(parent, parsed.subtask);
  return { subtask, round: parsed.round ?? parseSubtaskRound(subtask.round)?.round ?? '' };
}

export function requireChild(runtime: Runtime, { name, childId, link }: DerivedSubtask): StoredTask {
  if (link === 'absent' || link === 'creating') throw new AppError('ROUND_NOT_FOUND', `${name} has not started.`);
  return runtime.get(childId);
}

/** True for a subtask whose parent's record is missing or unreadable. The user then ends it directly. */
export const isOrphanedSubtask = (runtime: Runtime, { metadata: { parent } }: StoredTask): boolean =>
  parent !== undefined && runtime.find(parent.id) === undefined;

/** The Task that has the round `roundId` of `task`, and the round's id there. */
export function resolveRoundOwner<RoundId extends string | undefined>(
  runtime: Runtime,
  task: StoredTask,
  roundId: RoundId,
): { owner: StoredTask; round: RoundId | string } {
  const found = findSubtaskRound(task, roundId);
  return found ? { owner: requireChild(runtime, found.subtask), round: found.round } : { owner: task, round: roundId };
}
