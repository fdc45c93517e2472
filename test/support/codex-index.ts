import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

interface IndexedThread {
  id: string;
  path: string;
  cwd: string;
  title?: string;
  name?: string;
  archived?: boolean;
}

/** Writes the part of Codex's SQLite index that Tandem reads. A later thread counts as more recently updated. */
export function writeThreadIndex(codexHomeDirectory: string, threads: IndexedThread[]): void {
  using database = new DatabaseSync(join(codexHomeDirectory, 'state_5.sqlite'));
  database.exec(`BEGIN;
    CREATE TABLE threads (id TEXT PRIMARY KEY, rollout_path, cwd, title, name, archived, updated_at, source DEFAULT 'cli');
    CREATE INDEX threads_by_directory ON threads (archived, cwd)`);
  const insert = database.prepare(
    'INSERT INTO threads (id, rollout_path, cwd, title, name, archived, updated_at) VALUES (?, ?, ?, ?, ?, ?, ?)',
  );
  for (const [index, { id, path, cwd, title = '', name = null, archived = false }] of threads.entries())
    insert.run(id, path, cwd, title, name, Number(archived), index);
  database.exec('COMMIT');
}
