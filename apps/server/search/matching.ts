/** Finds the Tasks that have every term of a query, and the best passage of each. */
import type { SearchResult } from '#protocol/search';
import type { TaskRepository } from '../database/task-repository.ts';
import { TermCursor } from './term-cursor.ts';
import { MAX_POSITION, toTitleToken, type Passage, type SearchIndex } from './search-index.ts';
import { buildSnippet } from './snippet.ts';
import type { SearchSources } from './sources.ts';
import { parseQuery } from './tokens.ts';

/** The newest passages per term among which a Task's best is chosen. */
const MAX_CANDIDATE_PASSAGES = 64;

/** A text with every word raises a Task's rank only among this many of the newest uses of the rarest word. */
const MAX_RANKED_PASSAGES = 3000;

type Cursor = Pick<TermCursor, 'seekPosition'>;

/** A leapfrog join. The cursor that skipped last is asked first, so common terms are read only near a rare one. */
function* intersectCursors(cursors: Cursor[], maxPosition: number): Generator<number> {
  for (let position = maxPosition; position > 0;) {
    const candidate = position;
    const skippingIndex = cursors.findIndex((cursor) => (position = cursor.seekPosition(candidate)) < candidate);
    if (skippingIndex < 0) yield position--;
    else cursors.unshift(...cursors.splice(skippingIndex, 1));
  }
}

/** The oldest position at which a text with all of `tokens` is looked for. Longer tokens tend to be rarer. */
function findRankingBound(index: SearchIndex, tokens: string[]): number {
  let position = MAX_POSITION;
  for (const token of tokens.toSorted((a, b) => b.length - a.length))
    if (position > 0) position = Math.min(position, index.findPositionAtOffset(token, MAX_RANKED_PASSAGES));
  return position;
}

/** The newest of the passages that have the most terms. */
function findBestPassage(index: SearchIndex, cursors: TermCursor[], position: number): Passage | undefined {
  const ids = cursors.flatMap((cursor) => cursor.listPassageIds(position).slice(-MAX_CANDIDATE_PASSAGES));
  const [best] = [...Map.groupBy(ids, (id) => id)].sort((a, b) => b[1].length - a[1].length || b[0] - a[0]);
  return best && index.findPassage(best[0]);
}

interface Dependencies {
  index: SearchIndex;
  sources: SearchSources;
  tasks: TaskRepository;
}

export function searchTasks({ index, sources, tasks }: Dependencies, text: string, limit: number): SearchResult[] {
  const terms = parseQuery(text);
  const tokens = [...new Set(terms.flat())];
  const results = new Map<string, SearchResult>();

  function addResult(taskId: string, rank: number, findPassage?: () => Passage | undefined): void {
    const task = !results.has(taskId) && sources.findTask(taskId);
    if (!task) return;
    const { title, projectId, createdAt } = task;
    const { kind = 'title', round = null, at = createdAt, text: passageText = title } = findPassage?.() ?? {};
    results.set(taskId, { taskId, title, projectId, kind, round, at, ...buildSnippet(passageText, tokens), rank });
  }

  // Any part of a title, and the start of a Task's or a Conversation's id.
  for (const { id } of tasks.getPage({ search: text, show: 'all', limit }).items) addResult(id, 0);

  // Each rank starts at the newest Task with every term. Without one, FTS5 would read whole lists for each rank.
  const termCursors = terms.map((term) => new TermCursor(index, term, 0));
  const [maxPosition] = intersectCursors(termCursors, MAX_POSITION);
  if (maxPosition === undefined) return [...results.values()];

  const termsByRank = [[tokens.map(toTitleToken)], [tokens], terms].slice(0, terms.length > 1 ? 3 : 2 * terms.length);
  for (const [rank, rankTerms] of termsByRank.entries()) {
    if (results.size >= limit) break;
    const isBounded = rank === 1 && terms.length > 1;
    const minPosition = isBounded ? findRankingBound(index, tokens) : 0;
    const cursors = rankTerms.map((term) => new TermCursor(index, term, minPosition));
    const visibleCursor: Cursor = {
      seekPosition: (position) => sources.findVisibleTask(position)?.position ?? 0,
    };

    for (const position of intersectCursors([...cursors, visibleCursor], maxPosition)) {
      const task = sources.findVisibleTask(position);
      if (task) addResult(task.id, rank, rank === 0 ? undefined : () => findBestPassage(index, cursors, position));
      if (results.size >= limit) break;
    }
  }
  return [...results.values()];
}
