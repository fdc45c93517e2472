import type { ChangedFile, CommandRun, RoundEvidence } from '#protocol/review';
import type { Database } from '../database/database.ts';
import type { Fingerprint } from '../git/fingerprint.ts';

/** The summary of a diff, which remains after the diff has expired. */
export interface Outline {
  size: string;
  total: number;
  paths: string[];
  /** In the order of `paths`. Absent in database format 1. */
  changes?: Pick<ChangedFile, 'status' | 'oldPath'>[];
}

export interface RoundRecord extends RoundEvidence {
  /** The delivery for which the round's start was captured. */
  delivery?: string;
  /** The directory and the time interval in which the executor worked on the round. */
  cwd?: string;
  startedAt?: number;
  endedAt?: number;
  outline?: Outline;
  laterOutline?: Outline;
  /** The working tree when the check started. */
  checkedTree?: Fingerprint | null;
}

/** The maximum number of overlapping rounds that are reported for one round. */
const MAX_OVERLAPS = 10;

const EMPTY_RECORD: RoundRecord = { capture: 'none', awaitsVerdict: false, failure: null, overlaps: [], check: null };

/** Stores each round's record and each worktree's setup run. The diffs are files in the Task's directory. */
export class ArtifactRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  get(taskId: string, round: string): RoundRecord {
    const sql = 'SELECT record FROM evidence WHERE task = ? AND round = ?';
    const row = this.#database.get<{ record: string }>(sql, taskId, round);
    return row ? (JSON.parse(row.record) as RoundRecord) : EMPTY_RECORD;
  }

  /** Does nothing for a Task that was deleted meanwhile. */
  update(taskId: string, round: string, changes: Partial<RoundRecord>): void {
    const record = { ...this.get(taskId, round), ...changes };
    this.#database.run(
      'REPLACE INTO evidence SELECT id, ?, ?, ?, ?, ? FROM tasks WHERE id = ?',
      round,
      record.cwd ?? null,
      record.startedAt ?? null,
      record.endedAt ?? Number.MAX_SAFE_INTEGER,
      JSON.stringify(record),
      taskId,
    );
  }

  /** Lists other Tasks' rounds in the same directory that overlap the interval from the start of `round` until now. */
  listOverlaps(taskId: string, round: string): RoundEvidence['overlaps'] {
    return this.#database
      .all<RoundEvidence['overlaps'][number]>(
        `SELECT other.task, other.round, iif(json_valid(tasks.record), tasks.record ->> 'title', tasks.search) AS title
         FROM evidence AS own
         JOIN evidence AS other ON other.cwd = own.cwd AND other.ended > own.started AND other.task <> own.task
         JOIN tasks ON tasks.id = other.task
         WHERE own.task = ? AND own.round = ?
         ORDER BY other.started LIMIT ?`,
        taskId,
        round,
        MAX_OVERLAPS,
      )
      .map((overlap) => ({ ...overlap }));
  }

  /** The rounds of subtasks that have entered the Task's working tree, oldest first. */
  listIntegrations(taskId: string): { id: string; integratedAt: number }[] {
    return this.#database.all(
      `SELECT round AS id, started AS integratedAt FROM evidence
       WHERE task = ? AND round GLOB 'subtask-*' AND started IS NOT NULL ORDER BY started`,
      taskId,
    );
  }

  getSetup(taskId: string): CommandRun | null {
    const row = this.#database.get<{ run: string }>('SELECT run FROM setups WHERE task = ?', taskId);
    return row ? (JSON.parse(row.run) as CommandRun) : null;
  }

  saveSetup(taskId: string, run: CommandRun): void {
    this.#database.run('REPLACE INTO setups SELECT id, ? FROM tasks WHERE id = ?', JSON.stringify(run), taskId);
  }
}
