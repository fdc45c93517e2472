import type { Database } from '../database/database.ts';
import type { Move } from '../git/paths.ts';

/** The rows of Tasks that name a Project or its path. */
export class RelocationRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** `worktreePath` is null for a Task without a worktree, and for one whose record is unreadable. */
  listTasks(projectId: string) {
    return this.#database.all<{ id: string; worktreePath: string | null }>(
      `SELECT id, iif(json_valid(record), record ->> '$.worktree.path', NULL) AS worktreePath FROM tasks WHERE project = ?`,
      projectId,
    );
  }

  /** Gives `projectId` the Tasks of `mergedProjectId`, and moves its own. The caller owns the transaction. */
  moveTasks(projectId: string, { from, to }: Move, mergedProjectId = projectId): void {
    this.#database.run(
      `UPDATE tasks SET project = ?1, version = version + 1,
         record = CASE WHEN json_valid(record) AND record ->> 'cwd' = ?3 THEN json_set(record, '$.cwd', ?4) ELSE record END
       WHERE project IN (?1, ?2)`,
      projectId,
      mergedProjectId,
      from,
      to,
    );
    this.#database.run(
      `UPDATE evidence SET cwd = ?2, record = iif(json_valid(record), json_set(record, '$.cwd', ?2), record) WHERE cwd = ?1`,
      from,
      to,
    );
  }
}
