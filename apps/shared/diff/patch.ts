/** Parses patches, and formats diffs and check results for the page, the CLI and the agents. */
import type { ChangedFile, CommandRun, Comment, Diff, Omission } from '#protocol/review';

/** A file that became a link has two patches, one after the other. */
const headers = /(?<=^|\n)diff --git [^\n]*\n(?:[^@][^\n]*\n)*/g;

export const extractHunks = (patch: string): string => patch.replace(headers, '');

/** The lines that a patch shows of one side of its file, by their numbers. */
export function getLinesOfSide(patch: string, side: 'old' | 'new'): Map<number, string> {
  const lines = new Map<number, string>();
  const marks = side === 'old' ? [' ', '-'] : [' ', '+'];
  let number = 0;

  for (const line of extractHunks(patch).split('\n')) {
    const starts = /^@@ -(?<old>\d+)\S* \+(?<new>\d+)/.exec(line)?.groups;
    if (starts) number = Number(starts[side]);
    else if (marks.includes(line.charAt(0))) lines.set(number++, line.slice(1).replace(/\r$/, ''));
  }
  return lines;
}

/** The lines from `first` to `last`, or null unless the patch shows them all. */
export function getQuotedLines(patch: string, side: 'old' | 'new', first: number, last: number): string[] | null {
  const quoted = [...getLinesOfSide(patch, side)].filter(([number]) => number >= first && number <= last);
  return quoted.length > 0 && quoted.length === last - first + 1 ? quoted.map(([, text]) => text) : null;
}

/** Control and format characters, and spaces that look like U+0020. A tab and the CR of a CRLF are not matched. */
const invisibleCharacter = /(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\u00a0\u2000-\u200a\u202f\u205f]/gu;

function formatMarker(character: string): string {
  if (character === '\r') return '<CR>';
  return `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`;
}

/**
 * Rewrites one file's patch for display, so that lines which differ also look different. The CR of a CRLF is marked
 * only if the patch has lines that end in LF too.
 */
export function markInvisibleCharacters(patch: string): string {
  const hasLfLine = /(?:^|\n)[-+ ][^\n]*(?<!\r)\n(?!\\)/.test(extractHunks(patch));
  // Before `\ No newline at end of file`, the LF is Git's own, so a CR there is no line ending.
  return patch.replace(invisibleCharacter, formatMarker).replace(hasLfLine ? /\r/g : /\r(?=\n\\)/g, formatMarker);
}

export const hasMarkers = (text: string): boolean => /<(?:CR|U\+[\dA-F]{4,5}|0x[\dA-F]{2})>/.test(text);

export function sumLineCounts(files: ChangedFile[]): { additions: number; deletions: number } {
  return {
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
  };
}

/** JSON-quotes `path` if it contains a quote, a backslash or a control character. */
export const quotePathIfNeeded = (path: string): string => (/["\\\p{Cc}]/u.test(path) ? JSON.stringify(path) : path);

/** Such as `src/a.ts:12-14`. */
export function formatLineRange({ path, line, currentLine, code }: Comment): string {
  const first = currentLine ?? line;
  return `${quotePathIfNeeded(path)}:${first}${code.length > 1 ? `-${first + code.length - 1}` : ''}`;
}

const omissions: Record<Omission, string> = {
  binary: 'binary',
  filtered: 'not shown: its Git filter may be encryption',
  ignored: 'not shown: Git ignored it before or after the change',
  missing: 'its content is not in this clone',
  normalized: 'only its line endings changed, which Git normalizes',
  unverified: 'could not be compared, and may be unchanged',
  large: 'too large to compare',
  overflow: 'over the limit of one diff',
  repository: 'a repository of its own',
  unreadable: 'not readable',
};

/** Such as `modified src/a.ts (+3 -1)`. */
export function describeFile({ status, path, oldPath, omitted, additions, deletions }: ChangedFile): string {
  const names = oldPath ? `${quotePathIfNeeded(oldPath)} to ${quotePathIfNeeded(path)}` : quotePathIfNeeded(path);
  return `${status} ${names} (${omitted ? omissions[omitted] : `+${additions} -${deletions}`})`;
}

/** Such as `2 files, +3 -1`. */
export function describeSize({ files, total }: { files: ChangedFile[]; total: number }): string {
  const { additions, deletions } = sumLineCounts(files);
  return `${total} ${total === 1 ? 'file' : 'files'}, +${additions} -${deletions}`;
}

/** Whether `git apply` reproduces the file. Database format 1 stored U+FFFD in place of bytes that are not UTF-8. */
export function hasExactPatch({ patch, patchBase64, omitted }: Diff['files'][number]): boolean {
  return patchBase64 !== undefined || (omitted === null && !patch.includes('\ufffd'));
}

/** What a diff's exact patches leave out, a sentence each. */
export function listOmissions({ files, total }: Diff): string[] {
  const unlisted = total > files.length ? [`${total - files.length} more changed files are not listed.`] : [];
  const inexact = files
    .filter((file) => !hasExactPatch(file))
    .map((file) => `Not in the patch: ${describeFile(file)}${file.omitted ? '' : ', whose bytes were not stored'}.`);
  return [...inexact, ...unlisted];
}

export function describeOutcome({ outcome, exitCode }: CommandRun): string {
  const results = {
    running: 'is still running',
    passed: 'passed',
    failed: exitCode === null ? 'failed' : `failed with exit code ${exitCode}`,
    timedOut: 'ran out of time',
    notRun: 'did not run to its end',
  };
  return results[outcome];
}
