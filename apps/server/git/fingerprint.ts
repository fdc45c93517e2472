/** Identifies the content of a working tree, so that a later commit of the same content is recognised. */
import { createHash } from 'node:crypto';
import { lstat, readFile, readlink } from 'node:fs/promises';
import { join } from 'node:path';
import { MAX_CAPTURE_BYTES } from './limits.ts';
import { splitNulFields } from './run.ts';
import { openWorkingTree, resolveCommit, resolveRawPath, toDisplayPath, type RawPath } from './working-tree.ts';

export interface Fingerprint {
  commit: string;
  /** A hash of the files that differ from `commit`, untracked ones included. */
  digest: string;
}

/** Beyond `maxBytes`, a file is identified by its size and its ctime. */
async function readIdentity(root: string, path: RawPath, maxBytes: number): Promise<Buffer | string> {
  const location = resolveRawPath(root, path);
  const stats = await lstat(location).catch(() => null);
  if (!stats) return 'absent';
  if (stats.isSymbolicLink()) return `link ${await readlink(location)}`;
  if (stats.isDirectory()) {
    const nestedTree = await openWorkingTree(join(root, toDisplayPath(path))).catch(() => null);
    return `directory ${nestedTree && (await resolveCommit(nestedTree, 'HEAD'))}`;
  }
  if (!stats.isFile() || stats.size > maxBytes) return `${stats.size} ${stats.ctimeMs}`;
  return Buffer.concat([Buffer.from(`${stats.mode & 0o100} `), await readFile(location)]);
}

/** Two fingerprints are comparable if they have the same `revision`. Null if that is no commit. */
export async function takeFingerprint(root: string, revision = 'HEAD'): Promise<Fingerprint | null> {
  const tree = await openWorkingTree(root);
  const commit = await resolveCommit(tree, revision);
  if (!commit) return null;

  // Unlike `diff-index --name-only`, `--numstat` leaves out a file whose timestamps alone differ from the index.
  const flags = ['-z', '--numstat', '--no-renames', '--no-textconv', '--no-ext-diff', '--ignore-submodules=dirty'];
  const [tracked = [], untracked = []] = await Promise.all(
    [
      ['diff-index', ...flags, commit, '--'],
      ['ls-files', '-z', '--others', '--exclude-standard'],
    ].map(async (args) => splitNulFields((await tree.git(args)).bytes.toString('latin1'))),
  );
  const paths = new Set([...tracked.map((field) => field.replace(/^\S+\t\S+\t/, '')), ...untracked]);

  const hash = createHash('sha256');
  let remainingBytes = MAX_CAPTURE_BYTES;
  for (const path of [...paths].sort()) {
    const identity = await readIdentity(root, path, remainingBytes);
    remainingBytes -= identity.length;
    hash.update(`${path}\0${identity.length}\0`).update(identity);
  }
  return { commit, digest: hash.digest('hex') };
}
