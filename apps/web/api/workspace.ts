import { create } from 'zustand';
import { isActive } from '#machines/selectors/derived-state';
import type { Machine } from '#protocol/machine';
import type { Project } from '#protocol/project';
import type { Task } from '#protocol/task';
import type { Push, ServerInfo } from '#protocol/workspace';
import { refreshAfter, refreshSearches, invalidateOperation } from './queries.ts';

interface Workspace {
  /** Null until the first `hello` push. */
  server: ServerInfo | null;
  projects: Project[];
  machines: Machine[];
  /** Every open Task, and any other Task that this page has received. */
  tasks: ReadonlyMap<string, Task>;
  /** Ids of deleted Tasks, so that a late response cannot restore one. */
  deleted: ReadonlySet<string>;
}

/** The server's state, as it pushes it. */
export const useWorkspace = create<Workspace>(() => ({
  server: null,
  projects: [],
  machines: [],
  tasks: new Map(),
  deleted: new Set(),
}));

export const useProject = (id: string | undefined): Project | undefined =>
  useWorkspace(({ projects }) => projects.find((project) => project.id === id));

/** False for `null`, the machine of this server. */
export const isUnreachable = (machines: Machine[], name: string | null | undefined): boolean =>
  machines.some((machine) => machine.name === name && machine.status === 'unreachable');

export const useIsUnreachable = (name: string | null | undefined): boolean =>
  useWorkspace(({ machines }) => isUnreachable(machines, name));

/**
 * Caches Tasks from a push or a response. They can arrive out of order, so a copy with a lower `version` is ignored.
 */
export function storeTasks(copies: Task[]) {
  const { tasks, deleted } = useWorkspace.getState();
  const newer = copies.filter(({ id, version }) => !deleted.has(id) && version >= (tasks.get(id)?.version ?? 0));
  if (newer.length > 0) useWorkspace.setState({ tasks: new Map([...tasks, ...indexById(newer)]) });
}

const indexById = (tasks: Task[]) => new Map(tasks.map((task) => [task.id, task]));

/** The report sums every request of its period, so it is not refetched for each new one. */
const USAGE_REPORT_INTERVAL_MS = 5000;
let usageReportTimer: ReturnType<typeof setTimeout> | undefined;

function scheduleUsageReportRefresh() {
  usageReportTimer ??= setTimeout(() => {
    usageReportTimer = undefined;
    invalidateOperation('usageGet');
  }, USAGE_REPORT_INTERVAL_MS);
}

const formatStatuses = (machines: Machine[]) => machines.map(({ name, status }) => `${name} ${status}`).join();

/** Drops the Tasks of a removed machine, and refetches whatever a change of status makes stale. */
function storeMachines(machines: Machine[]) {
  const previous = useWorkspace.getState();
  useWorkspace.setState({ machines });
  if (formatStatuses(machines) === formatStatuses(previous.machines)) return;
  const isListed = ({ machine }: Task) => machines.some(({ name }) => name === machine);
  // The server pushes the new `unreachable` of active Tasks only.
  const isStale = (task: Task) => !isActive(task) && isUnreachable(machines, task.machine) === !task.unreachable;
  const tasks = [...previous.tasks.values()].filter((task) => !task.machine || (isListed(task) && !isStale(task)));
  useWorkspace.setState({ tasks: indexById(tasks) });
  invalidateOperation();
}

export function applyPush(push: Push) {
  switch (push.type) {
    case 'hello':
      // After an upgrade, this page's code is that of the old server.
      if (push.server.version !== (useWorkspace.getState().server ?? push.server).version) return location.reload();
      useWorkspace.setState({
        server: push.server,
        projects: push.projects,
        machines: push.machines,
        tasks: indexById(push.tasks),
      });
      return invalidateOperation();
    case 'server':
      return useWorkspace.setState({ server: push.server });
    case 'projects':
      return useWorkspace.setState({ projects: push.projects });
    case 'machines':
      return storeMachines(push.machines);
    case 'settings':
      return (['settingsGet', 'agentList', 'doctor'] as const).forEach((id) => invalidateOperation(id));
    case 'task':
      storeTasks([push.task]);
      if (push.timeline) {
        refreshAfter('timeline', push.task.id);
        refreshSearches();
      }
      return refreshAfter('task', push.task.id);
    case 'taskDeleted':
      refreshSearches();
      return useWorkspace.setState(({ tasks, deleted }) => ({
        tasks: new Map([...tasks].filter(([id]) => id !== push.id)),
        deleted: new Set(deleted).add(push.id),
      }));
    case 'usage':
      scheduleUsageReportRefresh();
      invalidateOperation('quotaList');
      return refreshAfter('usage', push.id);
    case 'files':
      return refreshAfter('files', push.id);
  }
}
