/** Recognises a repository at another path. */
import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { runGit } from './run.ts';

export interface RepositoryIdentity {
  /** The inode of `.git`, which a rename keeps. */
  inode: string;
  /** Null before the first commit. It is what remains after a move to another file system. */
  rootCommit: string | null;
}

const readInode = async (root: string) => String((await stat(join(root, '.git'), { bigint: true })).ino);

/** Uses the server's environment, because the Project's would start a login shell. A partial clone fetches nothing. */
const queryGit = (root: string, args: string[]) =>
  runGit(root, args, { projectEnvironment: process.env, env: { GIT_ALLOW_PROTOCOL: '' }, allowedExitCodes: [1, 128] });

/** Returns `known` itself if it still describes the repository at `root`, without running Git. */
export async function readIdentity(root: string, known?: RepositoryIdentity): Promise<RepositoryIdentity> {
  const inode = await readInode(root);
  if (known?.inode === inode && known.rootCommit !== null) return known;
  const { text } = await queryGit(root, ['rev-list', '--max-parents=0', '--first-parent', 'HEAD', '--']);
  return known?.inode === inode && !text ? known : { inode, rootCommit: text || null };
}

/** Without a root commit there is no evidence against `root`. */
export async function matchesIdentity(root: string, { inode, rootCommit }: RepositoryIdentity): Promise<boolean> {
  if (rootCommit === null || (await readInode(root)) === inode) return true;
  return (await queryGit(root, ['cat-file', '-e', rootCommit])).code === 0;
}
