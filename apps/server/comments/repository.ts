import type { Comment, NewComment } from '#protocol/review';
import type { Anchor } from './anchor.ts';
import type { Database } from '../database/database.ts';

export type StoredComment = Omit<Comment, 'currentLine'> & { anchor?: Anchor };

/** Stores review comments until they are sent. */
export class CommentRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  list(taskId: string): StoredComment[] {
    return this.#database
      .all<{ id: number; comment: string }>('SELECT id, comment FROM comments WHERE task = ? ORDER BY id', taskId)
      .map(({ id, comment }) => ({ ...(JSON.parse(comment) as NewComment), id }));
  }

  /** Updates the comment `id`, or inserts a new one if `id` is undefined. */
  save(taskId: string, { id, ...comment }: NewComment & { id?: number }): void {
    this.#database.run('REPLACE INTO comments VALUES (?, ?, ?)', id ?? null, taskId, JSON.stringify(comment));
  }

  delete(id: number): void {
    this.#database.run('DELETE FROM comments WHERE id = ?', id);
  }
}
