/** Locates a comment's lines in a file that may have changed, distinguishing them from identical lines elsewhere. */
import { crc32 } from 'node:zlib';
import type { NewComment } from '#protocol/review';

/** Lines that are compared on each side of an occurrence. */
const CONTEXT_LINE_COUNT = 8;

/** Occurrences that are compared with each other. A blank line or a closing brace can have thousands. */
const MAX_OCCURRENCES = 100;

/** An entry is undefined where a patch does not show the line. */
type Lines = (string | undefined)[];
type LineRange = Pick<NewComment, 'line' | 'code'>;

/** `before` and `after` hold the hashes of the adjacent lines, nearest first. Null is a line that is absent or unknown. */
interface Occurrence {
  line: number;
  before: (number | null)[];
  after: (number | null)[];
}

/** The occurrences of a comment's code when the comment was written. */
export interface Anchor {
  target: Occurrence;
  duplicates: Occurrence[];
}

const hashLine = (text?: string) => (text === undefined ? null : crc32(text));

const hasCodeAt = (lines: Lines, { line, code }: LineRange) =>
  code.every((text, offset) => lines[line - 1 + offset] === text);

function readOccurrence(lines: Lines, { line, code }: LineRange): Occurrence {
  const hashContext = (firstIndex: number, step: number) =>
    Array.from({ length: CONTEXT_LINE_COUNT }, (_, offset) => hashLine(lines[firstIndex + offset * step]));
  return { line, before: hashContext(line - 2, -1), after: hashContext(line - 1 + code.length, 1) };
}

/** Lists up to `MAX_OCCURRENCES` occurrences of `code`, nearest to `line` first. */
function listOccurrences(lines: Lines, { line, code }: LineRange): Occurrence[] {
  return Array.from(lines.keys(), (index) => index + 1)
    .filter((start) => hasCodeAt(lines, { line: start, code }))
    .sort((a, b) => Math.abs(a - line) - Math.abs(b - line))
    .slice(0, MAX_OCCURRENCES)
    .map((start) => readOccurrence(lines, { line: start, code }));
}

/** Undefined unless `lines` has the comment's code at its line. */
export function createAnchor(lines: Lines, comment: LineRange): Anchor | undefined {
  const [target, ...duplicates] = listOccurrences(lines, comment);
  return target?.line === comment.line ? { target, duplicates } : undefined;
}

function countEqualLines(left: Occurrence, right: Occurrence, side: 'before' | 'after'): number {
  const index = left[side].findIndex((hash, offset) => hash !== right[side][offset]);
  return index < 0 ? CONTEXT_LINE_COUNT : index;
}

/** Ranks by the preceding lines, which identify the enclosing function, then the following lines, then `line`. */
function scoreSimilarity(left: Occurrence, right: Occurrence): number {
  const context =
    countEqualLines(left, right, 'before') * (CONTEXT_LINE_COUNT + 1) + countEqualLines(left, right, 'after');
  return context * 2 + Number(left.line === right.line);
}

/** True if the context of `target` now encloses other text, and matches better there than around `candidate`. */
function isReplaced(lines: Lines, { code }: LineRange, target: Occurrence, candidate: Occurrence): boolean {
  const countEnclosingLines = (occurrence: Occurrence) =>
    Math.min(countEqualLines(target, occurrence, 'before'), countEqualLines(target, occurrence, 'after'));
  const candidateCount = countEnclosingLines(candidate);
  if (candidateCount === CONTEXT_LINE_COUNT) return false;
  return lines.some(
    (_, index) =>
      hashLine(lines[index - 1]) === target.before[0] &&
      hashLine(lines[index + code.length]) === target.after[0] &&
      countEnclosingLines(readOccurrence(lines, { line: index + 1, code })) > candidateCount,
  );
}

/** Returns the current first line of the comment's code, or null if it changed. Tracks moves only with `anchor`. */
export function locateComment(lines: string[], comment: LineRange, anchor?: Anchor): number | null {
  if (!anchor) return hasCodeAt(lines, comment) ? comment.line : null;
  const { target, duplicates } = anchor;

  const [best, second] = listOccurrences(lines, comment)
    .map((occurrence) => ({ occurrence, score: scoreSimilarity(target, occurrence) }))
    .filter(({ occurrence, score }) => duplicates.every((duplicate) => scoreSimilarity(duplicate, occurrence) < score))
    .sort((a, b) => b.score - a.score);
  if (!best || best.score === second?.score) return null;
  return isReplaced(lines, comment, target, best.occurrence) ? null : best.occurrence.line;
}
