/** Reads the records that a CLI appends to a JSON Lines file. The cost depends on the new bytes only. */
import { open, stat } from 'node:fs/promises';
import * as z from 'zod';

/** The most that one call reads. A longer line, such as one with an image, is skipped. */
export const MAX_READ_BYTES = 4 * 1024 * 1024;

/** The first distance from the end at which `findOffsetBefore` samples the file. Each further one is twice as far. */
const SAMPLE_BYTES = 64 * 1024;

const NEWLINE = 0x0a;

/** `offset` is that of the first unread byte. */
export const TailCursor = z.object({ path: z.string(), offset: z.int().nonnegative() });
export type TailCursor = z.infer<typeof TailCursor>;

const Timestamped = z.object({ timestamp: z.string().transform(Date.parse).pipe(z.number()) });

/** The top-level `timestamp` of `record`, in epoch milliseconds. */
export const getRecordTime = (record: unknown): number | undefined => Timestamped.safeParse(record).data?.timestamp;

/** Undefined unless `path` is a regular file. Opening a FIFO would block. */
async function getFileSize(path: string): Promise<number | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? stats.size : undefined;
}

async function readBytes(path: string, position: number, length: number): Promise<Buffer> {
  await using file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

/** Omits each line that is not a JSON object, which includes the remainder of a line that starts before `bytes`. */
function parseLines(bytes: Buffer): object[] {
  return bytes
    .toString()
    .split('\n')
    .flatMap((line) => {
      try {
        return line.startsWith('{') ? [JSON.parse(line) as object] : [];
      } catch {
        return [];
      }
    });
}

/**
 * Returns the complete lines after `cursor`. An unterminated last line is left for the next call. A missing file has no
 * records, and a file that was truncated is followed from its new end.
 */
export async function readRecords(
  cursor: TailCursor,
  maxBytes = MAX_READ_BYTES,
): Promise<{ records: object[]; cursor: TailCursor; hasMore: boolean }> {
  const { path, offset } = cursor;
  const size = (await getFileSize(path)) ?? offset;
  if (size <= offset) return { records: [], cursor: { path, offset: size }, hasMore: false };

  const bytes = await readBytes(path, offset, Math.min(size - offset, maxBytes));
  const completeLength = bytes.lastIndexOf(NEWLINE) + 1;
  const isFull = bytes.length === maxBytes;
  return {
    records: parseLines(bytes.subarray(0, completeLength)),
    cursor: { path, offset: offset + (completeLength === 0 && isFull ? maxBytes : completeLength) },
    hasMore: isFull,
  };
}

/**
 * Returns an offset that precedes every record with a `timestamp` of at least `time`, without reading the history of a
 * resumed Conversation. Some earlier records can follow it, so the caller still filters by `getRecordTime`.
 */
export async function findOffsetBefore(path: string, time: number, sampleBytes = SAMPLE_BYTES): Promise<number> {
  const size = (await getFileSize(path)) ?? 0;
  for (let distance = sampleBytes; distance < size; distance *= 2) {
    const times = parseLines(await readBytes(path, size - distance, sampleBytes)).flatMap(
      (record) => getRecordTime(record) ?? [],
    );
    if (times.length > 0 && times.every((recordTime) => recordTime < time)) return size - distance;
  }
  return 0;
}
