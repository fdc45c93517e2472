import type { Command } from 'commander';
import { quotePathIfNeeded } from '#shared/diff/patch';
import { describeCheck, type PullRequestOptions, type PullRequestPreview } from '#protocol/pull-request';
import { addCommitFlags, type CommitFlags } from '../commit-options.ts';
import { confirm, isInteractive } from '../confirm.ts';
import { api } from '../connection.ts';
import { printResult, sanitizeText } from '../output.ts';
import { formatPullRequestResult, submitPullRequest } from '../pull-request.ts';

type Flags = CommitFlags & PullRequestOptions & { dryRun?: boolean };

function formatFile({ path, isUnrelated, hasEarlierEdits }: PullRequestPreview['files'][number]): string {
  if (isUnrelated) return `${quotePathIfNeeded(path)} (not this Task's; left out without --all)`;
  return quotePathIfNeeded(path) + (hasEarlierEdits ? ' (also has edits that predate the Task)' : '');
}

function formatPreview(preview: PullRequestPreview): string {
  const { title, body, check, branch, remote, base, repository, files, fileCount, commits, commitCount } = preview;
  const formatList = (heading: string, items: string[], count: number) =>
    count > 0 &&
    [heading, ...items, ...(count > items.length ? [`and ${count - items.length} more`] : [])].join('\n  ');
  const paragraphs = [
    `${branch} on ${remote} → ${base}${repository ? ` in ${repository}` : ''}`,
    title,
    body.trim(),
    `Check: ${describeCheck(check)}`,
    formatList('Uncommitted files:', files.map(formatFile), fileCount),
    formatList('Commits:', commits, commitCount),
  ];
  return sanitizeText(paragraphs.filter(Boolean).join('\n\n'));
}

/** In the Project's directory, the user sees the files first. Returns null if they decline. */
async function confirmSharedFiles(id: string, options: PullRequestOptions): Promise<PullRequestOptions | null> {
  if (!isInteractive() || options.all || options.exclude || (await api('workspaceTaskGet', { id })).worktree)
    return options;
  const { remote, base, branch } = options;
  const preview = await api('pullRequestPreview', { id, remote, base, branch });
  const shown = { ...preview, title: options.title ?? preview.title, body: options.body ?? preview.body };
  const isConfirmed = preview.fileCount === 0 || (await confirm(formatPreview(shown), 'Commit and push?'));
  return isConfirmed ? { ...options, filesToken: preview.token } : null;
}

export function addPullRequestCommand(task: Command): void {
  addCommitFlags(task.command('pr <id>'))
    .description("commit, push, and create or update a Task's pull request")
    .option('--draft', 'create it as a draft')
    .option('--title <text>', "by default, the title of the Task's result")
    .option('--body <text>', "by default, the summary of the Task's result; the check's outcome is appended")
    .option('--base <branch>', 'the branch that it is to be merged into')
    .option('--remote <name>', 'the remote to push to')
    .option('--branch <name>', 'the new branch of a Task that has no worktree')
    .option('--all', "also commit the changes that are not the Task's, in its files too")
    .option('--exclude <path>', 'repeatable: also leave out this file or directory', (path, paths?: string[]) => [
      ...(paths ?? []),
      path,
    ])
    .option('--dry-run', 'only show what it would commit and say')
    .action(async (id: string, flags: Flags) => {
      const { draft, title, body, base, remote, branch, all, exclude } = flags;
      if (flags.dryRun) {
        const defaults = await api('pullRequestPreview', { id, remote, base, branch });
        const preview = { ...defaults, title: title ?? defaults.title, body: body ?? defaults.body };
        return printResult(preview, () => formatPreview(preview));
      }
      const options = await confirmSharedFiles(id, { draft, title, body, base, remote, branch, all, exclude });
      if (!options) {
        process.exitCode = 1;
        return console.error('Nothing was changed.');
      }
      const result = await submitPullRequest(id, flags, options);
      printResult(result, () => formatPullRequestResult(result));
    });
}
