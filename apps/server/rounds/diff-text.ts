/** Formats a diff's file list and patches for an agent. */
import type { Diff } from '#protocol/review';
import { describeFile, hasMarkers, markInvisibleCharacters, quotePathIfNeeded } from '#shared/diff/patch';
import { sortForReview } from './diff-order.ts';

export const joinParagraphs = (parts: (string | null | false)[]): string =>
  parts.flatMap((part) => (part ? `${part}\n\n` : [])).join('');

export const joinPatches = (diff: Diff | null): string =>
  diff
    ? sortForReview(diff)
        .map(({ patch }) => markInvisibleCharacters(patch))
        .join('')
    : '';

export const getMarkerNote = (patches: string): string | false =>
  hasMarkers(patches) &&
  'In the diff, <CR> stands for a carriage return, <U+FEFF> and the like for an invisible character, and <0xE9> and the like for a byte that is not UTF-8.';

function appendUnlistedCount({ total, files }: Diff, lines: string[]): string {
  const unlistedCount = total - files.length;
  return [...lines, ...(unlistedCount > 0 ? [`and ${unlistedCount} more, not listed`] : [])].join('\n');
}

export const formatFileList = (diff: Diff): string => appendUnlistedCount(diff, sortForReview(diff).map(describeFile));

const quoteName = (name: string) => (name.includes(' ') ? JSON.stringify(name) : quotePathIfNeeded(name));

/** One line per status and, with `isGroupedByDirectory`, per directory. A file without a patch keeps its own line. */
function formatCompactFileList(diff: Diff, isGroupedByDirectory: boolean): string {
  const { omitted = [], listed = [] } = Object.groupBy(sortForReview(diff), (file) =>
    file.omitted ? 'omitted' : 'listed',
  );
  const entries = listed.map(({ status, path }) => {
    const directory = isGroupedByDirectory ? path.slice(0, path.lastIndexOf('/') + 1) : '';
    return { label: directory ? `${status} in ${quoteName(directory)}` : status, name: path.slice(directory.length) };
  });
  const lines = [...Map.groupBy(entries, ({ label }) => label)].map(
    ([label, group]) => `${label}: ${group.map(({ name }) => quoteName(name)).join(' ')}`,
  );
  return appendUnlistedCount(diff, [...lines, ...omitted.map(describeFile)]);
}

/** The most detailed file list of at most `maxBytes`, or else the shortest. */
export function formatFileListWithin(diff: Diff, maxBytes: number): string {
  const lists = [formatFileList(diff), formatCompactFileList(diff, false), formatCompactFileList(diff, true)];
  return (
    lists.find((list) => Buffer.byteLength(list) <= maxBytes) ??
    lists.reduce((shortest, list) => (list.length < shortest.length ? list : shortest))
  );
}
