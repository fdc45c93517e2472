/** The expected result of each request about a subtask. A parent decides on the child's latest summary. */
import { parentOnlyActions } from './commands.ts';
import { getParent, PARENT_ID } from './tree-state.ts';

const REPEAT = 'a repeat';

function getReviewResult({ state, child }, { round, verdict, next, revision }, isCurrent, lastReview) {
  const summary = isCurrent && child?.round === round ? child : undefined;
  const isSame = lastReview?.round === round && lastReview.verdict === verdict && (!next || state === 'preparing');
  const repeatsApproval = verdict === 'approved' && !next && summary?.status === 'APPROVED';
  if (state !== 'rejected' && (repeatsApproval ? state !== 'cancelled' : isSame)) return REPEAT;
  if (!isCurrent) return 'ROUND_STALE';
  if (revision !== undefined) return 'REVISION_STALE';

  const isAllowed =
    state === 'rejected'
      ? next || verdict === 'approved'
      : state === 'withChild' &&
        (['DONE', 'REVIEWING'].includes(summary?.status) ||
          (next &&
            verdict === 'changes-requested' &&
            ['failed', 'interrupted', 'needsInstruction'].includes(summary?.outcome)));
  return isAllowed ? 'accepted' : 'ROUND_TRANSITION';
}

function getAnswerResult({ state, child }, { round }, isCurrent) {
  if (!isCurrent) return 'ROUND_STALE';
  if (child?.round !== round || child.questionCount === 0) return 'NO_QUESTION';
  if (child.outcome !== 'question') return REPEAT;
  return state === 'withChild' ? 'accepted' : 'ROUND_TRANSITION';
}

function getParentResult(treeState, event) {
  const { subtasks } = getParent(treeState).derived;
  if (event.type === 'delegate') return event.subtasks.length > 64 ? 'TOO_MANY_SUBTASKS' : 'accepted';
  if (event.type === 'finish') return subtasks.some(({ name }) => !treeState.ends[name]) ? 'SUBTASK_OPEN' : undefined;

  const subtask = subtasks.find(({ name }) => name === event.subtask);
  const isCurrent = subtask?.round === `${event.subtask}.${event.round}`;
  if (event.type === 'reviewSubtask')
    return getReviewResult(subtask, event, isCurrent, treeState.reviews[event.subtask]);
  if (event.type === 'answerSubtask') return getAnswerResult(subtask, event, isCurrent);
  if (event.type !== 'cancelSubtask') return undefined;
  if (!isCurrent) return 'ROUND_STALE';
  if (treeState.ends[event.subtask] === 'cancelled') return REPEAT;
  return treeState.ends[event.subtask] || subtask.state === 'integrating' ? 'ROUND_TRANSITION' : 'accepted';
}

/** Undefined if `ruling` is right, or is one that every Task has, which the other model checks. */
export function findResultMismatch(treeState, { taskId, event }, ruling) {
  if (ruling && /^(round|task\.(preconditions|gitAction|workingDirectory))/.test(ruling.transition)) return undefined;
  const result = ruling ? (ruling.refusal ?? REPEAT) : 'accepted';
  const { directive } = treeState.tasks[taskId].system.actors.task.context.parentLink;
  const isParentOnly =
    parentOnlyActions.includes(event.type) ||
    (event.type === 'reopen' && (directive?.lifecycle ?? 'open') !== 'open') ||
    (event.type === 'removeWorktree' && !directive?.hasEnded);
  const expected =
    taskId === PARENT_ID ? getParentResult(treeState, event) : isParentOnly ? 'TASK_IS_SUBTASK' : 'accepted';
  return expected === undefined || expected === result
    ? undefined
    : `The result of ${event.type} is ${result}; expected ${expected}`;
}
