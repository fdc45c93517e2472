/** The effects that run a Project's setup command in a new worktree. */
import { SETUP_TIMEOUT_MS } from '#machines/vocabulary';
import { withMutex } from '#shared/node/mutex';
import type { CommandRunner } from '../commands/command-runner.ts';
import type { StoredTask } from '../database/task-repository.ts';
import type { ProjectService } from '../projects/service.ts';
import type { TaskVariables } from '../projects/task-variables.ts';
import type { ArtifactRepository } from '../rounds/repository.ts';
import type { EffectHandlers } from '../runtime/effects.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { getProjectContext } from './project-context.ts';
import { withSubtaskWorktree } from './subtask-context.ts';

export interface SetupDependencies {
  dataDirectory: string;
  runtime: Runtime;
  projects: ProjectService;
  taskVariables: TaskVariables;
  artifacts: ArtifactRepository;
  commands: CommandRunner;
  notifyFilesChanged: (task: string) => void;
}

export function runSetupCommand(
  { projects, taskVariables, artifacts, commands, notifyFilesChanged }: SetupDependencies,
  { id, projectId, metadata }: StoredTask,
  command: string,
) {
  return commands.run({
    task: id,
    name: 'setup',
    command,
    sandboxed: false,
    getExecutionContext: async () => ({
      cwd: metadata.cwd,
      env: { ...(await projects.getEnvironment(projectId)), ...(await taskVariables.get({ id, projectId })) },
      sandbox: [],
      timeoutSeconds: SETUP_TIMEOUT_MS / 1000,
    }),
    saveRun(run) {
      artifacts.saveSetup(id, run);
      notifyFilesChanged(id);
    },
  });
}

export function createSetupEffects(dependencies: SetupDependencies) {
  const { dataDirectory, runtime, projects, commands } = dependencies;
  /** The ids of the Tasks whose latest run was stopped. Such a run does not end the setup. */
  const stoppedTaskIds = new Set<string>();

  /** What the setup wrote before a subtask's first round is not that subtask's work. */
  async function recordSubtaskSetup(task: StoredTask): Promise<void> {
    if (!task.metadata.parent || stoppedTaskIds.has(task.id)) return;
    const project = await getProjectContext(projects, task);
    await withSubtaskWorktree(dataDirectory, project, task, (worktree) => worktree.recordSetup());
  }

  return {
    // The lock is held until the answer is committed, so a repeated effect finds that the setup has ended.
    runSetup: ({ task, commitResult }) =>
      withMutex(`setup:${task.metadata.cwd}`, async () => {
        if (runtime.find(task.id)?.derived.setup !== 'running') return;
        const { setup } = projects.get(task.projectId);
        stoppedTaskIds.delete(task.id);
        if (setup !== null) await runSetupCommand(dependencies, task, setup);
        await recordSubtaskSetup(task).catch((error: unknown) => runtime.emit('unexpectedError', error));
        if (!stoppedTaskIds.delete(task.id)) await commitResult({ type: 'worktree.setupEnded' });
      }),

    stopSetup({ task }) {
      stoppedTaskIds.add(task.id);
      return commands.stop(task.id, 'setup');
    },

    adoptSetup: ({ commitResult }) => commitResult({ type: 'worktree.created', needsSetup: true }),
  } satisfies Partial<EffectHandlers>;
}
