/** The sentences of tool results about the state of subtasks. */
import { isAwaitingVerdict, type DerivedState, type DerivedSubtask } from '#machines/selectors/derived-state';
import { getSubtaskStatus, listAwaitingSubtasks, listOpenSubtasks } from '#machines/selectors/subtasks';

export function describeSubtask(subtask: DerivedSubtask): string {
  const { round, state, outcome, child } = subtask;
  if (state === 'approved' || state === 'integrating') return `${round} is approved, and in the merge queue.`;
  if (outcome?.kind === 'needsInstruction')
    return `${round} has no next round yet: call \`review\` on it with changes-requested and \`next\`, or \`cancel\` it.`;
  if (state === 'withChild' && child?.blocker === 'awaitsApproval') return `${round} awaits the user's approval.`;
  return `${round} is ${getSubtaskStatus(subtask)}.`;
}

/** What keeps the open subtasks from going on, if that is the planner. */
export function describeSubtaskProgress(derived: DerivedState): string {
  const open = listOpenSubtasks(derived);
  if (open.length === 0) return 'No subtask is open.';
  const awaitingRounds = listAwaitingSubtasks(derived).map(({ round }) => round);
  const sentences = [
    awaitingRounds.length > 0 && `Awaiting your decision: ${awaitingRounds.join(', ')}.`,
    isAwaitingVerdict(derived) &&
      open.some(({ state }) => state === 'approved') &&
      `The merge queue waits for your verdict on ${derived.round?.id}.`,
    open.some(({ state }) => state === 'queued') && 'A queued subtask starts when another is integrated or cancelled.',
  ];
  return sentences.filter(Boolean).join(' ');
}
