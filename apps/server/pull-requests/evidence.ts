/** What a Task's rounds say about its pull request: the text, the check, and which changes are the Task's. */
import { getSingletonActor } from '#machines/engine/system';
import { toSingleLine } from '#protocol/fields';
import { MAX_PAGE_SIZE } from '#protocol/limits';
import type { CheckStatement } from '#protocol/pull-request';
import type { CommandRunner } from '../commands/command-runner.ts';
import type { StoredTask } from '../database/task-repository.ts';
import type { TextRepository } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import { takeFingerprint } from '../git/fingerprint.ts';
import type { RawPath } from '../git/working-tree.ts';
import type { CaptureService } from '../rounds/capture-service.ts';
import { listChangeSets } from '../rounds/change-sets.ts';
import type { ArtifactRepository } from '../rounds/repository.ts';
import { UndoStore } from '../rounds/undo-store.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import { attributePaths, type Attribution, type RoundChanges } from './attribution.ts';
import type { PullRequestText } from './text.ts';

export interface EvidenceDependencies {
  dataDirectory: string;
  timeline: TimelineRepository;
  texts: TextRepository;
  captures: CaptureService;
  artifacts: ArtifactRepository;
  commands: CommandRunner;
}

export function createEvidenceReader(dependencies: EvidenceDependencies) {
  const { dataDirectory, timeline, texts, artifacts, captures, commands } = dependencies;
  /** Newest first. */
  const listRounds = ({ id }: StoredTask) => timeline.listRounds(id, { limit: MAX_PAGE_SIZE }).items;

  /** Null if the Task has no round and no integration, or more rounds than `listChangeSets` returns. */
  async function listRoundChanges(task: StoredTask): Promise<RoundChanges[] | null> {
    const { items, isComplete } = listChangeSets(dependencies, task);
    if (items.length === 0 || !isComplete) return null;
    const paths = getTaskPaths(dataDirectory, task);
    const changes: RoundChanges[] = [];
    for (const { id, undone } of items) {
      if (undone || (await captures.getArtifacts(paths, id)).capture === 'none') continue;
      const record = await new UndoStore(paths).readRecord(id, 'round');
      changes.push({ record, laterPaths: artifacts.get(task.id, id).laterOutline?.paths ?? [] });
    }
    return changes;
  }

  return {
    /** From the planner's latest `finish`, also after a later request. Without one, the Task's title and the last report. */
    getText(task: StoredTask): PullRequestText {
      const { result } = getSingletonActor(task.system, 'task').context;
      const { title, resultTitle = title } = task.metadata;
      if (result) return { title: toSingleLine(resultTitle), body: texts.read(task.id, result.text) ?? '' };
      const report = listRounds(task).find((round) => round.report?.status === 'DONE' && !round.undone)?.report;
      return { title, body: report?.summary ?? '' };
    },

    /** `isPartial` says that the working tree has changes that the pull request lacks. */
    async getCheck(task: StoredTask, isPartial: boolean): Promise<CheckStatement | null> {
      for (const round of listChangeSets(dependencies, task).items.toReversed()) {
        const { check, checkedTree } = artifacts.get(task.id, round.id);
        const run = commands.reconcileRun(task.id, round.id, check);
        if (!run) continue;
        const current = checkedTree && (await takeFingerprint(task.metadata.cwd, checkedTree.commit).catch(() => null));
        const unchangedCoverage = isPartial ? 'partial' : 'exact';
        const coverage = !current ? 'unknown' : current.digest === checkedTree.digest ? unchangedCoverage : 'changed';
        return { command: run.command, outcome: run.outcome, coverage };
      }
      return null;
    },

    /** In a worktree, every change is the Task's. */
    async attributePaths(task: StoredTask, paths: RawPath[]): Promise<Attribution> {
      if (task.metadata.worktree) return { unrelatedPaths: new Set(), mixedPaths: new Set() };
      return attributePaths(task.metadata, await listRoundChanges(task), paths);
    },
  };
}

export type EvidenceReader = ReturnType<typeof createEvidenceReader>;
