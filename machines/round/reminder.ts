/** The reminder region of the round chart: an agent that stops while it owes an answer is reminded once. */
import { roundSetup } from './actions.ts';

export const reminder = roundSetup.createStateConfig({
  description: 'An agent that stops without its report or verdict is reminded once, before the user is asked.',
  initial: 'none',
  states: {
    none: {
      description: 'No reminder was sent for the answer that is owed.',
      on: {
        stabilize: [
          { guard: 'shouldRemindExecutor', target: 'executor', actions: 'nudgeExecutor' },
          { guard: 'shouldRemindPlanner', target: 'planner', actions: 'remindPlanner' },
        ],
      },
    },
    executor: {
      description: 'The executor was reminded to report.',
      on: { stabilize: { guard: 'capturedRoundLeftExecutor', target: 'none' } },
    },
    planner: {
      description: 'The planner was reminded to give its verdict.',
      on: { stabilize: { guard: 'roundAwaitsNoVerdict', target: 'none' } },
    },
  },
});
