import { MAX_PAGE_SIZE } from '#protocol/limits';
import { AppError } from '#protocol/errors';
import type { RoundEvidence } from '#protocol/review';
import type { Round, Subtask } from '#protocol/task';
import type { CommandRunner } from '../commands/command-runner.ts';
import type { StoredTask } from '../database/task-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import type { CaptureService } from './capture-service.ts';
import { listChangeSets } from './change-sets.ts';
import { formatRoundsAsMarkdown } from './markdown.ts';
import type { ArtifactRepository } from './repository.ts';

interface Dependencies {
  dataDirectory: string;
  timeline: TimelineRepository;
  artifacts: ArtifactRepository;
  captures: CaptureService;
  commands: CommandRunner;
}

/** Reads a Task's rounds and their artifacts. */
export class RoundService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** `rawInput` is a round id, such as `round-3`, or only its number. */
  resolve(task: StoredTask, rawInput: string): Round {
    const id = rawInput
      .trim()
      .toLowerCase()
      .replace(/^(?=\d+$)/, 'round-');
    const round = this.#dependencies.timeline.getRound(task.id, id);
    if (!round)
      throw new AppError('ROUND_NOT_FOUND', rawInput ? `This Task has no ${id}.` : 'This Task has no round yet.');
    return round;
  }

  listChangeSets(task: StoredTask) {
    return listChangeSets(this.#dependencies, task);
  }

  async getArtifacts(task: StoredTask, round: string): Promise<RoundEvidence> {
    const { dataDirectory, captures, commands } = this.#dependencies;
    const { capture, awaitsVerdict, failure, overlaps, check } = await captures.getArtifacts(
      getTaskPaths(dataDirectory, task),
      round,
    );
    return { capture, awaitsVerdict, failure, overlaps, check: commands.reconcileRun(task.id, round, check) };
  }

  formatMarkdown({ id, metadata }: StoredTask, subtasks: Subtask[]): string {
    const { timeline, artifacts } = this.#dependencies;
    function readRounds(taskId: string) {
      const { items, next } = timeline.listRounds(taskId, { limit: MAX_PAGE_SIZE });
      const rounds = items.reverse().map((round) => ({ round, record: artifacts.get(taskId, round.id) }));
      return { rounds, hasEarlier: next !== null };
    }
    const { rounds, hasEarlier } = readRounds(id);
    const subtaskEntries = subtasks.map((subtask) => ({ ...subtask, rounds: readRounds(subtask.id).rounds }));
    return formatRoundsAsMarkdown(metadata.title, rounds, hasEarlier, subtaskEntries);
  }
}
