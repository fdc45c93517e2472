/** The approval region of the round chart: the Task's setting. The status region holds the instruction that waits. */
import { roundSetup } from './actions.ts';

export const approval = roundSetup.createStateConfig({
  description: "Whether each of the Task's instructions waits for the user's approval.",
  on: {
    create: { guard: 'createsWithApproval', actions: 'enableApproval' },
    setApproval: { guard: 'changesApproval', actions: 'toggleApproval' },
  },
});
