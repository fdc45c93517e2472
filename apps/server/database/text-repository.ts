import { randomBytes } from 'node:crypto';
import type { TextId } from '#machines/vocabulary';
import type { Database } from './database.ts';

export interface Text {
  id: TextId;
  content: string;
}

export const createText = (content: string): Text => ({ id: `text-${randomBytes(9).toString('base64url')}`, content });

/** Stores text written by users and agents. The charts and the log refer to it only by id. */
export class TextRepository {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  add(taskId: string, { id, content }: Text): void {
    this.#database.run('INSERT INTO texts VALUES (?, ?, ?)', taskId, id, JSON.stringify(content));
  }

  replace(taskId: string, { id, content }: Text): void {
    this.#database.run('INSERT OR REPLACE INTO texts VALUES (?, ?, ?)', taskId, id, JSON.stringify(content));
  }

  read(taskId: string, id: TextId | undefined): string | undefined {
    const row =
      id && this.#database.get<{ content: string }>('SELECT content FROM texts WHERE task = ? AND id = ?', taskId, id);
    return row ? (JSON.parse(row.content) as string) : undefined;
  }

  delete(taskId: string, id: TextId): void {
    this.#database.run('DELETE FROM texts WHERE task = ? AND id = ?', taskId, id);
  }
}
