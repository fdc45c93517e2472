import { findActor, getSingletonActor } from '#machines/engine/system';
import type { Shell } from '#protocol/shell';
import type { Task } from '#protocol/task';
import type { StoredTask } from '../database/task-repository.ts';
import type { TextRepository } from '../database/text-repository.ts';

/** The shells and the run that `task` owns, in the order in which they were started. */
export function buildShellViews(
  { id, system, derived }: StoredTask,
  texts: TextRepository,
  port: number | null,
): Pick<Task, 'shells' | 'run'> {
  const views = getSingletonActor(system, 'task').context.shells.flatMap((sessionId): Shell | [] => {
    const shell = derived.shells.find(({ session }) => session === sessionId);
    const context = findActor(system, `session:${sessionId}`)?.context;
    if (!shell || !context) return [];
    return {
      name: shell.kind === 'run' ? 'run' : `shell-${context.generation}`,
      sessionId,
      state: shell.process,
      pid: shell.process === 'running' || shell.process === 'stopping' ? context.pid : null,
      exit: context.exit,
      failure: texts.read(id, context.failure ?? undefined) ?? null,
    };
  });
  const run = views.find(({ name }) => name === 'run');
  return {
    shells: views.filter((view) => view !== run),
    run: run ? { ...run, url: run.state === 'running' && port ? `http://localhost:${port}` : null } : null,
  };
}
