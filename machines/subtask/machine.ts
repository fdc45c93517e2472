import { requireKnownEvents } from '../engine/known-events.ts';
import { ignoreWhen, rejectWhen } from '../engine/preconditions.ts';
import { subtaskSetup } from './actions.ts';
import type { OutcomeKind } from './setup.ts';

const setOutcome = (kind: OutcomeKind) => ({ type: 'setOutcome', params: kind }) as const;
const recordCancellation = (by: 'user' | 'tandem') => ({ type: 'recordCancellation', params: by }) as const;

const requireCurrentRound = rejectWhen('namesAnotherRound', 'ROUND_STALE');
const rejectTransition = rejectWhen('isInvalidTransition', 'ROUND_TRANSITION');

const cancel = { target: '#subtask.status.cancelled', actions: 'cancelSubtask' } as const;
const cancelIfLost = {
  guard: 'isChildLost',
  target: '#subtask.status.cancelled',
  actions: ['setLostFailure', setOutcome('notStarted'), recordCancellation('tandem')],
} as const;
const reject = { target: '#subtask.status.rejected', actions: ['setFailure', setOutcome('rejected')] } as const;
const openNextRound = ['incrementRoundNumber', 'queueInstruction', 'clearOutcome'] as const;

const preconditions = subtaskSetup.createStateConfig({
  description: 'The preconditions that apply in every status.',
  on: {
    reviewSubtask: [
      ignoreWhen('isRepeatedReview'),
      requireCurrentRound,
      rejectWhen('namesStaleRevision', 'REVISION_STALE'),
    ],
    answerSubtask: [requireCurrentRound, rejectWhen('namesNoQuestion', 'NO_QUESTION'), ignoreWhen('isRedundantAnswer')],
    cancelSubtask: [requireCurrentRound, ignoreWhen('isCancelled')],
    'subtask.updated': ignoreWhen('isRepeatedSummary'),
  },
});

const status = subtaskSetup.createStateConfig({
  description: "The subtask's status.",
  initial: 'queued',
  on: { reviewSubtask: rejectTransition, cancelSubtask: rejectTransition, answerSubtask: rejectTransition },
  states: {
    queued: {
      description: 'It starts in its turn, when fewer than `parallelLimit` subtasks are running.',
      on: { stabilize: { guard: 'canStart', target: 'starting', actions: 'countRound' }, cancelSubtask: cancel },
    },
    starting: {
      description: "Its worktree is being created from the parent's present tree.",
      on: {
        'subtask.created': { target: 'withChild', actions: 'queueInstruction' },
        'subtask.failed': {
          target: 'cancelled',
          actions: ['setFailure', setOutcome('notStarted'), recordCancellation('tandem')],
        },
        cancelSubtask: cancel,
      },
    },
    withChild: {
      description: "The child's round is with its executor, or awaits the planner.",
      on: {
        stabilize: [
          cancelIfLost,
          { guard: 'isRoundApproved', target: 'approved', actions: ['clearOutcome', 'joinMergeQueue'] },
          {
            guard: 'isFirstRoundCancelled',
            target: 'cancelled',
            actions: [setOutcome('cancelled'), recordCancellation('user')],
          },
          { guard: 'hasChildOutcomeChanged', actions: 'setChildOutcome' },
        ],
        reviewSubtask: [
          rejectWhen('isInvalidVerdict', 'ROUND_TRANSITION'),
          { guard: 'hasNext', actions: ['queueVerdict', 'setVerdict', ...openNextRound, 'countRound'] },
          { actions: ['queueVerdict', 'setVerdict'] },
        ],
        answerSubtask: { actions: ['queueAnswer', 'countRound'] },
        cancelSubtask: cancel,
      },
    },
    approved: {
      description: "It waits in the merge queue: for earlier ones, the parent's own round and other Git actions.",
      on: { stabilize: [cancelIfLost, { guard: 'canIntegrate', target: 'integrating' }], cancelSubtask: cancel },
    },
    integrating: {
      description: "It is merged with the parent's tree elsewhere, and enters that tree only if the check passes.",
      entry: 'requestIntegration',
      initial: 'running',
      states: {
        running: {
          description: "The parent's Git action runs.",
          on: { stabilize: { guard: 'isParentClosed', target: 'stopping', actions: 'stopIntegration' } },
        },
        stopping: { description: 'The parent was closed, so the check is being stopped.' },
      },
      on: {
        'integration.ended': [
          { guard: 'integrationSucceeded', target: 'integrated', actions: setOutcome('integrated') },
          { guard: 'integrationWasStopped', target: 'approved' },
          reject,
        ],
      },
    },
    rejected: {
      description: 'A conflict or a failed check kept it out, and the parent is unchanged.',
      on: {
        stabilize: cancelIfLost,
        reviewSubtask: [
          { guard: 'hasNext', target: 'preparing', actions: ['setVerdict', 'clearOutcome', 'countRound'] },
          { guard: 'approves', target: 'approved', actions: ['setVerdict', 'clearOutcome', 'joinMergeQueue'] },
        ],
        cancelSubtask: cancel,
      },
    },
    preparing: {
      description: "The child's worktree gets the merged tree, for its next round.",
      entry: 'prepareChild',
      on: {
        'subtask.prepared': { target: 'withChild', actions: ['setPreparedInstruction', ...openNextRound] },
        'subtask.failed': reject,
        cancelSubtask: cancel,
      },
      after: { effectRetryTimeout: { target: 'preparing', reenter: true } },
    },
    integrated: {
      description: "Its changes are in the parent's working tree.",
      initial: 'closing',
      states: {
        closing: {
          description: "Waiting for the child's processes to end.",
          on: { stabilize: { guard: 'isChildClosed', target: 'removing' } },
        },
        removing: {
          description: 'Its worktree and its branch are being removed.',
          entry: 'removeChildWorktree',
          on: { 'subtask.removed': 'removed' },
          after: { effectRetryTimeout: { target: 'removing', reenter: true } },
        },
        removed: { description: 'Its rounds and their diffs stay readable.' },
      },
    },
    cancelled: { description: 'It will not be integrated. Its worktree stays until the user removes it.' },
  },
});

const child = subtaskSetup.createStateConfig({
  description: 'The child Task, and the messages to it.',
  initial: 'absent',
  states: {
    absent: {
      description: 'There is no child Task.',
      on: { stabilize: { guard: 'canStart', target: 'creating' } },
    },
    creating: {
      description: 'The server creates it, at most once. A cancellation takes effect afterwards.',
      entry: 'createChild',
      on: { 'subtask.created': 'present', 'subtask.failed': 'absent' },
      after: { effectRetryTimeout: { target: 'creating', reenter: true } },
    },
    present: {
      description: "It follows the parent's lifecycle, and reports each change of its own.",
      on: {
        stabilize: [
          { guard: 'hasDirectiveChanged', actions: 'sendDirective' },
          { guard: 'hasPendingMessages', actions: 'sendPendingMessages' },
        ],
        'subtask.updated': { actions: 'applySummary' },
        'subtask.lost': 'lost',
      },
    },
    lost: { description: 'Its record is missing or unreadable, so the parent no longer waits for it.' },
  },
});

const outcome = subtaskSetup.createStateConfig({
  description: 'Records that a notice has brought its outcome to the planner.',
  on: { stabilize: { guard: 'isOutcomeDelivered', actions: 'markOutcomeRead' } },
});

/** A parent's actor for one subtask. The work itself is done by a child Task. */
export const subtaskMachine = subtaskSetup.createMachine(
  requireKnownEvents(subtaskSetup, {
    id: 'subtask',
    description: 'One part of the work, from its delegation to a child Task until its integration.',
    type: 'parallel',
    context: ({ input }) => ({
      ...input,
      roundNumber: 1,
      lastVerdict: null,
      outcome: null,
      failure: null,
      queueIndex: 0,
      attemptCount: 0,
      child: null,
      receivedAt: 0,
      receivedSequence: 0,
      directive: null,
      sentSequence: 0,
      pendingMessages: [],
    }),
    // `outcome` precedes `status`, so that a new outcome is not marked as read in place of the one that it replaces.
    states: { preconditions, outcome, status, child },
  }),
);
