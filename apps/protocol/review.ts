/** Diffs, checks, comments and worktrees. */
import * as z from 'zod';
import { checkOutcomes, languages } from '#machines/vocabulary';
import { RefName, Summary, Time, NormalizedKeyword } from './fields.ts';
import { MAX_COMMENT_LINES } from './limits.ts';
import { Task } from './task.ts';
import {
  CommitMessage,
  BaseStatus,
  CommitOptions,
  CommitResult,
  HookChanges,
  HookOptions,
  IgnoredAdditions,
  KeptBranch,
  MergeOptions,
  UpdateResult,
  WorktreeAction,
} from './worktree.ts';

/** Why a changed file has no lines to show. `overflow` means that the diff as a whole reached its limit. */
export const Omission = z.enum([
  'binary',
  'filtered',
  'ignored',
  'large',
  'missing',
  'normalized',
  'overflow',
  'repository',
  'unreadable',
  'unverified',
]);
export type Omission = z.infer<typeof Omission>;

export const ChangedFile = z.object({
  path: z.string(),
  /** Where a renamed file was. */
  oldPath: z.string().nullable(),
  status: z.enum(['added', 'modified', 'deleted', 'renamed']),
  additions: z.number(),
  deletions: z.number(),
  omitted: Omission.nullable(),
  /** Changes whenever the patch does. */
  version: z.string(),
  /** Its `linguist-generated` attribute. It is read only for a diff that is long enough for the order to matter. */
  generated: z.boolean().optional(),
});
export type ChangedFile = z.infer<typeof ChangedFile>;

const createDiffSchema = <File extends z.ZodType>(file: File) =>
  z.object({
    files: z.array(file),
    /** How many files changed. It is more than `files` holds when the list was truncated. */
    total: z.number(),
    /** Commits that were created outside the working tree and arrived in it, and the listed files that they changed. */
    incoming: z.object({ authors: z.array(z.string()), paths: z.array(z.string()) }).optional(),
    /** The ignored directories in which the search for nested repositories stopped at its limit. */
    unsearched: z.array(z.string()).optional(),
  });

export const Diff = createDiffSchema(
  ChangedFile.extend({
    /** For reading. In a line that is not UTF-8, a byte above 0x7F is a marker such as `<0xE9>`. */
    patch: z.string(),
    /** The bytes for `git apply`, where `patch` may differ from them: for a binary file, or text in another encoding. */
    patchBase64: z.string().optional(),
  }),
);
export type Diff = z.infer<typeof Diff>;

/** A diff whose long patches are left for `diffFile` to give. */
export const DiffListing = createDiffSchema(ChangedFile.extend({ patch: z.string().nullable() }));
export type DiffListing = z.infer<typeof DiffListing>;

/** Which diff: without a round, the working tree as it is now. `later` is what changed after DONE or a cancellation. */
export const DiffScope = z.object({
  round: NormalizedKeyword.optional(),
  part: z.enum(['round', 'later']).default('round'),
});
export type DiffScope = z.infer<typeof DiffScope>;

/** One run of a Project's check or setup command. */
export const CommandRun = z.object({
  command: z.string(),
  sandboxed: z.boolean(),
  outcome: z.enum([...checkOutcomes, 'running']),
  exitCode: z.number().nullable(),
  startedAt: Time,
  endedAt: Time.nullable(),
  /** The end of what it printed, or why it did not run. */
  output: z.string(),
});
export type CommandRun = z.infer<typeof CommandRun>;

/** The artifacts that Tandem captured for a round, independent of the agents' reports. */
export const RoundEvidence = z.object({
  /** `none` until the instruction is sent, and `open` until the round ends. `expired` was evicted for newer diffs. */
  capture: z.enum(['none', 'open', 'complete', 'failed', 'expired']),
  /** Whether edits are still being collected as made after the report, or after the cancellation. */
  awaitsVerdict: z.boolean(),
  /** Why a capture failed. */
  failure: z.string().nullable(),
  /** Other Tasks' rounds that ran in the same directory at the same time. The diff may hold their edits too. */
  overlaps: z.array(z.object({ task: z.string(), title: z.string(), round: z.string() })),
  check: CommandRun.nullable(),
});
export type RoundEvidence = z.infer<typeof RoundEvidence>;

const FilePath = z.string().min(1).max(4096);
const CommentText = Summary.regex(/\S/, 'is empty');

export const NewComment = DiffScope.extend({
  path: FilePath.refine((path) => !/^[\\/]|(^|[\\/])\.\.($|[\\/])/.test(path), 'is outside the repository'),
  /** `old` is for lines that the diff removes. */
  side: z.enum(['old', 'new']).default('new'),
  line: z.number().int().min(1),
  /** The lines from there on, as the user saw them. */
  code: z.array(z.string()).min(1).max(MAX_COMMENT_LINES, `is longer than ${MAX_COMMENT_LINES} lines`),
  text: CommentText,
});
export type NewComment = z.infer<typeof NewComment>;

export const Comment = NewComment.extend({
  id: z.number(),
  /** Where its lines start in the working tree now. Null when they have changed since. */
  currentLine: z.number().nullable(),
  /** Set if its `later` diff begins at the round's cancellation instead of its report. */
  isAfterCancellation: z.boolean().optional(),
});
export type Comment = z.infer<typeof Comment>;

/** The unsent comments, the message that they make, and its language. */
export const Feedback = z.object({ comments: z.array(Comment), message: z.string(), language: z.enum(languages) });
export type Feedback = z.infer<typeof Feedback>;

export const WorktreeStatus = z.object({
  /** Commits that the base does not have. */
  ahead: z.number(),
  /** Files with changes that are not committed. */
  uncommitted: z.number(),
  setup: CommandRun.nullable(),
});
export type WorktreeStatus = z.infer<typeof WorktreeStatus>;

/** What removing a worktree would delete. */
export const RemovalPreview = z.object({
  /** `repository` is a nested repository with its history. `unpushed` is a submodule's, with commits that no remote has. */
  files: z.array(
    z.object({ path: z.string(), kind: z.enum(['modified', 'untracked', 'ignored', 'repository', 'unpushed']) }),
  ),
  total: z.number(),
  /** Commits made on a detached HEAD, which no branch holds. */
  strayCommits: z.number(),
  keptBranch: KeptBranch.nullable(),
  /** Identifies this list. Removal requires it, so that only previewed items are deleted. */
  token: z.string(),
});
export type RemovalPreview = z.infer<typeof RemovalPreview>;

export const reviewOperations = {
  diffList: {
    summary:
      'The files of a diff, with the patches that fit. If it can still change, a `files` push follows when it does.',
    input: DiffScope,
    output: DiffListing,
  },
  diffFile: {
    summary: "One file's patch",
    input: DiffScope.extend({ path: FilePath }),
    output: z.object({ patch: z.string() }),
  },
  diffGet: { summary: "A round's whole diff, or the Task's changes now", input: DiffScope, output: Diff },
  roundEvidence: { summary: "A round's captures and check", output: RoundEvidence },
  workspaceTaskMarkdown: { summary: "A Task's rounds, for a pull request", output: z.object({ text: z.string() }) },

  commentList: { summary: 'The unsent comments, and the message that they make', output: Feedback },
  commentAdd: { summary: 'Comment on lines', input: NewComment, output: Feedback },
  commentEdit: { summary: 'Reword a comment', input: z.object({ text: CommentText }), output: Feedback },
  commentDelete: { summary: 'Drop a comment', output: Feedback },
  commentSend: {
    summary: 'Send the comments to the planner, as one delivery. `message` is the one that the user confirmed.',
    input: z.object({ message: z.string() }),
    output: Task,
  },

  projectBranches: {
    summary:
      "A Project's local branches, the most recently committed first, the one that is checked out, and its remotes",
    output: z.object({ branches: z.array(z.string()), current: z.string().nullable(), remotes: z.array(z.string()) }),
  },
  worktreeGet: { summary: "Where a Task's worktree stands", output: WorktreeStatus },
  worktreeHooks: { summary: 'The changed Git hooks that Commit and Merge need confirmed', output: HookChanges },
  worktreeIgnored: {
    summary: 'The once ignored files that Commit or Merge needs confirmed',
    input: z.object({ action: WorktreeAction, base: RefName.optional() }),
    output: IgnoredAdditions,
  },
  worktreeCommit: {
    summary: 'Commit everything in the worktree',
    input: CommitOptions.extend({ message: CommitMessage }),
    output: CommitResult,
  },
  worktreeMerge: {
    summary: "Merge or squash the worktree's branch into its base",
    input: MergeOptions,
    output: CommitResult,
  },
  worktreeBase: { summary: 'How far the branch is behind its base, and what would conflict', output: BaseStatus },
  worktreeUpdate: {
    summary: "Merge the base's new commits into the worktree's branch. With `resolve`, the pair gets any conflicts.",
    input: HookOptions.extend({ resolve: z.boolean().optional() }),
    output: UpdateResult,
  },
  worktreeLosses: { summary: 'What removing the worktree would delete', output: RemovalPreview },
  worktreeRemove: {
    summary: "Remove a closed Task's worktree. Its branch stays unless it is merged.",
    input: z.object({ token: z.string().max(200) }),
    output: Task,
  },
};
