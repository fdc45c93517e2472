/** Generates the patches with which `git apply` reproduces binary files. */
import { MAX_DIFF_BYTES } from './limits.ts';
import { runGitInStore } from './object-store.ts';

interface BinaryChange {
  /** The modes before and after. `000000` means that the file is absent. */
  modes: string[];
  /** The object ids before and after. */
  objects: string[];
  /** Has Git's line `Binary files … differ`. */
  patch: string | null;
}

/** A change of type, such as from a file to a link, has two sections, and any other change has one. */
export const splitSections = (patch: string): string[] => patch.split(/(?<=\n)(?=diff --git )/);

/** Keeps the paths of `section`, and takes the data and the full object ids, which `git apply` requires, from `source`. */
function insertBinaryData(section: string, source: string): string {
  const dataIndex = source.indexOf('\nGIT binary patch\n');
  if (dataIndex < 0) return section;
  const indexLine = /\nindex \S+/;
  const header = section.slice(0, section.indexOf('\nBinary files '));
  return header.replace(indexLine, indexLine.exec(source)?.[0] ?? '') + source.slice(dataIndex);
}

/**
 * Returns a patch for each of `changes`, until they total `MAX_DIFF_BYTES`. They are generated apart from the text
 * patches, which they therefore never displace, from two trees that hold only these objects, named by index.
 */
export async function createBinaryPatches<Change extends BinaryChange>(
  store: string,
  changes: Change[],
): Promise<Map<Change, string>> {
  const patches = new Map<Change, string>();
  if (changes.length === 0) return patches;

  const writeTree = async (side: number) => {
    const entries = changes.map(({ modes: { [side]: mode }, objects }, index) =>
      mode === '000000' ? '' : `${mode} ${mode === '160000' ? 'commit' : 'blob'} ${objects[side]}\t${index}\n`,
    );
    return (await runGitInStore(store, ['mktree', '--missing'], { input: entries.join('') })).text;
  };
  const args = ['diff-tree', '--binary', '--no-renames', ...(await Promise.all([0, 1].map(writeTree)))];
  const { bytes, isTruncated } = await runGitInStore(store, args, { maxOutputBytes: MAX_DIFF_BYTES });
  const completeSections = splitSections(bytes.toString('latin1')).slice(0, isTruncated ? -1 : undefined);
  const sourcesByIndex = Map.groupBy(completeSections, (section) => Number(/\d+/.exec(section)?.[0]));

  for (const [index, change] of changes.entries()) {
    const sections = splitSections(change.patch ?? '');
    const sources = sourcesByIndex.get(index);
    if (sources?.length !== sections.length) continue;
    patches.set(change, sections.map((section, part) => insertBinaryData(section, sources[part] ?? '')).join(''));
  }
  return patches;
}
