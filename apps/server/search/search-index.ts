/**
 * `search.db`: an FTS5 index of passages, derived from `tandem.db`. It is a file of its own, so that no Task's commit
 * waits for it, and the integrity check at startup does not read it.
 */
import { closeSync, openSync, rmSync } from 'node:fs';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import type { SearchResult } from '#protocol/search';
import { listTokens, MAX_TOKEN_LENGTH } from './tokens.ts';

/** Incremented when the schema or the tokens change. An index of another version is rebuilt. */
const FORMAT = 3;

/** Deleting a row needs exactly the tokens that were inserted, and they depend on Node's Unicode tables. */
const INDEX_VERSION = FORMAT * 10_000 + Math.round(Number(process.versions.unicode) * 10);

/** A title also has each of its tokens in this form. No query has `¶`, which is punctuation. */
export const toTitleToken = (token: string) => Array.from(`¶${token}`).slice(0, MAX_TOKEN_LENGTH).join('');

/** Above any Task's position, and small enough that its passages' ids are safe integers. */
export const MAX_POSITION = 2 ** 28;

const IDS_PER_TASK = 2 ** 24;

/** The passages of a Task are one range of ids, oldest first. Newer Tasks have lower ids, since FTS5 seeks faster upwards. */
const getFirstPassageId = (position: number) => (MAX_POSITION - position) * IDS_PER_TASK;

export const getTaskPosition = (passageId: number) => MAX_POSITION - Math.floor(passageId / IDS_PER_TASK);

/** The half-open range of ids for the Tasks at positions `max` down to `min`. FTS5 ignores bounds that are bound as REAL. */
const getIdRange = (min: number, max = min) =>
  [BigInt(getFirstPassageId(max)), BigInt(getFirstPassageId(min - 1))] as const;

/** The pages of postings that one step of a compaction writes, in a few milliseconds. */
const COMPACTION_STEP_PAGES = 100;

// With a prefix index for every length, a prefix query seeks in one list instead of merging those of many tokens.
// A seek decodes a whole page of postings, so pages are small.
const schema = `
  CREATE TABLE tasks (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    version INTEGER NOT NULL,
    sequence INTEGER NOT NULL
  );
  CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    round TEXT,
    at INTEGER NOT NULL,
    text TEXT NOT NULL
  );
  CREATE UNIQUE INDEX passages_by_key ON passages (id >> 24, key);
  CREATE TABLE pending_compaction (id INTEGER PRIMARY KEY);
  CREATE VIRTUAL TABLE postings USING fts5 (
    tokens, content = '', detail = none, columnsize = 0, tokenize = ascii,
    prefix = '${Array.from({ length: MAX_TOKEN_LENGTH }, (_, index) => index + 1).join(' ')}'
  );
  INSERT INTO postings (postings, rank) VALUES ('secure-delete', 1);
  INSERT INTO postings (postings, rank) VALUES ('pgsz', 1000);
  PRAGMA user_version = ${INDEX_VERSION};
`;

export interface Passage extends Pick<SearchResult, 'kind' | 'round' | 'at'> {
  /** Unique in its Task. */
  key: string;
  text: string;
}

export interface IndexedTask {
  position: number;
  id: string;
  /** The Task's version, and the last event of its Timeline, when it was last indexed completely. */
  version: number;
  sequence: number;
}

type StoredPassage = Passage & { id: number };

function formatTokens({ kind, text }: Passage): string {
  const tokens = [...new Set(listTokens(text).map(({ value }) => value))];
  return [...tokens, ...(kind === 'title' ? tokens.map(toTitleToken) : [])].join(' ');
}

/** A token has no ASCII punctuation, so it cannot end its quotes. */
const formatExpression = (tokens: string[]) => tokens.map((token) => `"${token}"*`).join(' AND ');

export function deleteIndexFiles(path: string): void {
  for (const suffix of ['-wal', '-shm', '']) rmSync(path + suffix, { force: true, recursive: true });
}

function openConnection(path: string): DatabaseSync {
  // SQLite creates the -wal and -shm files with the mode of the database file.
  closeSync(openSync(path, 'a', 0o600));
  const connection = new DatabaseSync(path);
  try {
    connection.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON');
    const version = connection.prepare('PRAGMA user_version').get()?.user_version;
    if (version === 0) connection.exec(`BEGIN; ${schema} COMMIT`);
    if (version === 0 || version === INDEX_VERSION) return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
  connection.close();
  deleteIndexFiles(path);
  return openConnection(path);
}

/** The first write opens a transaction, which lasts until `commit`. */
export class SearchIndex {
  readonly #connection: DatabaseSync;
  readonly #sql: ReturnType<DatabaseSync['createTagStore']>;
  readonly #statements = new Map<string, StatementSync>();
  /** Written by `commit`: each REPLACE opens a savepoint, for which FTS5 writes a segment. */
  readonly #unsavedTasks = new Map<string, IndexedTask>();
  #hasCompactionStarted = false;

  constructor(path: string) {
    this.#connection = openConnection(path);
    this.#sql = this.#connection.createTagStore();
  }

  listTasks(): IndexedTask[] {
    return this.#sql.all`SELECT * FROM tasks` as unknown as IndexedTask[];
  }

  findTask(id: string): IndexedTask | undefined {
    return (
      this.#unsavedTasks.get(id) ?? (this.#sql.get`SELECT * FROM tasks WHERE id = ${id}` as IndexedTask | undefined)
    );
  }

  saveTask(task: IndexedTask): void {
    this.#unsavedTasks.set(task.id, task);
  }

  /** Adds `passage`, or replaces the one with its key if the text differs. */
  savePassage(position: number, passage: Passage): void {
    const { key, kind, round, at, text } = passage;
    const [startId, endId] = getIdRange(position);
    const stored = this.#sql.get`SELECT * FROM passages WHERE id >> 24 = ${startId} >> 24 AND key = ${key}` as
      | StoredPassage
      | undefined;
    if (stored?.text === text) return;
    if (stored) this.#deletePassage(stored);

    this.#beginTransaction();
    const { lastInsertRowid: id } = this.#sql.run`
      INSERT INTO passages VALUES (
        coalesce((SELECT max(id) + 1 FROM passages WHERE id >= ${startId} AND id < ${endId}), ${startId}),
        ${key}, ${kind}, ${round}, ${at}, ${text}
      )`;
    this.#write(`INSERT INTO postings (rowid, tokens) VALUES (?, ?)`, BigInt(id), formatTokens(passage));
  }

  /**
   * Deletes one passage of the Task, or its row once it has none. Returns whether anything is left to delete.
   * It commits, because FTS5 defers the work of all deletions to the commit, which blocks the event loop.
   */
  deleteNextRow(position: number): boolean {
    const [startId, endId] = getIdRange(position);
    const passage = this.#sql.get`
      SELECT * FROM passages WHERE id >= ${startId} AND id < ${endId} ORDER BY id LIMIT 1` as StoredPassage | undefined;
    if (passage) this.#deletePassage(passage);
    this.commit();
    if (passage) return true;
    this.#write(`DELETE FROM tasks WHERE position = ?`, position);
    this.#write(`INSERT OR IGNORE INTO pending_compaction VALUES (1)`);
    this.#hasCompactionStarted = false;
    return false;
  }

  /** Even with `secure-delete`, the keys of FTS5's pages keep prefixes of deleted tokens until their segment is rewritten. */
  get isCompactionDue(): boolean {
    return this.#sql.get`SELECT 1 FROM pending_compaction` !== undefined;
  }

  /** Runs one step of a merge of all segments into a new one. */
  runCompactionStep(): void {
    const getChangeCount = () => Number(this.#sql.get`SELECT total_changes() AS count`?.count);
    if (!this.#hasCompactionStarted) {
      // A new segment, since FTS5 does not rewrite a single one. No query matches its token.
      this.#write(`INSERT INTO postings (rowid, tokens) VALUES (0, '¶')`);
      this.commit();
    }
    const initialChangeCount = getChangeCount();
    // A negative count starts the merge. Fewer than two changes mean that nothing was left to merge.
    const pageCount = this.#hasCompactionStarted ? COMPACTION_STEP_PAGES : -COMPACTION_STEP_PAGES;
    this.#write(`INSERT INTO postings (postings, rank) VALUES ('merge', ?)`, BigInt(pageCount));
    this.#hasCompactionStarted = true;
    if (getChangeCount() - initialChangeCount >= 2) return this.commit();
    this.#write(`DELETE FROM pending_compaction`);
    this.truncateWal();
  }

  /** The first `limit` ids, ascending, of the passages with all of `tokens` in the Tasks at `positions`. */
  listMatchingPassageIds(tokens: string[], positions: { min: number; max: number }, limit = -1): number[] {
    const [startId, endId] = getIdRange(positions.min, positions.max);
    // One JSON array is several times faster than an object per row.
    const row = this.#sql.get`
      SELECT json_group_array(id) AS ids FROM (
        SELECT rowid AS id FROM postings
        WHERE postings MATCH ${formatExpression(tokens)} AND rowid >= ${startId} AND rowid < ${endId}
        ORDER BY rowid LIMIT ${limit}
      )` as { ids: string };
    return JSON.parse(row.ids) as number[];
  }

  /** The position of the Task that holds the `offset`th passage with `token`, from the newest Task, or 0 if there are fewer. */
  findPositionAtOffset(token: string, offset: number): number {
    const row = this.#sql.get`
      SELECT rowid AS id FROM postings WHERE postings MATCH ${formatExpression([token])}
      ORDER BY rowid LIMIT 1 OFFSET ${offset}`;
    return row ? getTaskPosition(Number(row.id)) : 0;
  }

  findPassage(id: number): Passage | undefined {
    return this.#sql.get`SELECT * FROM passages WHERE id = ${id}` as Passage | undefined;
  }

  commit(): void {
    for (const { position, id, version, sequence } of this.#unsavedTasks.values())
      this.#write(`REPLACE INTO tasks VALUES (?, ?, ?, ?)`, position, id, version, sequence);
    this.#unsavedTasks.clear();
    if (this.#connection.isTransaction) this.#connection.exec('COMMIT');
  }

  /** The WAL still contains the pages that held deleted passages. */
  truncateWal(): void {
    this.commit();
    this.#connection.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  }

  /** Rolls back an open transaction. */
  close(): void {
    this.#connection.close();
  }

  #beginTransaction(): void {
    if (!this.#connection.isTransaction) this.#connection.exec('BEGIN');
  }

  #write(sql: string, ...values: SQLInputValue[]): void {
    this.#beginTransaction();
    this.#statements.getOrInsertComputed(sql, () => this.#connection.prepare(sql)).run(...values);
  }

  #deletePassage(passage: StoredPassage): void {
    const id = BigInt(passage.id);
    this.#write(`INSERT INTO postings (postings, rowid, tokens) VALUES ('delete', ?, ?)`, id, formatTokens(passage));
    this.#write(`DELETE FROM passages WHERE id = ?`, id);
  }
}
