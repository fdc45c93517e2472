/**
 * What Undo and Redo need of a Task, in its directory: the exact changes of each round, what each Undo applied, and the
 * contents that those refer to.
 */
import { mkdir, readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type * as z from 'zod';
import { withMutex } from '#shared/node/mutex';
import { ContentStore } from '../git/content-store.ts';
import { ExactChanges, UncommittedVersions } from '../git/exact-changes.ts';
import type { FileVersion } from '../git/file-versions.ts';
import type { TaskPaths } from '../storage/task-paths.ts';

/** The quota per Task: the records that are kept, the newest first, and the size of their contents. */
const MAX_RECORDS = 200;
const MAX_STORED_BYTES = 2 ** 30;

const UNCOMMITTED_FILE = 'uncommitted.json';

/** `round` is what the round changed. `undo` is what its latest Undo changed. */
export type RecordKind = 'round' | 'undo';

export class UndoStore {
  readonly contents: ContentStore;
  readonly #directory: string;

  constructor(task: Pick<TaskPaths, 'directory'>) {
    this.#directory = join(task.directory, 'undo');
    this.contents = new ContentStore(join(this.#directory, 'contents'));
  }

  /** `prune` deletes every content that no record refers to, so a writer holds this mutex until its record is saved. */
  withLock<Result>(action: () => Promise<Result>): Promise<Result> {
    return withMutex(`undo-store:${this.#directory}`, action);
  }

  /** Undefined if there is no such record, or it has expired. */
  readRecord(round: string, kind: RecordKind): Promise<ExactChanges | undefined> {
    return this.#read(`${round}.${kind}.json`, ExactChanges);
  }

  saveRecord(round: string, kind: RecordKind, record: ExactChanges): Promise<void> {
    return this.#write(`${round}.${kind}.json`, record, kind === 'undo');
  }

  deleteRecord(round: string, kind: RecordKind): Promise<void> {
    return rm(join(this.#directory, `${round}.${kind}.json`), { force: true });
  }

  /** The uncommitted files at the start of the latest round. */
  async readUncommitted(): Promise<UncommittedVersions> {
    return (await this.#read(UNCOMMITTED_FILE, UncommittedVersions)) ?? [];
  }

  saveUncommitted(versions: UncommittedVersions): Promise<void> {
    return this.#write(UNCOMMITTED_FILE, versions, false);
  }

  /** Deletes the oldest records beyond the quota, and the contents that no record refers to. */
  async prune(maxRecords = MAX_RECORDS, maxBytes = MAX_STORED_BYTES): Promise<void> {
    const names = (await readdir(this.#directory)).filter((name) => /\.(round|undo)\.json$/.test(name));
    const files = await Promise.all(
      names.map(async (name) => ({ name, savedAt: (await stat(join(this.#directory, name))).mtimeMs })),
    );
    files.sort((a, b) => b.savedAt - a.savedAt || b.name.localeCompare(a.name, 'en', { numeric: true }));

    const digests = new Set<string>();
    let totalBytes = 0;
    /** Returns false, and retains nothing, once the quota is exceeded. */
    function retainVersions(versions: FileVersion[]): boolean {
      const added = new Map(
        versions.filter(({ digest }) => !digests.has(digest)).map(({ digest, size }) => [digest, size]),
      );
      totalBytes = added.values().reduce((sum, size) => sum + size, totalBytes);
      if (totalBytes <= maxBytes) for (const digest of added.keys()) digests.add(digest);
      return totalBytes <= maxBytes;
    }

    retainVersions(await this.readUncommitted());
    for (const [index, { name }] of files.entries()) {
      const record = index < maxRecords ? await this.#read(name, ExactChanges) : undefined;
      const versions = record?.changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
      if (!versions || !retainVersions(versions)) await rm(join(this.#directory, name));
    }
    await this.contents.deleteExcept(digests);
  }

  /** A file that a power loss truncated counts as absent. */
  async #read<Value>(name: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
    try {
      return schema.parse(JSON.parse(await readFile(join(this.#directory, name), 'utf8')));
    } catch (error) {
      if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
      throw error;
    }
  }

  async #write(name: string, value: unknown, fsync: boolean): Promise<void> {
    await mkdir(this.#directory, { recursive: true, mode: 0o700 });
    await writeFileAtomic(join(this.#directory, name), JSON.stringify(value), { fsync });
  }
}
