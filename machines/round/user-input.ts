/** The region of the round chart that records each kind of user input to the executor, once per round. */
import { roundSetup } from './actions.ts';

const recordOnce = { guard: 'isNewUserInput', actions: 'recordUserInput' } as const;

export const userInput = roundSetup.createStateConfig({
  description: 'Records that the user wrote to the executor, or answered its dialog, during the round.',
  on: { 'session.input': recordOnce, 'session.screen': recordOnce },
});
