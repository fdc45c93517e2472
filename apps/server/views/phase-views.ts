/** The API representation of a Task's phase. */
import { selectLimit, selectPhase, selectResult, selectStopTime, selectWork } from '#machines/selectors/phase';
import { getSingletonActor } from '#machines/engine/system';
import { getReadyTime, type Blocker } from '#machines/selectors/blockers';
import { workCatalog } from '#machines/work-catalog';
import type { Task } from '#protocol/task';
import { interpolate } from '../text/interpolate.ts';
import type { StoredTask } from '../database/task-repository.ts';
import type { ViewContext } from './context.ts';
import { buildBlockerView } from './blocker-views.ts';
import { getAgentNames } from './slot-views.ts';

function buildWorkView(context: ViewContext, task: StoredTask, blockers: Blocker[]): Task['work'] {
  const work = selectWork(task.system, task.derived, blockers);
  const agent = work.slot ? getAgentNames(context, task, work.slot).label : undefined;
  return { ...work, description: interpolate(workCatalog[work.on], { agent, round: task.derived.round?.id }) };
}

export function buildPhaseView(context: ViewContext, task: StoredTask, blockers: Blocker[]) {
  const { id, metadata, system, derived } = task;
  const phase = selectPhase(derived, blockers);
  const result = selectResult(system);
  const { lastMessage } = getSingletonActor(system, 'task').context.turns.planner;
  return {
    phase,
    work: phase === 'working' ? buildWorkView(context, task, blockers) : null,
    stoppedAt: selectStopTime(system),
    limit: selectLimit(derived),
    lastMessage: context.texts.read(id, lastMessage?.text) ?? null,
    result: result && {
      title: metadata.resultTitle ?? metadata.title,
      summary: context.texts.read(id, result.text) ?? '',
      check: result.check,
    },
  };
}

/** `why` for a Task with no blocker. Only one that was never asked anything is described as ready. */
export function buildReadyView(
  context: ViewContext,
  task: StoredTask,
  { work, stoppedAt, result }: Pick<Task, 'work' | 'stoppedAt' | 'result'>,
) {
  const view = buildBlockerView(context, task, { code: 'ready', since: getReadyTime(task.system) });
  if (work) return { ...view, reason: work.description, next: 'It needs nothing from you.', since: work.since };
  if (stoppedAt === null) return view;
  const planner = context.describePlanner(task)?.label;
  return result
    ? { ...view, reason: `${planner} has finished.`, next: 'Review the changes.', since: stoppedAt }
    : { ...view, reason: `${planner} has ended its turn.`, next: 'Reply in its terminal.', since: stoppedAt };
}
