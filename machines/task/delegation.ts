/** A parent's regions: the creation of its subtasks, and the notices of their outcomes. */
import { assertEvent, enqueueActions, emit } from 'xstate';
import { rejectWhen } from '../engine/preconditions.ts';
import { emitTimelineEvent, requestDelivery } from '../outputs.ts';
import { REMINDER_TIMEOUT_MS } from '../round/setup.ts';
import { canRemind, isAgentIdle } from '../selectors/activity.ts';
import { isRoundInProgress, listPendingDeliveries, type DerivedSubtask } from '../selectors/derived-state.ts';
import { hasBusySubtask, isSubtaskNoticeDue, listAwaitingSubtasks, listOpenSubtasks } from '../selectors/subtasks.ts';
import { formatSubtaskName } from '../subtask/names.ts';
import { MAX_OPEN_SUBTASKS, MAX_SUBTASKS } from '../vocabulary.ts';
import { plannerRoleSetup } from './planner-role.ts';
import type { Arguments } from './setup.ts';

const listOutcomeIds = (subtasks: DerivedSubtask[]) => subtasks.flatMap(({ outcome }) => outcome?.id ?? []);

const requestNotice = (outcomeIds?: string[]) =>
  requestDelivery({ slot: 'planner', kind: 'notice', notice: 'subtasks', outcomeIds });

/** A planner may end its turn with a report unreviewed while other work runs, for example to compare alternatives. */
function isUnattended({ event: { derived } }: Arguments): boolean {
  const awaiting = listAwaitingSubtasks(derived);
  if (awaiting.length === 0 || !isAgentIdle(derived, 'planner')) return false;
  const hasOtherWork = hasBusySubtask(derived) || isRoundInProgress(derived) || derived.round?.isCollectingArtifacts;
  return !hasOtherWork || awaiting.some(({ outcome }) => outcome?.kind === 'question');
}

/** A planner that leaves a question or a failure open may be asking the user, so only a verdict has a reminder. */
const listUnreminded = ({ context, event: { derived } }: Arguments) =>
  listAwaitingSubtasks(derived).filter(
    ({ outcome }) =>
      (outcome?.kind === 'done' || outcome?.kind === 'rejected') &&
      outcome.subscriberSessionId === derived.slots.planner.session &&
      !context.remindedOutcomeIds.includes(outcome.id),
  );

export const delegationSetup = plannerRoleSetup.extend({
  guards: {
    exceedsSubtaskLimit: ({ event }) =>
      event.type === 'delegate' &&
      (listOpenSubtasks(event.derived).length + event.subtasks.length > MAX_OPEN_SUBTASKS ||
        event.derived.subtasks.length + event.subtasks.length > MAX_SUBTASKS),
    hasOpenSubtask: ({ event }) => listOpenSubtasks(event.derived).length > 0,
    hasAwaitingSubtask: ({ event }) => listAwaitingSubtasks(event.derived).length > 0,
    isSubtaskNoticeDue: ({ event: { derived } }) =>
      isSubtaskNoticeDue(derived) &&
      listPendingDeliveries(derived, 'planner').every(({ notice }) => notice !== 'subtasks'),
    areSubtasksUnattended: isUnattended,
    areSubtasksAttended: (task) => !isUnattended(task),
    shouldRemindOfSubtasks: (task) =>
      isUnattended(task) && listUnreminded(task).length > 0 && canRemind(task.event.derived, 'planner'),
  },
  actions: {
    createSubtasks: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, 'delegate');
      const { parallelLimit, roundLimit, projectRequiresApproval, derived } = event;
      enqueue.assign({ parallelLimit, roundLimit });
      event.subtasks.forEach(({ childId, title, text: instruction, agent }, index) => {
        const name = formatSubtaskName(derived.subtasks.length + index + 1);
        const input = { name, childId, title, agent, instruction, projectRequiresApproval };
        enqueue.emit({ type: 'createSubtask', input });
        enqueue.emit(emitTimelineEvent({ type: 'delegated', by: 'planner', subtask: name, agent, text: title }));
      });
    }),
    updateRoundLimit: enqueueActions(({ event, enqueue }) => {
      assertEvent(event, ['reviewSubtask', 'answerSubtask']);
      enqueue.assign({ roundLimit: event.roundLimit });
    }),
    queueSubtaskNotice: emit(requestNotice()),
    tellOfSubtasks: emit(({ event }) => requestNotice(listOutcomeIds(listAwaitingSubtasks(event.derived)))),
    remindOfSubtasks: enqueueActions(({ event, enqueue }) => {
      const remindedOutcomeIds = listOutcomeIds(listAwaitingSubtasks(event.derived));
      enqueue.assign({ remindedOutcomeIds });
      enqueue.emit(requestNotice(remindedOutcomeIds));
    }),
  },
  delays: { subtaskReminderTimeout: REMINDER_TIMEOUT_MS },
});

export const delegation = delegationSetup.createStateConfig({
  description: 'Creates an actor for each subtask. The Task is not finished while one is open.',
  on: {
    delegate: [rejectWhen('exceedsSubtaskLimit', 'TOO_MANY_SUBTASKS'), { actions: 'createSubtasks' }],
    reviewSubtask: { actions: 'updateRoundLimit' },
    answerSubtask: { actions: 'updateRoundLimit' },
    finish: rejectWhen('hasOpenSubtask', 'SUBTASK_OPEN'),
  },
});

export const subtaskNotice = delegationSetup.createStateConfig({
  description: "One notice brings all of the subtasks' outcomes that are ready when it is typed or returned.",
  initial: 'attended',
  on: {
    stabilize: { guard: 'isSubtaskNoticeDue', actions: 'queueSubtaskNotice' },
    tell: { guard: 'hasAwaitingSubtask', actions: 'tellOfSubtasks' },
  },
  states: {
    attended: {
      description: 'No subtask waits for an idle planner.',
      on: { stabilize: { guard: 'areSubtasksUnattended', target: 'unattended' } },
    },
    unattended: {
      description: 'The planner is idle, and a subtask waits for it.',
      initial: 'debouncing',
      states: {
        debouncing: { description: 'It may only be between two steps.', after: { subtaskReminderTimeout: 'flagged' } },
        flagged: {
          description: 'It gets one reminder. After that, the user is asked to tell it.',
          on: { stabilize: { guard: 'shouldRemindOfSubtasks', actions: 'remindOfSubtasks' } },
        },
      },
      on: { stabilize: { guard: 'areSubtasksAttended', target: 'attended' } },
    },
  },
});
