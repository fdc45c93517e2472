/**
 * A directory of file contents, each named by its SHA-256. Unlike a Git tree, it holds the bytes that were on disk,
 * with no conversion, and refers to no object of the user's repository.
 */
import { randomUUID, subtle } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export const digestContent = async (content: Buffer): Promise<string> =>
  Buffer.from(await subtle.digest('SHA-256', content as Buffer<ArrayBuffer>)).toString('hex');

export class ContentStore {
  readonly directory: string;
  #creation: Promise<unknown> | undefined;

  constructor(directory: string) {
    this.directory = directory;
  }

  getPath(digest: string): string {
    return join(this.directory, digest);
  }

  /** Returns the digest of `content`. With `isDurable`, the content is on disk when the promise resolves. */
  async write(content: Buffer, isDurable = false): Promise<string> {
    const digest = await digestContent(content);
    const path = this.getPath(digest);
    // A power loss can truncate a content that was not flushed, so a durable write does not trust an existing one.
    if (existsSync(path) && !isDurable) return digest;
    await (this.#creation ??= mkdir(this.directory, { recursive: true, mode: 0o700 }));
    const tempPath = this.getPath(randomUUID());
    await writeFile(tempPath, content, { mode: 0o600, flush: isDurable });
    await rename(tempPath, path);
    return digest;
  }

  /** Makes the names of the written contents durable. */
  async flush(): Promise<void> {
    if (process.platform === 'win32' || !this.#creation) return;
    await using directory = await open(this.directory);
    await directory.sync();
  }

  /** Null if the content is missing or corrupt. */
  async read(digest: string): Promise<Buffer | null> {
    const content = await readFile(this.getPath(digest)).catch(() => null);
    return content && (await digestContent(content)) === digest ? content : null;
  }

  async has(digest: string, size: number): Promise<boolean> {
    return (await stat(this.getPath(digest)).catch(() => null))?.size === size;
  }

  async deleteExcept(digests: Set<string>): Promise<void> {
    for (const name of await readdir(this.directory).catch(() => [])) {
      if (!digests.has(name)) await rm(this.getPath(name), { force: true });
    }
  }
}
