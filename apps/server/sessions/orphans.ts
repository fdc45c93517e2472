import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensurePrivateDirectory } from '#shared/node/paths';
import type { Orphan } from '#protocol/workspace';

/** Live Sessions that match no stored Task. They are neither adopted nor terminated. `list` omits dismissed ones. */
export class Orphans {
  readonly #live = new Map<string, Orphan>();
  readonly #getSessionDirectory: (session: string) => string;

  constructor(getSessionDirectory: (session: string) => string) {
    this.#getSessionDirectory = getSessionDirectory;
  }

  has(session: string): boolean {
    return this.#live.has(session);
  }

  list(): Orphan[] {
    return [...this.#live.values()].filter(
      ({ sessionId }) => !existsSync(join(this.#getSessionDirectory(sessionId), 'dismissed')),
    );
  }

  replaceAll(orphans: Orphan[]): void {
    this.#live.clear();
    for (const orphan of orphans) this.#live.set(orphan.sessionId, orphan);
  }

  /** Writes a marker file in the Session's directory, so it survives a restart and is deleted with the Session. */
  dismiss(session: string): void {
    writeFileSync(join(ensurePrivateDirectory(this.#getSessionDirectory(session)), 'dismissed'), '', { mode: 0o600 });
  }

  remove(session: string): boolean {
    return this.#live.delete(session);
  }
}
