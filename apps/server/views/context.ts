import type { PlannerInfo } from '#protocol/planner';
import type { StoredTask } from '../database/task-repository.ts';
import type { TextRepository } from '../database/text-repository.ts';

/** What the parts of a Task's view need besides the stored Task. */
export interface ViewContext {
  texts: TextRepository;
  getAgentLabel(name: string): string;
  describePlanner(task: StoredTask): PlannerInfo | null;
}
