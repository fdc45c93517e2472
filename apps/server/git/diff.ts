/** Computes the diff between two captures, within the size limits. */
import { extractHunks } from '#shared/diff/patch';
import type { Diff, Omission } from '#protocol/review';
import { createBinaryPatches, splitSections } from './binary-patches.ts';
import type { Capture } from './capture.ts';
import { correctChanges, readBlobSizes } from './corrections.ts';
import { readGeneratedAttributes } from './generated-files.ts';
import { describeIncomingCommits } from './incoming-commits.ts';
import { findLargeRenames } from './large-renames.ts';
import { MAX_DIFF_BYTES, MAX_DIFF_FILES, MAX_FILE_BYTES, MAX_LISTING_BYTES } from './limits.ts';
import { runGitInStore } from './object-store.ts';
import { encodePatch } from './patch-text.ts';
import {
  addNestedChanges,
  GITLINK_MODE,
  listTreeChanges,
  parseRawDiff,
  writeTreePair,
  type TreeChange,
} from './tree-changes.ts';
import { toDisplayPath } from './working-tree.ts';

type DiffFile = Diff['files'][number];

/** A reviewer gets a diff of this length on one page, in any order, so its attributes are not worth a Git process. */
const MAX_UNORDERED_PATCH_LENGTH = 4096;

interface Change extends TreeChange {
  /** One byte per character. Null if Git's output was truncated before this patch. */
  patch: string | null;
}

export interface CaptureComparison {
  /** The object store of both captures. */
  store: string;
  before: Capture;
  after: Capture;
  /** Every changed path, in nested repositories too. */
  treeChanges: TreeChange[];
  /** The changes between the outermost repository's trees, without corrections. */
  rootChanges: TreeChange[];
  /** The patches of `rootChanges`. They are usually the whole diff, so Git computes them during the corrections. */
  rootPatches: Promise<Change[]>;
}

export async function compareCaptures(store: string, before: Capture, after: Capture): Promise<CaptureComparison> {
  const listing = listTreeChanges(store, before.tree, after.tree);
  const rootPatches = diffTrees(store, before.tree, after.tree);
  // They fail in a partial clone that lacks a blob. The corrections then omit that file, and they are not used.
  rootPatches.catch(() => {});
  const rootChanges = await listing;
  const allChanges = await addNestedChanges(store, rootChanges, before, after);
  const treeChanges = await correctChanges(store, allChanges, before, after);
  return { store, before, after, rootChanges, rootPatches, treeChanges };
}

export async function diffCaptures(store: string, before: Capture, after: Capture): Promise<Diff> {
  return createDiff(await compareCaptures(store, before, after));
}

export async function createDiff(comparison: CaptureComparison): Promise<Diff> {
  const { store, before, after } = comparison;
  const changes = await createPatches(comparison);
  const listed = selectListedChanges(changes, after).sort((a, b) => (a.path < b.path ? -1 : 1));
  const largeObjectSizes = await findLargeObjects(store, listed.filter(isBinary));
  const omissions = listed.map((change) => ({ ...change, omitted: getOmission(change, largeObjectSizes) }));
  const merged = await mergeLargeRenames(store, omissions, largeObjectSizes, before, after);
  const binaries = merged.filter(({ omitted }) => omitted === 'binary');
  const patchLength = merged.reduce((sum, { patch }) => sum + (patch?.length ?? 0), 0);
  const orderedPaths =
    merged.length > 1 && patchLength > MAX_UNORDERED_PATCH_LENGTH ? merged.map(({ path }) => path) : [];
  const [binaryPatches, generatedByPath] = await Promise.all([
    createBinaryPatches(store, binaries),
    readGeneratedAttributes(store, after, orderedPaths),
  ]);
  const files = merged.map((change) => ({
    ...toDiffFile(change, binaryPatches.get(change)),
    ...(generatedByPath.has(change.path) && { generated: generatedByPath.get(change.path) }),
  }));
  const incoming = await describeIncomingCommits(before, after, files);
  const unsearched = [...new Set([...before.unsearched, ...after.unsearched])].map(toDisplayPath);
  return {
    files,
    ...(incoming && { incoming }),
    ...(unsearched.length > 0 && { unsearched }),
    total: changes.length - (listed.length - merged.length),
  };
}

/** Selects up to `MAX_DIFF_FILES` changes: committed and omitted files first, then in the capture's priority order. */
function selectListedChanges(changes: Change[], { fileStats }: Capture): Change[] {
  const indexesByPath = new Map(fileStats.map(({ path }, index) => [path, index]));
  const getRank = ({ path, omitted }: Change) =>
    omitted && omitted !== 'overflow' ? -1 : (indexesByPath.get(path) ?? -1);
  return changes.toSorted((a, b) => getRank(a) - getRank(b)).slice(0, MAX_DIFF_FILES);
}

async function createPatches(comparison: CaptureComparison): Promise<Change[]> {
  const { store, rootChanges, rootPatches, treeChanges: changes } = comparison;
  const omitted = changes.filter((change) => change.omitted).map((change) => ({ ...change, patch: null }));
  const compared = changes.filter((change) => !change.omitted);
  const isUncorrected =
    compared.length === rootChanges.length && compared.every((change, index) => change === rootChanges[index]);
  if (isUncorrected) return [...(await rootPatches), ...omitted];

  // One tree can't hold both a gitlink and the files below it.
  const groups = Map.groupBy(compared, ({ modes }) => modes.includes(GITLINK_MODE));
  const patched = await Promise.all(
    groups.values().map(async (group) => {
      const [beforeTree = '', afterTree = ''] = await writeTreePair(store, group);
      return diffTrees(store, beforeTree, afterTree);
    }),
  );
  return [...patched.flat(), ...omitted];
}

async function diffTrees(store: string, before: string, after: string): Promise<Change[]> {
  if (before === after) return [];
  const { bytes, isTruncated } = await runGitInStore(
    store,
    ['diff-tree', '-r', '-z', '--raw', '--patch', '--find-renames', '--no-ext-diff', '--no-textconv', before, after],
    {
      config: { 'core.bigFileThreshold': String(MAX_FILE_BYTES), 'core.quotePath': 'false' },
      maxOutputBytes: MAX_LISTING_BYTES + MAX_DIFF_BYTES,
    },
  );

  const separatorIndex = bytes.indexOf('\0\0');
  const listing = bytes.toString('latin1', 0, separatorIndex < 0 ? bytes.length : separatorIndex + 1);
  const patchBytes = bytes.subarray(separatorIndex < 0 ? bytes.length : separatorIndex + 2);
  const patches = splitSections(patchBytes.toString('latin1', 0, MAX_DIFF_BYTES));
  if (isTruncated || patchBytes.length > MAX_DIFF_BYTES) patches.pop();

  let nextIndex = 0;
  return parseRawDiff(listing).map((change) => {
    // A change of type, such as from a file to a link, is printed as a deletion and an addition.
    const sections = patches.slice(nextIndex, (nextIndex += change.isTypeChange ? 2 : 1));
    return { ...change, patch: nextIndex <= patches.length ? sections.join('') : null };
  });
}

const isBinary = ({ patch }: Change) => patch?.includes('\nBinary files ') === true;

/** Returns the sizes of the objects above `MAX_FILE_BYTES`, by id. Git reports those as binary too. */
async function findLargeObjects(store: string, binaries: Change[]): Promise<Map<string, number>> {
  return new Map([...(await readBlobSizes(store, binaries))].filter(([, size]) => size > MAX_FILE_BYTES));
}

function getOmission(change: Change, largeObjectSizes: Map<string, number>): Omission | undefined {
  if (change.patch === null) return change.omitted ?? 'overflow';
  if (!isBinary(change)) return change.omitted;
  return change.objects.some((object) => largeObjectSizes.has(object)) ? 'large' : 'binary';
}

/** Replaces the deletion and the addition of the same large file with one rename. */
async function mergeLargeRenames(
  store: string,
  changes: Change[],
  largeObjectSizes: Map<string, number>,
  before: Capture,
  { root }: Capture,
): Promise<Change[]> {
  const filterLarge = (status: Change['status']) =>
    changes.filter((change) => change.omitted === 'large' && change.status === status);
  const deletedFiles = filterLarge('deleted').map(({ path, objects: [id = ''], modes: [mode = ''] }) => {
    const size = largeObjectSizes.get(id);
    if (size) return { path, blob: { id, size, mode } };
    return { path, inode: before.fileStats.find((fileStat) => fileStat.path === path)?.inode };
  });
  const addedPaths = filterLarge('added').map(({ path }) => path);
  const renames = root === undefined ? [] : await findLargeRenames(store, root, deletedFiles, addedPaths);

  return changes
    .filter(({ path }) => !renames.some(({ oldPath }) => oldPath === path))
    .map((change) => {
      const rename = renames.find(({ path }) => path === change.path);
      return rename ? { ...change, ...rename, status: 'renamed', omitted: undefined } : change;
    });
}

function toDiffFile(change: Change, binaryPatch?: string): DiffFile {
  const patch = change.patch ?? '';
  const hunks = extractHunks(patch);
  const countLines = (start: string) => hunks.split(start).length - 1;

  return {
    path: toDisplayPath(change.path),
    oldPath: change.oldPath && toDisplayPath(change.oldPath),
    status: change.status,
    additions: countLines('\n+'),
    deletions: countLines('\n-'),
    omitted: change.omitted ?? null,
    version: change.version,
    ...encodePatch(patch, binaryPatch),
  };
}
