import { appendFileSync, closeSync, ftruncateSync, openSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { findOffsetBefore, MAX_READ_BYTES, readRecords } from '../../apps/server/agents/jsonl-tail.ts';
import { readRecordFiles } from '../../apps/server/agents/record-files.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const directory = createTempDirectory();
afterAll(() => directory.remove());
const path = join(directory.path, 'records.jsonl');

const toLine = (record) => `${JSON.stringify(record)}\n`;
const createRecord = (time, text = '') => ({ timestamp: new Date(time).toISOString(), text });

async function readAll(offset, maxBytes) {
  const records = [];
  for (let cursor = { path, offset }; ;) {
    const result = await readRecords(cursor, maxBytes);
    records.push(...result.records);
    cursor = result.cursor;
    if (!result.hasMore) return { records, offset: cursor.offset };
  }
}

test('each line within the limit is read exactly once, wherever the writes split it', async () => {
  const maxBytes = 64;
  const lines = fc.array(
    fc.oneof(
      fc.string({ unit: 'grapheme', maxLength: 20 }).map((text) => ({ text })),
      fc.constantFrom('', 'null', '[1]', '{"unterminated":', '\0\0'),
    ),
    { maxLength: 12 },
  );
  await fc.assert(
    fc.asyncProperty(lines, fc.array(fc.nat(), { maxLength: 6 }), async (items, splits) => {
      const bytes = Buffer.from(items.map((item) => (typeof item === 'string' ? `${item}\n` : toLine(item))).join(''));
      const ends = [...splits.map((split) => split % (bytes.length + 1)), bytes.length].toSorted((a, b) => a - b);
      const records = [];
      let offset = 0;
      for (const end of ends) {
        writeFileSync(path, bytes.subarray(0, end));
        const result = await readAll(offset, maxBytes);
        records.push(...result.records);
        offset = result.offset;
      }
      expect(records).toEqual(
        items.filter((item) => typeof item !== 'string' && Buffer.byteLength(toLine(item)) <= maxBytes),
      );
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('the offset for a launch precedes every later record', async () => {
  const lengths = fc.array(fc.nat(300), { maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(lengths, fc.nat(30), async (textLengths, launchTime) => {
      const records = textLengths.map((length, time) => createRecord(time, 'x'.repeat(length)));
      writeFileSync(path, records.map(toLine).join(''));
      const result = await readAll(await findOffsetBefore(path, launchTime, 256));
      expect(result.records.filter(({ timestamp }) => Date.parse(timestamp) >= launchTime)).toEqual(
        records.slice(launchTime),
      );
    }),
    { seed: 2, numRuns: 100 },
  );
});

test('the history in a file of 500 MB is neither read nor reported', async () => {
  const historyBytes = 500 * 1024 * 1024;
  // A sparse file. Reading it from the start would take more than one batch.
  const descriptor = openSync(path, 'w');
  ftruncateSync(descriptor, historyBytes);
  closeSync(descriptor);
  appendFileSync(path, toLine(createRecord(1000, 'An old turn.')).repeat(2000) + toLine(createRecord(3000, 'New.')));

  const first = await readRecordFiles([path], {}, 2000);
  expect(first).toMatchObject({ records: [{ record: { text: 'New.' } }], hasMore: false });
  appendFileSync(path, toLine(createRecord(4000, 'Newer.')));
  expect(await readRecordFiles([path], first.offsets, 2000)).toMatchObject({
    records: [{ record: { text: 'Newer.' } }],
    hasMore: false,
  });
});

test('a line above the limit is skipped in bounded reads, and the next line is read', async () => {
  writeFileSync(path, toLine({ text: 'x'.repeat(2 * MAX_READ_BYTES) }) + toLine({ text: 'Next.' }));
  expect(await readRecords({ path, offset: 0 })).toEqual({
    records: [],
    cursor: { path, offset: MAX_READ_BYTES },
    hasMore: true,
  });
  expect((await readAll(MAX_READ_BYTES)).records).toEqual([{ text: 'Next.' }]);
});

test('a truncated file is followed from its new end', async () => {
  writeFileSync(path, toLine({ text: 'Kept.' }) + toLine({ text: 'Removed.' }));
  const { offset } = await readAll(0);
  truncateSync(path, toLine({ text: 'Kept.' }).length);
  const truncated = await readAll(offset);
  appendFileSync(path, toLine({ text: 'Next.' }));
  expect((await readAll(truncated.offset)).records).toEqual([{ text: 'Next.' }]);
});

test('a missing file and a directory have no records', async () => {
  const paths = [join(directory.path, 'missing.jsonl'), directory.path];
  expect(await readRecordFiles(paths, {}, 0)).toEqual({ records: [], offsets: {}, hasMore: false });
});
