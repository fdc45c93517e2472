import { getTaskPosition, type SearchIndex } from './search-index.ts';
import type { Term } from './tokens.ts';

/** The rows that a cursor reads at once. It doubles them with each lookup, since one costs as much as a thousand. */
const MIN_LOOKAHEAD_ROWS = 32;
const MAX_LOOKAHEAD_ROWS = 4096;

/** Iterates over the Tasks that have a term, newest first, down to `minPosition`. */
export class TermCursor {
  readonly #index: SearchIndex;
  readonly #term: Term;
  readonly #minPosition: number;
  #rowLimit = MIN_LOOKAHEAD_ROWS;
  #passageIds: number[] = [];
  #offset = 0;
  #isLastPage = false;

  constructor(index: SearchIndex, term: Term, minPosition: number) {
    this.#index = index;
    this.#term = term;
    this.#minPosition = minPosition;
  }

  /** Returns the highest matching position that is at most `maxPosition`, or 0. `maxPosition` must not increase. */
  seekPosition(maxPosition: number): number {
    while (this.#getPositionAt(this.#offset) > maxPosition) this.#offset++;
    if (this.#offset === this.#passageIds.length && !this.#isLastPage) {
      const positions = { min: this.#minPosition, max: maxPosition };
      this.#passageIds = this.#index.listMatchingPassageIds(this.#term, positions, this.#rowLimit);
      this.#offset = 0;
      this.#isLastPage = this.#passageIds.length < this.#rowLimit;
      this.#rowLimit = Math.min(2 * this.#rowLimit, MAX_LOOKAHEAD_ROWS);
    }
    return this.#getPositionAt(this.#offset);
  }

  /** The matching passages, oldest first, of the Task at `position`, which `seekPosition` has just returned. */
  listPassageIds(position: number): number[] {
    let endOffset = this.#offset;
    while (this.#getPositionAt(endOffset) === position) endOffset++;
    if (endOffset < this.#passageIds.length || this.#isLastPage) return this.#passageIds.slice(this.#offset, endOffset);
    return this.#index.listMatchingPassageIds(this.#term, { min: position, max: position });
  }

  #getPositionAt(offset: number): number {
    const id = this.#passageIds[offset];
    return id === undefined ? 0 : getTaskPosition(id);
  }
}
