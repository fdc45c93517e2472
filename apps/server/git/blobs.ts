import type { GitOptions, GitResult } from './run.ts';

type RunGit = (args: string[], options?: GitOptions) => Promise<GitResult>;

/** The content of each of `ids` that exists. The caller bounds their total size. */
export async function readBlobs(git: RunGit, ids: string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  if (ids.length === 0) return blobs;
  const { bytes } = await git(['cat-file', '--batch'], { input: ids.join('\n'), maxOutputBytes: Infinity });
  for (let offset = 0; offset < bytes.length;) {
    const start = bytes.indexOf('\n', offset) + 1;
    const [id = '', , size] = bytes.toString('latin1', offset, start - 1).split(' ');
    if (size !== undefined) blobs.set(id, bytes.subarray(start, start + Number(size)));
    offset = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}
