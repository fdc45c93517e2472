import { selectAgentName } from '#machines/selectors/task-state';
import type { StoredTask } from '../database/task-repository.ts';
import type { ProjectService } from '../projects/service.ts';
import type { TaskVariables } from '../projects/task-variables.ts';
import type { Launcher } from '../sessions/launcher.ts';

export interface CheckContextDependencies {
  dataDirectory: string;
  projects: ProjectService;
  taskVariables: TaskVariables;
  launcher: Launcher;
}

/** How `check` runs in the working tree of `task`. Its planner, or its parent's, provides the sandbox. */
export async function getCheckContext(
  { dataDirectory, projects, taskVariables, launcher }: CheckContextDependencies,
  task: StoredTask,
  { sandboxed, timeoutSeconds }: { sandboxed: boolean; timeoutSeconds: number },
) {
  async function prepareSandbox() {
    const planner = selectAgentName(task.system, 'planner');
    const { command, args, env, agent } = await launcher.resolveProgram(task, 'planner', planner);
    const provider = agent?.adapter.checkSandbox;
    if (!provider) throw new Error(`The planner "${agent?.name}" provides no sandbox for the check.`);
    return { sandbox: await provider.prepareCommand({ command, args, dataDirectory }), env };
  }

  const { sandbox, env } = sandboxed
    ? await prepareSandbox()
    : { sandbox: [], env: await projects.getEnvironment(task.projectId) };
  return { cwd: task.metadata.cwd, timeoutSeconds, sandbox, env: { ...env, ...(await taskVariables.get(task)) } };
}
