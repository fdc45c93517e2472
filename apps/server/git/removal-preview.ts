/** Lists what exists only in a worktree. The directory itself is read, because `git status` leaves out too much. */
import { createHash } from 'node:crypto';
import { readdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { AppError } from '#protocol/errors';
import type { RemovalPreview } from '#protocol/review';
import type { KeptBranch } from '#protocol/worktree';
import { getBaseRevision } from './base.ts';
import { isNestedRepository } from './gitlinks.ts';
import { MAX_DIFF_FILES } from './limits.ts';
import { listModifiedPaths, readIndex, type IndexEntry } from './unchecked-files.ts';
import { runUserGit, type ProjectContext } from './user-git.ts';
import {
  openWorkingTree,
  readStatus,
  resolveCommit,
  toDisplayPath,
  type RawPath,
  type WorkingTree,
} from './working-tree.ts';
import { isDirectory, type Worktree } from './worktree.ts';

type LostFile = RemovalPreview['files'][number];

/** Null when `root` is not the root of a working tree that Git can read. */
const tryOpenWorkingTree = (root: string) =>
  openWorkingTree(root).catch((error: unknown) => {
    if (error instanceof AppError && error.code !== 'GIT_MISSING') return null;
    throw error;
  });

/** Every file below `root` that its repository has not committed. Without a repository, that is every file. */
async function listUncommittedFiles(root: string, tree: WorkingTree | null): Promise<LostFile[]> {
  const index = tree ? await readIndex(tree) : new Map<RawPath, IndexEntry>();
  const entries = tree ? (await readStatus(tree, ['--untracked-files=all', '--ignored=matching'])).entries : [];
  const reportedPaths = new Set(entries.map(({ path }) => path));
  const files = entries.map((entry): LostFile => {
    const kind = entry.kind === 'untracked' || entry.kind === 'ignored' ? entry.kind : 'modified';
    return { path: toDisplayPath(entry.path), kind: isNestedRepository(entry) ? 'repository' : kind };
  });
  const uncheckedEntries: IndexEntry[] = [];

  async function visitDirectory(prefix: RawPath): Promise<void> {
    const directory = Buffer.concat([Buffer.from(`${root}/`), Buffer.from(prefix, 'latin1')]);
    const children = await readdir(directory, { withFileTypes: true, encoding: 'buffer' }).catch(() => null);
    if (!children) return void files.push({ path: toDisplayPath(prefix), kind: 'untracked' });

    for (const child of children) {
      const name = child.name.toString('latin1');
      const path = prefix + name;
      const entry = index.get(path);
      if (reportedPaths.has(child.isDirectory() ? `${path}/` : path)) continue;

      if (!child.isDirectory()) {
        if (entry?.isUnchecked) uncheckedEntries.push(entry);
        else if (!entry && !(tree && path === '.git')) files.push({ path: toDisplayPath(path), kind: 'untracked' });
      } else if (name === '.git') {
        files.push({ path: toDisplayPath(`${path}/`), kind: 'repository' });
      } else if (entry?.isGitlink) {
        const submoduleRoot = join(root, toDisplayPath(path));
        const inner = await listUncommittedFiles(submoduleRoot, await tryOpenWorkingTree(submoduleRoot));
        for (const file of inner) files.push({ ...file, path: `${toDisplayPath(path)}/${file.path}` });
      } else {
        await visitDirectory(`${path}/`);
      }
    }
  }

  await visitDirectory('');
  const modifiedPaths = tree ? await listModifiedPaths(tree, uncheckedEntries) : [];
  return [...files, ...modifiedPaths.map((path): LostFile => ({ path: toDisplayPath(path), kind: 'modified' }))];
}

/** Counts the commits of `tips` and of every HEAD that was once detached, less those that `keptRefs` reach. */
async function countCommits(git: WorkingTree['git'], tips: string[], retainedRefs: string[]): Promise<number> {
  // Git exits with 128 when HEAD has no commit.
  const reflog = await git(['log', '--walk-reflogs', '--no-show-signature', '--format=%gs', 'HEAD', '--'], {
    allowedExitCodes: [128],
  });
  const detachedHeads = reflog.text.match(/(?<=^checkout: moving from )[\da-f]{40,}(?= to )/gm) ?? [];
  const input = detachedHeads.map((commit) => `${commit}\n`).join('');
  const args = ['rev-list', '--count', '--ignore-missing', '--stdin', ...tips, '--not', ...retainedRefs];
  return Number((await git(args, { input })).text);
}

/** The repositories of a worktree's submodules are in its Git directory, even after `git submodule deinit`. */
async function listSubmoduleRepositories(directory: string): Promise<string[]> {
  const children = await readdir(directory, { withFileTypes: true }).catch(() => []);
  if (children.some((child) => child.name === 'HEAD' && child.isFile())) {
    return [directory, ...(await listSubmoduleRepositories(join(directory, 'modules')))];
  }
  const subdirectories = children.filter((child) => child.isDirectory()).map(({ name }) => join(directory, name));
  return (await Promise.all(subdirectories.map(listSubmoduleRepositories))).flat();
}

async function listUnpushedSubmodules(project: ProjectContext, tree: WorkingTree): Promise<LostFile[]> {
  const unpushed: LostFile[] = [];
  for (const path of await listSubmoduleRepositories(join(tree.gitDirectory, 'modules'))) {
    // Its core.worktree may name a directory that is gone.
    const env = { GIT_DIR: path, GIT_WORK_TREE: path, GIT_ALLOW_PROTOCOL: '' };
    const git: WorkingTree['git'] = (args, options) => runUserGit({ ...project, path }, args, { ...options, env });
    if ((await countCommits(git, ['--all'], ['--remotes'])) === 0) continue;
    unpushed.push({ path: `.git/${relative(tree.gitDirectory, path)}/`, kind: 'unpushed' });
  }
  return unpushed;
}

/** The worktree's branch, if it has commits that its base lacks, and so outlasts the removal. */
export async function findKeptBranch(project: ProjectContext, { branch, base }: Worktree): Promise<KeptBranch | null> {
  const tree = (await isDirectory(project.path)) ? await tryOpenWorkingTree(project.path) : null;
  if (!tree) return null;
  const baseRevision = getBaseRevision(base);
  const others = (await resolveCommit(tree, baseRevision)) ? [baseRevision] : [`--exclude=${branch}`, '--branches'];
  const { text } = await tree.git([
    'rev-list',
    '--count',
    '--ignore-missing',
    `refs/heads/${branch}`,
    '--not',
    ...others,
  ]);
  return Number(text) > 0 ? { name: branch, commitCount: Number(text) } : null;
}

export async function previewRemoval(project: ProjectContext, worktree: Worktree): Promise<RemovalPreview> {
  const { path } = worktree;
  const keptBranch = await findKeptBranch(project, worktree);
  if (!(await isDirectory(path))) return { files: [], total: 0, strayCommits: 0, keptBranch, token: 'gone' };

  const tree = await tryOpenWorkingTree(path);
  const files = [
    ...(tree ? await listUnpushedSubmodules(project, tree) : []),
    ...(await listUncommittedFiles(path, tree)),
  ];
  const ownRefs = ['HEAD', '--glob=refs/worktree/*'];
  const sharedRefs = ['--branches', '--tags', '--remotes'];
  const strayCommits = tree ? await countCommits((args, options) => tree.git(args, options), ownRefs, sharedRefs) : 0;
  return {
    files: files.slice(0, MAX_DIFF_FILES),
    total: files.length,
    strayCommits,
    keptBranch,
    token: createHash('sha256')
      .update(JSON.stringify([files, strayCommits]))
      .digest('hex'),
  };
}
