/** The question region of the round chart. A question changes neither the round's status nor the Revision. */
import { roundSetup } from './actions.ts';

const unattended = roundSetup.createStateConfig({
  description: 'The planner is idle, and has not answered.',
  initial: 'debouncing',
  states: {
    debouncing: { description: 'It may only be between two steps.', after: { idleTimeout: 'flagged' } },
    flagged: { description: 'The user is asked to answer.' },
  },
  on: { stabilize: { guard: 'isQuestionAttended', target: 'attended' } },
});

export const question = roundSetup.createStateConfig({
  description: "The executor's question on the current round.",
  initial: 'none',
  on: {
    // The user's answer to a question that is already closed. The preconditions ignore the planner's.
    answer: [{ guard: 'isRoundInProgress', actions: 'queueAnswer' }, { actions: 'forwardAnswer' }],
  },
  states: {
    none: {
      description: 'No question is open.',
      on: { ask: { target: 'open', actions: ['acknowledgeInstruction', 'openQuestion', 'notifyOfQuestion'] } },
    },
    open: {
      description: "The executor waits for the planner's or the user's answer, and is not reminded to report.",
      exit: 'closeQuestion',
      initial: 'attended',
      states: {
        attended: {
          description: 'The planner may be answering.',
          on: { stabilize: { guard: 'isQuestionUnattended', target: 'unattended' } },
        },
        unattended,
      },
      on: {
        answer: { guard: 'answersOpenQuestion', target: 'none', actions: 'queueAnswer' },
        tell: { actions: 'notifyOfQuestion' },
        stabilize: { guard: 'isRoundNotInProgress', target: 'none' },
      },
    },
  },
});
