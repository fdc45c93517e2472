import type { Command } from 'commander';
import { describeOutcome, quotePathIfNeeded } from '#shared/diff/patch';
import { AppError } from '#protocol/errors';
import type { RemovalPreview } from '#protocol/review';
import {
  describeExcluded,
  formatCommitMessage,
  type CommitResult,
  type KeptBranch,
  type MergeOptions,
} from '#protocol/worktree';
import { addCommitFlags, resolveCommitOptions, type CommitFlags } from '../commit-options.ts';
import { api } from '../connection.ts';
import { addPullRequestCommand } from './task-pull-request.ts';
import { sanitizeText, printResult, withProgress } from '../output.ts';
import { formatWorktreeWarnings } from '../worktree-warnings.ts';
import { addUpdateCommand, formatBaseStatus } from './task-update.ts';

const describeKeptBranch = ({ name, commitCount }: KeptBranch) =>
  `${commitCount === 1 ? 'Its unmerged commit stays' : `Its ${commitCount} unmerged commits stay`} on the branch ${name}.`;

function formatRemovalPreview({ files, total, strayCommits, keptBranch }: RemovalPreview): string {
  return [
    'Removing the worktree would lose:',
    ...(strayCommits > 0 ? [`  commits that no branch holds: ${strayCommits}`] : []),
    ...files.map(({ kind, path }) => `  ${kind.padEnd('repository'.length)}  ${quotePathIfNeeded(path)}`),
    ...(total > files.length ? [`  and ${total - files.length} more`] : []),
    ...(keptBranch ? [describeKeptBranch(keptBranch)] : []),
    'Nothing was removed.',
  ].join('\n');
}

function printCommitResult(result: CommitResult, summary: string): void {
  printResult(result, () =>
    sanitizeText([result.output, summary, describeExcluded(result.excluded)].filter(Boolean).join('\n')),
  );
}

export function addWorktreeCommands(task: Command): void {
  task
    .command('worktree <id>')
    .description("show where a Task's worktree stands, and how its setup went")
    .action(async (id: string) => {
      // The status is read first, because that follows a renamed branch.
      const status = await api('worktreeGet', { id });
      const stored = await api('workspaceTaskGet', { id });
      const { worktree, worktreeWarnings } = stored;
      const baseStatus = await api('worktreeBase', { id });
      const { ahead, uncommitted, setup } = status;
      const lines = [
        `${worktree?.path}, on ${worktree?.branch}`,
        `Uncommitted files: ${uncommitted}. Commits that ${worktree?.base} lacks: ${ahead}.`,
        formatBaseStatus(worktree?.base ?? '', baseStatus),
        formatWorktreeWarnings(stored),
        setup && `The setup command ${describeOutcome(setup)}: ${setup.command}`,
        setup?.outcome !== 'passed' && setup?.output,
      ];
      printResult({ ...worktree, ...status, ...baseStatus, worktreeWarnings }, () =>
        sanitizeText(lines.filter(Boolean).join('\n')),
      );
    });

  addUpdateCommand(task);

  addCommitFlags(task.command('commit <id>'))
    .description("commit everything in a Task's worktree")
    .option('-m, --message <text>', "the commit's message; by default, the Task's result or its title")
    .action(async (id: string, flags: CommitFlags & { message?: string }) => {
      const message = flags.message ?? formatCommitMessage(await api('workspaceTaskGet', { id }));
      const options = await resolveCommitOptions(id, 'commit', flags);
      const result = await withProgress('Committing', () => api('worktreeCommit', { id, message, ...options }));
      printCommitResult(result, `Committed as ${result.commit.slice(0, 7)}.`);
    });

  addCommitFlags(task.command('merge <id>'))
    .description("merge a Task's branch into its base")
    .option('--squash', 'add its changes as one commit')
    .option('--base <branch>', 'the branch to merge into, which becomes its base')
    .option('-m, --message <text>', "the commit's message; for a squash, by default the Task's result")
    .action(async (id: string, flags: CommitFlags & MergeOptions) => {
      const { squash, base, message } = flags;
      const options = { squash, base, message, ...(await resolveCommitOptions(id, 'merge', flags)) };
      const result = await withProgress('Merging', () => api('worktreeMerge', { id, ...options }));
      printCommitResult(result, `Merged. The base is now at ${result.commit.slice(0, 7)}.`);
    });

  addPullRequestCommand(task);

  task
    .command('remove-worktree <id>')
    .description("delete a closed Task's worktree; its branch stays unless it is merged")
    .option('--force', 'even if it holds files or commits that exist nowhere else')
    .action(async (id: string, { force }: { force?: boolean }) => {
      const preview = await api('worktreeLosses', { id });
      if (!force && preview.total + preview.strayCommits > 0)
        throw new AppError('WORKTREE_NOT_EMPTY', formatRemovalPreview(preview));

      const removed = await withProgress('Removing', () => api('worktreeRemove', { id, token: preview.token }));
      const keptText = removed.keptBranch ? ` ${describeKeptBranch(removed.keptBranch)}` : '';
      printResult(removed, () => sanitizeText(`The worktree was removed.${keptText}`));
    });
}
