import type { Database } from './database.ts';

/** Each Task's port. The table's keys guarantee that no two Tasks have the same one. */
export class PortRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  find(taskId: string): number | undefined {
    return this.#database.get<{ port: number }>('SELECT port FROM ports WHERE task = ?', taskId)?.port;
  }

  isAssigned(port: number): boolean {
    return this.#database.get('SELECT 1 FROM ports WHERE port = ?', port) !== undefined;
  }

  /** The ports of the Tasks that are not open: archived ones first, then the oldest. */
  listReclaimable(): number[] {
    const sql = `SELECT port FROM ports JOIN tasks ON tasks.id = ports.task WHERE lifecycle_status <> 'open'
                 ORDER BY lifecycle_status <> 'archived', position`;
    return this.#database.all<{ port: number }>(sql).map(({ port }) => port);
  }

  /** Takes `port` from a Task that is not open. Returns false, and changes nothing, if an open Task has it. */
  assign(taskId: string, port: number): boolean {
    return this.#database.transaction(() => {
      this.#database.run(
        `DELETE FROM ports WHERE port = ? AND (SELECT lifecycle_status FROM tasks WHERE id = ports.task) <> 'open'`,
        port,
      );
      this.#database.run('INSERT OR IGNORE INTO ports (port, task) VALUES (?, ?)', port, taskId);
      return this.find(taskId) === port;
    });
  }
}
