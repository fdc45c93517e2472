import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { OperationResult } from '#shared/api-client';
import { resolveUserPath } from '#shared/node/paths';
import { AppError } from '#protocol/errors';

/** The listing is truncated at this count. The user can still type any path. */
const MAX_DIRECTORY_COUNT = 1000;

const isDirectory = (path: string) =>
  stat(path).then(
    (stats) => stats.isDirectory(),
    () => false,
  );

/** Lists the non-hidden subdirectories of the path `rawInput`, for the Project picker. */
export async function listDirectories(rawInput: string): Promise<OperationResult<'folderList'>> {
  const path = resolveUserPath(rawInput.trim());
  const entries = await readdir(path, { withFileTypes: true }).catch((error: NodeJS.ErrnoException) => {
    throw new AppError(
      'FOLDER_NOT_FOUND',
      error.code === 'EACCES' ? `You may not read ${path}.` : `There is no folder ${path}.`,
    );
  });

  const names: string[] = [];
  for (const entry of entries) {
    if (entry.name.startsWith('.')) continue;
    if (entry.isDirectory() || (entry.isSymbolicLink() && (await isDirectory(join(path, entry.name)))))
      names.push(entry.name);
  }
  names.sort(new Intl.Collator(undefined, { numeric: true }).compare);

  return {
    path,
    parent: dirname(path) === path ? null : dirname(path),
    folders: names
      .slice(0, MAX_DIRECTORY_COUNT)
      .map((name) => ({ name, path: join(path, name), repository: existsSync(join(path, name, '.git')) })),
    truncated: names.length > MAX_DIRECTORY_COUNT,
  };
}
