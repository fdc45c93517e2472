/** Commits all changes in a Task's worktree. On failure, HEAD and the index are unchanged. */
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AppError } from '#protocol/errors';
import { describeExcluded, type CommitOptions, type CommitResult, type ExcludedPath } from '#protocol/worktree';
import { readBranchStatus } from './branch-status.ts';
import { isAncestor } from './branches.ts';
import { listUnresolvedPaths } from './conflict-markers.ts';
import { isNestedRepository, listDanglingGitlinks } from './gitlinks.ts';
import { getHooksConfig, requireTrustedHooks } from './hooks.ts';
import { requireConfirmedAdditions } from './ignored-additions.ts';
import { backUpIndex, deleteIndexBackup, restoreIndex } from './index-backup.ts';
import { isMerging } from './merge-forecast.ts';
import { formatPathList } from './paths.ts';
import { splitNulFields, type GitOptions } from './run.ts';
import { listUncheckedEdits } from './unchecked-files.ts';
import { openUserTree, type Journal, type ProjectContext } from './user-git.ts';
import {
  resolveCommit,
  readStatus,
  toDisplayPath,
  type RawPath,
  type StatusEntry,
  type WorkingTree,
} from './working-tree.ts';
import type { Worktree } from './worktree.ts';

export const COMMIT_BACKUP_NAME = 'backup';

function runWithPathspecs(tree: WorkingTree, args: string[], pathspecs: RawPath[], options?: GitOptions) {
  const input = Buffer.from(pathspecs.join('\0'), 'latin1');
  const env = { GIT_LITERAL_PATHSPECS: '0' };
  return tree.git([...args, '--pathspec-from-file=-', '--pathspec-file-nul'], { ...options, input, env });
}

/** Stages every change but `excludedPaths` and dangling gitlinks. Returns the repositories whose changes remain unstaged. */
async function stageChanges(
  project: ProjectContext,
  tree: WorkingTree,
  entries: StatusEntry[],
  excludedPaths: RawPath[],
): Promise<ExcludedPath[]> {
  // `git add` fails on a nested repository that has no commit.
  const nestedPaths = entries.filter(isNestedRepository).map(({ path }) => path.slice(0, -1));
  const exclusions = [...nestedPaths, ...excludedPaths].map((path) => `:(exclude,literal)${path}`);
  await runWithPathspecs(tree, ['add', '--all'], ['.', ...exclusions]);

  const dangling = await listDanglingGitlinks(project, tree, 'HEAD');
  const danglingPathspecs = dangling.map(({ path }) => `:(literal)${path}`);
  if (dangling.length > 0) await runWithPathspecs(tree, ['reset', '--quiet'], danglingPathspecs);

  const remaining = await readStatus(tree, ['--untracked-files=all', '--ignore-submodules=none']);
  const reasons = new Map([
    ...remaining.entries
      .filter((entry) => isNestedRepository(entry) || entry.kind === 'modified')
      .map(({ path, kind }) => [path.replace(/\/$/, ''), kind === 'modified' ? 'uncommitted' : 'nested'] as const),
    ...dangling.map(({ path, reason }) => [path, reason] as const),
  ]);
  for (const path of excludedPaths) reasons.delete(path);
  return Array.from(reasons, ([path, reason]) => ({ path: toDisplayPath(path), reason }));
}

/** The staged paths that are not in `excludedPaths`. */
async function listStagedPaths(tree: WorkingTree, excludedPaths: RawPath[]): Promise<RawPath[]> {
  const args = ['diff-index', '--cached', '-z', '--name-only', '--ignore-submodules=none', 'HEAD'];
  const stagedPaths = new Set(splitNulFields((await tree.git(args)).bytes.toString('latin1')));
  return [...stagedPaths.difference(new Set(excludedPaths))];
}

/** The tip of `branch`, if it has gained commits since it was at `head`. */
export async function findCommitSince(tree: WorkingTree, branch: string, head: string): Promise<string | null> {
  const tip = await resolveCommit(tree, `refs/heads/${branch}`);
  return tip !== null && tip !== head && (await isAncestor(tree, head, tip)) ? tip : null;
}

/** Commits the index, or only `paths`. Returns what Git and its hooks printed. */
export async function runCommit(
  project: ProjectContext,
  tree: WorkingTree,
  { message, noVerify, paths }: { message: string; noVerify?: boolean; paths?: RawPath[] },
): Promise<string> {
  const args = ['commit', '--quiet', '--cleanup=whitespace', ...(noVerify ? ['--no-verify'] : [])];
  const options = { runsHooks: !noVerify, config: noVerify ? {} : await getHooksConfig(project, tree.root) };
  if (!paths) return (await tree.git([...args, '--file=-'], { ...options, input: message })).stderr;
  const pathspecs = paths.map((path) => `:(literal)${path}`);
  // Standard input carries the pathspecs, and `message` can exceed the size limit of an argument.
  await using directory = await mkdtempDisposable(join(tmpdir(), 'tandem-commit-'));
  const messagePath = join(directory.path, 'message');
  await writeFile(messagePath, message);
  return (await runWithPathspecs(tree, [...args, '--only', `--file=${messagePath}`], pathspecs, options)).stderr;
}

interface ChangeOptions {
  message: string;
  noVerify?: boolean;
  /** Their changes stay as they are, staged or not. */
  excludedPaths?: RawPath[];
  /** With nothing to commit, the result is HEAD instead of NOTHING_TO_COMMIT. */
  allowsEmpty?: boolean;
  beforeStaging?: (head: string) => Promise<void>;
  beforeCommit?: () => Promise<void>;
}

export async function commitChanges(
  project: ProjectContext,
  tree: WorkingTree,
  branch: string,
  { message, noVerify, excludedPaths = [], allowsEmpty, beforeStaging, beforeCommit }: ChangeOptions,
): Promise<CommitResult> {
  const { head, entries } = await readBranchStatus(tree, branch, 'all');
  const unresolved = await listUnresolvedPaths(tree);
  if (unresolved.length > 0) {
    const paths = formatPathList(unresolved.map(toDisplayPath));
    throw new AppError('CONFLICTS_UNRESOLVED', `The worktree has unresolved conflicts in ${paths}.`);
  }

  await backUpIndex(tree, COMMIT_BACKUP_NAME);
  try {
    await beforeStaging?.(head);
    const unstaged = await stageChanges(project, tree, entries, excludedPaths);
    const excluded = [...unstaged, ...(await listUncheckedEdits(tree))];
    const stagedPaths = await listStagedPaths(tree, excludedPaths);
    // A merge whose conflicts were all resolved to this branch's side still needs its commit.
    if (stagedPaths.length === 0 && !(await isMerging(tree))) {
      if (allowsEmpty) return { commit: head, output: '', excluded };
      throw new AppError('NOTHING_TO_COMMIT', excluded.length > 0 ? describeExcluded(excluded) : undefined);
    }

    await beforeCommit?.();
    const paths = excludedPaths.length > 0 ? stagedPaths : undefined;
    const output = await runCommit(project, tree, { message, noVerify, paths });
    return { commit: (await tree.git(['rev-parse', 'HEAD'])).text, output, excluded };
  } catch (error) {
    if ((await resolveCommit(tree, 'HEAD')) === head) await restoreIndex(tree, COMMIT_BACKUP_NAME);
    throw error;
  } finally {
    await deleteIndexBackup(tree, COMMIT_BACKUP_NAME);
  }
}

/** The checkpoint is HEAD from before the commit. */
export async function commitWorktree(
  project: ProjectContext,
  { path, branch, base }: Worktree,
  { message, ignoredToken, ...hookOptions }: { message: string } & CommitOptions,
  { checkpoint, saveCheckpoint }: Partial<Journal<string>> = {},
): Promise<CommitResult> {
  const tree = await openUserTree(project, path);
  if (checkpoint !== undefined) {
    const commit = await findCommitSince(tree, branch, checkpoint);
    await (commit ? deleteIndexBackup : restoreIndex)(tree, COMMIT_BACKUP_NAME);
    if (commit) return { commit, output: '', excluded: [] };
  }

  return commitChanges(project, tree, branch, {
    message,
    noVerify: hookOptions.noVerify,
    async beforeStaging(head) {
      await requireConfirmedAdditions(tree, base, 'commit', ignoredToken);
      saveCheckpoint?.(head);
    },
    beforeCommit: () => requireTrustedHooks(project, path, hookOptions),
  });
}
