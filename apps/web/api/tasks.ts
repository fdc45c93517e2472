import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { useShallow } from 'zustand/shallow';
import type { Request } from '#shared/api-client';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { api } from './client.ts';
import { getIncompletePollInterval } from './queries.ts';
import { storeTasks, useWorkspace } from './workspace.ts';

/** A position is per machine, so Tasks of different machines are compared by time. */
export const compareNewestFirst = (left: Task, right: Task): number =>
  left.machine === right.machine ? right.position - left.position : right.createdAt - left.createdAt;

/** The cached Tasks that satisfy `predicate`, newest first. */
export const useTasks = (predicate: (task: Task) => boolean): Task[] =>
  useWorkspace(useShallow(({ tasks }) => [...tasks.values()].filter(predicate).sort(compareNewestFirst)));

/** A Task by id or id prefix. It is fetched if it is not cached, unless `enabled` is false. */
export function useTask(id: string, { enabled = true } = {}) {
  const isCached = useWorkspace(({ tasks }) => tasks.has(id));
  const { data, error, refetch } = useQuery({
    queryKey: ['workspaceTaskGet', { id }],
    enabled: enabled && !isCached,
    queryFn: async () => {
      const task = await api('workspaceTaskGet', { id });
      storeTasks([task]);
      return task;
    },
  });
  const task = useWorkspace(({ tasks }) => tasks.get(data?.id ?? id));
  const deleted = useWorkspace((workspace) => workspace.deleted.has(data?.id ?? id));

  if (deleted) return { error: new AppError('TASK_NOT_FOUND'), refetch };
  return { task: task ?? (error ? undefined : data), error, refetch };
}

/** Fetches pages of Tasks, and caches each Task. */
export function useTaskPages(request: Request<'workspaceTaskList'>, enabled = true) {
  return useInfiniteQuery({
    queryKey: ['workspaceTaskList', request],
    enabled,
    queryFn: async ({ pageParam }) => {
      const page = await api('workspaceTaskList', { ...request, before: pageParam });
      storeTasks(page.items);
      return page;
    },
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.next ?? undefined,
    refetchInterval: getIncompletePollInterval,
    placeholderData: request.search ? keepPreviousData : undefined,
  });
}

/** A Project's closed or archived Tasks, down to the oldest fetched page. Pushes add and remove Tasks. */
export function useEndedTasks(project: string, show: 'closed' | 'archived', limit: number) {
  const pages = useTaskPages({ project, show, limit });
  const last = pages.data?.pages.at(-1);
  const oldest = last?.next === null ? 0 : (last?.items.at(-1)?.position ?? 0);
  const state = show === 'closed' ? 'CLOSED' : 'ARCHIVED';
  return {
    pages,
    tasks: useTasks(
      (task) => task.projectId === project && !task.parentId && task.state === state && task.position >= oldest,
    ),
  };
}

/** The Tasks of all Projects that match `search`, archived ones included. */
export function useTaskSearch(search: string, limit: number) {
  const pages = useTaskPages({ search, show: 'all', limit }, search !== '');
  const matchingIds = new Set(pages.data?.pages.flatMap(({ items }) => items.map(({ id }) => id)));
  return { pages, tasks: useTasks(({ id }) => matchingIds.has(id)) };
}
