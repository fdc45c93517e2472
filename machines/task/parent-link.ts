/** A child Task's regions: it follows its parent's directives, and reports its own state. */
import { assertEvent, assign, enqueueActions } from 'xstate';
import { ignoreWhen, rejectWhen } from '../engine/preconditions.ts';
import { sendToActor, sendToTask } from '../outputs.ts';
import { isAnswerOwed } from '../selectors/activity.ts';
import { isOpen, isWorktreeUnavailable } from '../selectors/derived-state.ts';
import { getParentCaller } from '../subtask/actions.ts';
import { delegationSetup } from './delegation.ts';
import type { DirectedEvent } from './events.ts';
import { isUserInput } from './guards.ts';
import type { Arguments, ParentLink, TaskContext } from './setup.ts';

const updateLink = ({ parentLink }: TaskContext, changes: Partial<ParentLink>) => ({
  parentLink: { ...parentLink, ...changes },
});

/** The next event that brings the Task into line with its parent's directive. */
function getDirectedEvent({ context, event: { derived } }: Arguments): DirectedEvent | undefined {
  const { directive } = context.parentLink;
  if (!directive) return undefined;
  const shouldBeArchived = directive.lifecycle === 'archived';
  if (shouldBeArchived !== derived.archived) return { type: shouldBeArchived ? 'archive' : 'unarchive' };
  if (directive.paused !== derived.paused) return { type: directive.paused ? 'pause' : 'unpause' };
  if (directive.lifecycle !== 'open') return isOpen(derived) ? { type: 'close' } : undefined;
  if (isOpen(derived) || isWorktreeUnavailable(derived)) return undefined;
  return { type: 'reopen', preflightResult: { record: 'valid', taken: false, orphaned: false } };
}

/** These reach a child only from its own `getDirectedEvent`. */
const directedEventTypes = new Set(['create', 'archive', 'unarchive', 'pause', 'unpause', 'close', 'reopen']);

export const parentLinkSetup = delegationSetup.extend({
  guards: {
    isSubtask: ({ context }) => context.parent !== null,
    isOpenSubtask: ({ context }) => context.parent !== null && !context.parentLink.directive?.hasEnded,
    isClosedByParent: ({ context }) => (context.parentLink.directive?.lifecycle ?? 'open') !== 'open',
    isDeletedWithoutParent: ({ context, event }) =>
      context.parent !== null && event.type === 'delete' && !event.isWithParent,
    isRepeatedDirective: ({ context, event }) =>
      event.type === 'parent.updated' && event.sequence <= context.parentLink.receivedSequence,
    isRepeatedInstruction: ({ context, event }) =>
      event.type === 'parent.dispatched' && event.roundNumber <= context.parentLink.roundNumber,
    hasDirectedEvent: (task) => getDirectedEvent(task) !== undefined,
    canOpenRound: ({ context, event: { derived } }) =>
      context.parentLink.instruction !== null && derived.state === 'READY' && !isAnswerOwed(derived),
    isNoteForParent: ({ context, event }) =>
      context.parent !== null &&
      event.type === 'deliver' &&
      event.order.slot === 'planner' &&
      event.order.text !== undefined,
    isUserActivityInSubtask: ({ context, event }) =>
      context.parent !== null && !directedEventTypes.has(event.type) && isUserInput(event),
    hasUpdateForParent: ({ context: { parentLink }, event }) =>
      event.type === 'summarize' &&
      (parentLink.hasUserActed ||
        parentLink.notes.length > 0 ||
        JSON.stringify(event.summary) !== JSON.stringify(parentLink.summary)),
  },
  actions: {
    setDirective: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'parent.updated');
      const { sequence, directive, derived } = event;
      const { plannerGeneration } = context.parentLink.directive ?? directive;
      enqueue.assign(updateLink(context, { directive, receivedSequence: sequence }));
      if (directive.lifecycle === 'open' && isOpen(derived) && directive.plannerGeneration !== plannerGeneration)
        enqueue.emit(sendToActor('slot:executor', { type: 'slot.start' }));
    }),
    /** An executor that has ended since its last round is started again. */
    setInstruction: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'parent.dispatched');
      const { roundNumber, text, projectRequiresApproval, derived } = event;
      enqueue.assign(updateLink(context, { roundNumber, instruction: { text, projectRequiresApproval } }));
      if (isOpen(derived)) enqueue.emit(sendToActor('slot:executor', { type: 'slot.start' }));
    }),
    sendDirectedEvent: enqueueActions(({ context, event, enqueue }) => {
      const directedEvent = getDirectedEvent({ context, event });
      if (directedEvent) enqueue.emit(sendToActor('task', directedEvent));
    }),
    openRound: enqueueActions(({ context, event: { derived, at }, enqueue }) => {
      const { instruction, directive } = context.parentLink;
      if (!instruction) return;
      const projectRequiresApproval = instruction.projectRequiresApproval || directive?.approveRounds === true;
      const dispatch = { caller: getParentCaller(context.id), text: instruction.text, projectRequiresApproval };
      enqueue.assign(updateLink(context, { instruction: null }));
      enqueue.emit(sendToActor('round', { type: 'dispatch', ...dispatch, roundLimit: Infinity, derived, at }));
    }),
    addNoteForParent: assign(({ context, event }) => {
      assertEvent(event, 'deliver');
      return updateLink(context, { notes: context.parentLink.notes.concat(event.order.text ?? []) });
    }),
    setUserActed: assign(({ context }) => updateLink(context, { hasUserActed: true })),
    sendSummary: enqueueActions(({ context, event, enqueue }) => {
      assertEvent(event, 'summarize');
      const { parent, parentLink } = context;
      if (!parent) return;
      const { notes, hasUserActed } = parentLink;
      const { summary } = event;
      const sequence = parentLink.sentSequence + 1;
      enqueue.assign(updateLink(context, { summary, sentSequence: sequence, notes: [], hasUserActed: false }));
      enqueue.emit(
        sendToTask(parent.id, {
          type: 'subtask.updated',
          subtask: parent.name,
          sequence,
          summary,
          notes,
          hasUserActed,
        }),
      );
    }),
  },
});

const rejectInSubtask = rejectWhen('isSubtask', 'TASK_IS_SUBTASK');

export const parentDirectives = parentLinkSetup.createStateConfig({
  description: "A subtask's lifecycle and its instructions come from its parent.",
  on: {
    'parent.updated': [ignoreWhen('isRepeatedDirective'), { actions: 'setDirective' }],
    'parent.dispatched': [ignoreWhen('isRepeatedInstruction'), { actions: 'setInstruction' }],
    stabilize: [
      { guard: 'hasDirectedEvent', actions: 'sendDirectedEvent' },
      { guard: 'canOpenRound', actions: 'openRound' },
    ],
    close: rejectInSubtask,
    archive: rejectInSubtask,
    unarchive: rejectInSubtask,
    pause: rejectInSubtask,
    unpause: rejectInSubtask,
    restart: rejectInSubtask,
    setApproval: rejectInSubtask,
    commit: rejectInSubtask,
    merge: rejectInSubtask,
    pullRequest: rejectInSubtask,
    update: rejectInSubtask,
    resolve: rejectInSubtask,
    reopen: rejectWhen('isClosedByParent', 'TASK_IS_SUBTASK'),
    removeWorktree: rejectWhen('isOpenSubtask', 'TASK_IS_SUBTASK'),
    delete: rejectWhen('isDeletedWithoutParent', 'TASK_IS_SUBTASK'),
  },
});

export const parentUpdates = parentLinkSetup.createStateConfig({
  description: "After each step a subtask sends its parent what has changed, with the user's notes for the planner.",
  on: {
    deliver: { guard: 'isNoteForParent', actions: 'addNoteForParent' },
    summarize: { guard: 'hasUpdateForParent', actions: 'sendSummary' },
    '*': { guard: 'isUserActivityInSubtask', actions: 'setUserActed' },
  },
});
