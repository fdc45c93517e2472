/** The names by which a parent refers to its subtasks and their rounds. */

export const formatSubtaskName = (number: number): string => `subtask-${number}`;

/** `round` is the id within the child, such as `round-2`. */
export const formatSubtaskRound = (subtask: string, round: string): string => `${subtask}.${round}`;

/** Parses `subtask-N.round-M`, or `subtask-N` alone. Returns undefined for any other `id`. */
export function parseSubtaskRound(id: string | undefined): { subtask: string; round?: string } | undefined {
  const [, subtask, round] = /^(subtask-\d+)(?:\.(round-\d+))?$/.exec(id?.trim().toLowerCase() ?? '') ?? [];
  return subtask === undefined ? undefined : { subtask, round };
}
