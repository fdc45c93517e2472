/** Follows several record files of one Session, each from the Session's launch on. */
import * as z from 'zod';
import { findOffsetBefore, getRecordTime, readRecords } from './jsonl-tail.ts';

/** The offset of the first unread byte, by path. */
export const FileOffsets = z.record(z.string(), z.int().nonnegative());
export type FileOffsets = z.infer<typeof FileOffsets>;

export interface FileRecord {
  path: string;
  record: object;
  /** Undefined if the record has no `timestamp`. */
  at: number | undefined;
}

/**
 * Returns the new records of `paths`, in that order, without those from before `launchedAt`. A file is read only after
 * the earlier ones are exhausted. A file that can't be read is skipped.
 */
export async function readRecordFiles(
  paths: string[],
  previousOffsets: FileOffsets,
  launchedAt: number,
): Promise<{ records: FileRecord[]; offsets: FileOffsets; hasMore: boolean }> {
  const offsets = { ...previousOffsets };
  const records: FileRecord[] = [];
  const readFile = async (path: string) =>
    readRecords({ path, offset: offsets[path] ?? (await findOffsetBefore(path, launchedAt)) });

  for (const path of paths) {
    const result = await readFile(path).catch(() => undefined);
    // An empty or missing file gets no offset, because a resumed Conversation's history can still appear in it.
    if (!result || result.cursor.offset === 0) continue;
    offsets[path] = result.cursor.offset;
    for (const record of result.records) {
      const at = getRecordTime(record);
      if (at === undefined || at >= launchedAt) records.push({ path, record, at });
    }
    if (result.hasMore) return { records, offsets, hasMore: true };
  }
  return { records, offsets, hasMore: false };
}

/** Moves `item` to the end of `items`, and keeps the last `maxCount`. */
export const moveToEnd = (items: string[], item: string, maxCount: number): string[] =>
  [...items.filter((other) => other !== item), item].slice(-maxCount);
