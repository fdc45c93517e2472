import type { SlotName } from '#machines/vocabulary';
import type { ToolResult } from '#protocol/agent-call';
import type { Diff, DiffScope } from '#protocol/review';
import type { CommandRunner } from '../commands/command-runner.ts';
import type { StoredTask } from '../database/task-repository.ts';
import { getErrorCause } from '../errors/cause.ts';
import type { CaptureService } from '../rounds/capture-service.ts';
import { formatChangesPage } from '../rounds/changes-page.ts';
import type { ArtifactRepository } from '../rounds/repository.ts';
import type { RoundService } from '../rounds/service.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import { withholdUndelivered } from '../rounds/withheld-text.ts';
import type { PageRequest } from '../text/pages.ts';

export interface ChangesDependencies {
  dataDirectory: string;
  rounds: RoundService;
  captures: CaptureService;
  artifacts: ArtifactRepository;
  commands: CommandRunner;
}

interface ChangesRequest extends PageRequest {
  round: string;
  /** The caller's name for `round`, if `task` is its subtask. */
  displayedRound?: string;
  slot: SlotName;
  /** Saves a capture of the working tree, if the round's end has only just been captured. */
  skipsLaterEdits?: boolean;
}

/** The result of the `changes` tool. If a diff can't be read, it still has the report and the check. */
export async function getChangesResult(
  { dataDirectory, rounds, captures, artifacts, commands }: ChangesDependencies,
  task: StoredTask,
  { round: rawInput, displayedRound, slot, skipsLaterEdits = false, ...pageRequest }: ChangesRequest,
): Promise<ToolResult> {
  const storedRound = rounds.resolve(task, rawInput);
  const round = slot === 'executor' ? withholdUndelivered(storedRound, task.derived) : storedRound;
  const evidence = await rounds.getArtifacts(task, round.id);
  const read = (part: DiffScope['part']) =>
    captures.getDiff(getTaskPaths(dataDirectory, task), round.id, part).catch((error: unknown) => {
      evidence.failure = getErrorCause(error);
      if (part === 'round') evidence.capture = 'failed';
      return null;
    });
  const [diff, later] = await Promise.all([read('round'), skipsLaterEdits ? null : read('later')]);

  const setup = commands.reconcileRun(task.id, 'setup', artifacts.getSetup(task.id));
  const id = displayedRound ?? round.id;
  const text = formatChangesPage({ round: { ...round, id }, evidence, diff, later, setup }, pageRequest);
  const names = (each: Diff | null) => each?.files.map(({ path, status }) => ({ path, status })) ?? [];
  return {
    text,
    data: {
      round: id,
      questions: round.questions,
      userInputs: round.userInputs,
      ...evidence,
      files: names(diff),
      editedLater: names(later),
      text,
    },
  };
}
