/** Finds and opens the repositories inside a working tree. */
import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Capture } from './capture.ts';
import { isIgnored } from './ignored-paths.ts';
import type { RepositoryCapture } from './repository-capture.ts';
import { openWorkingTree, resolveRawPath, toDisplayPath, type RawPath, type WorkingTree } from './working-tree.ts';

export async function openNestedRepository(root: string, path: RawPath): Promise<WorkingTree> {
  const directory = resolve(root, toDisplayPath(path));
  if ((await realpath(directory)) !== resolve(await realpath(root), toDisplayPath(path))) {
    throw new Error(`The path of the nested repository ${directory} contains a symbolic link.`);
  }
  return openWorkingTree(directory);
}

/** The HEAD of each repository of `capture`, by path. The path of the outermost one is empty. */
export const listHeads = (capture: Capture): Map<RawPath, Capture['head']> =>
  new Map([['', capture.head], ...capture.repositories.map(({ path, head }) => [path, head] as const)]);

/** The repositories directly inside `tree`. `knownPaths` are included even if the search did not reach them. */
export async function listNestedRepositories(tree: WorkingTree, captured: RepositoryCapture, knownPaths: RawPath[]) {
  const ignored = new Set(captured.ignored);
  const found = [...captured.search.repositories];
  const hasGitDirectory = (path: RawPath) => existsSync(resolveRawPath(tree.root, `${path}.git`));
  for (const path of knownPaths) {
    if (isIgnored(path, ignored, new Set(found)) && hasGitDirectory(path)) found.push(path);
  }

  const gitlinks = new Set(captured.gitlinks.map((path) => `${path}/`));
  for (const path of gitlinks) {
    // The directory of a submodule that is not initialized is empty, or absent.
    if ((await readdir(resolveRawPath(tree.root, path)).catch(() => [])).length > 0) found.push(path);
  }
  const untracked = captured.fileStats.map(({ path }) => path).filter((path) => path.endsWith('/'));
  return [...new Set([...found, ...untracked])].map((path) => ({ path, isGitlink: gitlinks.has(path) }));
}
