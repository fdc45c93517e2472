/** A sample of a file's lines, which identifies an edited copy of the file without storing its content. */
import { crc32 } from 'node:zlib';

const MAX_DIGESTED_BYTES = 64 * 1024;
const SAMPLE_SIZE = 16;

/** Shorter lines, such as `}`, are common to unrelated files. */
const MIN_LINE_LENGTH = 8;

export function digestLines(content: Buffer): Set<number> {
  const lines = content.toString('latin1', 0, MAX_DIGESTED_BYTES).split('\n');
  const trimmedLines = lines.map((line) => line.trim()).filter((line) => line.length >= MIN_LINE_LENGTH);
  return new Set(trimmedLines.map((line) => crc32(line)));
}

/** The smallest digests, which are spread evenly over `content`. */
export const sampleLines = (content: Buffer): number[] => [
  ...Uint32Array.from(digestLines(content)).sort().subarray(0, SAMPLE_SIZE),
];

/** Whether `digests` contains at least half of `sample`. */
export const matchesSample = (digests: Set<number>, sample: number[]): boolean =>
  sample.length > 0 && sample.filter((digest) => digests.has(digest)).length * 2 >= sample.length;
