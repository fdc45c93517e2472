import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { checkDatabaseFile, createDatabaseFile } from './database-file.ts';
import { toStorageError } from './storage-errors.ts';
import { migrations as releasedMigrations, getSnapshotVersionAfter, type Migration } from './migrations.ts';
import { upgradeDatabase } from './upgrade.ts';

type SqlValue = string | number | null | Uint8Array;

/** The data directory's SQLite database, migrated to the latest format. Each commit is synced before it returns. */
export class Database {
  readonly snapshotVersion: number;
  readonly #connection: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(path: string, migrations: Migration[] = releasedMigrations) {
    const storedFormat = checkDatabaseFile(path, migrations.length);
    if (storedFormat === undefined) createDatabaseFile(path);
    const format = storedFormat ?? 0;

    this.snapshotVersion = getSnapshotVersionAfter(migrations);
    this.#connection = new DatabaseSync(path);
    this.exec(
      'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON',
    );
    if (format < migrations.length) upgradeDatabase(this, path, format, migrations);
  }

  exec(script: string): void {
    this.#connection.exec(script);
  }

  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.#prepareStatement(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#prepareStatement(sql).all(...values) as Row[];
  }

  /** Executes `sql` and returns the last inserted row id. */
  run(sql: string, ...values: SqlValue[]): number {
    return Number(this.#prepareStatement(sql).run(...values).lastInsertRowid);
  }

  /**
   * Runs `callback` atomically. Throws STORAGE_FAILED if the disk is not writable; later transactions are unaffected.
   */
  transaction<Result>(callback: () => Result): Result {
    try {
      this.run('BEGIN');
      const result = callback();
      this.run('COMMIT');
      return result;
    } catch (error) {
      if (this.#connection.isTransaction) this.run('ROLLBACK');
      throw toStorageError(error);
    }
  }

  /** Checkpoints and truncates the WAL. Ignores storage errors, such as a full disk: the WAL then remains valid. */
  checkpoint(): void {
    try {
      this.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } catch (error) {
      if (toStorageError(error) === error) throw error;
    }
  }

  /**
   * Checkpoints first, so that a copy of the database file alone is complete. SQLite skips its own checkpoint on close
   * while another process has the database open.
   */
  close(): void {
    this.checkpoint();
    this.#connection.close();
  }

  #prepareStatement(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#connection.prepare(sql));
  }
}
