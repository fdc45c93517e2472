import type { SearchResult } from '#protocol/search';

/** Splits a search result's snippet at the bounds of its highlights. */
export function splitSnippet({ snippet, highlights }: SearchResult): { text: string; isMatch: boolean }[] {
  const bounds = [0, ...highlights.flatMap(({ start, end }) => [start, end])];
  return bounds.map((start, index) => ({ text: snippet.slice(start, bounds[index + 1]), isMatch: index % 2 === 1 }));
}
