/** Submits a verdict, a cancellation or an answer for a subtask to its parent. */
import type { EventOf } from '#machines/events';
import { errorCatalog } from '#machines/error-catalog';
import type { DerivedSubtask } from '#machines/selectors/derived-state';
import { getSubtaskStatus } from '#machines/selectors/subtasks';
import { formatSubtaskRound } from '#machines/subtask/names';
import { AppError } from '#protocol/errors';
import type { Subtask } from '#protocol/task';
import { formatCodeBlock } from '#shared/prompts/markdown-code';
import type { StoredTask } from '../database/task-repository.ts';
import { createText } from '../database/text-repository.ts';
import type { Submission } from '../runtime/apply.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { findSubtaskRound, requireSubtask } from '../runtime/subtask-rounds.ts';
import type { TaskViews } from '../views/task-views.ts';
import type { VerdictRequest } from './user-verdict.ts';

export interface SubtaskSubmission extends Submission {
  event: EventOf<'reviewSubtask' | 'cancelSubtask' | 'answerSubtask'>;
}

function describeRefusal(subtask: DerivedSubtask): string {
  const status = getSubtaskStatus(subtask);
  const state = `${subtask.name} is ${status}, and its current round is ${subtask.round}.`;
  const needsNext = status === 'rejected' || (status === 'reported' && subtask.outcome?.kind !== 'done');
  return needsNext ? `${state} It takes the verdict changes-requested with \`next\`, or a cancellation.` : state;
}

/** Resolves with the parent, once the child has applied the command and the parent has the child's new state. */
export async function submitSubtaskCommand(
  runtime: Runtime,
  parentId: string,
  submission: SubtaskSubmission,
): Promise<{ task: StoredTask; isRepeated: boolean }> {
  const getSubtask = () => requireSubtask(runtime.get(parentId), submission.event.subtask);
  try {
    const { ruling: preconditionResult } = await runtime.executeCommand(parentId, submission);
    await runtime.waitForMessages(parentId, getSubtask().childId);
    return { task: runtime.get(parentId), isRepeated: preconditionResult !== undefined };
  } catch (error) {
    if (!(error instanceof AppError) || (error.code !== 'ROUND_TRANSITION' && error.code !== 'ROUND_STALE'))
      throw error;
    throw new AppError(error.code, describeRefusal(getSubtask()));
  }
}

/** The user's `note`, and the cause of the rejection, which the executor has not seen. */
function buildRepairInstruction(note: string, failure: Subtask['failure'] | undefined): string {
  if (note.trim() === '')
    throw new AppError(
      'INVALID_INPUT',
      'A rejected subtask needs a summary, which is the instruction of its next round.',
    );
  const parts = [
    note,
    failure && errorCatalog[failure.code].message,
    failure?.detail && formatCodeBlock(failure.detail),
  ];
  return parts.filter(Boolean).join('\n\n');
}

/**
 * Submits the user's `request` if it is the parent's to decide: the cancellation of a subtask, or a verdict on a
 * rejected one, which queues it again or opens its next round. `task` is the parent or the child. Returns false for any other request.
 */
export async function trySubmitToParent(
  { runtime, views }: { runtime: Runtime; views: TaskViews },
  task: StoredTask,
  request: VerdictRequest,
  summary: string,
): Promise<boolean> {
  const link = task.metadata.parent;
  const parent = link ? runtime.get(link.id) : task;
  const found = findSubtaskRound(parent, link ? formatSubtaskRound(link.name, request.round) : request.round);
  if (!found) return false;

  const { subtask, round } = found;
  const fields = { subtask: subtask.name, round };
  if (request.type === 'cancel') {
    const text = createText(summary);
    const event = { type: 'cancelSubtask', ...fields, text: text.id, hasNote: summary.trim() !== '' } as const;
    await submitSubtaskCommand(runtime, parent.id, { event, text });
    return true;
  }
  const { verdict } = request;
  if (subtask.state !== 'rejected' || verdict === 'reviewing') return false;

  const hasNext = verdict === 'changes-requested';
  const { failure } = views.get(parent).subtasks.find(({ name }) => name === subtask.name) ?? {};
  const text = createText(hasNext ? buildRepairInstruction(summary, failure) : summary);
  const settings = { roundLimit: parent.derived.roundLimit, projectRequiresApproval: false };
  const next = hasNext ? text.id : undefined;
  const event = { type: 'reviewSubtask', ...fields, ...settings, verdict, text: text.id, next } as const;
  await submitSubtaskCommand(runtime, parent.id, { event, text });
  // An approval's note still goes to the child, as a repeated verdict, and from there to the planner.
  return hasNext || summary.trim() === '';
}
