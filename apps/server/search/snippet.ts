import type { SearchResult } from '#protocol/search';
import { listTokens } from './tokens.ts';

/** In UTF-16 code units: about two lines of the page's list. */
const SNIPPET_LENGTH = 160;

/** The context before the first match. It is short, so that a narrow list still shows the match. */
const LEADING_LENGTH = 24;

type Range = SearchResult['highlights'][number];

function mergeRanges(ranges: Range[]): Range[] {
  const merged: Range[] = [];
  for (const { start, end } of ranges) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

/** Returns the first part of `text` that has the most of `queryTokens`. */
export function buildSnippet(text: string, queryTokens: string[]): Pick<SearchResult, 'snippet' | 'highlights'> {
  const matches = listTokens(text).flatMap(({ value, start, end }) =>
    queryTokens
      .filter((token) => value.startsWith(token))
      .map((token) => ({ token, start, end: token === value ? end : Math.min(end, start + token.length) })),
  );

  let best = { start: 0, tokenCount: 0 };
  for (const [index, { start }] of matches.entries()) {
    const endIndex = matches.findIndex(({ end }) => end > start + SNIPPET_LENGTH - LEADING_LENGTH);
    const tokenCount = new Set(matches.slice(index, endIndex < 0 ? undefined : endIndex).map(({ token }) => token))
      .size;
    if (tokenCount > best.tokenCount) best = { start, tokenCount };
    if (tokenCount === queryTokens.length) break;
  }

  let start = best.start <= 2 * LEADING_LENGTH ? 0 : best.start - LEADING_LENGTH;
  if (start > 0) start += text.slice(start, best.start).indexOf(' ') + 1;
  const end = Math.max(start, best.start - LEADING_LENGTH) + SNIPPET_LENGTH;
  const prefix = start > 0 ? '…' : '';
  const offset = prefix.length - start;
  return {
    snippet: `${prefix}${text.slice(start, end)}${end < text.length ? '…' : ''}`.toWellFormed(),
    highlights: mergeRanges(matches)
      .filter((range) => range.end > start && range.start < end)
      .map((range) => ({ start: Math.max(range.start, start) + offset, end: Math.min(range.end, end) + offset })),
  };
}
