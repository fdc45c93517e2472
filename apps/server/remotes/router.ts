/** Decides which machine runs an operation, from its route and the ids in its request. */
import { AppError } from '#protocol/errors';
import type { TaskQuery } from '#protocol/operations';
import { getRoute, type OperationId } from '#protocol/routes';
import type { OperationResult, Request } from '#shared/api-client';
import type { Dispatch, OperationCall } from '../http/plugin.ts';
import { fanOut } from './fan-out.ts';
import { mergers } from './mergers.ts';
import { parseProjectId, qualifyProjectId } from './project-ids.ts';
import type { RemoteRegistry } from './registry.ts';
import type { Remote } from './remote.ts';
import { listCachedTasks, MergedTaskList } from './task-list.ts';
import { findRemoteTask, type LocalTasks } from './task-lookup.ts';

type Input = OperationCall['input'];

/** They concern this server alone. Most would reveal a remote token, or a code for one. */
const LOCAL_PATH_PATTERN = /^\/api\/(login|links|token|machines|notifications|server\/stop)\b/;

/** The fields of a request that hold a Task's id or a Project's. */
function getIdFields(id: OperationId) {
  const { path } = getRoute(id);
  return {
    taskField: path.startsWith('/api/tasks/:id') ? 'id' : 'task',
    projectField: path.startsWith('/api/projects/:id') ? 'id' : id === 'projectOpen' ? 'path' : 'project',
  };
}

/** What the cache can answer for an unreachable `remote`. */
function readCache(remote: Remote, id: OperationId, input: Input): unknown {
  if (id === 'workspaceTaskList')
    return { ...listCachedTasks(remote, input as TaskQuery), missingMachines: [remote.config.name] };
  if (id === 'projectList') return { projects: remote.cache.projects };
  const task = id === 'workspaceTaskGet' ? remote.cache.getTask(String(input.id)) : undefined;
  return task && remote.mirror.presentTask(task);
}

export function createRouter(registry: RemoteRegistry, localTasks: LocalTasks): Dispatch {
  const taskList = new MergedTaskList();

  /** Returns the remote machine of a call, if it has one, and `input` with that machine's own ids. */
  async function resolveTarget({ id, input, machine }: OperationCall) {
    const { taskField, projectField } = getIdFields(id);
    const project = parseProjectId(input[projectField]);
    const rawTaskId = input[taskField];
    const task = typeof rawTaskId === 'string' ? await findRemoteTask(registry, localTasks, rawTaskId) : undefined;

    const namedRemotes = [machine, project?.machine].flatMap((name) => (name === undefined ? [] : registry.get(name)));
    const remotes = new Set([...namedRemotes, ...(typeof rawTaskId === 'string' ? [task?.remote] : [])]);
    if (remotes.size > 1) throw new AppError('INVALID_INPUT', 'The request names more than one machine.');
    const [remote] = remotes;
    // A remote Project's agents get the environment of the login shell there.
    const { environment: _, ...remoteInput } = input;
    if (project) remoteInput[projectField] = project.id;
    if (task) remoteInput[taskField] = task.id;
    return remote && { remote, input: remoteInput };
  }

  async function createLink(call: OperationCall) {
    const target = await resolveTarget(call);
    if (!target) return call.runLocally(call.input);
    const { task, project } = target.input as { task?: string; project?: string };
    const path = task
      ? `tasks/${task}`
      : project
        ? `projects/${qualifyProjectId(project, target.remote.config.name)}`
        : '';
    const { url, link } = (await call.runLocally({})) as OperationResult<'linkCreate'>;
    return { url, link: `${url}/${path}${new URL(link).hash}` };
  }

  /** For a call that names no remote machine. */
  async function runAcrossMachines({ id, input, runLocally }: OperationCall): Promise<unknown> {
    const remotes = registry.list();
    if (id === 'workspaceTaskList' && input.project === undefined) {
      const listLocalTasks = async (query: TaskQuery) => (await runLocally(query)) as OperationResult<typeof id>;
      return taskList.getPage(remotes, input as TaskQuery, listLocalTasks);
    }
    const merge = mergers[id] as ((results: unknown[], input: Input) => object) | undefined;
    const [localResult, responses] = await Promise.all([
      runLocally(input),
      merge && fanOut(remotes, id, (remote) => remote.call(id, input as Request<OperationId>)),
    ]);
    if (merge && responses)
      return { ...merge([localResult, ...responses.results], input), missingMachines: responses.missingMachines };
    if (id === 'terminalColorsSave') for (const remote of remotes) registry.sendColors(remote);
    if (id !== 'projectList') return localResult;
    return { projects: [...(localResult as OperationResult<typeof id>).projects, ...registry.listProjects()] };
  }

  async function routeCall(call: OperationCall): Promise<unknown> {
    const { id, machine, runLocally } = call;
    if (id === 'linkCreate') return createLink(call);
    if (LOCAL_PATH_PATTERN.test(getRoute(id).path)) {
      if (machine !== undefined) throw new AppError('INVALID_INPUT', `machine: ${id} applies to this server only.`);
      return runLocally(call.input);
    }
    const target = await resolveTarget(call);
    if (!target) return runAcrossMachines(call);
    const { remote, input } = target;
    try {
      return await remote.call(id, input as Request<OperationId>);
    } catch (error) {
      // This includes a read that was pending when the link was lost.
      const isUnreachable = error instanceof AppError && error.code === 'MACHINE_UNREACHABLE';
      const cached = isUnreachable && readCache(remote, id, input);
      if (cached) return cached;
      throw error;
    }
  }

  return (call) =>
    registry.list().length === 0 && call.machine === undefined ? call.runLocally(call.input) : routeCall(call);
}
