import { Capture, captureWorkingTree, retainCapture } from '../../apps/server/git/capture.ts';
import { diffWorkingTree } from '../../apps/server/git/changes.ts';
import { diffCaptures } from '../../apps/server/git/diff.ts';
import { openWorkingTree } from '../../apps/server/git/working-tree.ts';
import type { Diff } from '#protocol/review';
import { runGit } from './temp-directory.ts';

const lastCaptures = new Map<string, Capture>();

/** The diff of a round in which `edit` runs. The rounds of one `repository` follow each other, as a Task's do. */
export async function diffRound(repository: string, edit: () => unknown): Promise<Diff> {
  const store = `${repository}-store`;
  const tree = await openWorkingTree(repository);
  const before = Capture.parse(
    JSON.parse(JSON.stringify(await captureWorkingTree(tree, store, undefined, lastCaptures.get(repository)))),
  );
  await retainCapture(store, tree, before);
  await edit();
  const after = await captureWorkingTree(await openWorkingTree(repository), store, before);
  lastCaptures.set(repository, after);
  return diffCaptures(store, before, after);
}

export const getWorkingTreeDiff = (repository: string) => diffWorkingTree(repository, `${repository}-scratch`);

/** One line for each file, such as `modified a.txt +1 -1` or `added b.bin binary`. */
export const summarizeDiff = ({ files }: Diff) =>
  files.map((file) => `${file.status} ${file.path} ${file.omitted ?? `+${file.additions} -${file.deletions}`}`);

export function commitAll(repository: string) {
  runGit(repository, 'add', '--all');
  runGit(repository, 'commit', '--quiet', '--message=Work');
}
