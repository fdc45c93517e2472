/** Reads a stored capture. Format 1 has `sightings` for `fileStats`, and `stamp` for `fingerprint`. */
import { readFile } from 'node:fs/promises';
import * as z from 'zod';
import { Capture } from '../git/capture.ts';

const Format1FileStats = z.array(
  z
    .looseObject({ stamp: z.string().nullable() })
    .transform(({ stamp, ...fields }) => ({ ...fields, fingerprint: stamp })),
);

const Format1Capture = z
  .looseObject({ sightings: Format1FileStats, ignoredStats: Format1FileStats.optional() })
  .transform(({ sightings, ...fields }) => ({ ...fields, fileStats: sightings }));

export async function readCaptureFile(path: string): Promise<Capture> {
  const json: unknown = JSON.parse(await readFile(path, 'utf8'));
  return Capture.parse(Format1Capture.safeParse(json).data ?? json);
}
