/** The list of Tasks over several machines. */
import { AppError } from '#protocol/errors';
import type { TaskQuery } from '#protocol/operations';
import type { Task } from '#protocol/task';
import type { OperationResult } from '#shared/api-client';
import { toPage } from '../database/page.ts';
import { isOpenTask } from './cache.ts';
import { readWithTimeout } from './fan-out.ts';
import { qualifyProjectId } from './project-ids.ts';
import type { Remote } from './remote.ts';

type Page = OperationResult<'workspaceTaskList'>;

/** The `before` of each machine by name, and of this server under ''. Null once its list has ended. */
type Cursor = Map<string, number | null | undefined>;

const MAX_CURSOR_COUNT = 1000;

const lifecycleFilters: Record<TaskQuery['show'], (task: Task) => boolean> = {
  all: () => true,
  open: isOpenTask,
  closed: ({ state }) => state === 'CLOSED',
  archived: ({ state }) => state === 'ARCHIVED',
  unarchived: ({ state }) => state !== 'ARCHIVED',
};

const normalizeText = (text: string) => text.normalize('NFKC').toLowerCase();

/** Answers `query`, whose `project` is the remote server's own id, from the last known Tasks. */
export function listCachedTasks({ config, cache, mirror }: Remote, query: TaskQuery): Page {
  const { project, show, before = Infinity } = query;
  const search = normalizeText(query.search ?? '');
  const projectIds = new Set(project ? [qualifyProjectId(project, config.name)] : cache.projects.map(({ id }) => id));
  const matchesSearch = ({ id, title, conversation }: Task) =>
    normalizeText(title).includes(search) || id.startsWith(search) || conversation.id?.startsWith(search);
  const tasks = cache
    .listTasks()
    .filter((task) => !task.parentId && task.position < before && projectIds.has(task.projectId))
    .filter((task) => lifecycleFilters[show](task) && matchesSearch(task))
    .sort((left, right) => right.position - left.position);
  const { items, next } = toPage(tasks, query, ({ position }) => position);
  return { items: items.map(mirror.presentTask), next };
}

/** The cache has every open Task, so that list needs no request. */
async function listRemoteTasks(remote: Remote, query: TaskQuery): Promise<Page> {
  const isCached = query.show === 'open' && remote.isConnected;
  const page = isCached
    ? undefined
    : await readWithTimeout(remote, 'workspaceTaskList', () => remote.call('workspaceTaskList', query));
  return page ?? { ...listCachedTasks(remote, query), missingMachines: isCached ? [] : [remote.config.name] };
}

/**
 * Positions are per machine, so a merged page's `next` is a negative number that stands for a cursor in memory.
 */
export class MergedTaskList {
  readonly #cursors = new Map<number, Cursor>();
  /** From the clock, so that no cursor of an earlier server is mistaken for one of this. */
  #lastCursorId = -Date.now();

  async getPage(remotes: Remote[], query: TaskQuery, listLocalTasks: (query: TaskQuery) => Promise<Page>) {
    const cursor = query.before === undefined ? (new Map() as Cursor) : this.#cursors.get(query.before);
    if (!cursor) throw new AppError('INVALID_INPUT', `before: ${query.before} is not the \`next\` of a recent page.`);

    const sources = await Promise.all(
      [undefined, ...remotes].map(async (remote) => {
        const name = remote?.config.name ?? '';
        const before = cursor.get(name);
        if (before === null) return { name, before, page: { items: [], next: null } as Page, takenCount: 0 };
        const pageQuery = { ...query, before };
        const page = await (remote ? listRemoteTasks(remote, pageQuery) : listLocalTasks(pageQuery));
        return { name, before, page, takenCount: 0 };
      }),
    );

    const getCreationTime = ({ page, takenCount }: (typeof sources)[number]) =>
      page.items[takenCount]?.createdAt ?? -Infinity;
    const items: Task[] = [];
    while (items.length < query.limit) {
      const newest = sources.reduce((left, right) => (getCreationTime(right) > getCreationTime(left) ? right : left));
      const task = newest.page.items[newest.takenCount];
      if (!task) break;
      items.push(task);
      newest.takenCount++;
      newest.before = task.position;
    }

    const nextCursor: Cursor = new Map(
      sources.map(({ name, before, page, takenCount }) => [name, takenCount < page.items.length ? before : page.next]),
    );
    // A machine that offers only empty pages can't make the list endless.
    const hasNext = items.length > 0 && nextCursor.values().some((before) => before !== null);
    const missingMachines = sources.flatMap(({ page }) => page.missingMachines ?? []);
    return { items, next: hasNext ? this.#saveCursor(nextCursor) : null, missingMachines };
  }

  #saveCursor(cursor: Cursor): number {
    this.#cursors.set(--this.#lastCursorId, cursor);
    this.#cursors.delete(this.#lastCursorId + MAX_CURSOR_COUNT);
    return this.#lastCursorId;
  }
}
