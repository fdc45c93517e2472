import { AppError } from '#protocol/errors';

/** For an adapter without `toolPageBytes`. It is below the limit of every CLI that Tandem is tested with. */
export const DEFAULT_PAGE_BYTES = 11_000;

export interface PageRequest {
  /** Starts at 1. */
  page: number;
  pageBytes: number;
}

/** Splits `text` into pages of at most `pageBytes`, at line boundaries. The pages concatenate to `text`. */
export function splitIntoPages(text: string, pageBytes: number): string[] {
  // A line, or the part of a longer one that always fits on a page. A character takes up to four bytes.
  const segmentPattern = new RegExp(`[^\\n]{1,${Math.floor(pageBytes / 4) - 1}}\\n?|\\n`, 'gu');
  const pages: string[] = [];
  let start = 0;
  let size = 0;

  for (const { 0: line, index } of text.matchAll(segmentPattern)) {
    const length = Buffer.byteLength(line);
    if (size + length > pageBytes) {
      pages.push(text.slice(start, index));
      [start, size] = [index, 0];
    }
    size += length;
  }
  return text ? [...pages, text.slice(start)] : [];
}

/** Formats one page of a tool result, with a footer in which `callHint` precedes the next page number. */
export function formatPage(pages: string[], page: number, callHint: string): string {
  const text = pages[page - 1];
  if (text === undefined) throw new AppError('INVALID_INPUT', `page: the last page is ${pages.length}.`);
  if (pages.length === 1) return text;

  const next = page < pages.length ? ` Call ${callHint} page ${page + 1} for the next.` : '';
  return `${text}\n[Page ${page} of ${pages.length}.${next}]`;
}
