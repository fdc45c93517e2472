/** Finds the commits that a pull, a merge or a checkout brought into the working tree between two captures. */
import type { Diff } from '#protocol/review';
import type { Capture } from './capture.ts';
import { MAX_INCOMING_COMMITS, MAX_LISTING_BYTES } from './limits.ts';
import { listHeads, openNestedRepository } from './nested-repositories.ts';
import { splitNulFields } from './run.ts';
import { toDisplayPath, type RawPath, type WorkingTree } from './working-tree.ts';

/** Matches a reflog entry that created its commit. The other entries only moved HEAD to an existing one. */
const creatingEntry =
  /^(?<id>\w+) (?:(?:commit|cherry-pick|revert|am)\b(?!: fast-forward$)|.*?\((?:pick|reword|edit|squash|fixup|continue)\): )/;

async function listIncomingCommits(tree: WorkingTree, before: string, after: string) {
  const readLog = async (...args: string[]) => {
    const { text } = await tree.git([
      'log',
      '--no-show-signature',
      `--max-count=${MAX_INCOMING_COMMITS}`,
      ...args,
      '--',
    ]);
    return text.split('\n').filter(Boolean);
  };
  const [reflog, commits] = await Promise.all([
    readLog('--walk-reflogs', '--format=%H %gs', 'HEAD'),
    readLog('--no-merges', '--format=%H %an', `${before}..${after}`),
  ]);
  // Without a reflog, nothing tells where a commit was created.
  if (reflog.length === 0) return [];
  const createdIds = new Set(reflog.map((entry) => creatingEntry.exec(entry)?.groups?.id));
  return commits
    .map((line) => ({ id: line.slice(0, after.length), author: line.slice(after.length + 1) }))
    .filter(({ id }) => !createdIds.has(id));
}

async function describeRepository(root: string, prefix: RawPath, before: string, after: string) {
  const tree = await openNestedRepository(root, prefix);
  const commits = await listIncomingCommits(tree, before, after);
  if (commits.length === 0) return null;
  const { bytes } = await tree.git(['diff-tree', '--stdin', '-r', '-z', '--name-only', '--no-commit-id', '--root'], {
    input: commits.map(({ id }) => `${id}\n`).join(''),
    maxOutputBytes: MAX_LISTING_BYTES,
  });
  return { commits, paths: splitNulFields(bytes.toString('latin1')).map((path) => toDisplayPath(prefix + path)) };
}

/** The authors of the incoming commits, and those of `files` that the commits changed. Undefined if there are none. */
export async function describeIncomingCommits(
  before: Capture,
  after: Capture,
  files: Diff['files'],
): Promise<Diff['incoming']> {
  const { root } = after;
  if (!root) return undefined;
  const earlierHeads = listHeads(before);
  const results = await Promise.all(
    [...listHeads(after)].map(async ([prefix, head]) => {
      const earlierHead = earlierHeads.get(prefix);
      if (!head || !earlierHead || head === earlierHead) return null;
      // `earlierHead` may have been pruned, which must not fail the diff.
      return describeRepository(root, prefix, earlierHead, head).catch(() => null);
    }),
  );
  const repositories = results.filter((result) => result !== null);
  const changedPaths = new Set(repositories.flatMap(({ paths }) => paths));
  const paths = files.map(({ path }) => path).filter((path) => changedPaths.has(path));
  const authors = new Set(repositories.flatMap(({ commits }) => commits.map(({ author }) => author)));
  return paths.length > 0 ? { authors: [...authors].sort(), paths } : undefined;
}
