/** Reads the searchable texts of a Task from `tandem.db` and its stored diffs, without loading its actors. */
import type { TimelineEntry } from '#machines/outputs';
import type { RoundStatus, TimelineType } from '#machines/vocabulary';
import { toSingleLine } from '#protocol/fields';
import type { Database } from '../database/database.ts';
import { TextRepository } from '../database/text-repository.ts';
import { ArtifactRepository } from '../rounds/repository.ts';
import { readDiff } from '../rounds/stored-diffs.ts';
import { getTaskDirectory } from '../storage/directories.ts';
import type { IndexedTask, Passage } from './search-index.ts';

/** In UTF-16 code units. It bounds the time to index one passage, and to build a snippet from it. */
const MAX_PASSAGE_LENGTH = 2000;

/** Consecutive passages of a text without spaces share this many code units, so that one has each word whole. */
const OVERLAP_LENGTH = 100;

const EVENT_PAGE_SIZE = 200;

const kindsByEventType: Partial<Record<TimelineType, Passage['kind']>> = {
  message: 'message',
  instructionEdited: 'instruction',
  question: 'question',
  answer: 'answer',
  finished: 'result',
};

const kindsByRoundStatus: Record<RoundStatus, Passage['kind']> = {
  SENT: 'instruction',
  WORKING: 'report',
  DONE: 'report',
  FAILED: 'report',
  REVIEWING: 'verdict',
  APPROVED: 'verdict',
  CHANGES_REQUESTED: 'verdict',
  CANCELLED: 'verdict',
};

export interface SourceTask extends IndexedTask {
  projectId: string;
  title: string;
  resultTitle: string | null;
  createdAt: number;
}

function* splitPassage(passage: Omit<Passage, 'text'>, content: string | null | undefined): Generator<Passage> {
  const text = toSingleLine(content ?? '');
  for (let start = 0; start < text.length;) {
    const maxEnd = start + MAX_PASSAGE_LENGTH;
    const spaceIndex = text.lastIndexOf(' ', maxEnd);
    const isAtSpace = maxEnd < text.length && spaceIndex > maxEnd - OVERLAP_LENGTH;
    const end = isAtSpace ? spaceIndex : maxEnd;
    yield { ...passage, key: `${passage.key} ${start}`, text: text.slice(start, end).toWellFormed() };
    start = isAtSpace || end >= text.length ? end + 1 : end - OVERLAP_LENGTH;
  }
}

export class SearchSources {
  readonly #database: Database;
  readonly #dataDirectory: string;
  readonly #texts: TextRepository;
  readonly #artifacts: ArtifactRepository;

  constructor(database: Database, dataDirectory: string) {
    this.#database = database;
    this.#dataDirectory = dataDirectory;
    this.#texts = new TextRepository(database);
    this.#artifacts = new ArtifactRepository(database);
  }

  /** The Tasks after `position`, oldest first. */
  listVersions(position: number): Omit<IndexedTask, 'sequence'>[] {
    return this.#database.all('SELECT position, id, version FROM tasks WHERE position > ? ORDER BY position', position);
  }

  /** Undefined for a deleted Task, and for one whose record is not JSON. */
  findTask(id: string): SourceTask | undefined {
    return this.#database.get(
      `SELECT position, id, version, project AS projectId, coalesce(record ->> 'title', search) AS title,
         record ->> 'resultTitle' AS resultTitle, coalesce(record ->> 'createdAt', 0) AS createdAt,
         coalesce((SELECT max(sequence) FROM timeline WHERE task = tasks.id), 0) AS sequence
       FROM tasks WHERE id = ? AND json_valid(record)`,
      id,
    );
  }

  /** The newest Task, from `maxPosition` down, that lists show: it is not provisional, nor in a removed Project. */
  findVisibleTask(maxPosition: number): { position: number; id: string } | undefined {
    return this.#database.get(
      `SELECT position, id FROM tasks
       WHERE position <= ? AND NOT provisional AND +project IN (SELECT id FROM projects WHERE NOT removed)
       ORDER BY position DESC LIMIT 1`,
      maxPosition,
    );
  }

  /** Every passage that can have been added since the Timeline event `indexedSequence`, and some earlier ones. */
  async *readPassages(task: SourceTask, indexedSequence: number): AsyncGenerator<Passage> {
    const { id, title, createdAt } = task;
    yield* splitPassage({ key: 'title', kind: 'title', round: null, at: createdAt }, title);
    for (const round of this.#listRecentRounds(id, indexedSequence)) yield* this.#readPaths(id, round);
    yield* this.#readEvents(task, indexedSequence);
    yield* this.#readLastMessage(task);
  }

  /** A round's diff is stored after its last event, at the latest while the next round is open. */
  #listRecentRounds(id: string, indexedSequence: number): string[] {
    const select = 'SELECT round FROM timeline INDEXED BY timeline_rounds WHERE task = ?1 AND opens_round';
    return this.#database
      .all<{ round: string }>(
        `SELECT * FROM (${select} AND sequence <= ?2 ORDER BY sequence DESC LIMIT 2) UNION ALL ${select} AND sequence > ?2`,
        id,
        indexedSequence,
      )
      .map(({ round }) => round);
  }

  async *#readPaths(id: string, round: string): AsyncGenerator<Passage> {
    const { outline, laterOutline, endedAt, startedAt } = this.#artifacts.get(id, round);
    const directory = getTaskDirectory(this.#dataDirectory, id);
    for (const [part, partOutline] of [['round', outline] as const, ['later', laterOutline] as const]) {
      if (!partOutline) continue;
      const { paths, total, changes } = partOutline;
      // An outline has only the first paths, which are all that remains of an expired diff.
      const diff = total > paths.length && (await readDiff({ directory }, { round, part }).catch(() => undefined));
      const files = diff ? diff.files : paths.map((path, index) => ({ path, oldPath: changes?.[index]?.oldPath }));
      for (const path of files.flatMap((file) => [file.path, file.oldPath ?? []].flat()))
        yield* splitPassage({ key: `${round} ${path}`, kind: 'path', round, at: endedAt ?? startedAt ?? 0 }, path);
    }
  }

  *#readEvents(task: SourceTask, indexedSequence: number): Generator<Passage> {
    for (let cursor = indexedSequence; cursor < task.sequence; cursor += EVENT_PAGE_SIZE) {
      const rows = this.#database.all<{ sequence: number; at: number; round: string | null; event: string }>(
        'SELECT sequence, at, round, event FROM timeline WHERE task = ? AND sequence > ? AND sequence <= ? AND json_valid(event)',
        task.id,
        cursor,
        cursor + EVENT_PAGE_SIZE,
      );
      for (const { sequence, at, round, event } of rows) {
        const { type, status, text } = JSON.parse(event) as TimelineEntry;
        const kind = type === 'round' && status ? kindsByRoundStatus[status] : kindsByEventType[type];
        if (!kind) continue;
        if (kind === 'result') yield* splitPassage({ key: 'resultTitle', kind, round, at }, task.resultTitle);
        yield* splitPassage({ key: `event ${sequence}`, kind, round, at }, this.#texts.read(task.id, text));
      }
    }
  }

  /** The end of the planner's last turn, which is not on the Timeline. */
  *#readLastMessage({ id, createdAt }: SourceTask): Generator<Passage> {
    const row = this.#database.get<{ text: string | null; at: number | null }>(
      `SELECT snapshot ->> '$.context.turns.planner.lastMessage.text' AS text,
         (SELECT max(at) FROM log WHERE task = ?1) AS at
       FROM actors WHERE task = ?1 AND address = 'task' AND json_valid(snapshot)`,
      id,
    );
    if (!row?.text) return;
    const passage = { key: row.text, kind: 'message' as const, round: null, at: row.at ?? createdAt };
    yield* splitPassage(passage, this.#texts.read(id, row.text));
  }
}
