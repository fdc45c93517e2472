/**
 * Finds the new files of a Commit or a Merge that the repository ignored at some point since the Task started. A round's
 * diff does not list a file that merely stops being ignored, and such a file often holds secrets, so the user confirms it.
 */
import { createHash } from 'node:crypto';
import { mkdir, mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { AppError } from '#protocol/errors';
import { worktreeActionNames, type IgnoredAdditions, type WorktreeAction } from '#protocol/worktree';
import { findStartingCommit } from './base.ts';
import { isNestedRepository } from './gitlinks.ts';
import { MAX_DIFF_FILES } from './limits.ts';
import { formatPathList } from './paths.ts';
import { splitNulFields, type GitOptions } from './run.ts';
import { openUserTree, type ProjectContext } from './user-git.ts';
import {
  joinPaths,
  readStatus,
  resolveRawPath,
  toDisplayPath,
  type RawPath,
  type WorkingTree,
} from './working-tree.ts';
import { getRecordPath } from './worktree-records.ts';

/** How many of the branch's commits that change ignore rules are read, the newest first. */
const MAX_RULE_COMMITS = 20;

/** Beside the worktree, where a sandboxed agent cannot write. */
const getConfirmationsPath = (worktreePath: string) => getRecordPath(worktreePath, 'confirmed-files');

const readConfirmedPaths = (worktreePath: string): Promise<RawPath[]> =>
  readFile(getConfirmationsPath(worktreePath), 'utf8')
    .then((text) => z.array(z.string()).parse(JSON.parse(text)))
    .catch(() => []);

async function readFields(tree: WorkingTree, args: string[], options?: GitOptions): Promise<RawPath[]> {
  return splitNulFields((await tree.git(args, options)).bytes.toString('latin1'));
}

async function listAddedPaths(tree: WorkingTree, action: WorktreeAction, start: string): Promise<RawPath[]> {
  if (action === 'pullRequest') {
    return [...(await listAddedPaths(tree, 'merge', start)), ...(await listAddedPaths(tree, 'commit', start))];
  }
  const flags = ['-z', '--name-only', '--no-renames', '--diff-filter=A'];
  if (action === 'merge') {
    // A file that a later commit deletes still reaches the base, in its history.
    const log = ['log', ...flags, '--format=', '--no-show-signature', `${start}..HEAD`, '--'];
    return [
      ...(await readFields(tree, log)),
      ...(await readFields(tree, ['diff-tree', '-r', ...flags, start, 'HEAD'])),
    ];
  }
  const { entries } = await readStatus(tree, ['--untracked-files=all']);
  const untracked = entries.filter((entry) => entry.kind === 'untracked' && !isNestedRepository(entry));
  return [
    ...untracked.map(({ path }) => path),
    ...(await readFields(tree, ['diff-index', '--cached', ...flags, 'HEAD'])),
  ];
}

/** Those of `paths` that the `.gitignore` files of `commit` match, or the exclude files of the repository and the user. */
async function filterIgnoredPaths(tree: WorkingTree, commit: string, paths: RawPath[]): Promise<RawPath[]> {
  await using directory = await mkdtempDisposable(join(tmpdir(), 'tandem-ignore-'));
  for (const entry of await readFields(tree, ['ls-tree', '-r', '-z', commit])) {
    const [, blob, path] = /^100\d+ blob (\w+)\t((?:.*\/)?\.gitignore)$/s.exec(entry) ?? [];
    // Git does not check the names in a tree that it only lists.
    if (!blob || !path || path.split(/[\\/]/).includes('..')) continue;
    await mkdir(resolveRawPath(directory.path, posix.dirname(path)), { recursive: true });
    await writeFile(resolveRawPath(directory.path, path), (await tree.git(['cat-file', 'blob', blob])).bytes);
  }
  // `check-ignore` rejects GIT_LITERAL_PATHSPECS. The prefix `./` keeps a leading colon from being pathspec magic.
  const env = { GIT_DIR: tree.gitDirectory, GIT_WORK_TREE: directory.path, GIT_LITERAL_PATHSPECS: '0' };
  const options = { env, input: joinPaths(paths.map((path) => `./${path}`)), allowedExitCodes: [1] };
  const args = ['-C', directory.path, 'check-ignore', '--no-index', '-z', '--stdin'];
  return (await readFields(tree, args, options)).map((path) => path.slice('./'.length));
}

async function findUnconfirmedPaths(tree: WorkingTree, base: string | undefined, action: WorktreeAction) {
  const start = (await findStartingCommit(tree, base)) ?? 'HEAD';
  const confirmed = new Set(await readConfirmedPaths(tree.root));
  const added = [...new Set(await listAddedPaths(tree, action, start)).difference(confirmed)];

  const ignored = new Set<RawPath>();
  if (added.length > 0) {
    const args = ['rev-list', `--max-count=${MAX_RULE_COMMITS}`, `${start}..HEAD`, '--', ':(glob)**/.gitignore'];
    const { text } = await tree.git(args, { env: { GIT_LITERAL_PATHSPECS: '0' } });
    for (const commit of [start, ...text.split('\n').filter(Boolean)]) {
      for (const path of await filterIgnoredPaths(tree, commit, added)) ignored.add(path);
    }
  }
  const paths = [...ignored].sort();
  return { paths, confirmed, token: createHash('sha256').update(JSON.stringify(paths)).digest('hex') };
}

export async function listIgnoredAdditions(
  project: ProjectContext,
  { path, base }: { path: string; base?: string },
  action: WorktreeAction,
): Promise<IgnoredAdditions> {
  const { paths, token } = await findUnconfirmedPaths(await openUserTree(project, path), base, action);
  return { files: paths.slice(0, MAX_DIFF_FILES).map(toDisplayPath), total: paths.length, token };
}

/** Throws IGNORED_FILES_ADDED unless `ignoredToken` confirms the files. With `savesConfirmation`, that lasts. */
export async function requireConfirmedAdditions(
  tree: WorkingTree,
  base: string | undefined,
  action: WorktreeAction,
  ignoredToken: string | undefined,
  savesConfirmation = true,
): Promise<void> {
  const { paths, confirmed, token } = await findUnconfirmedPaths(tree, base, action);
  if (paths.length === 0) return;
  if (ignoredToken !== token) {
    const names = formatPathList(paths.map(toDisplayPath));
    throw new AppError(
      'IGNORED_FILES_ADDED',
      `The ${worktreeActionNames[action]} would add files that Git ignored: ${names}.`,
    );
  }
  if (!savesConfirmation) return;
  await writeFileAtomic(getConfirmationsPath(tree.root), JSON.stringify([...confirmed, ...paths]), { mode: 0o600 });
}
