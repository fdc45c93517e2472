/** Reads Codex's own SQLite index of its Conversations. Its schema is private, so the rollout files remain the authority. */
import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import * as z from 'zod';

const OptionalText = z.string().optional().catch(undefined);

const ThreadRow = z.object({
  id: z.string(),
  rollout_path: z.string(),
  name: OptionalText,
  title: OptionalText,
  first_user_message: OptionalText,
});

/** Throws if there is no index, or its schema is unknown. */
function queryIndex(codexHomeDirectory: string, sql: string, ...values: (string | number)[]): unknown[] {
  const versions = readdirSync(codexHomeDirectory).map((name) => Number(/^state_(\d+)\.sqlite$/.exec(name)?.[1] ?? 0));
  using database = new DatabaseSync(join(codexHomeDirectory, `state_${Math.max(...versions)}.sqlite`), {
    readOnly: true,
  });
  return database.prepare(sql).all(...values);
}

/** The latest unarchived threads that last ran in `directory` or below it. Undefined if the index can't be read. */
export function findIndexedThreads(codexHomeDirectory: string, directory: string, limit: number) {
  // The range holds exactly the paths that start with the prefix, and lets SQLite use its index on `cwd`.
  const [prefix, prefixEnd] = [directory + sep, directory + String.fromCharCode(sep.charCodeAt(0) + 1)];
  const sql = `SELECT * FROM threads WHERE rowid IN (
      SELECT rowid FROM threads
      WHERE archived = 0 AND cwd >= ?1 AND cwd < ?3 AND (cwd = ?1 OR cwd >= ?2) AND +source IN ('cli', 'vscode')
      ORDER BY +updated_at DESC LIMIT ?4)`;
  try {
    return z.array(ThreadRow).parse(queryIndex(codexHomeDirectory, sql, directory, prefix, prefixEnd, limit));
  } catch {
    return undefined;
  }
}

/** The ids of all indexed threads. Empty if the index can't be read. */
export function listIndexedIds(codexHomeDirectory: string): Set<string> {
  try {
    // One row, because an object for each of 50,000 rows takes three times as long.
    const [row] = queryIndex(codexHomeDirectory, `SELECT group_concat(id, ' ') AS ids FROM threads`);
    return new Set(z.object({ ids: z.string() }).parse(row).ids.split(' '));
  } catch {
    return new Set();
  }
}
