/** The plannerRole region of the Task chart. It outlives Sessions, because a resumed Conversation keeps its history. */
import { listSessionDeliveries } from '../selectors/derived-state.ts';
import type { DeliveryState } from '../vocabulary.ts';
import { progressSetup } from './progress.ts';
import type { Arguments } from './setup.ts';

/** True if a delivery to the planner's current Session includes the role and is in `state`. */
const hasRoleDelivery = ({ event }: Arguments, state: DeliveryState) =>
  listSessionDeliveries(event.derived, 'planner').some((delivery) => delivery.includesRole && delivery.state === state);

const isPlannerEvent = ({ event }: Arguments) =>
  'session' in event && event.session === event.derived.slots.planner.session;

/** A restarted server repeats `session.started` for a running Session, so the process must still be launching. */
const startsConversation = (task: Arguments) =>
  isPlannerEvent(task) &&
  task.event.derived.slots.planner.process === 'launching' &&
  task.event.derived.conversation.id === null;

const isRoleDeferred = ({ event }: Arguments) => event.type === 'session.started' && event.isRoleDeferred === true;

export const plannerRoleSetup = progressSetup.extend({
  guards: {
    isPlannerEvent,
    startsConversationWithRole: (task) => startsConversation(task) && !isRoleDeferred(task),
    startsConversationWithoutRole: (task) => startsConversation(task) && isRoleDeferred(task),
    isRoleBeingTyped: (task) => hasRoleDelivery(task, 'typing'),
    isRoleSubmitted: (task) => hasRoleDelivery(task, 'submitted'),
    isRoleDeliveryUncertain: (task) => !hasRoleDelivery(task, 'typing') && hasRoleDelivery(task, 'uncertain'),
    // Once the prompt has been empty, a later turn is no evidence for an uncertain delivery.
    isRoleAbsentFromPrompt: (task) =>
      !hasRoleDelivery(task, 'typing') &&
      (!hasRoleDelivery(task, 'uncertain') || task.event.derived.slots.planner.screen === 'idle'),
  },
});

export const plannerRole = plannerRoleSetup.createStateConfig({
  description: "Whether the planner's Conversation has its role.",
  initial: 'given',
  states: {
    given: {
      description: 'The role was a launch argument or part of a delivery, or the Conversation was resumed.',
      on: { 'session.started': { guard: 'startsConversationWithoutRole', target: 'missing' } },
    },
    missing: {
      description: 'The role follows the next text that is typed, so that it costs no turn.',
      initial: 'untyped',
      states: {
        untyped: {
          description: 'No delivery has put the role in the prompt.',
          on: { stabilize: { guard: 'isRoleBeingTyped', target: 'typed' } },
        },
        typed: {
          description: 'A delivery with the role is being typed, or may be in the prompt.',
          on: {
            'session.turnStarted': { guard: 'isPlannerEvent', target: 'inTurn' },
            stabilize: [
              { guard: 'isRoleSubmitted', target: '#task.plannerRole.given' },
              { guard: 'isRoleAbsentFromPrompt', target: 'untyped' },
            ],
          },
        },
        inTurn: {
          description: "A turn has started. It has the role, unless the user's own prompt came first.",
          on: {
            stabilize: [
              { guard: 'isRoleSubmitted', target: '#task.plannerRole.given' },
              { guard: 'isRoleDeliveryUncertain', target: '#task.plannerRole.given' },
              { guard: 'isRoleAbsentFromPrompt', target: 'untyped' },
            ],
          },
        },
      },
      on: { 'session.started': { guard: 'startsConversationWithRole', target: 'given' } },
    },
  },
});
