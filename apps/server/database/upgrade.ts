/** Migrates a database from an earlier format to the latest. */
import { closeSync, openSync, renameSync, rmSync } from 'node:fs';
import type { Database } from './database.ts';
import { getSnapshotVersionAfter, type Migration } from './migrations.ts';
import { EMPTY_SYSTEM, readSystem, writeSystem } from './systems.ts';

/** Copies the database to `backupPath` atomically, through a temporary file. */
function createBackup(database: Database, backupPath: string): void {
  const partialPath = `${backupPath}.partial`;
  try {
    closeSync(openSync(partialPath, 'w', 0o600));
    database.run('VACUUM INTO ?', partialPath);
    renameSync(partialPath, backupPath);
  } finally {
    rmSync(partialPath, { force: true });
  }
}

/** Returns undefined if `read` or `rewrite` throws. The caller keeps that row, so only its own Task is affected. */
function tryRewrite<Value>(read: () => Value, rewrite: (value: Value) => Value): Value | undefined {
  try {
    return rewrite(read());
  } catch {
    return undefined;
  }
}

function rewriteLogColumn<Value>(
  database: Database,
  taskId: string,
  column: 'checkpoint' | 'entry',
  rewrite: (value: Value) => Value,
): void {
  const rows = database.all<{ sequence: number; json: string }>(
    `SELECT sequence, ${column} AS json FROM log WHERE task = ? AND ${column} IS NOT NULL`,
    taskId,
  );
  for (const { sequence, json } of rows) {
    const rewritten = JSON.stringify(tryRewrite(() => JSON.parse(json) as Value, rewrite)) ?? json;
    database.run(`UPDATE log SET ${column} = ? WHERE task = ? AND sequence = ?`, rewritten, taskId, sequence);
  }
}

/** Applies `migration` to one Task. `version` is the version of its snapshots before the migration. */
function rewriteTask(database: Database, taskId: string, version: number, migration: Migration): void {
  if (!migration.system) return;
  const system = tryRewrite(() => readSystem(database, taskId, version), migration.system);
  if (!system) return;
  database.run('DELETE FROM actors WHERE task = ?', taskId);
  writeSystem(database, taskId, system, EMPTY_SYSTEM, version + 1);
  rewriteLogColumn(database, taskId, 'checkpoint', migration.system);
  if (migration.logEntry) rewriteLogColumn(database, taskId, 'entry', migration.logEntry);
}

/** Backs up the database, then applies every migration after `fromFormat` in one transaction. */
export function upgradeDatabase(database: Database, path: string, fromFormat: number, migrations: Migration[]): void {
  if (fromFormat > 0) createBackup(database, `${path}.version-${fromFormat}`);

  database.transaction(() => {
    for (const [index, migration] of [...migrations.entries()].slice(fromFormat)) {
      if (migration.sql) database.exec(migration.sql);
      const version = getSnapshotVersionAfter(migrations.slice(0, index));
      for (const { id } of database.all<{ id: string }>('SELECT id FROM tasks')) {
        rewriteTask(database, id, version, migration);
      }
    }
    database.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}
