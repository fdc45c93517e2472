import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';

/** The ids of the Tasks whose notification is not sent yet, for the next server. It holds no text of theirs. */
export class PendingFile {
  readonly #path: string;
  #savedText = '[]';

  constructor(dataDirectory: string) {
    this.#path = join(dataDirectory, 'notifications.json');
  }

  /** A missing or damaged file has no ids. */
  readTaskIds(): string[] {
    try {
      this.#savedText = readFileSync(this.#path, 'utf8');
      return z.array(z.string()).parse(JSON.parse(this.#savedText));
    } catch {
      return [];
    }
  }

  writeTaskIds(taskIds: string[]): void {
    const text = JSON.stringify(taskIds);
    if (text === this.#savedText) return;
    try {
      writeFileAtomic.sync(this.#path, text, { mode: 0o600, fsync: false });
      this.#savedText = text;
    } catch {
      // A full disk must not stop the notification, which is still in memory.
    }
  }
}
