/** Finds gitlinks whose commit no other clone could fetch, and that would be lost with the worktree. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ExcludedPath } from '#protocol/worktree';
import { splitNulFields } from './run.ts';
import { runUserGit, type ProjectContext } from './user-git.ts';
import { toDisplayPath, type RawPath, type StatusEntry, type WorkingTree } from './working-tree.ts';

export const GITLINK_MODE = '160000';

export interface DanglingGitlink {
  path: RawPath;
  reason: ExcludedPath['reason'];
}

/** With `--untracked-files=all`, the only directory that Git lists is a repository. */
export const isNestedRepository = ({ kind, path }: StatusEntry): boolean => kind === 'untracked' && path.endsWith('/');

async function listSubmodulePaths(tree: WorkingTree): Promise<string[]> {
  const args = ['config', '-z', '--blob=:.gitmodules', '--get-regexp', '^submodule\\..*\\.path$'];
  const { text } = await tree.git(args, { allowedExitCodes: [1, 128] });
  return splitNulFields(text).map((entry) => entry.slice(entry.indexOf('\n') + 1));
}

/** The objects of the tags that the remotes have. A remote that cannot be reached has none. */
async function listRemoteTags(submodule: ProjectContext): Promise<string[]> {
  const remotes = (await runUserGit(submodule, ['remote'])).text.split('\n').filter(Boolean);
  const listings = await Promise.all(
    remotes.map((remote) => runUserGit(submodule, ['ls-remote', '--tags', '--', remote], { allowedExitCodes: [128] })),
  );
  return listings.flatMap(({ text }) => text.match(/^[\da-f]{40,}/gm) ?? []);
}

/** A submodule that is not checked out, or that lacks `commit`, is not its only copy. */
async function isUnpushed(submodule: ProjectContext, commit: string): Promise<boolean> {
  if (!existsSync(join(submodule.path, '.git'))) return false;
  const isReachable = async (refs: string[], objects: string[] = []) => {
    const args = ['rev-list', '--max-count=1', '--ignore-missing', '--stdin', commit, '--not', ...refs];
    return (await runUserGit(submodule, args, { input: objects.map((id) => `^${id}\n`).join('') })).text === '';
  };
  if (await isReachable(['--remotes'])) return false;
  // Git stores a fetched tag and a local one alike, so only the remote can tell them apart.
  return !(await isReachable(['--tags'])) || !(await isReachable([], await listRemoteTags(submodule)));
}

/** The dangling gitlinks that the index adds or changes relative to the commit `since`. */
export async function listDanglingGitlinks(
  project: ProjectContext,
  tree: WorkingTree,
  since: string,
): Promise<DanglingGitlink[]> {
  const { bytes } = await tree.git(['diff-index', '--cached', '-z', '--no-renames', '--ignore-submodules=none', since]);
  const gitlinks = Array.from(bytes.toString('latin1').matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g)).filter(
    ([, mode]) => mode === GITLINK_MODE,
  );
  if (gitlinks.length === 0) return [];

  const submodulePaths = await listSubmodulePaths(tree);
  const dangling: DanglingGitlink[] = [];
  for (const [, , commit = '', path = ''] of gitlinks) {
    const submodule = { ...project, path: join(tree.root, toDisplayPath(path)) };
    if (!submodulePaths.includes(toDisplayPath(path))) dangling.push({ path, reason: 'nested' });
    else if (await isUnpushed(submodule, commit)) dangling.push({ path, reason: 'unpushed' });
  }
  return dangling;
}
