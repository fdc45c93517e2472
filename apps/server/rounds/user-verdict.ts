/** The user's verdict on a round, or cancellation of it, which can race with the planner's. */
import type { EventOf } from '#machines/events';
import type { RoundStatus } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import type { Round } from '#protocol/task';
import type { StoredTask } from '../database/task-repository.ts';
import { createText } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import type { Runtime } from '../runtime/runtime.ts';

export type VerdictRequest = Omit<EventOf<'review'>, 'text'> | Omit<EventOf<'cancel'>, 'text'>;

const verbs: Partial<Record<RoundStatus, string>> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'requested changes to',
  CANCELLED: 'cancelled',
};

function describeVerdict(round: Round | undefined): string | undefined {
  const verb = round?.verdict && verbs[round.verdict.status];
  if (!round?.verdict || !verb) return undefined;
  const { by, summary } = round.verdict;
  const quote = summary.trim() && `: "${summary.trim()}"`;
  return `${by === 'user' ? 'You' : 'The planner'} already ${verb} ${round.id}${quote}.`;
}

/** The verdict that `roundId` has or, if the planner has just opened it, the verdict of the round before it. */
function describeConflict(timeline: TimelineRepository, taskId: string, roundId: string): string | undefined {
  const [current, previous] = timeline.listRounds(taskId, { limit: 2 }).items;
  if (current?.id !== roundId || current.verdict) return describeVerdict(timeline.getRound(taskId, roundId));
  const previousVerdict = describeVerdict(previous);
  return previousVerdict && `${previousVerdict} The current round, ${current.id}, is ${current.status}.`;
}

export async function submitUserVerdict(
  { runtime, timeline }: { runtime: Runtime; timeline: TimelineRepository },
  taskId: string,
  request: VerdictRequest,
  summary: string,
): Promise<StoredTask> {
  const round = request.round.toLowerCase();
  const text = createText(summary);
  // Evaluated in the transaction, so that a request that is sent twice delivers its note once.
  const event = () => {
    const hasNote = summary.trim() !== '' && !timeline.hasUserText(taskId, round, summary);
    return { ...request, round, text: text.id, hasNote };
  };

  try {
    return (await runtime.executeCommand(taskId, { event, text })).task;
  } catch (error) {
    if (!(error instanceof AppError) || (error.code !== 'ROUND_TRANSITION' && error.code !== 'ROUND_STALE'))
      throw error;
    throw new AppError(error.code, describeConflict(timeline, taskId, round));
  }
}
