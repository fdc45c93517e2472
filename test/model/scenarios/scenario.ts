import * as commands from '../commands/index.ts';

export const pair = ['planner', 'executor'];
export const terminals = ['terminal1', 'terminal2'];
export const listScreenCommands = (slot, ...screens) => screens.map((screen) => commands.showScreen(slot, screen));

export const listStartupCommands = (slot) => [
  commands.stopProcess(slot),
  commands.launchProcess(slot),
  commands.showFirstScreen(slot, 'idle'),
];
export const pairStartupCommands = pair.flatMap(listStartupCommands);
export const captureCommands = [commands.captureRoundStart, commands.captureRoundEnd, commands.fireTimeout('release')];
export const listDeliveryCommands = (slot) =>
  ['sendNow', 'withdraw', 'resend'].map((type) => commands.actOnLatestDelivery(type, slot));

/**
 * `initialCommands` run first, then `commands` in every order and any number of times, each followed by the enabled
 * `automaticCommands`. States with more than `maxDeliveries` unsettled deliveries, or more than `maxPendingEffects`
 * pending captures, checks and typings, are not explored.
 */
export const defineScenario = (name, title, fields) => ({
  name,
  title,
  initialCommands: [],
  maxDeliveries: 2,
  maxPendingEffects: 2,
  canProbe: () => true,
  ...fields,
});
