import type { TaskEvent } from '#machines/events';
import type { TransitionRecord, PreconditionResult } from '#machines/engine/step';
import type { Database } from './database.ts';
import type { StoredTask } from './task-repository.ts';

/** Reconstructing a past state synchronously replays up to this many entries, in about 20 ms. */
const ENTRIES_PER_CHECKPOINT = 50;

/** The retention limit per Task: months of daily use, or some tens of megabytes. */
const MAX_LOG_ENTRIES = 100_000;

export interface LogEntry {
  event: TaskEvent;
  /** Set by the migration, on an entry that was logged in storage format 1. */
  format?: 1;
  ruling?: PreconditionResult;
  reactions: TransitionRecord[];
}

/** Stores a Task's transitions and rejected events. The oldest entry has a checkpoint, so the log is replayable. */
export class LogRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Returns the sequence of the Task's latest checkpoint after its next entry is written. */
  getNextCheckpoint({ version, checkpoint }: StoredTask): number {
    return checkpoint === 0 || version + 1 - checkpoint >= ENTRIES_PER_CHECKPOINT ? version + 1 : checkpoint;
  }

  /** Appends `entry`. If a checkpoint is due, it stores `before.system`, the actors before the entry was applied. */
  add(before: StoredTask, at: number, entry: LogEntry): void {
    const sequence = before.version + 1;
    const checkpoint = this.getNextCheckpoint(before) === sequence ? JSON.stringify(before.system) : null;
    this.#database.run(
      'INSERT INTO log VALUES (?, ?, ?, ?, ?)',
      before.id,
      sequence,
      at,
      JSON.stringify(entry),
      checkpoint,
    );

    if (checkpoint && sequence > MAX_LOG_ENTRIES) {
      this.#database.run(
        `DELETE FROM log WHERE task = ?1
         AND sequence < (SELECT max(sequence) FROM log WHERE task = ?1 AND checkpoint IS NOT NULL AND sequence <= ?2)`,
        before.id,
        sequence - MAX_LOG_ENTRIES,
      );
    }
  }
}
