/** What a waiting call returns. The first line always names the round. */
import { findActor, getSingletonActor } from '#machines/engine/system';
import { isRoundInProgress, listPendingDeliveries } from '#machines/selectors/derived-state';
import { hasBusySubtask } from '#machines/selectors/subtasks';
import { parseSubtaskRound } from '#machines/subtask/names';
import type { ToolResult } from '#protocol/agent-call';
import { carriesEvidence } from '#shared/prompts/prompts';
import type { StoredTask } from '../database/task-repository.ts';
import { addBriefing, type BriefedText } from '../deliveries/briefing.ts';
import { getDeliveryText } from '../deliveries/text.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import { DEFAULT_PAGE_BYTES } from '../text/pages.ts';
import { getChangesResult } from './changes.ts';
import { describeRoundState, PAUSED_STEP } from './command-result.ts';
import { getSubtaskNoticeResult, type SubtaskEvidenceDependencies } from './subtask-evidence.ts';
import { describeSubtask, describeSubtaskProgress } from './subtask-text.ts';

export interface WaitedResultDependencies extends SubtaskEvidenceDependencies {
  projects: ProjectService;
  supervisor: Supervisor;
}

/** The notice of `deliveryId`, with the first page of `changes` if the planner needs it to act. */
export async function getNoticeResult(
  dependencies: WaitedResultDependencies,
  task: StoredTask,
  deliveryId: string,
  session: string,
): Promise<{ result: ToolResult; metadata: BriefedText['metadata'] } | undefined> {
  const delivery = findActor(task.system, `delivery:${deliveryId}`)?.context;
  if (!delivery?.notice) return undefined;
  const { round: currentRound, revision } = task.derived;
  const { notice, round = currentRound?.id ?? '' } = delivery;
  const profile = dependencies.supervisor.getProfile(session);
  const noticeText = getDeliveryText(task, delivery, profile, dependencies.texts, 'returned');
  const roundNotice = notice === 'subtasks' || noticeText.includes(round) ? noticeText : `${round}: ${noticeText}`;
  const { text: heading, metadata } = addBriefing(dependencies.projects, task, delivery, profile, roundNotice);
  const pageBytes = profile.adapter?.toolPageBytes ?? DEFAULT_PAGE_BYTES;
  if (notice === 'subtasks')
    return { result: await getSubtaskNoticeResult(dependencies, task, delivery, { heading, pageBytes }), metadata };

  const changes = carriesEvidence(notice)
    ? await getChangesResult(dependencies, task, {
        round,
        slot: 'planner',
        page: 1,
        pageBytes,
        skipsLaterEdits: getSingletonActor(task.system, 'round').context.check === null,
      })
    : undefined;
  const text = changes ? `${heading}\n\n${changes.text}` : heading;
  const status = round === currentRound?.id ? currentRound.status : undefined;
  return { result: { text, data: { ...changes?.data, round, status, revision, notice, text } }, metadata };
}

/** The subtask that a call was about. `result` is its answer without `wait`. */
function findCallSubtask({ derived }: StoredTask, { data }: ToolResult) {
  const name = parseSubtaskRound('round' in data && typeof data.round === 'string' ? data.round : undefined)?.subtask;
  return derived.subtasks.find((subtask) => subtask.name === name);
}

function describeCallState(task: StoredTask, result: ToolResult): string {
  const subtask = findCallSubtask(task, result);
  return subtask ? describeSubtask(subtask) : describeRoundState(task);
}

function describeRelease({ derived }: StoredTask, isAboutSubtask: boolean): string {
  const wakeUp = 'Tandem wakes you with the outcome.';
  if (derived.waitingCallId !== null) return 'A later call waits in place of this one, and gets the outcome.';
  if (derived.paused) return `${PAUSED_STEP} ${wakeUp}`;
  const hasPendingWork =
    (isRoundInProgress(derived) && !derived.round?.question) ||
    derived.round?.isCollectingArtifacts === true ||
    hasBusySubtask(derived) ||
    listPendingDeliveries(derived, 'planner').length > 0;
  if (isAboutSubtask && !hasPendingWork) return `There is nothing to wait for. ${describeSubtaskProgress(derived)}`;
  return hasPendingWork
    ? `The wait ended early, and the round goes on. If a message from the user follows, act on it first. Then end your turn, and do not poll. ${wakeUp}`
    : 'There is nothing to wait for. `changes` has the round as it is now.';
}

/** For a call that ends without a notice. `result` is its answer without `wait`. */
export function getReleaseResult(task: StoredTask, result: ToolResult): ToolResult {
  const { round, revision } = task.derived;
  const isAboutSubtask = findCallSubtask(task, result) !== undefined;
  return {
    text: `${describeCallState(task, result)} ${describeRelease(task, isAboutSubtask)}`,
    data: {
      ...result.data,
      ...(!isAboutSubtask && { round: round?.id, status: round?.status, revision }),
      notice: null,
    },
  };
}

/** What the helper returns if the server goes away while the call waits. */
export const getFallbackResult = (task: StoredTask, result: ToolResult): ToolResult => ({
  text: `${describeCallState(task, result)} Your call took effect, but the server stopped answering while it waited. End your turn now, and do not repeat the call. Tandem wakes you with the outcome.`,
  data: { ...result.data, notice: null },
});
