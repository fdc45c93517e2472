/** The builds in a data directory, each in `builds/ID`. */
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Archive } from '#protocol/installer';
import { isLockHeld } from '#shared/node/lock';

/** `buildDirectory` appears by a rename, so it is complete if it exists. */
export function unpackBuild({ entries, base64 }: Archive, buildDirectory: string): void {
  const content = gunzipSync(Buffer.from(base64, 'base64'));
  mkdirSync(dirname(buildDirectory), { recursive: true });
  const stagingDirectory = mkdtempSync(`${buildDirectory}.`);
  try {
    let offset = 0;
    for (const { path, size, isExecutable } of entries) {
      const filePath = join(stagingDirectory, path);
      mkdirSync(dirname(filePath), { recursive: true });
      writeFileSync(filePath, content.subarray(offset, (offset += size)), { mode: isExecutable ? 0o755 : 0o644 });
    }
    if (!existsSync(buildDirectory)) renameSync(stagingDirectory, buildDirectory);
  } finally {
    rmSync(stagingDirectory, { recursive: true, force: true });
  }
}

/** A running Session Host and its agents use the files of earlier builds, so those are removed only when none runs. */
export function removeUnusedBuilds(dataDirectory: string, buildDirectory: string): void {
  const unusedPaths = readdirSync(dirname(buildDirectory))
    .map((name) => join(dirname(buildDirectory), name))
    .filter((path) => path !== buildDirectory);
  if (unusedPaths.length === 0 || isLockHeld(join(dataDirectory, 'host.lock'))) return;
  for (const path of unusedPaths) rmSync(path, { recursive: true, force: true });
}
