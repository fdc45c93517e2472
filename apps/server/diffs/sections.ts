/** A round's or a Task's changes, as diffs with headings. */
import { AppError } from '#protocol/errors';
import { MAX_PAGE_SIZE } from '#protocol/limits';
import type { Diff, DiffScope } from '#protocol/review';
import type { Round } from '#protocol/task';
import type { StoredTask } from '../database/task-repository.ts';
import { describeLaterStart } from '../rounds/changes-page.ts';
import { combineRoundDiffs } from '../rounds/combined-diff.ts';
import type { RoundService } from '../rounds/service.ts';
import { readDiff as readStoredDiff } from '../rounds/stored-diffs.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import type { DiffService } from './service.ts';

export interface SectionDependencies {
  dataDirectory: string;
  diffs: DiffService;
  rounds: RoundService;
}

export interface Section {
  heading: string;
  diff: Diff;
}

/** The sections of round `roundId`, or of the whole Task if it is undefined, and the notes on what they leave out. */
export async function readSections(
  { dataDirectory, diffs, rounds }: SectionDependencies,
  task: StoredTask,
  roundId: string | undefined,
): Promise<{ sections: Section[]; notes: string[] }> {
  const notes: string[] = [];
  const readDiff = (scope: DiffScope) =>
    diffs.getDiff(task, scope).catch((error: unknown): Diff => {
      if (!(error instanceof AppError && error.code === 'DIFF_UNAVAILABLE')) throw error;
      notes.push(error.detail ?? error.message);
      return { files: [], total: 0 };
    });
  const listRoundSections = async (round: Round, diff: Diff, suffix = '') => [
    { heading: `Changed in ${round.id}${suffix}`, diff },
    {
      heading: `Edited after ${describeLaterStart(round)} of ${round.id}`,
      diff: await readDiff({ round: round.id, part: 'later' }),
    },
  ];

  if (roundId !== undefined) {
    const diff = await readDiff({ round: roundId, part: 'round' });
    return { sections: await listRoundSections(rounds.resolve(task, roundId), diff), notes };
  }
  // A worktree holds only its Task's work. In a shared directory, only the rounds' diffs tell whose edits are whose.
  if (task.metadata.worktree)
    return { sections: [{ heading: "Changed since the Task's base", diff: await readDiff({ part: 'round' }) }], notes };

  const { items, isComplete } = rounds.listChangeSets(task);
  if (!isComplete) notes.push(`Only the last ${MAX_PAGE_SIZE} rounds are included.`);
  const { kept = [], undone = [] } = Object.groupBy(items, (item) => (item.undone ? 'undone' : 'kept'));
  notes.push(...undone.map(({ id }) => `${id} was undone, and is left out.`));

  const paths = getTaskPaths(dataDirectory, task);
  const diffsByRound = new Map<string, Diff>();
  for (const { id, round } of kept) {
    const scope = { round: id, part: 'round' } as const;
    const diff = round ? await readDiff(scope) : await readStoredDiff(paths, scope).catch(() => null);
    if (diff) diffsByRound.set(id, diff);
    else notes.push(`The diff of ${id} was deleted to make room for newer ones.`);
  }
  const { diff, remainders } = await combineRoundDiffs(paths, diffsByRound);
  const sections = [{ heading: 'Changed by the rounds together', diff }];
  const suffix = ', in files that could not be combined';
  for (const { id, round } of kept) {
    const remainder = remainders.get(id);
    if (remainder && round) sections.push(...(await listRoundSections(round, remainder, suffix)));
    else if (remainder) sections.push({ heading: `Changed in ${id}${suffix}`, diff: remainder });
  }
  return { sections, notes };
}
