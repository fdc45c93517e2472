/** Reads a Task's log: by page, at one sequence number, or as a stream. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { getSystemAfter } from '#machines/engine/replay';
import type { System } from '#machines/engine/system';
import type { LogEntry, LogQuery } from '#protocol/inspector';
import { AppError } from '#protocol/errors';
import type { Database } from '../database/database.ts';
import type { LogEntry as StoredEntry } from '../database/log-repository.ts';
import { toPage } from '../database/page.ts';
import { getCreationNeedle, filters, getActorNeedle } from './filters.ts';

/**
 * A long read yields to the event loop after each batch (a few ms), so tool calls and relayed input are not blocked.
 */
const ENTRIES_PER_BATCH = 1000;

interface LogRow {
  sequence: number;
  at: number;
  entry: string;
}

function parseEntry({ sequence, at, entry }: LogRow): LogEntry {
  const { event, ruling = null, reactions, format } = JSON.parse(entry) as StoredEntry;
  return { sequence, at, event, format, ruling, reactions };
}

/** Builds an SQL condition, with one parameter per needle, that matches any of `needles`. It is TRUE for none. */
const buildContainsAnySql = (needles: string[]) => `(${needles.map(() => 'instr(entry, ?)').join(' OR ') || 'TRUE'})`;

export class LogReader {
  /** The sequence numbers of the oldest and the newest entry. The range can have gaps. */
  readonly firstSequence: number;
  readonly lastSequence: number;

  readonly #database: Database;
  readonly #taskId: string;

  constructor(database: Database, taskId: string) {
    const querySequenceBound = (aggregate: 'min' | 'max') =>
      database.get<{ at: number | null }>(`SELECT ${aggregate}(sequence) AS at FROM log WHERE task = ?`, taskId)?.at;
    this.#database = database;
    this.#taskId = taskId;
    this.firstSequence = querySequenceBound('min') ?? 1;
    this.lastSequence = querySequenceBound('max') ?? 0;
  }

  async getPage(query: LogQuery): Promise<{ items: LogEntry[]; next: number | null }> {
    const { needles: filterNeedles, excludedNeedle } = filters[query.show];
    const actorNeedles = query.actor ? [getActorNeedle(query.actor)] : [];
    const rows: LogRow[] = [];

    for (
      let batchEnd = Math.min(this.lastSequence, (query.before ?? Infinity) - 1);
      batchEnd >= this.firstSequence;
      batchEnd -= ENTRIES_PER_BATCH
    ) {
      rows.push(
        ...this.#selectRows(
          `sequence BETWEEN ? AND ? AND ${buildContainsAnySql(filterNeedles)} AND ${buildContainsAnySql(actorNeedles)}
           AND (? IS NULL OR NOT instr(entry, ?)) ORDER BY sequence DESC LIMIT ?`,
          batchEnd - ENTRIES_PER_BATCH + 1,
          batchEnd,
          ...filterNeedles,
          ...actorNeedles,
          excludedNeedle ?? null,
          excludedNeedle ?? null,
          query.limit + 1 - rows.length,
        ),
      );
      if (rows.length > query.limit) break;
      await yieldToEventLoop();
    }
    return toPage(rows.map(parseEntry), query, ({ sequence }) => sequence);
  }

  /** Yields the entries from `sequence` on, oldest first. With `needles`, only those that contain one of them. */
  async *iterateEntries(sequence: number, needles: string[] = []): AsyncGenerator<LogEntry> {
    for (let batchStart = sequence; batchStart <= this.lastSequence; batchStart += ENTRIES_PER_BATCH) {
      const batchEnd = Math.min(this.lastSequence, batchStart + ENTRIES_PER_BATCH - 1);
      const rows = this.#selectRows(
        `sequence BETWEEN ? AND ? AND ${buildContainsAnySql(needles)} ORDER BY sequence`,
        batchStart,
        batchEnd,
        ...needles,
      );
      for (const row of rows) yield parseEntry(row);
      await yieldToEventLoop();
    }
  }

  /** Returns the latest checkpoint at or before `sequence`. Its `system` is the state before the checkpoint's entry. */
  getCheckpoint(sequence: number): { sequence: number; system: System } {
    const row = this.#database.get<{ sequence: number; checkpoint: string }>(
      `SELECT sequence, checkpoint FROM log WHERE task = ? AND sequence <= ? AND checkpoint IS NOT NULL
       ORDER BY sequence DESC LIMIT 1`,
      this.#taskId,
      sequence,
    );
    if (!row) throw new AppError('LOG_ENTRY_NOT_FOUND');
    return { sequence: row.sequence, system: JSON.parse(row.checkpoint) as System };
  }

  /** Returns the entry at `sequence`, with the actors before it (`before`) and after it (`system`). */
  getStateAt(sequence: number): { entry: LogEntry | null; before: System; system: System } {
    if (sequence > this.lastSequence)
      throw new AppError('LOG_ENTRY_NOT_FOUND', `The log ends at entry ${this.lastSequence}.`);
    const start = this.getCheckpoint(sequence);
    const entries = this.#selectRows('sequence BETWEEN ? AND ? ORDER BY sequence', start.sequence, sequence).map(
      parseEntry,
    );
    const before = getSystemAfter(start.system, entries.slice(0, -1));
    return { entry: entries.at(-1) ?? null, before, system: getSystemAfter(before, entries.slice(-1)) };
  }

  /** Lists the entries whose timestamp equals `time`, oldest first. */
  listEntriesAt(time: number): LogEntry[] {
    return this.#selectRows('at = ? ORDER BY +sequence', time).map(parseEntry);
  }

  /**
   * Finds the entry that created `actor`, which must still exist. Every later checkpoint contains the actor, so a
   * binary search over the checkpoints bounds the scan.
   */
  findCreationEntry(actor: string): LogEntry | undefined {
    let [low, high] = [this.firstSequence, this.lastSequence];
    while (high - low > 1) {
      const middle = Math.floor((low + high) / 2);
      if (actor in this.getCheckpoint(middle).system.actors) high = middle;
      else low = middle;
    }
    const condition = 'sequence <= ? AND instr(entry, ?) ORDER BY sequence DESC LIMIT 1';
    return this.#selectRows(condition, high, getCreationNeedle(actor)).map(parseEntry)[0];
  }

  #selectRows(condition: string, ...values: (string | number | null)[]): LogRow[] {
    return this.#database.all<LogRow>(
      `SELECT sequence, at, entry FROM log WHERE task = ? AND ${condition}`,
      this.#taskId,
      ...values,
    );
  }
}
