import type { SlotName } from '#machines/vocabulary';
import type { ToolResult } from '#protocol/agent-call';
import type { StoredTask } from '../database/task-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import { getPlannerContext } from '../projects/planner-context.ts';
import type { ProjectService } from '../projects/service.ts';
import { formatPage, splitIntoPages, type PageRequest } from '../text/pages.ts';
import { withholdFromRounds } from '../rounds/withheld-text.ts';
import type { TaskViews } from '../views/task-views.ts';

/** These limits restore an agent's context after a compaction without triggering another one. */
const RECENT_ROUND_COUNT = 5;
const EXCERPT_LENGTH = 300;

export interface StatusDependencies {
  projects: ProjectService;
  timeline: TimelineRepository;
  views: TaskViews;
}

const toExcerpt = (text: string | null | undefined) =>
  text && text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}…` : (text ?? null);

/** The result of the `status` tool. It is JSON, so that agent-written text is unambiguously quoted. */
export function getStatusResult(
  { projects, timeline, views }: StatusDependencies,
  task: StoredTask,
  slot: SlotName,
  { page, pageBytes }: PageRequest,
): ToolResult {
  const { state, revision, round, paused, why, subtasks } = views.get(task);
  const { items } = timeline.listRounds(task.id, { limit: RECENT_ROUND_COUNT + 1 });
  const rounds = slot === 'executor' ? withholdFromRounds(items, task.derived) : items;
  const current = rounds.find(({ id }) => id === round?.id);
  const { executor, check, base } = getPlannerContext(projects, task);

  const data = {
    state,
    waitingFor: why.code === 'ready' ? null : why.reason,
    paused: paused !== null,
    revision,
    ...(slot === 'planner' && { context: { executor, check, base } }),
    round: round && {
      ...round,
      verdict: current?.verdict,
      report: current?.report,
      instruction: current?.instruction,
      ...(current?.undone && { undone: true }),
      ...(current?.originalInstruction && { instructionEditedByUser: true }),
      ...(current?.questions.length && { questions: current.questions }),
    },
    ...(slot === 'planner' &&
      subtasks.length > 0 && {
        subtasks: subtasks.map(({ round: subtaskRound, title, status, executor: agent, needsUser }, index) => ({
          round: subtaskRound,
          title,
          executor: agent,
          status,
          outcome: task.derived.subtasks[index]?.outcome?.kind,
          ...(needsUser && { needsUser }),
        })),
      }),
    recent: rounds
      .filter((candidate) => candidate !== current)
      .slice(0, RECENT_ROUND_COUNT)
      .map(({ id, status, instruction, report, verdict, undone }) => ({
        id,
        status,
        ...(undone && { undone }),
        ...(slot === 'planner' && { instruction: toExcerpt(instruction) }),
        report: toExcerpt(report?.summary),
        verdict: toExcerpt(verdict?.summary),
      })),
  };
  return { text: formatPage(splitIntoPages(JSON.stringify(data, null, 1), pageBytes), page, 'status with'), data };
}
