/**
 * Files under a clean filter other than Git LFS. The filter may be encryption, and is never run, so a capture records a
 * digest of such a file in place of its content.
 */
import { lstat, readFile } from 'node:fs/promises';
import { parseIndexStats } from './index-stats.ts';
import { MAX_CAPTURE_BYTES, MAX_FILE_BYTES } from './limits.ts';
import { sampleLines } from './line-digests.ts';
import { hashBlob } from './object-store.ts';
import { splitNulFields, type GitOptions } from './run.ts';
import { statFiles, type FileReference, type FileStat } from './file-stats.ts';
import { joinPaths, resolveRawPath, type RawPath, type StatusEntry, type WorkingTree } from './working-tree.ts';

/** The digest that a stored blob has on disk, recorded whenever a file is seen to match the index. */
const MAX_CACHED_DIGESTS = 50_000;
const digestsByBlob = new Map<string, string | null>();

/** Sampling a file's lines is slower than hashing it, so samples are cached by the file's digest. */
const samplesByDigest = new Map<string, number[]>();

/** The `filter` and `working-tree-encoding` attributes of each of `paths` that has them. */
export async function readConversionAttributes(tree: WorkingTree, paths: RawPath[], options: GitOptions) {
  const [filters, encodings] = [new Map<RawPath, string>(), new Map<RawPath, string>()];
  if (paths.length === 0) return { filters, encodings };
  const args = ['check-attr', '-z', '--stdin', 'filter', 'working-tree-encoding'];
  const { bytes } = await tree.git(args, { ...options, input: joinPaths(paths) });
  const fields = splitNulFields(bytes.toString('latin1'));
  for (let index = 0; index < fields.length; index += 3) {
    const [path = '', attribute, value = ''] = fields.slice(index, index + 3);
    if (!['unspecified', 'unset', 'set'].includes(value))
      (attribute === 'filter' ? filters : encodings).set(path, value);
  }
  return { filters, encodings };
}

/** The regular files of the index that are under such a filter, with the stat data that the index has for them. */
async function listFilteredEntries(tree: WorkingTree, options: GitOptions) {
  if (tree.filterNames.every((name) => name === 'lfs')) return [];
  const pathspecs = ['!filter', '-filter', 'filter', 'filter=lfs'].map((attribute) => `:(exclude,attr:${attribute})`);
  const env = { ...options.env, GIT_LITERAL_PATHSPECS: '0' };
  const { bytes } = await tree.git(['ls-files', '-z', '--stage', '--debug', '--', ...pathspecs], { ...options, env });
  return parseIndexStats(bytes).filter(({ mode }) => mode.startsWith('100'));
}

function computeContentFields(tree: WorkingTree, content: Buffer): Pick<FileStat, 'fingerprint' | 'lineSample'> {
  const fingerprint = hashBlob(tree.objectFormat, content);
  if (samplesByDigest.size >= MAX_CACHED_DIGESTS) samplesByDigest.clear();
  return { fingerprint, lineSample: samplesByDigest.getOrInsertComputed(fingerprint, () => sampleLines(content)) };
}

/** Omits the content of `files`, and sets `fingerprint` to their blob id. Above the size limits it remains size and ctime. */
export async function digestFiles(tree: WorkingTree, files: FileReference[]): Promise<FileStat[]> {
  const fileStats: FileStat[] = [];
  let totalBytes = 0;
  for (const { fileStat, size, isFile } of await statFiles(tree.root, files)) {
    const isHashable = isFile && size <= MAX_FILE_BYTES && (totalBytes += size) <= MAX_CAPTURE_BYTES;
    const content = isHashable && (await readFile(resolveRawPath(tree.root, fileStat.path)).catch(() => null));
    fileStats.push({ ...fileStat, ...(content && computeContentFields(tree, content)), omitted: 'filtered' });
  }
  return fileStats;
}

/** Returns a `FileStat` for each filtered file in the index, and for each of `changed`, which `git status` reported. */
export async function statFilteredFiles(
  tree: WorkingTree,
  changed: StatusEntry[],
  options: GitOptions,
): Promise<FileStat[]> {
  const indexEntries = new Map((await listFilteredEntries(tree, options)).map((entry) => [entry.path, entry]));
  const changedByPath = new Map(changed.map((entry) => [entry.path, entry]));
  const unreported = [...indexEntries.keys()].filter((path) => !changedByPath.has(path));
  const fileStats = await digestFiles(tree, [
    ...changed,
    ...unreported.map((path) => ({ path, kind: 'staged' as const })),
  ]);

  async function compareWithIndex({ path, fingerprint }: FileStat): Promise<FileStat['indexState']> {
    const entry = indexEntries.get(path);
    const status = changedByPath.get(path);
    const stats = await lstat(resolveRawPath(tree.root, path), { bigint: true }).catch(() => null);
    if (!entry || !stats || (status && !status.indexObject)) return 'different';

    const key = `${tree.root}\0${entry.id}`;
    // Git also reports an untouched file that is as new as the index, having compared its plain and stored forms.
    if (entry.ctime === `${stats.ctimeNs / 10n ** 9n}:${stats.ctimeNs % 10n ** 9n}`) {
      if (digestsByBlob.size >= MAX_CACHED_DIGESTS) digestsByBlob.clear();
      digestsByBlob.set(key, fingerprint);
      return 'same';
    }
    if (!status) return 'same';
    if (digestsByBlob.has(key)) return digestsByBlob.get(key) === fingerprint ? 'same' : 'different';
    return entry.size === Number(stats.size) ? 'unknown' : 'different';
  }

  // A file that is not on disk is either outside a sparse checkout, or deleted, which the trees show.
  const present = fileStats.filter(({ fingerprint }) => fingerprint !== null);
  return Promise.all(present.map(async (fileStat) => ({ ...fileStat, indexState: await compareWithIndex(fileStat) })));
}
