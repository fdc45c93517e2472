/** Finds the rollout files that Codex's index lacks, such as those from another machine, with their working directories. */
import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { isDateDirectory, parseRolloutName, type RolloutFile } from './rollout-files.ts';
import { readHeader } from './rollout-header.ts';
import { listIndexedIds } from './thread-index.ts';

/** A path has at most 4096 bytes. */
const MAX_FIELD_BYTES = 4200;

/** `cwd` is among the first fields, before the base instructions. */
const PREFIX_BYTES = 8192;

/** Synchronous reads take a tenth of the time of asynchronous ones, and yield to the event loop at this interval. */
const YIELD_INTERVAL_MS = 10;

/** A directory that changed this recently is read again: its mtime may be coarse, and a new file still empty. */
const SETTLE_MS = 2000;

/** Where the id is in a name that Codex gave. The name's pattern would take longer than the reads. */
const ID_OFFSET = 'rollout-2000-01-01T00-00-00-'.length;
const ID_LENGTH = 36;

interface Listing {
  /** Undefined if the directory had not settled. */
  mtimeMs: number | undefined;
  dateDirectories: string[];
  /** The working directory of each unindexed file, by its name. */
  directoriesByName: Map<string, string>;
}

/** By `hasIndex` and home, then by the directory's path. A header never changes. */
const listingCaches = new Map<string, Map<string, Listing>>();

const prefixBuffer = Buffer.alloc(PREFIX_BYTES);

function readDirectoryField(path: string): string | null {
  try {
    const descriptor = openSync(path, 'r');
    try {
      const prefix = prefixBuffer.subarray(0, readSync(descriptor, prefixBuffer));
      const start = prefix.indexOf('"cwd"');
      const [, literal] =
        (start >= 0 && /^"cwd":\s*("(?:[^"\\]|\\.)*")/.exec(prefix.toString('utf8', start, start + MAX_FIELD_BYTES))) ||
        [];
      return literal ? String(JSON.parse(literal)) : null;
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return null;
  }
}

async function readCompressedDirectory(path: string): Promise<string | null> {
  const header = await readHeader(path);
  return typeof header === 'object' ? header.cwd : null;
}

class Scan {
  readonly listings = new Map<string, Listing>();
  readonly #previousListings: Map<string, Listing> | undefined;
  readonly #readIndexedIds: () => Set<string>;
  #indexedIds: Set<string> | undefined;
  #yieldedAt = performance.now();

  constructor(previousListings: Map<string, Listing> | undefined, readIndexedIds: () => Set<string>) {
    this.#previousListings = previousListings;
    this.#readIndexedIds = readIndexedIds;
  }

  /** Skips a directory that can't be read. */
  async visitDirectory(path: string, depth = 0): Promise<void> {
    const listing = await this.#readListing(path, depth).catch(() => undefined);
    if (!listing) return;
    this.listings.set(path, listing);
    for (const name of listing.dateDirectories) await this.visitDirectory(join(path, name), depth + 1);
  }

  async #readListing(path: string, depth: number): Promise<Listing> {
    const { mtimeMs } = statSync(path);
    const previous = this.#previousListings?.get(path);
    if (previous?.mtimeMs === mtimeMs) return previous;

    const isSettled = Date.now() - mtimeMs > SETTLE_MS;
    const names = readdirSync(path);
    const indexedIds = (this.#indexedIds ??= this.#readIndexedIds());
    const directoriesByName = new Map<string, string>();
    await this.#yieldIfDue();
    for (const name of names) {
      if (!name.startsWith('rollout-') || indexedIds.has(name.slice(ID_OFFSET, ID_OFFSET + ID_LENGTH))) continue;
      const directory = previous?.directoriesByName.get(name) ?? (await this.#readDirectory(path + sep + name));
      if (directory !== null) directoriesByName.set(name, directory);
    }
    const dateDirectories = names.filter((name) => isDateDirectory(name, depth));
    return { mtimeMs: isSettled ? mtimeMs : undefined, dateDirectories, directoriesByName };
  }

  async #readDirectory(rolloutPath: string): Promise<string | null> {
    await this.#yieldIfDue();
    return rolloutPath.endsWith('.zst') ? readCompressedDirectory(rolloutPath) : readDirectoryField(rolloutPath);
  }

  async #yieldIfDue(): Promise<void> {
    if (performance.now() - this.#yieldedAt < YIELD_INTERVAL_MS) return;
    await yieldToEventLoop();
    this.#yieldedAt = performance.now();
  }
}

/** The unarchived ones of `directory` and below it, oldest first. Only the date directories that have changed are read. */
export async function findUnindexedFiles(home: string, directory: string, hasIndex: boolean): Promise<RolloutFile[]> {
  const cacheKey = `${hasIndex} ${home}`;
  const scan = new Scan(listingCaches.get(cacheKey), () => (hasIndex ? listIndexedIds(home) : new Set()));
  await scan.visitDirectory(join(home, 'sessions'));
  listingCaches.set(cacheKey, scan.listings);

  const prefix = directory + sep;
  const files: RolloutFile[] = [];
  for (const [path, { directoriesByName }] of scan.listings) {
    for (const [name, cwd] of directoriesByName) {
      const id = (cwd === directory || cwd.startsWith(prefix)) && parseRolloutName(name);
      if (id) files.push({ id, path: path + sep + name });
    }
  }
  return files;
}
