/** Codex's signals come from the rollout files of the thread in its title, and from those of its subagents. */
import { basename } from 'node:path';
import * as z from 'zod';
import type { Screen } from '#protocol/screen';
import { classifyScreen } from '../classify-screen.ts';
import { FileOffsets, moveToEnd, readRecordFiles } from '../record-files.ts';
import type { AgentSignal, SignalBatch, SignalContext, SignalSource } from '../signals.ts';
import { findRecentRolloutFiles, findRolloutFiles, type RolloutFile } from './rollout-files.ts';
import { readHeader } from './rollout-header.ts';
import { parseRolloutRecord, RolloutState } from './rollout-records.ts';
import { codexRules, parseThreadPrefix } from './screens.ts';

/** The most recently shown threads, and the most recently addressed subagents, whose files are followed. */
const MAX_THREADS = 16;
const MAX_SUBAGENTS = 128;

const Cursor = z.object({
  /** Id prefixes. The last is that of the current thread. */
  threads: z.array(z.string()),
  subagents: z.array(z.string()),
  offsets: FileOffsets,
  state: RolloutState,
});
type Cursor = z.infer<typeof Cursor>;

/** A side chat has a thread of its own, but is classified as a dialog, and returns to the thread before it. */
function findShownThread(screen: Screen | undefined): string | undefined {
  const kind = screen && classifyScreen(codexRules, screen).kind;
  return screen && (kind === 'idle' || kind === 'working') ? parseThreadPrefix(screen.title) : undefined;
}

export class CodexSignalSource implements SignalSource {
  readonly #home: string;
  readonly #launchedAt: number;
  /** The files of each thread that has had its one search of every directory. */
  readonly #pathsByThread = new Map<string, Set<string>>();

  constructor({ config, launchedAt }: SignalContext) {
    this.#home = config.home ?? '';
    this.#launchedAt = launchedAt;
  }

  async read(storedCursor: unknown, screen: Screen | undefined): Promise<SignalBatch> {
    const cursor: Cursor = Cursor.safeParse(storedCursor).data ?? {
      threads: [],
      subagents: [],
      offsets: {},
      state: {},
    };
    const signals: AgentSignal[] = [];
    const recentFiles = await findRecentRolloutFiles(this.#home, Date.now());

    const shownThread = findShownThread(screen);
    if (shownThread && shownThread !== cursor.threads.at(-1)) {
      const isUnrelated = cursor.threads.length > 0 && !cursor.threads.includes(shownThread);
      if (isUnrelated && !(await this.#isFork(shownThread, recentFiles))) signals.push({ type: 'contextCleared' });
      cursor.threads = moveToEnd(cursor.threads, shownThread, MAX_THREADS);
    }
    // A dialog can cover the first turn, as that of a usage limit does.
    const firstThread = cursor.threads.length === 0 && screen && parseThreadPrefix(screen.title);
    if (firstThread) cursor.threads = [firstThread];

    const knownSubagents = new Set(cursor.subagents);
    const subagentPaths = await this.#listPaths(cursor.subagents, recentFiles);
    const paths = [...subagentPaths, ...(await this.#listPaths(cursor.threads, recentFiles))];
    const { records, offsets, hasMore } = await readRecordFiles(paths, cursor.offsets, this.#launchedAt);

    for (const { path, record, at } of records) {
      if (at === undefined) continue;
      const { signal, subagentIds = [], state } = parseRolloutRecord(record, at, cursor.state);
      for (const id of subagentIds) cursor.subagents = moveToEnd(cursor.subagents, id, MAX_SUBAGENTS);
      const isSubagent = subagentPaths.includes(path);
      if (!isSubagent) cursor.state = state;
      if (signal && (!isSubagent || signal.type === 'usage')) signals.push(signal);
    }
    const hasNewSubagent = cursor.subagents.some((id) => !knownSubagents.has(id));
    return { signals, cursor: { ...cursor, offsets }, hasMore: hasMore || hasNewSubagent };
  }

  /** `/fork` writes its rollout file at once, and `/clear` and `/new` only at the first prompt. */
  async #isFork(thread: string, recentFiles: RolloutFile[]): Promise<boolean> {
    const [path] = await this.#listPaths([thread], recentFiles);
    const header = path === undefined ? 'missing' : await readHeader(path);
    return typeof header === 'object' && Boolean(header.forked_from_id);
  }

  /** A thread gets its first file at its first prompt, and another at each rewind. Names sort by creation time. */
  async #listPaths(threads: string[], recentFiles: RolloutFile[]): Promise<string[]> {
    const paths: string[] = [];
    for (const thread of threads) {
      const olderFiles = this.#pathsByThread.has(thread) ? [] : await findRolloutFiles(this.#home, thread);
      const threadPaths = this.#pathsByThread.getOrInsert(thread, new Set());
      for (const { id, path } of [...olderFiles, ...recentFiles]) {
        // Codex decompresses a file, beside the compressed one, before it appends to it.
        if (id.startsWith(thread)) threadPaths.add(path.replace(/\.zst$/, ''));
      }
      paths.push(...[...threadPaths].toSorted((a, b) => basename(a).localeCompare(basename(b))));
    }
    return paths;
  }
}
