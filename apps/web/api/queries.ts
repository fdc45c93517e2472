import {
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
  type Query,
} from '@tanstack/react-query';
import type { OperationResult, Request } from '#shared/api-client';
import type { OperationId } from '#protocol/routes';
import { showFailure } from '../ui/toasts.ts';
import { api } from './client.ts';

/** The scope of a pushed change: the Task itself, its Timeline, its working tree, or its usage. */
export type ChangeKind = 'task' | 'timeline' | 'files' | 'usage';

interface Options {
  enabled?: boolean;
  /** Refetches after these kinds of change to the Task `request.id`. */
  refreshOn?: ChangeKind[];
  /** Keeps the previous result while a changed request is pending. */
  keepPrevious?: boolean;
  /** An extra part of the query key: changing it refetches. */
  phase?: string;
  /** For a result that changes without a push. Polling stops while the tab is hidden. */
  pollIntervalMs?: number;
}

/**
 * No polling by default, and no retries: pushes and reconnects invalidate the queries. `networkMode` is `always`, since localhost is
 * reachable offline.
 */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, refetchOnWindowFocus: false, refetchOnReconnect: false, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
});

const getTopicKey = (change: ChangeKind, task: unknown) => `${change} ${String(task)}`;

const INCOMPLETE_RESULT_POLL_INTERVAL_MS = 5000;

/** No push says that a slow machine has recovered, so a result that lacks one is polled. */
export function getIncompletePollInterval({ state }: { state: { data: unknown } }): number | false {
  type Result = { missingMachines?: string[]; pages?: Result[] } | undefined;
  const result = state.data as Result;
  return (result?.pages?.[0] ?? result)?.missingMachines?.length ? INCOMPLETE_RESULT_POLL_INTERVAL_MS : false;
}

function toQueryOptions(request: object, { enabled, refreshOn = [], keepPrevious, pollIntervalMs }: Options) {
  const topics = 'id' in request ? refreshOn.map((change) => [getTopicKey(change, request.id), true] as const) : [];
  return {
    enabled,
    refetchInterval: pollIntervalMs ?? getIncompletePollInterval,
    meta: Object.fromEntries(topics),
    ...(keepPrevious && { placeholderData: keepPreviousData }),
  };
}

/** The result of a read operation, as a TanStack query with the key `[id, request]`. */
export function useApiQuery<Id extends OperationId>(id: Id, request: Request<Id>, options: Options = {}) {
  return useQuery<OperationResult<Id>>({
    queryKey: options.phase ? [id, request, options.phase] : [id, request],
    queryFn: () => api(id, request),
    ...toQueryOptions(request, options),
  });
}

type Page = { items: unknown[]; next: number | null };
type PagedId = { [Id in OperationId]: OperationResult<Id> extends Page ? Id : never }[OperationId];

/** A paginated list, from `request.before` on if that is set. `items` concatenates the pages fetched so far. */
export function usePages<Id extends PagedId>(id: Id, request: Request<Id>, options: Options = {}) {
  const query = useInfiniteQuery({
    queryKey: [id, request, 'pages'],
    queryFn: ({ pageParam }): Promise<Page> =>
      api(id, pageParam === undefined ? request : { ...request, before: pageParam }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    ...toQueryOptions(request, options),
  });
  return { ...query, items: (query.data?.pages.flatMap((page) => page.items) ?? []) as OperationResult<Id>['items'] };
}

/** A mutating operation. An error is shown as a toast, unless `inline` is set and the caller renders `error`. */
export function useOperation<Id extends OperationId>(id: Id, { inline = false } = {}) {
  return useMutation({
    mutationFn: (request: Request<Id>) => api(id, request),
    onError: inline ? undefined : showFailure,
  });
}

/** A pending response may predate the change, so it is awaited first. Changes during the wait share one refetch. */
async function refetchQuery({ queryKey, promise }: Query) {
  await promise?.catch(() => {});
  await queries.invalidateQueries({ queryKey, exact: true }, { cancelRefetch: false });
}

export function refreshAfter(change: ChangeKind, task: string) {
  for (const query of queries.getQueryCache().getAll())
    if (query.meta?.[getTopicKey(change, task)]) void refetchQuery(query);
}

/** Refetches the queries of operation `id`, or all queries if `id` is omitted. */
export function invalidateOperation(id?: OperationId) {
  for (const query of queries.getQueryCache().findAll(id && { queryKey: [id] })) void refetchQuery(query);
}

/** Refetches the searches, whose results a rename or a new text of any Task can change. */
export function refreshSearches() {
  for (const query of queries.getQueryCache().getAll()) {
    const [id, request] = query.queryKey as [OperationId, { search?: string }?];
    if (id === 'search' || (id === 'workspaceTaskList' && request?.search)) void refetchQuery(query);
  }
}
