/**
 * A private bare repository that reads the user's objects through Git alternates. Captures are written here, so no
 * object or ref is added to the user's repository. It inherits none of that repository's configuration or attributes,
 * so they cannot affect a diff.
 */
import { hash } from 'node:crypto';
import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MAX_FILE_BYTES, MAX_RETAINED_BYTES } from './limits.ts';
import { GIT_NULL_DEVICE, runGit, type GitOptions, type GitResult } from './run.ts';
import type { WorkingTree } from './working-tree.ts';

/** Creates the equivalent of `git init --bare`, without the cost of spawning a process. */
export async function createStore(store: string, tree: Pick<WorkingTree, 'objectFormat'>): Promise<void> {
  await Promise.all(
    ['refs', 'objects/info'].map((directory) => mkdir(join(store, directory), { recursive: true, mode: 0o700 })),
  );
  const files = {
    HEAD: 'ref: refs/heads/unused\n',
    config: `[core]\nbare = true\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${tree.objectFormat}\n`,
  };
  // A Git process may be using an existing store, and must not read a truncated file.
  const ensureFile = async (path: string, content: string) => {
    if ((await readFile(path, 'utf8').catch(() => '')) !== content) await writeFile(path, content);
  };
  await Promise.all(Object.entries(files).map(([name, content]) => ensureFile(join(store, name), content)));
}

/** Lets `store` read the objects in `objectDirectory`. */
export async function addAlternate(store: string, objectDirectory: string): Promise<void> {
  const path = join(store, 'objects/info/alternates');
  const alternates = (await readFile(path, 'utf8').catch(() => '')).split('\n');
  if (!alternates.includes(objectDirectory)) await appendFile(path, `${objectDirectory}\n`);
}

export const hashBlob = (objectFormat: string, content: Buffer): string =>
  hash(objectFormat, Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]));

export const getObjectFormat = (objectId: string): string => (objectId.length === 40 ? 'sha1' : 'sha256');

/** The id of the empty tree, in the object format of `sampleId`. */
export const hashEmptyTree = (sampleId: string): string => hash(getObjectFormat(sampleId), 'tree 0\0');

/** The environment variables that make Git use `store`, and no configuration of the user. */
export const listStoreVariables = (store: string): Record<string, string> => ({
  GIT_DIR: store,
  GIT_CONFIG_GLOBAL: GIT_NULL_DEVICE,
  GIT_CONFIG_NOSYSTEM: '1',
});

export function runGitInStore(store: string, args: string[], options?: GitOptions): Promise<GitResult> {
  return runGit(store, args, { ...options, env: { ...options?.env, ...listStoreVariables(store) } });
}

/**
 * Copies the objects of `treeish` from the alternates into `store`, so that they survive a rebase and `git gc`. Skips
 * the objects of the newest remote-tracking commit and of `retainedTreeish`.
 */
export async function retainObjects(
  store: string,
  tree: WorkingTree,
  treeish: string,
  retainedTreeish?: string,
): Promise<void> {
  const remoteCommit = (await tree.git(['rev-list', '--max-count=1', '--remotes'])).text;
  const revListArgs = [
    'rev-list',
    '--objects',
    '--missing=allow-any',
    `--filter=blob:limit=${MAX_FILE_BYTES + 1}`,
    `${treeish}^{tree}`,
    ...[remoteCommit, retainedTreeish].filter(Boolean).map((excluded) => `^${excluded}^{tree}`),
  ];

  const size = Number((await runGitInStore(store, [...revListArgs, '--disk-usage'])).text);
  if (size > MAX_RETAINED_BYTES || (size === 0 && [remoteCommit, retainedTreeish].includes(treeish))) return;

  const { bytes } = await runGitInStore(store, [...revListArgs, '--no-object-names']);
  // `treeish` may be a commit, which the listing of its tree does not include.
  const input = Buffer.concat([bytes, Buffer.from(`${treeish}\n`)]);
  await runGitInStore(store, ['pack-objects', '--quiet', '--window=0', 'objects/pack/pack'], { input });
}
