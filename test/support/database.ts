import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

/** Calls `callback` with the database of a data directory whose server is stopped. */
export function withDatabase<Result>(
  { dataDirectory }: { dataDirectory: string },
  callback: (database) => Result,
): Result {
  const database = new DatabaseSync(join(dataDirectory, 'tandem.db'));
  try {
    return callback(database);
  } finally {
    database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    database.close();
  }
}

/** Runs a query beside a running server, whose writes the checkpoint of `withDatabase` would fail as busy. */
export function queryDatabase({ dataDirectory }: { dataDirectory: string }, sql: string, ...values: string[]) {
  using database = new DatabaseSync(join(dataDirectory, 'tandem.db'), { readOnly: true });
  return database.prepare(sql).all(...values);
}
