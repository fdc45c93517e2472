/** Finds the commit at which a Task's own history starts. */
import { isCommitId } from '#protocol/worktree';
import { resolveCommit, type WorkingTree } from './working-tree.ts';

/**
 * `base` is a branch name, or a commit id for a detached HEAD. The `refs/heads/` prefix excludes a tag of that name.
 */
export const getBaseRevision = (base: string): string => (isCommitId(base) ? base : `refs/heads/${base}`);

/** The tips of `base`'s upstream, of each remote's branch of the same name, and of each remote's default branch. */
async function listUpstreamTips(tree: WorkingTree, base: string): Promise<string[]> {
  const upstream = await tree.git(['for-each-ref', '--format=%(upstream)', getBaseRevision(base)]);
  const patterns = [`refs/remotes/*/${base}`, 'refs/remotes/*/HEAD', upstream.text].filter(Boolean);
  const { text } = await tree.git(['for-each-ref', '--format=%(objectname)', ...patterns]);
  return [...new Set(text.split('\n').filter(Boolean))];
}

/** A rebase onto the upstream copies `base`'s unpushed commits. Returns the last copy after `fork`, or else `fork`. */
async function skipRebasedCommits(tree: WorkingTree, base: string, fork: string): Promise<string> {
  const range = [`${getBaseRevision(base)}...HEAD`, `^${fork}`];
  const flags = ['--reverse', '--topo-order', '--cherry-mark', '--right-only'];
  // Git exits with 128 when the base was deleted, or when a partial clone lacks a blob.
  const { text } = await tree.git(['rev-list', ...flags, ...range], { allowedExitCodes: [128] });
  return /^(?:=(\w+)\n?)+/.exec(text)?.[1] ?? fork;
}

/**
 * The newest commit of HEAD that came from `base` or from its upstream, which `git pull` can put ahead of `base`.
 * Without a `base` or a common ancestor it is HEAD, and before the first commit it is null.
 */
export async function findStartingCommit(tree: WorkingTree, base?: string): Promise<string | null> {
  if (!base) return resolveCommit(tree, 'HEAD');
  const [localTip, upstreamTips] = await Promise.all([
    resolveCommit(tree, getBaseRevision(base)),
    listUpstreamTips(tree, base),
  ]);
  const tips = localTip ? [localTip, ...upstreamTips] : upstreamTips;
  // Git exits with 1 when no tip shares history with HEAD, and with 128 when HEAD has no commit.
  const fork =
    tips.length > 0 && (await tree.git(['merge-base', 'HEAD', ...tips], { allowedExitCodes: [1, 128] })).text;
  if (!fork) return resolveCommit(tree, 'HEAD');
  return fork === localTip || upstreamTips.length === 0 ? fork : skipRebasedCommits(tree, base, fork);
}
