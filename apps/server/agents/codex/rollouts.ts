import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { RecordVerdict } from '#machines/vocabulary';
import { toCanonicalPath } from '../canonical-path.ts';
import { findRolloutFiles } from './rollout-files.ts';
import { readHeader, type HeaderResult, type RolloutHeader } from './rollout-header.ts';

/** The directory of settings and rollout files for a Codex process with `env` and `cwd`. */
export const getCodexHome = (env: Record<string, string | undefined>, cwd: string): string =>
  resolve(cwd, env.CODEX_HOME || join(env.HOME || homedir(), '.codex'));

/**
 * A plain `codex` uses the shared daemon, which stores the Conversation with source `vscode`. Rollout files that
 * predate side chats have no `thread_source`.
 */
export const isPrimary = ({ source, originator, thread_source }: RolloutHeader): boolean =>
  (source === 'cli' || (source === 'vscode' && originator === 'codex-tui')) && (thread_source ?? 'user') === 'user';

async function readHeaders(codexHomeDirectory: string, id: string): Promise<HeaderResult[]> {
  const files = await findRolloutFiles(codexHomeDirectory, id);
  return Promise.all(files.filter((file) => file.id === id).map((file) => readHeader(file.path)));
}

/** Validates the rollout files of Conversation `id`, a lower-case UUID, for a Task whose directory is `cwd`. */
export async function checkRecord(query: { home: string; id: string; cwd: string }): Promise<RecordVerdict> {
  const { home: codexHomeDirectory, id, cwd } = query;
  const headerResults = await readHeaders(codexHomeDirectory, id).catch((): HeaderResult[] => ['unreadable']);

  // Unreadable files are ignored if another is readable, so that one corrupt file does not block the Conversation.
  const headers = headerResults.filter((header) => typeof header === 'object');
  if (headers.length === 0) return headerResults.includes('unreadable') ? 'unreadable' : 'missing';
  if (headers.some((header) => header.id !== id)) return 'ambiguous';
  if (!headers.some(isPrimary)) return 'notPrimary';

  const directories = new Set(await Promise.all(headers.map((header) => toCanonicalPath(header.cwd))));
  if (directories.size > 1 || !headers.every(isPrimary)) return 'ambiguous';
  return directories.has(await toCanonicalPath(cwd)) ? 'valid' : 'wrongProject';
}

export async function findDirectory({ home, id }: { home: string; id: string }): Promise<string | undefined> {
  const headerResults = await readHeaders(home, id).catch((): HeaderResult[] => []);
  return headerResults.find((header) => typeof header === 'object')?.cwd;
}

/** Expands `prefix`, from a terminal title, to a Conversation id if exactly one id matches. */
export async function findByPrefix({
  home: codexHomeDirectory,
  prefix,
}: {
  home: string;
  prefix: string;
}): Promise<string | undefined> {
  const files = await findRolloutFiles(codexHomeDirectory, prefix).catch(() => []);
  const ids = new Set(files.map((file) => file.id));
  return ids.size === 1 ? files[0]?.id : undefined;
}
