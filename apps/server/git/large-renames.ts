/** Detects renames of files above `MAX_FILE_BYTES`. Git can't, because a capture does not store their content. */
import type { Stats } from 'node:fs';
import { lstat } from 'node:fs/promises';
import { MAX_HASHED_BYTES } from './limits.ts';
import { runGitInStore } from './object-store.ts';
import { resolveRawPath, type RawPath } from './working-tree.ts';

export interface DeletedFile {
  path: RawPath;
  /** Set if the earlier capture omitted the file's content. */
  inode?: string;
  /** Set if the earlier capture has the file's content. */
  blob?: { id: string; size: number; mode: string };
}

export interface LargeRename {
  oldPath: RawPath;
  path: RawPath;
  patch: string;
}

/** A rename preserves this value, and a write changes it. */
export const getInodeKey = ({ ino, mode, size, mtimeMs }: Stats): string => `${ino}-${mode}-${size}-${mtimeMs}`;

/** Git's C-style quoting. */
export function quotePath(path: RawPath): string {
  const escaped = path.replace(/[^ -~]|["\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return escaped === path ? path : `"${escaped}"`;
}

function formatRenamePatch({ path: oldPath, blob }: DeletedFile, path: RawPath, stats: Stats): string {
  const mode = stats.mode & 0o100 ? '100755' : '100644';
  const isModeChanged = blob && blob.mode !== mode && process.platform !== 'win32';
  return [
    `diff --git ${quotePath(`a/${oldPath}`)} ${quotePath(`b/${path}`)}`,
    ...(isModeChanged ? [`old mode ${blob.mode}`, `new mode ${mode}`] : []),
    'similarity index 100%',
    `rename from ${quotePath(oldPath)}`,
    `rename to ${quotePath(path)}\n`,
  ].join('\n');
}

/** Pairs `addedPaths`, which are under `root`, with `deletedFiles` of the same inode or the same content. */
export async function findLargeRenames(
  store: string,
  root: string,
  deletedFiles: DeletedFile[],
  addedPaths: RawPath[],
): Promise<LargeRename[]> {
  const candidates = new Set(deletedFiles);
  const renames: LargeRename[] = [];
  let hashedBytes = 0;

  for (const path of addedPaths) {
    if (candidates.size === 0) break;
    const location = resolveRawPath(root, path);
    const stats = await lstat(location).catch(() => null);
    if (!stats?.isFile()) continue;

    let source = candidates.values().find(({ inode }) => inode === getInodeKey(stats));
    const hasEqualSize = !source && candidates.values().some(({ blob }) => blob?.size === stats.size);
    if (hasEqualSize && (hashedBytes += stats.size) <= MAX_HASHED_BYTES) {
      const input = `${quotePath(location.toString('latin1'))}\n`;
      // Exit code 128: the file was deleted after `lstat`.
      const hash = await runGitInStore(store, ['hash-object', '--no-filters', '--stdin-paths'], {
        input,
        allowedExitCodes: [128],
      });
      source = candidates.values().find(({ blob }) => blob?.id === hash.text);
    }
    if (!source) continue;
    candidates.delete(source);
    renames.push({ oldPath: source.path, path, patch: formatRenamePatch(source, path, stats) });
  }
  return renames;
}
