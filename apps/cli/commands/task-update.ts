import type { Command } from 'commander';
import { quotePathIfNeeded } from '#shared/diff/patch';
import type { BaseStatus, UpdateResult } from '#protocol/worktree';
import { addHookFlags, resolveHookOptions, type CommitFlags } from '../commit-options.ts';
import { api } from '../connection.ts';
import { printResult, sanitizeText, withProgress } from '../output.ts';

const formatPaths = (paths: string[]) => paths.map((path) => `\n  ${quotePathIfNeeded(path)}`).join('');

export function formatBaseStatus(base: string, { behind, conflicts, isMerging }: BaseStatus): string {
  if (isMerging) {
    return `A merge is in progress. ${conflicts?.length ? `Unresolved:${formatPaths(conflicts)}` : 'Commit concludes it.'}`;
  }
  const forecast = conflicts?.length ? ` An update would conflict in:${formatPaths(conflicts)}` : '';
  return `Commits behind ${base}: ${behind}.${forecast}`;
}

function formatResult({ commit, commitCount, conflicts, output }: UpdateResult): string {
  const summary = !commit
    ? `The merge is in progress, and the planner is asked to resolve:${formatPaths(conflicts)}\nCommit concludes it.`
    : commitCount > 0
      ? `Updated to ${commit.slice(0, 7)}. Commits brought in: ${commitCount}.`
      : 'The branch already has every commit of its base.';
  return sanitizeText([output, summary].filter(Boolean).join('\n'));
}

export function addUpdateCommand(task: Command): void {
  addHookFlags(task.command('update <id>'))
    .description("merge the base's new commits into a Task's branch; uncommitted work stays")
    .option('--resolve', 'on a conflict, start the merge and ask the pair to resolve it')
    .action(async (id: string, { resolve, ...flags }: CommitFlags & { resolve?: boolean }) => {
      const options = await resolveHookOptions(id, flags);
      const result = await withProgress('Updating', () => api('worktreeUpdate', { id, resolve, ...options }));
      printResult(result, () => formatResult(result));
    });
}
