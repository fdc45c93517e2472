/** `initialCommands` run first, then `commands` in every order, each followed by the enabled `automaticCommands`. */
import * as commands from './commands.ts';

const { actOnChild, actOnParent, fireTimer, messageCommands, report, review, routineCommands } = commands;
const { createChild, completeGitAction, failIntegration, prepareChild, removeWorktree, stopProcess } = commands;

const worktreeCommands = [createChild, prepareChild, removeWorktree, stopProcess];
const allAutomatic = [...messageCommands, ...routineCommands, ...worktreeCommands];

const defineScenario = (name, title, fields) => ({
  name,
  title,
  parallelLimit: 2,
  roundLimit: Infinity,
  maxMessages: 4,
  initialCommands: [commands.delegate(1)],
  ...fields,
});

export const treeScenarios = [
  defineScenario('subtask-verdicts', "Delayed messages, against reports and the planner's and the user's verdicts", {
    automaticCommands: [...routineCommands, ...worktreeCommands, completeGitAction],
    commands: [
      ...messageCommands,
      report(1),
      review(1, 'approved'),
      review(1, 'approved', { next: 'next' }),
      commands.cancel(1),
      actOnChild(1, 'review', { verdict: 'approved' }),
      actOnChild(1, 'review', { verdict: 'changes-requested' }),
    ],
  }),

  defineScenario(
    'subtask-rounds',
    'A question, a failure, an executor that ends, and an instruction that the user rejects',
    {
      automaticCommands: allAutomatic,
      initialCommands: [],
      commands: [
        commands.delegate(1),
        actOnParent('setApproval'),
        actOnChild(1, 'accept', { text: undefined }),
        actOnChild(1, 'reject', { hasNote: true }),
        commands.ask(1),
        commands.answer(1),
        report(1),
        report(1, 'failed'),
        commands.exitExecutor(1),
        review(1, 'changes-requested'),
        commands.sendNextRound(1),
        commands.cancelAsUser(1),
        commands.loseChild(1),
      ],
    },
  ),

  defineScenario('subtask-close', "Delayed messages, against Close and Reopen and a child's creation", {
    maxMessages: 5,
    automaticCommands: [...routineCommands, stopProcess],
    commands: [
      ...messageCommands,
      createChild,
      commands.failCreation,
      commands.cancel(1),
      actOnParent('close'),
      actOnParent('reopen'),
      fireTimer('effectRetryTimeout'),
    ],
  }),

  defineScenario('subtask-lifecycle', 'Close, Reopen, Pause and Archive during a round and an integration', {
    automaticCommands: allAutomatic,
    commands: [
      ...['close', 'reopen', 'pause', 'unpause', 'archive', 'unarchive', 'tell'].map(actOnParent),
      report(1),
      review(1, 'approved'),
      completeGitAction,
      failIntegration,
    ],
  }),

  defineScenario(
    'subtask-rejection',
    'A rejected subtask, its next round, effects that fail or are repeated, and a lost child',
    {
      automaticCommands: [...messageCommands, ...routineCommands, createChild, stopProcess],
      commands: [
        report(1),
        review(1, 'approved'),
        commands.sendNextRound(1),
        commands.cancel(1),
        completeGitAction,
        failIntegration,
        prepareChild,
        commands.failPreparation,
        removeWorktree,
        commands.loseChild(1),
        fireTimer('effectRetryTimeout'),
        commands.finish,
      ],
    },
  ),

  defineScenario('merge-queue', 'Three subtasks on two slots are approved, cancelled and lost in every order', {
    initialCommands: [commands.delegate(3)],
    automaticCommands: [...allAutomatic, report(1), report(2), report(3)],
    commands: [
      ...[1, 2, 3].map((number) => review(number, 'approved')),
      commands.cancel(3),
      commands.loseChild(2),
      completeGitAction,
    ],
  }),

  defineScenario('merge-queue-parent', "An integration against the parent's own round and a Commit", {
    automaticCommands: [...allAutomatic, report(1)],
    commands: [
      review(1, 'approved'),
      commands.cancel(1),
      commands.loseChild(1),
      completeGitAction,
      actOnParent('commit'),
      commands.dispatch,
      commands.reportOwnRound,
      commands.approveOwnRound,
    ],
  }),

  defineScenario('subtask-notices', 'Two outcomes against a busy planner, a waiting call and the reminder', {
    initialCommands: [commands.delegate(2)],
    automaticCommands: [...allAutomatic, completeGitAction],
    commands: [
      report(1),
      report(2),
      review(1, 'approved'),
      review(2, 'approved'),
      ...['idle', 'working'].map(commands.showPlannerScreen),
      commands.waitInCall,
      commands.returnToCall(true),
      commands.returnToCall(false),
      fireTimer('subtaskReminderTimeout'),
    ],
  }),

  defineScenario('subtask-round-limit', 'The rounds of two subtasks against the round limit', {
    roundLimit: 1,
    initialCommands: [commands.delegate(2)],
    automaticCommands: [...allAutomatic, completeGitAction],
    commands: [report(1), review(1, 'approved'), commands.sendNextRound(1), actOnParent('unpause')],
  }),
];
