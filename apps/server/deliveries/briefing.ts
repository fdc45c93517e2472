/** Adds to a delivery's text what its agent has yet to be told: its role, and the planner's context. */
import type { DeliveryContext } from '#machines/delivery/setup';
import { getSingletonActor } from '#machines/engine/system';
import { selectSession } from '#machines/selectors/task-state';
import { formatPlannerContext } from '#shared/prompts/planner-context';
import { appendPlannerBriefing, prependRole } from '#shared/prompts/prompts';
import type { StoredTask, TaskMetadata } from '../database/task-repository.ts';
import { getPlannerContext } from '../projects/planner-context.ts';
import type { ProjectService } from '../projects/service.ts';
import type { LoadedProfile } from '../sessions/profile.ts';

export interface BriefedText {
  text: string;
  /** Records what `text` told the planner. To be committed once it has arrived. */
  metadata?: Partial<TaskMetadata>;
}

/** Restart Pair gives an imported Task a Conversation that never had the old role. */
const hasImportedRole = ({ metadata, system }: StoredTask) =>
  metadata.hasImportedRole === true && Boolean(selectSession(system, 'planner')?.context.resume);

export function addBriefing(
  projects: ProjectService,
  task: StoredTask,
  { slot, includesRole }: DeliveryContext,
  { language, adapter }: LoadedProfile,
  text: string,
): BriefedText {
  if (slot !== 'planner') return { text: includesRole ? prependRole(language, adapter?.tools ?? 'shell', text) : text };

  const plannerContext = getPlannerContext(projects, task);
  const context = formatPlannerContext(language, plannerContext, {
    previous: includesRole ? undefined : task.metadata.plannerContext,
    hasRounds: getSingletonActor(task.system, 'round').context.current !== null,
    isImported: hasImportedRole(task),
  });
  return {
    text: appendPlannerBriefing(language, text, {
      includesRole: includesRole && adapter?.role !== 'systemPrompt',
      context,
    }),
    metadata: { plannerContext, hasImportedRole: undefined },
  };
}
