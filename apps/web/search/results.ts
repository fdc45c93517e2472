import { useEffect } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { SearchResult } from '#protocol/search';
import { invalidateOperation, useApiQuery } from '../api/queries.ts';
import { useSelectedRound } from '../review/selectedRound.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { openPanel, useView } from '../shell/view.ts';

/** How often a search is repeated while older Tasks are being indexed. */
const INDEXING_REFETCH_INTERVAL_MS = 2000;

/** The full-text results for `text`, without the Tasks that the caller already lists by their titles. */
export function useSearchResults(text: string, listedTasks: { id: string }[], limit: number) {
  const query = useApiQuery('search', { text, limit }, { enabled: text !== '', keepPrevious: true });
  const results = (text && query.data?.results) || [];
  const unindexedTaskCount = (text && query.data?.unindexedTaskCount) || 0;
  const isIndexing = unindexedTaskCount > 0;
  useEffect(() => {
    const timer = isIndexing
      ? setInterval(() => invalidateOperation('search'), INDEXING_REFETCH_INTERVAL_MS)
      : undefined;
    return () => clearInterval(timer);
  }, [isIndexing]);
  return {
    query,
    unindexedTaskCount,
    results: results.filter(({ taskId }) => !listedTasks.some(({ id }) => id === taskId)),
  };
}

/** Opens the Task at the result's round, or at its Timeline for a text of no round. */
export function openSearchResult({ taskId, kind, round }: SearchResult): void {
  navigate(getTaskRoute(taskId));
  useView.setState({ drawerOpen: false });
  if (kind === 'title') return;
  openPanel(round ? 'rounds' : 'timeline');
  if (round) useSelectedRound.setState(taskId, round);
}
