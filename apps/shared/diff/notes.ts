/** What the CLI and the planner are told about a diff as a whole. */
import type { Diff } from '#protocol/review';

/** How many authors or paths one note names. */
const MAX_LISTED_NAMES = 20;

/** Quotes each of `names`, which come from the repository, and ends in an ellipsis if there are too many. */
export const formatNames = (names: string[]): string =>
  names
    .slice(0, MAX_LISTED_NAMES)
    .map((name) => JSON.stringify(name))
    .join(', ') + (names.length > MAX_LISTED_NAMES ? `, … (+${names.length - MAX_LISTED_NAMES})` : '');

export function listDiffNotes({ incoming, unsearched }: Diff): string[] {
  return [
    incoming &&
      `A pull, a merge or a checkout brought in commits by ${formatNames(incoming.authors)}. Their edits are in this diff, in ${formatNames(incoming.paths)}.`,
    unsearched &&
      `The search for repositories stopped at its limit in the ignored ${formatNames(unsearched)}. Edits in a repository deep inside are not shown.`,
  ].filter((note) => note !== undefined);
}
