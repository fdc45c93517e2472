import type { TimelineEntry } from '#machines/outputs';
import { parseSubtaskRound } from '#machines/subtask/names';
import type { RoundStatus, TextId } from '#machines/vocabulary';
import type { Round, TimelineEvent } from '#protocol/task';
import type { Database } from './database.ts';
import { getPageBounds, toPage, type PageRequest } from './page.ts';
import { getInstructionFields, listQuestions, listUserInputs } from './round-exchange.ts';
import type { TextRepository } from './text-repository.ts';

/** The retention limit per Task, about 40,000 rounds. Beyond it, the oldest events are deleted. */
const MAX_TIMELINE_EVENTS = 200_000;

interface TimelineRow {
  sequence: number;
  at: number;
  event: string;
}

const reportStatuses: RoundStatus[] = ['WORKING', 'DONE', 'FAILED'];
const verdictStatuses: RoundStatus[] = ['REVIEWING', 'APPROVED', 'CHANGES_REQUESTED', 'CANCELLED'];

/** Stores a Task's Timeline. Rounds are derived from its events, so the two are always consistent. */
export class TimelineRepository {
  readonly #database: Database;
  readonly #texts: TextRepository;

  constructor(database: Database, texts: TextRepository) {
    this.#database = database;
    this.#texts = texts;
  }

  add(taskId: string, at: number, entry: TimelineEntry): void {
    const last = this.#database.get<{ last: number | null }>(
      'SELECT max(sequence) AS last FROM timeline WHERE task = ?',
      taskId,
    );
    if (entry.type === 'messageWithdrawn' && entry.text) this.#markWithdrawn(taskId, entry.text);
    const sequence = (last?.last ?? 0) + 1;
    // A rejected report's round id is unvalidated, so it is not indexed.
    const round = (entry.type !== 'reportRefused' && entry.round) || null;
    // The integration of a subtask's round is indexed, but that round is not one of the Task's own.
    const isFirstOfRound =
      round !== null &&
      !parseSubtaskRound(round) &&
      !this.#database.get('SELECT 1 FROM timeline WHERE task = ? AND round = ?', taskId, round);
    this.#database.run(
      'INSERT INTO timeline VALUES (?, ?, ?, ?, ?, ?)',
      taskId,
      sequence,
      at,
      JSON.stringify(entry),
      round,
      Number(isFirstOfRound),
    );
    if (sequence > MAX_TIMELINE_EVENTS) this.#deleteEvent(taskId, sequence - MAX_TIMELINE_EVENTS);
  }

  getPage(taskId: string, request: PageRequest) {
    const rows = this.#database.all<TimelineRow>(
      'SELECT sequence, at, event FROM timeline WHERE task = ? AND sequence < ? ORDER BY sequence DESC LIMIT ?',
      taskId,
      ...getPageBounds(request),
    );
    const { items, next } = toPage(rows, request, ({ sequence }) => sequence);
    return { items: items.map((row) => this.#parseEvent(taskId, row)), next };
  }

  listRounds(taskId: string, request: PageRequest) {
    const rows = this.#database.all<{ sequence: number; round: string }>(
      `SELECT sequence, round FROM timeline INDEXED BY timeline_rounds
       WHERE task = ? AND opens_round AND sequence < ? ORDER BY sequence DESC LIMIT ?`,
      taskId,
      ...getPageBounds(request),
    );
    const { items, next } = toPage(rows, request, ({ sequence }) => sequence);
    return { items: items.flatMap(({ round }) => this.getRound(taskId, round) ?? []), next };
  }

  getRound(taskId: string, id: string): Round | undefined {
    const events = this.#listRoundEvents(taskId, id);
    const statusChanges = events.flatMap(({ status, text = '', by, at }) =>
      status ? { status, summary: text, by, at } : [],
    );
    const [first] = statusChanges;
    if (!first) return undefined;

    return {
      id,
      status: (statusChanges.at(-1) ?? first).status,
      openedAt: first.at,
      ...getInstructionFields(events),
      questions: listQuestions(events),
      userInputs: listUserInputs(events),
      undone: events.findLast(({ type }) => type === 'gitAction')?.action === 'undo',
      interrupted: events.some(({ type }) => type === 'roundInterrupted'),
      report: statusChanges.findLast(({ status }) => reportStatuses.includes(status)) ?? null,
      verdict: statusChanges.findLast(({ status }) => verdictStatuses.includes(status)) ?? null,
    };
  }

  /** Whether the user has already written `content` on the round, in a message or a note that was not withdrawn. */
  hasUserText(taskId: string, round: string, content: string): boolean {
    return this.#listRoundEvents(taskId, round).some(
      ({ by, text, withdrawn }) => by === 'user' && text === content && !withdrawn,
    );
  }

  #listRoundEvents(taskId: string, round: string): TimelineEvent[] {
    return this.#database
      .all<TimelineRow>(
        'SELECT sequence, at, event FROM timeline INDEXED BY timeline_by_round WHERE task = ? AND round = ? ORDER BY sequence',
        taskId,
        round,
      )
      .map((row) => this.#parseEvent(taskId, row));
  }

  /** Sets `withdrawn` on the latest event that queued `text`. */
  #markWithdrawn(taskId: string, text: TextId): void {
    this.#database.run(
      `UPDATE timeline SET event = json_set(event, '$.withdrawn', json('true')) WHERE task = ?1 AND sequence = (
         SELECT sequence FROM timeline WHERE task = ?1 AND event ->> 'text' = ?2 AND event ->> 'type' != 'messageWithdrawn'
         ORDER BY sequence DESC LIMIT 1)`,
      taskId,
      text,
    );
  }

  #parseEvent(taskId: string, { sequence, at, event }: TimelineRow): TimelineEvent {
    const { text, ...rest } = JSON.parse(event) as TimelineEntry;
    return { sequence, at, ...rest, text: this.#texts.read(taskId, text) };
  }

  #deleteEvent(taskId: string, sequence: number): void {
    const row = this.#database.get<TimelineRow>(
      'DELETE FROM timeline WHERE task = ? AND sequence = ? RETURNING event',
      taskId,
      sequence,
    );
    const text = row && (JSON.parse(row.event) as TimelineEntry).text;
    if (text) this.#texts.delete(taskId, text);
  }
}
