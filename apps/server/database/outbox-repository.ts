import type { Effect } from '#machines/outputs';
import type { Database } from './database.ts';

export interface Job {
  id: number;
  task: string;
  effect: Effect;
}

/** Stores committed effects until their results are recorded. */
export class OutboxRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  add(taskId: string, effect: Effect): Job {
    const id = this.#database.run('INSERT INTO outbox (task, effect) VALUES (?, ?)', taskId, JSON.stringify(effect));
    return { id, task: taskId, effect };
  }

  delete(id: number): void {
    this.#database.run('DELETE FROM outbox WHERE id = ?', id);
  }

  /** Lists the Task's jobs, oldest first. Skips a row with invalid JSON: the requesting chart's timeout handles it. */
  list(taskId: string): Job[] {
    return this.#database
      .all<{ id: number; effect: string }>(
        'SELECT id, effect FROM outbox WHERE task = ? AND json_valid(effect) ORDER BY id',
        taskId,
      )
      .map(({ id, effect }) => ({ id, task: taskId, effect: JSON.parse(effect) as Effect }));
  }
}
