import type { PlannerContext } from '#shared/prompts/planner-context';
import type { StoredTask } from '../database/task-repository.ts';
import type { ProjectService } from './service.ts';

export function getPlannerContext(projects: ProjectService, task: StoredTask): PlannerContext {
  const { agent, generation } = task.derived.slots.executor;
  return {
    executor: agent,
    executorGeneration: generation,
    check: projects.get(task.projectId).check?.command ?? null,
    base: task.metadata.worktree?.base ?? null,
    subdirectory: task.metadata.subdirectory,
  };
}
