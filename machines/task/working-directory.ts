/** The states of a Task's worktree: its creation, its setup and its removal. */
import { ignoreWhen, rejectWhen } from '../engine/preconditions.ts';
import { taskSetup } from './actions.ts';

/** A state of the `lifecycle` region. */
export const provisional = taskSetup.createStateConfig({
  description: 'Stored, so that a crash leaks no worktree, but not shown to any client until its worktree exists.',
  initial: 'creatingWorktree',
  states: {
    creatingWorktree: {
      description: 'Git creates the branch and checks it out. A crash counts as a failure.',
      entry: 'createWorktree',
      on: {
        'worktree.created': { target: '#task.lifecycle.open', actions: ['startMissingSlots', 'queueRequest'] },
        'worktree.failed': 'rollingBack',
      },
    },
    rollingBack: {
      description: 'Whatever exists of the worktree and its branch is being deleted.',
      entry: 'discardWorktree',
      on: { 'worktree.removed': '#task.lifecycle.deleted', 'worktree.failed': 'awaitingRetry' },
    },
    awaitingRetry: { description: 'The rollback failed.', after: { rollbackRetryTimeout: 'rollingBack' } },
  },
});

const rejectDuringRemoval = rejectWhen('isWorktreeUnavailable', 'WORKTREE_REMOVED');

export const workingDirectory = taskSetup.createStateConfig({
  description: 'Whether the Task has a directory to run in, and whether it is set up.',
  initial: 'present',
  states: {
    present: {
      description: "It has its Project's directory, or a worktree that needs no setup.",
      on: {
        create: { guard: 'needsSetup', target: 'settingUp' },
        'worktree.created': { guard: 'needsSetup', target: 'settingUp' },
        removeWorktree: 'removing.setupEnded',
        // Storage format 1 logged a removal only when it had ended.
        'worktree.removed': 'removed',
      },
    },
    settingUp: {
      description: "The Project's setup command runs, and instructions wait. After a crash it runs again.",
      entry: 'runSetup',
      on: {
        'worktree.setupEnded': 'present',
        sendNow: rejectWhen('namesQueuedInstruction', 'SETUP_RUNNING'),
        stabilize: { guard: 'isClosed', target: 'setupInterrupted', actions: 'stopSetup' },
      },
      // Only the end of the command releases the instructions, so an effect that never responds is requested again.
      after: { setupRetryTimeout: { target: 'settingUp', reenter: true } },
    },
    setupInterrupted: {
      description: 'The Task closed before the setup ended. It runs again when the Task opens.',
      on: {
        'worktree.setupEnded': 'present',
        stabilize: { guard: 'isOpen', target: 'settingUp' },
        removeWorktree: 'removing.setupPending',
      },
    },
    removing: {
      description: 'The worktree is being removed, unless it has changed since the user saw what would be lost.',
      entry: 'removeWorktree',
      initial: 'setupEnded',
      states: {
        setupEnded: {
          description: 'If the removal fails, the worktree needs no setup.',
          on: { 'worktree.failed': '#task.workingDirectory.present' },
        },
        setupPending: {
          description: 'If the removal fails, the worktree still needs its setup.',
          on: { 'worktree.failed': '#task.workingDirectory.setupInterrupted' },
        },
      },
      on: {
        removeWorktree: ignoreWhen('isWorktreeUnavailable'),
        commit: rejectDuringRemoval,
        merge: rejectDuringRemoval,
        pullRequest: rejectDuringRemoval,
        'worktree.removed': 'removed',
      },
    },
    removed: { description: 'The user removed its worktree. It can be read, and never opened again.' },
  },
});
