/** The answer to a tool call that changes a round: the round's state, and the caller's next step. */
import { hasUnreadNote } from '#machines/selectors/derived-state';
import type { SlotName, Verdict } from '#machines/vocabulary';
import type { ToolResult } from '#protocol/agent-call';
import type { StoredTask } from '../database/task-repository.ts';
import type { Change } from '../runtime/apply.ts';

export const UNREAD_NOTE_STEP =
  'The user wrote a note that you have not received. End your turn now: Tandem then sends it to you, or asks the user to.';

export const PAUSED_STEP = 'Deliveries are paused until the user resumes them. Tell the user, and end your turn.';

const APPROVAL_STEP =
  'The instruction waits for the user, who can send, edit or reject it. End your turn now: Tandem wakes you with the outcome.';

export const stepsAfterVerdict: Record<Verdict, string> = {
  reviewing: 'Give your verdict when you have checked the work.',
  approved: 'Dispatch the next step or, if the request is complete, call `finish`.',
  'changes-requested': 'The executor has not been told: dispatch a new round that says what is left.',
};

const getStepAfterSending = ({ derived }: StoredTask, subject: 'instruction' | 'answer') =>
  derived.paused
    ? `Deliveries are paused, so the ${subject} waits for the user. Tell them, and end your turn.`
    : 'End your turn now. Tandem wakes you when the executor has reported.';

export const getStepAfterDispatch = (task: StoredTask): string =>
  task.derived.round?.awaitsApproval ? APPROVAL_STEP : getStepAfterSending(task, 'instruction');

export const getStepAfterAnswer = (task: StoredTask): string => getStepAfterSending(task, 'answer');

/** An instruction that awaits approval has the status SENT, which alone would tell the planner that the executor has it. */
export const describeRoundState = ({ derived: { round, revision } }: StoredTask): string =>
  `${round?.id} ${round?.awaitsApproval ? "awaits the user's approval" : `is ${round?.status}`}, at Revision ${revision}.`;

export function formatCommandResult(
  { task, ruling: preconditionResult }: Change,
  slot: SlotName,
  getNextStep: (task: StoredTask) => string,
): ToolResult {
  const { round, revision } = task.derived;
  const isNoteUnread = slot === 'planner' && hasUnreadNote(task.derived);
  const nextStep = isNoteUnread ? UNREAD_NOTE_STEP : !preconditionResult && getNextStep(task);
  return {
    text: [preconditionResult && 'That was already recorded, and nothing changed.', describeRoundState(task), nextStep]
      .filter(Boolean)
      .join(' '),
    data: { round: round?.id, status: round?.status, revision, repeated: preconditionResult !== undefined },
  };
}
