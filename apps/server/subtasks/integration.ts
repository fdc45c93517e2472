/** The parent's Git action that integrates one subtask. The subtask chart decides when it runs. */
import { findActor, isInState } from '#machines/engine/system';
import { AppError } from '#protocol/errors';
import { MAX_LISTED_CONFLICTS } from '#shared/prompts/subtasks';
import type { CommandResult } from '../commands/run-command.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { findSubtaskRound, requireChild } from '../runtime/subtask-rounds.ts';
import type { GitActionCall, GitActionRunner } from '../worktrees/git-actions.ts';
import type { IntegrationCheckpoint } from '../worktrees/integration.ts';
import type { SubtaskTrees } from '../worktrees/subtask-trees.ts';

export interface IntegrationDependencies {
  runtime: Runtime;
  gitActions: GitActionRunner;
  subtaskTrees: SubtaskTrees;
}

function formatConflicts(files: string[]): string {
  const unlistedCount = files.length - MAX_LISTED_CONFLICTS;
  const lines = ['These files conflict:', ...files.slice(0, MAX_LISTED_CONFLICTS)];
  return [...lines, ...(unlistedCount > 0 ? [`and ${unlistedCount} more`] : [])].join('\n');
}

function formatCheck({ outcome, exitCode, output }: CommandResult): string {
  const cause =
    outcome === 'timedOut'
      ? 'ran out of time'
      : exitCode === null
        ? 'could not run'
        : `failed with exit code ${exitCode}`;
  return `On the merged tree, the check ${cause}:\n${output}`;
}

export function registerIntegration({ runtime, gitActions, subtaskTrees }: IntegrationDependencies): void {
  function isStopping(parentId: string, name: string): boolean {
    const actor = findActor(runtime.get(parentId).system, `subtask:${name}`);
    return actor !== undefined && isInState(actor, 'status.integrating.stopping');
  }

  gitActions.setHandler('integrate', {
    modifiesFiles: true,
    async run({ task: parent, project, checkpoint, saveCheckpoint }: GitActionCall<unknown, IntegrationCheckpoint>) {
      const { subtask } = findSubtaskRound(parent, parent.derived.gitAction?.round) ?? {};
      if (!subtask) throw new Error(`The Git action integrate of Task ${parent.id} names no subtask.`);
      const isStopped = () => isStopping(parent.id, subtask.name);
      if (checkpoint === undefined && isStopped()) throw new AppError('INTEGRATION_STOPPED');

      const child = requireChild(runtime, subtask);
      const { round } = subtask;
      const result = await subtaskTrees.integrate({
        parent,
        child,
        round,
        project,
        checkpoint,
        saveCheckpoint,
        isStopped,
      });
      if (result.outcome === 'integrated') return { result, summary: result.summary, isChecked: result.isChecked };
      if (isStopped()) throw new AppError('INTEGRATION_STOPPED');
      if (result.outcome === 'conflict') throw new AppError('INTEGRATION_CONFLICT', formatConflicts(result.files));
      if (result.outcome === 'failed') throw new AppError('INTEGRATION_FAILED', result.cause);
      throw new AppError('INTEGRATION_CHECK_FAILED', formatCheck(result.check));
    },
  });
}
