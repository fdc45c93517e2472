/** A Task's pull request. */
import * as z from 'zod';
import { checkOutcomes } from '#machines/vocabulary';
import { RefName, Title } from './fields.ts';
import { CommitOptions, ExcludedPath } from './worktree.ts';

/** GitHub accepts 65,536 characters, and the statement of the check is appended. */
export const MAX_PULL_REQUEST_BODY_LENGTH = 60_000;

/** The number of commits that a preview lists. */
export const MAX_PREVIEW_COMMITS = 20;

export const PullRequest = z.object({
  /** The pull request, or else the page that opens one. Null if the remote is a local path. */
  url: z.string().nullable(),
  /** As of the last time that Tandem asked. `pushed` means that only the branch was pushed. */
  state: z.enum(['pushed', 'open', 'merged', 'closed']),
  number: z.number().nullable(),
  remote: z.string(),
  /** The branch's name on `remote`. */
  branch: z.string(),
  base: z.string(),
  /** The commit that was last pushed. */
  commit: z.string(),
});
export type PullRequest = z.infer<typeof PullRequest>;

/** The Task's latest run of the check. */
export const CheckStatement = z.object({
  command: z.string(),
  outcome: z.enum([...checkOutcomes, 'running']),
  /** `changed`: files changed since it started. `partial`: it ran with changes that are not committed. */
  coverage: z.enum(['exact', 'changed', 'partial', 'unknown']),
});
export type CheckStatement = z.infer<typeof CheckStatement>;

export const checkOutcomePhrases: Record<CheckStatement['outcome'], string> = {
  passed: 'passed',
  failed: 'failed',
  timedOut: 'timed out',
  notRun: 'was not run',
  running: 'was still running',
};

const coverageSentences: Record<CheckStatement['coverage'], string> = {
  exact: '',
  changed: ' Files changed after it started, so this commit has not been checked.',
  partial: ' It ran with other changes that are not in this commit.',
  unknown: ' It is not known whether files changed afterwards.',
};

export function describeCheck(check: CheckStatement | null, formatCommand = (command: string) => command): string {
  if (!check) return 'No check was run.';
  const { command, outcome, coverage } = check;
  const qualifier = coverage === 'changed' && outcome !== 'notRun' ? ' on an earlier version' : '';
  const sentence = `${formatCommand(command)} ${checkOutcomePhrases[outcome]}${qualifier}.`;
  return outcome === 'notRun' ? sentence : sentence + coverageSentences[coverage];
}

export const PullRequestTarget = z.object({
  /** The remote to push to. */
  remote: RefName.optional(),
  base: RefName.optional(),
  /** The new branch of a Task that has no worktree. */
  branch: RefName.optional(),
});
export type PullRequestTarget = z.infer<typeof PullRequestTarget>;

export const PullRequestOptions = CommitOptions.extend({
  ...PullRequestTarget.shape,
  title: Title.optional(),
  /** The statement of the check is appended to it. */
  body: z.string().max(MAX_PULL_REQUEST_BODY_LENGTH).optional(),
  draft: z.boolean().optional(),
  /** Also commits the files that the preview marks with `isUnrelated` or `hasEarlierEdits`. */
  all: z.boolean().optional(),
  /** Uncommitted files or directories to leave out. */
  exclude: z.array(z.string().max(4096)).max(10_000).optional(),
  /** The `token` of the preview that the user saw. The request is refused if the list of files has changed. */
  filesToken: z.string().max(200).optional(),
});
export type PullRequestOptions = z.infer<typeof PullRequestOptions>;

export const PullRequestPreview = z.object({
  title: z.string(),
  body: z.string(),
  check: CheckStatement.nullable(),
  remotes: z.array(z.string()),
  remote: z.string(),
  /** The repository that receives the pull request, such as `acme/shop`. */
  repository: z.string().nullable(),
  branch: z.string(),
  /** True if the Project's directory is switched to `branch`, which does not exist yet. */
  createsBranch: z.boolean(),
  base: z.string(),
  /**
   * The uncommitted files. In the Project's directory, `isUnrelated` marks one that the Task did not change, and
   * `hasEarlierEdits` one that was already uncommitted when the Task changed it.
   */
  files: z.array(z.object({ path: z.string(), isUnrelated: z.boolean(), hasEarlierEdits: z.boolean() })),
  fileCount: z.number(),
  token: z.string(),
  /** The id and the subject of each existing commit that the base on the remote lacks, newest first. */
  commits: z.array(z.string()),
  commitCount: z.number(),
});
export type PullRequestPreview = z.infer<typeof PullRequestPreview>;

/** Why the branch was only pushed. */
export const GhFallback = z.enum(['ghMissing', 'ghSignedOut', 'notGitHub']);
export type GhFallback = z.infer<typeof GhFallback>;

export const PullRequestResult = PullRequest.extend({
  /** `merged` means that it was merged earlier, and that there is nothing new to push. */
  outcome: z.enum(['created', 'updated', 'pushed', 'merged']),
  fallback: GhFallback.nullable(),
  /** The uncommitted files that it committed. */
  committedFiles: z.array(z.string()),
  /** The id and the subject of each commit of the local base that no remote had before this push. */
  baseCommits: z.array(z.string()),
  /** What Git, its hooks and the remote printed. */
  output: z.string(),
  excluded: z.array(ExcludedPath),
});
export type PullRequestResult = z.infer<typeof PullRequestResult>;

const fallbackReasons: Record<GhFallback, string> = {
  ghMissing: 'GitHub CLI (gh) is not installed.',
  ghSignedOut: 'GitHub CLI is not signed in: run `gh auth login`.',
  notGitHub: 'The remote is not a GitHub repository that gh knows.',
};

export function describePullRequest({ outcome, url, fallback, branch, remote }: PullRequestResult): string {
  if (outcome === 'created') return `Created ${url}`;
  if (outcome === 'updated') return `Updated ${url}`;
  if (outcome === 'merged') return `Already merged, with nothing new to push: ${url}`;
  const sentences = [`Pushed ${branch} to ${remote}.`, fallback && fallbackReasons[fallback], url && `Open ${url}`];
  return sentences.filter(Boolean).join(' ');
}

export const pullRequestOperations = {
  pullRequestPreview: {
    summary: 'What a pull request would commit and say, and where it would go. It contacts no remote.',
    input: PullRequestTarget,
    output: PullRequestPreview,
  },
  pullRequestCreate: {
    summary: "Commit, push, and create or update the Task's pull request",
    input: PullRequestOptions,
    output: PullRequestResult,
  },
  pullRequestRefresh: {
    summary: "Ask GitHub whether the Task's open pull request was merged or closed. `background` does not wait.",
    input: z.object({ background: z.boolean().optional() }),
    output: z.object({ pullRequest: PullRequest.nullable() }),
  },
};
