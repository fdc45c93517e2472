/** Model-only scenarios for text that stays in a prompt, and for a role that is typed with a delivery. */
import { UUID } from '../../support/charts.ts';
import * as commands from '../commands/index.ts';
import {
  captureCommands,
  defineScenario,
  listScreenCommands,
  listStartupCommands,
  pairStartupCommands,
} from './scenario.ts';

const { user } = commands;
const initialCommands = [user.create, commands.nominateConversation(UUID)];

const defineSessionEvent = (slot, description, type) =>
  commands.defineProcessCommand(slot, description, ({ running, session }) => running && { type, session });

export const promptScenarios = [
  defineScenario('pastes', "A message stays in the planner's prompt, where the user submits or clears it", {
    initialCommands,
    automaticCommands: pairStartupCommands,
    maxPendingEffects: 1,
    maxDeliveries: 1,
    commands: [
      user.say,
      commands.actOnLatestDelivery('sendNow', 'planner'),
      ...listScreenCommands('planner', 'idle', 'draft', 'working', 'unknown'),
      commands.pasteWithoutSubmit('planner'),
      commands.loseDelivery('planner'),
      commands.pressKey('planner', 'submit'),
      defineSessionEvent('planner', 'the planner starts a turn', 'session.turnStarted'),
      defineSessionEvent('planner', 'the planner calls a tool', 'session.toolCalled'),
    ],
  }),

  defineScenario(
    'first-request',
    "The planner's role is typed with the first request, or with the text that replaces it",
    {
      initialCommands: [user.createWithRequest],
      automaticCommands: [
        commands.stopProcess('planner'),
        commands.launchPlannerForRequest,
        commands.showFirstScreen('planner', 'idle'),
        ...listStartupCommands('executor'),
      ],
      maxDeliveries: 1,
      commands: [
        user.restart,
        user.say,
        commands.actOnLatestDelivery('withdraw', 'planner'),
        ...listScreenCommands('planner', 'idle', 'draft'),
        commands.submitDelivery('planner'),
        commands.abortTyping('planner'),
        commands.loseDelivery('planner'),
        defineSessionEvent('planner', 'the planner starts a turn', 'session.turnStarted'),
      ],
    },
  ),

  defineScenario('lost-role', "The executor's context is cleared before, during and after an instruction's typing", {
    initialCommands,
    automaticCommands: [...pairStartupCommands, ...captureCommands, commands.submitDelivery('planner')],
    maxDeliveries: 1,
    commands: [
      defineSessionEvent('executor', "the user clears the executor's context", 'session.contextCleared'),
      commands.dispatchRound(),
      commands.submitDelivery('executor'),
      commands.abortTyping('executor'),
      commands.loseDelivery('executor'),
      commands.cancelRound(),
    ],
  }),
];
