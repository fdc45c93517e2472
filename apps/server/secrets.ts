import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

export const generateSecret = (): string => randomBytes(24).toString('base64url');

export function isSameSecret(provided: string, expected: string): boolean {
  const [a, b] = [Buffer.from(provided), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** A data directory's secrets. They persist across restarts in their own files, so database backups exclude them. */
export class Secrets {
  readonly #dataDirectory: string;
  readonly #key: string;
  #token: string;

  constructor(dataDirectory: string) {
    this.#dataDirectory = dataDirectory;
    this.#key = this.#readOrCreateSecret('key');
    this.#token = this.#readOrCreateSecret('token');
  }

  get token(): string {
    return this.#token;
  }

  rotateToken(): void {
    this.#token = this.#createSecret('token');
  }

  /**
   * Derives a secret from the `session` id, so that none is stored. One `purpose`'s secret does not reveal the other's.
   */
  deriveSessionSecret(session: string, purpose: 'claims' | 'logs'): string {
    return createHmac('sha256', this.#key).update(`${purpose} ${session}`).digest('base64url');
  }

  #readOrCreateSecret(name: string): string {
    const file = join(this.#dataDirectory, name);
    return (existsSync(file) && readFileSync(file, 'utf8').trim()) || this.#createSecret(name);
  }

  #createSecret(name: string): string {
    const secret = generateSecret();
    writeFileAtomic.sync(join(this.#dataDirectory, name), secret, { mode: 0o600 });
    return secret;
  }
}
