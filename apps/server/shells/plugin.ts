import { checkPreconditions } from '#machines/engine/step';
import { getSingletonActor } from '#machines/engine/system';
import { hasShellEnded, type DerivedShell } from '#machines/selectors/derived-state';
import type { ShellKind } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import type { Shell } from '#protocol/shell';
import type { StoredTask } from '../database/task-repository.ts';
import { definePlugin } from '../http/plugin.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Launcher } from '../sessions/launcher.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import type { Preflight } from '../tasks/preflight.ts';
import type { TaskViews } from '../views/task-views.ts';

interface Dependencies {
  runtime: Runtime;
  supervisor: Supervisor;
  launcher: Launcher;
  preflight: Preflight;
  views: TaskViews;
}

/** A Task's shells, and its Project's run command. */
export function createShellsPlugin({ runtime, supervisor, launcher, preflight, views }: Dependencies) {
  function resolveShell(task: StoredTask, name: string): Shell {
    const { shells, run } = views.get(task);
    const shell = [...shells, run].find((each) => each?.name === name);
    if (!shell) throw new AppError('SHELL_NOT_FOUND', `Task ${task.id} has no shell "${name}".`);
    return shell;
  }

  /** Also resolves once the actor of `session` has been removed. */
  const waitForShell = (id: string, session: string | undefined, predicate: (shell: DerivedShell) => boolean) =>
    runtime.waitUntil(id, ({ derived }) =>
      derived.shells.every((shell) => shell.session !== session || predicate(shell)),
    );

  /** Resolves once the process has started or failed. */
  async function launchShell(task: StoredTask, kind: ShellKind) {
    const event = { type: kind === 'run' ? 'startRun' : 'openShell' } as const;
    if (!checkPreconditions(task.system, event)) {
      await launcher.resolveShellProgram(task, kind);
      await preflight.requireHost();
    }
    const { task: requestedTask } = await runtime.executeCommand(task.id, { event });
    const session =
      kind === 'run'
        ? views.get(requestedTask).run?.sessionId
        : getSingletonActor(requestedTask.system, 'task').context.shells.at(-1);
    return { session, task: await waitForShell(task.id, session, ({ process }) => process !== 'launching') };
  }

  async function stopRun({ id }: StoredTask) {
    await preflight.requireHost();
    const { task } = await runtime.executeCommand(id, { event: { type: 'stopRun' } });
    return views.get(await waitForShell(id, views.get(task).run?.sessionId, hasShellEnded));
  }

  return definePlugin({
    routes: {
      async shellOpen({ id }) {
        const { session, task } = await launchShell(runtime.resolve(id), 'shell');
        const shell = views.get(task).shells.find(({ sessionId }) => sessionId === session);
        if (!shell) throw new AppError('SHELL_NOT_FOUND', 'The shell ended while it was starting.');
        return shell;
      },
      async shellClose({ id, shell }) {
        const task = runtime.resolve(id);
        if (shell === 'run') return stopRun(task);
        const session = resolveShell(task, shell).sessionId;
        await preflight.requireHost();
        await runtime.executeCommand(task.id, { event: { type: 'closeShell', session } });
        return views.get(await waitForShell(task.id, session, hasShellEnded));
      },
      async shellScreen({ id, shell }) {
        const screen = await supervisor.host.readScreen(resolveShell(runtime.resolve(id), shell).sessionId);
        if (!screen) throw new AppError('SHELL_NOT_FOUND', `"${shell}" is not running, and its last screen is gone.`);
        return { text: screen.lines.join('\n').trimEnd() };
      },
      async shellKeys({ id, shell, text }) {
        if (!(await supervisor.host.sendInput(resolveShell(runtime.resolve(id), shell).sessionId, text)))
          throw new AppError('SHELL_NOT_FOUND', `"${shell}" is not running.`);
        return views.get(runtime.resolve(id));
      },
      runStart: async ({ id }) => views.get((await launchShell(runtime.resolve(id), 'run')).task),
      runStop: ({ id }) => stopRun(runtime.resolve(id)),
    },
  });
}
