/** The options and results of Commit and Merge. */
import * as z from 'zod';
import { Message, RefName } from './fields.ts';
import { MAX_SUMMARY_BYTES } from './limits.ts';

export const HookOptions = z.object({
  /** Runs no hook. */
  noVerify: z.boolean().optional(),
  /** The `token` of the `HookChanges` that the user has confirmed. */
  hooksToken: z.string().max(200).optional(),
});
export type HookOptions = z.infer<typeof HookOptions>;

export const WorktreeAction = z.enum(['commit', 'merge', 'pullRequest']);
export type WorktreeAction = z.infer<typeof WorktreeAction>;

export const worktreeActionNames: Record<WorktreeAction, string> = {
  commit: 'commit',
  merge: 'merge',
  pullRequest: 'pull request',
};

export const CommitOptions = HookOptions.extend({
  /** The `token` of the `IgnoredAdditions` that the user has confirmed. */
  ignoredToken: z.string().max(200).optional(),
});
export type CommitOptions = z.infer<typeof CommitOptions>;

/** It fits the title and the summary of a Task's result. */
export const CommitMessage = Message.max(2 * MAX_SUMMARY_BYTES);

export const MergeOptions = CommitOptions.extend({
  /** Adds the branch's changes to the base as one commit. */
  squash: z.boolean().optional(),
  /** The branch to merge into, which becomes the Task's base. */
  base: RefName.optional(),
  /** The message of the squashed commit, or of the merge commit. */
  message: CommitMessage.optional(),
});
export type MergeOptions = z.infer<typeof MergeOptions>;

/** A branch that outlasts its worktree, and the number of its commits that the base lacks. */
export const KeptBranch = z.object({ name: z.string(), commitCount: z.number() });
export type KeptBranch = z.infer<typeof KeptBranch>;

/** The files that a Commit or a Merge would add although Git ignored them. `total` also counts those left off `files`. */
export const IgnoredAdditions = z.object({ files: z.array(z.string()), total: z.number(), token: z.string() });
export type IgnoredAdditions = z.infer<typeof IgnoredAdditions>;

/** The hook files and settings that changed since the worktree was created, or since the user last confirmed them. */
export const HookChanges = z.object({ files: z.array(z.string()), token: z.string() });
export type HookChanges = z.infer<typeof HookChanges>;

/** A repository or a file in the worktree whose changes were left out. */
export const ExcludedPath = z.object({
  path: z.string(),
  reason: z.enum(['nested', 'unpushed', 'uncommitted', 'assumeUnchanged', 'skipWorktree', 'deselected']),
});
export type ExcludedPath = z.infer<typeof ExcludedPath>;

export const CommitResult = z.object({
  commit: z.string(),
  /** What Git and its hooks printed. */
  output: z.string(),
  excluded: z.array(ExcludedPath),
});
export type CommitResult = z.infer<typeof CommitResult>;

const exclusionReasons: Record<ExcludedPath['reason'], string> = {
  nested: 'a nested repository that is not a submodule',
  unpushed: 'a submodule whose commit is not pushed',
  uncommitted: 'a submodule with uncommitted changes',
  assumeUnchanged: 'an edited file that is marked assume-unchanged',
  skipWorktree: 'an edited file that is marked skip-worktree',
  deselected: 'a change that was not selected',
};

export const describeExcluded = (excluded: ExcludedPath[]): string =>
  excluded.map(({ path, reason }) => `Left out: ${path}, ${exclusionReasons[reason]}.`).join('\n');

/** A worktree's `base` is a commit id if it did not start from a branch. */
export const isCommitId = (name: string): boolean => /^[\da-f]{40,}$/.test(name);

/** The default message of a commit of a Task's work: its result, or else its title. */
export const formatCommitMessage = ({
  title,
  result,
}: {
  title: string;
  result: { title: string; summary: string } | null;
}): string => (result ? `${result.title}\n\n${result.summary}` : title);

export const BaseStatus = z.object({
  /** Commits of the base that the branch does not have. */
  behind: z.number(),
  /** Whether a merge is in progress in the worktree, which Commit concludes. */
  isMerging: z.boolean(),
  /** The files that would conflict, or that still do in a merge in progress. Null if Git could not tell. */
  conflicts: z.array(z.string()).nullable(),
});
export type BaseStatus = z.infer<typeof BaseStatus>;

export const UpdateResult = z.object({
  /** The branch's tip. Null if the merge is in progress, and the planner was asked to have `conflicts` resolved. */
  commit: z.string().nullable(),
  /** The commits that came from the base. */
  commitCount: z.number(),
  conflicts: z.array(z.string()),
  /** What the post-merge hook printed. */
  output: z.string(),
});
export type UpdateResult = z.infer<typeof UpdateResult>;

/** What a worktree lacked when it was created. `detail` is an error message, or the first paths of that kind. */
export const WorktreeWarning = z.object({
  code: z.enum(['submodulesFailed', 'includeFailed', 'includeTooLarge', 'includeNotAFile', 'includeNotIgnored']),
  detail: z.string(),
});
export type WorktreeWarning = z.infer<typeof WorktreeWarning>;
