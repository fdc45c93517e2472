/**
 * Scenarios that also run on the real server, Session Host and scripted agents. `automaticCommands` lists what those
 * do unprompted, and `setup` configures them to do it.
 */
import { gitActionTypes } from '#machines/events';
import * as commands from '../commands/index.ts';
import { subtaskEventTypes } from '../expected-errors.ts';
import { listSlots } from '../model-state.ts';
import {
  captureCommands,
  listDeliveryCommands,
  pair,
  pairStartupCommands,
  defineScenario,
  listScreenCommands,
  terminals,
} from './scenario.ts';

const { user } = commands;
const listLifecycleCommands = (slot) => [commands.stopProcess(slot), commands.launchProcess(slot)];
const bindingStartupCommands = [...pairStartupCommands, commands.announceConversation];
const holdsTurns = { holdTurns: true };

function canProbe({ type, slot, preflightResult, hasWorktree, worktree, caller }, modelState, setup) {
  // These need a worktree, a second Task or a diff.
  if (worktree || [...gitActionTypes, 'receiveMerge', 'removeWorktree', 'comment'].includes(type)) return false;
  // The real server's Project has no run command, and it rejects an unknown shell before the charts do.
  if (['openShell', 'closeShell', 'startRun', 'stopRun'].includes(type)) return false;
  // The server rejects an unknown subtask before the charts do.
  if (subtaskEventTypes.includes(type)) return false;
  // The server rejects an unknown slot before it checks the charts' preconditions.
  if (slot && !listSlots(modelState).includes(slot) && modelState.lifecycle !== 'open') return false;
  // In a stalled Session Host, a process may never have run, and so have no claims to call with.
  if (caller && modelState.fault) return false;
  return !preflightResult?.orphaned && (!hasWorktree || setup.newTask?.worktree);
}

const defineConformanceScenario = (name, title, { setup = {}, ...fields }) =>
  defineScenario(`live-${name}`, title, {
    isConformance: true,
    initialCommands: [user.create],
    setup,
    canProbe: (event, modelState) => canProbe(event, modelState, setup),
    ...fields,
  });

export const conformanceScenarios = [
  defineConformanceScenario('identity', 'Codex leaves its Conversation, and the user closes, returns or hands over', {
    initialCommands: [],
    automaticCommands: bindingStartupCommands,
    commands: [
      user.create,
      user.createOnConversation,
      commands.leaveConversation,
      commands.forkConversation,
      user.attest,
      user.close,
      user.reopen,
      user.return,
      user.handOver,
      user.archive,
      user.unarchive,
      user.rename,
      user.delete,
    ],
  }),

  defineConformanceScenario(
    'startup',
    'Both agents load, ask, end and are restarted before the first request goes out',
    {
      initialCommands: [user.createWithRequest],
      automaticCommands: [
        commands.launchPlannerForRequest,
        ...pair.flatMap((slot) => [...listLifecycleCommands(slot), commands.showFirstScreen(slot, 'loading')]),
        commands.announceConversation,
        commands.submitDelivery('planner'),
      ],
      commands: [
        ...listScreenCommands('planner', 'trust', 'idle'),
        ...listScreenCommands('executor', 'unknown', 'idle'),
        commands.markSlotReady('executor'),
        commands.actOnLatestDelivery('withdraw', 'planner'),
        commands.exitProcess('planner'),
        user.continue,
        user.restart,
        user.reopen,
      ],
    },
  ),

  defineConformanceScenario('rounds', 'Rounds go every way, and the executor falls silent or ends', {
    setup: { executor: holdsTurns },
    automaticCommands: [
      ...bindingStartupCommands,
      ...captureCommands,
      commands.submitDelivery('planner'),
      commands.submitAndStartTurn('executor'),
    ],
    commands: [
      commands.dispatchRound(),
      ...['working', 'done', 'failed'].map((status) => commands.reportStatus(status)),
      commands.reportStatus('done', 'executor', 'queued'),
      ...['reviewing', 'approved', 'changes-requested'].map((verdict) => commands.reviewRound(verdict)),
      commands.cancelRound(),
      user.tell,
      user.nudge,
      commands.showScreen('executor', 'idle'),
      commands.fireTimeout('idle'),
      commands.exitProcess('executor'),
      user.reopen,
    ],
  }),

  defineConformanceScenario('checks', "The Project's check runs in a Task whose Conversation can't be saved", {
    setup: { hasCheck: true, planner: { records: 'unknown' } },
    automaticCommands: [
      ...pairStartupCommands,
      commands.announceUnreadableConversation,
      commands.captureRoundStart,
      commands.captureRoundEndWithCheck,
      ...pair.map(commands.submitDelivery),
    ],
    commands: [
      commands.dispatchRound(),
      commands.reportStatus('done'),
      user.approve,
      commands.finishCheck,
      user.restart,
      user.close,
      user.reopenOnUuid,
    ],
  }),

  defineConformanceScenario('messages', "Messages meet the user's draft, an interrupted turn and a pause", {
    setup: { planner: holdsTurns },
    automaticCommands: [...bindingStartupCommands, commands.submitAndStartTurn('planner')],
    canResend: true,
    maxDeliveries: 1,
    commands: [
      user.say,
      ...listDeliveryCommands('planner'),
      ...listScreenCommands('planner', 'idle', 'draft'),
      commands.interruptTurn,
      commands.submitDraft,
      user.pause,
      user.unpause,
      commands.exitProcess('planner'),
    ],
  }),

  defineConformanceScenario('instructions', 'Instructions meet a dialog, an unknown screen and the round limit', {
    roundLimit: 1,
    setup: { executor: holdsTurns },
    automaticCommands: [
      ...bindingStartupCommands,
      ...captureCommands,
      commands.submitDelivery('planner'),
      commands.pasteWithoutSubmit('executor'),
      commands.submitAndStartTurn('executor'),
    ],
    canResend: true,
    maxDeliveries: 1,
    commands: [
      commands.dispatchRound(),
      commands.reportStatus('failed'),
      ...listDeliveryCommands('executor'),
      ...listScreenCommands('executor', 'idle', 'working', 'unknown', 'permission'),
      user.unpause,
    ],
  }),

  defineConformanceScenario('notices', 'A busy planner dispatches while its executor is down', {
    automaticCommands: [...bindingStartupCommands, ...captureCommands, ...pair.map(commands.submitDelivery)],
    commands: [
      commands.dispatchRound(),
      commands.showScreen('planner', 'working'),
      ...pair.map(commands.exitProcess),
      user.reopen,
    ],
  }),

  defineConformanceScenario('notes', "The user's note waits for a busy planner, which dispatches or is closed", {
    automaticCommands: [...bindingStartupCommands, ...captureCommands, ...pair.map(commands.submitDelivery)],
    initialCommands: [user.create, commands.dispatchRound()],
    maxDeliveries: 1,
    commands: [
      user.cancelWithNote,
      commands.dispatchRound(),
      ...listScreenCommands('planner', 'working', 'idle'),
      ...['withdraw', 'resend'].map((type) => commands.actOnOfferedDelivery(type)),
      user.close,
      user.reopen,
    ],
  }),

  defineConformanceScenario('role', 'A role must be typed at a prompt that no rule knows', {
    setup: { settings: { executor: 'plain', startupSeconds: 1 } },
    automaticCommands: [
      ...pairStartupCommands.slice(0, 3),
      commands.announceConversation,
      commands.launchWithoutRole('executor'),
      commands.showFirstScreen('executor', 'unknown'),
      commands.submitDelivery('executor'),
      commands.fireTimeout('startup', 'executor'),
    ],
    commands: [
      ...listScreenCommands('executor', 'other', 'idle'),
      commands.markSlotReady('executor'),
      commands.suspendHost,
      commands.crashServer,
    ],
  }),

  defineConformanceScenario('faults', "The Session Host dies, and the executor's command goes missing", {
    automaticCommands: [...bindingStartupCommands, commands.failLaunch('executor')],
    commands: [commands.killHost, commands.uninstallExecutor, commands.installExecutor, user.reopen, user.close],
  }),

  defineConformanceScenario('races', 'The user goes on while the Session Host stalls, and the server is killed', {
    automaticCommands: [...bindingStartupCommands, commands.submitDelivery('planner')],
    maxDeliveries: 1,
    commands: [
      commands.suspendHost,
      commands.resumeHost,
      commands.crashServer,
      commands.exitProcess('executor'),
      user.close,
      user.reopen,
      user.replaceExecutor,
      user.archive,
      user.unarchive,
      user.say,
    ],
  }),

  defineConformanceScenario('custom', 'Custom Terminals get their prompt, end and are restarted', {
    mode: 'custom',
    automaticCommands: [
      ...terminals.flatMap(listLifecycleCommands),
      commands.printOutput('terminal1'),
      commands.submitDelivery('terminal1'),
    ],
    commands: [
      commands.sendCustomPrompt('terminal1'),
      ...terminals.map(commands.exitProcess),
      user.restart,
      user.restartEnded,
      user.close,
      user.archive,
    ],
  }),

  defineConformanceScenario('worktree', 'A Task is archived with its worktree', {
    setup: { newTask: { worktree: true } },
    automaticCommands: bindingStartupCommands,
    commands: [user.archive],
  }),

  defineConformanceScenario('queue', 'The queue fills up', {
    initialCommands: [user.create, user.pause, ...Array(19).fill(user.say)],
    automaticCommands: bindingStartupCommands,
    maxDeliveries: 20,
    commands: [user.say],
  }),
];
