/** Every valid and invalid request of a user or an agent. Each is checked against the charts in every state. */
import * as commands from './commands/index.ts';

const callers = ['planner', 'executor', 'terminal1', 'earlierPlanner', 'earlierExecutor', 'subagent'];
const invalidTargets = ['previous', 'unknown', 'stale'];

export const probes = [
  ...Object.values(commands.user),
  ...commands.preflightFailureCommands,
  ...Object.values(commands.worktreeActions),
  ...Object.values(commands.gitActions),
  ...Object.values(commands.shellActions),
  ...Object.values(commands.fileActions),
  ...commands.permissionQueries,
  ...commands.exchangeProbes,
  ...['planner', 'executor', 'terminal1'].map(commands.markSlotReady),
  commands.sendCustomPrompt('terminal1'),
  ...['sendNow', 'withdraw', 'resend'].flatMap((type) => [
    ...['planner', 'executor', 'terminal1'].map((slot) => commands.actOnLatestDelivery(type, slot)),
    commands.actOnUnknownDelivery(type),
  ]),
  ...callers.flatMap((callerName) => [
    commands.requestStatus(callerName),
    commands.dispatchRound(callerName),
    commands.reportStatus('done', callerName),
    commands.reviewRound('approved', callerName),
    commands.cancelRound(callerName),
    commands.finishTask(callerName),
    commands.undoRound(callerName),
  ]),
  ...callers.filter((callerName) => callerName !== 'earlierExecutor').flatMap(commands.listSubtaskCalls),
  commands.reportStatus('working'),
  commands.reportStatus('failed'),
  commands.reviewRound('reviewing'),
  ...['current', 'previous', 'unknown'].map((target) => commands.finishTask('planner', target)),
  commands.reviewRound('changes-requested'),
  ...invalidTargets.flatMap((target) => [
    commands.reportStatus('done', 'executor', target),
    commands.reviewRound('approved', 'planner', target),
    commands.cancelRound('planner', target),
  ]),
];
