/** Keeps one machine's cache in step with its stream, and passes the changes on to this server's clients. */
import type * as z from 'zod';
import { Project } from '#protocol/project';
import { Task } from '#protocol/task';
import type { Push } from '#protocol/workspace';
import { isOpenTask, MAX_CACHED_TASKS, type MachineCache } from './cache.ts';
import type { PortForwards } from './port-forwards.ts';
import { translate } from './translation.ts';
import { createInvalidReplyError } from './validation.ts';

const MAX_PROJECTS_LENGTH = 8 * 1024 * 1024;

export interface MirrorListener {
  claimTask: (id: string) => boolean;
  onPush: (push: Push) => void;
  onProjectsChanged: () => void;
  onTaskChanged: (before: Task, task: Task) => void;
}

interface Dependencies extends MirrorListener {
  machine: string;
  cache: MachineCache;
  forwards: PortForwards;
  isConnected: () => boolean;
}

const refusal = { allowed: false, code: 'MACHINE_UNREACHABLE', guard: 'isMachineConnected' } as const;

const refuseAll = <Actions extends object>(actions: Actions) =>
  Object.fromEntries(Object.keys(actions).map((name) => [name, refusal])) as Actions;

export class Mirror {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** Adds the state of the link to `task`. */
  presentTask = (task: Task): Task => {
    const { cache, forwards, isConnected } = this.#dependencies;
    const forwardedPort = forwards.getLocalPort(task.id);
    const url = task.run?.state === 'running' && forwardedPort ? `http://127.0.0.1:${forwardedPort}` : null;
    const presented = { ...task, forwardedPort, run: task.run && { ...task.run, url } };
    if (isConnected()) return presented;
    return {
      ...presented,
      unreachable: { lastContactAt: cache.lastContactAt ?? task.createdAt },
      actions: refuseAll(task.actions),
      deliveries: task.deliveries.map((delivery) => ({ ...delivery, actions: refuseAll(delivery.actions) })),
    };
  };

  listTasks = (): Task[] => this.#dependencies.cache.listTasks().map(this.presentTask);

  translate<Value>(schema: z.ZodType, value: Value): Value | undefined {
    const { machine, claimTask } = this.#dependencies;
    return translate({ machine, claimTask, presentTask: this.presentTask }, schema, value);
  }

  pushTask(id: string, timeline = false): void {
    const task = this.#dependencies.cache.getTask(id);
    if (task) this.#dependencies.onPush({ type: 'task', task: this.presentTask(task), timeline });
  }

  /** Throws if `push` is invalid, which ends the link. */
  applyPush(push: Push): void {
    const { cache, onPush } = this.#dependencies;
    if (push.type === 'hello' || push.type === 'projects') this.#setProjects(push.projects);
    if (push.type === 'hello' || push.type === 'task') {
      for (const remoteTask of push.type === 'task' ? [push.task] : push.tasks) {
        const task = this.translate(Task, remoteTask);
        if (task) this.storeTask(task, push.type === 'hello' || push.timeline);
      }
    }
    if (push.type === 'taskDeleted') this.deleteTask(push.id);
    if ((push.type === 'usage' || push.type === 'files') && cache.getTask(push.id)) onPush(push);
  }

  /** `task` is translated, and is from the current connection. */
  storeTask(task: Task, timeline: boolean): void {
    const { machine, cache, forwards, onTaskChanged } = this.#dependencies;
    const before = cache.getTask(task.id);
    if (!cache.setTask(task)) {
      forwards.close(task.id);
      if (!isOpenTask(task)) return;
      throw createInvalidReplyError(machine, `its open Tasks exceed ${MAX_CACHED_TASKS}, or 32 MiB`);
    }
    cache.scheduleSave();
    forwards.update(task);
    if (before || isOpenTask(task) || timeline) this.pushTask(task.id, timeline);
    if (before) onTaskChanged(before, task);
  }

  deleteTask(id: string): void {
    const { cache, forwards, onPush } = this.#dependencies;
    if (!cache.getTask(id)) return;
    cache.deleteTask(id);
    cache.scheduleSave();
    forwards.close(id);
    onPush({ type: 'taskDeleted', id });
  }

  #setProjects(projects: Project[]): void {
    const { machine, cache, onProjectsChanged } = this.#dependencies;
    if (JSON.stringify(projects).length > MAX_PROJECTS_LENGTH)
      throw createInvalidReplyError(machine, `its Projects exceed ${MAX_PROJECTS_LENGTH} characters`);
    cache.projects = projects.flatMap((project) => this.translate(Project, project) ?? []);
    cache.scheduleSave();
    onProjectsChanged();
  }
}
