import { requireKnownEvents } from '../engine/known-events.ts';
import { rejectWhen, ignoreWhen } from '../engine/preconditions.ts';
import type { RoundStatus } from '../vocabulary.ts';
import { capture } from './capture.ts';
import { approval } from './approval.ts';
import { plannerCall, plannerCallSetup } from './planner-call.ts';
import { question } from './question.ts';
import { userInput } from './user-input.ts';
import { reminder } from './reminder.ts';
import { roundSetup } from './actions.ts';

const advanceTo = (status: RoundStatus) => ({ type: 'advance', params: status }) as const;

const namesCurrentRound = [
  ignoreWhen('isRepeatedStatus'),
  rejectWhen('namesAnotherRound', 'ROUND_STALE'),
  rejectWhen('namesStaleRevision', 'REVISION_STALE'),
] as const;

const requireCurrentRound = rejectWhen('namesAnotherRound', 'ROUND_STALE');
const requireOwnRound = rejectWhen('isAnotherExecutorsRound', 'ROUND_NOT_YOURS');
const requireApproved = rejectWhen('awaitsApproval', 'INSTRUCTION_UNAPPROVED');
const requireUnapproved = [requireCurrentRound, rejectWhen('awaitsNoApproval', 'NOTHING_TO_APPROVE')] as const;

const openRound = [
  { guard: 'requiresApproval', target: '#round.status.open.withExecutor.awaitingApproval', actions: 'openRound' },
  { target: '#round.status.open', actions: 'openRound' },
] as const;

const preconditions = roundSetup.createStateConfig({
  description: 'The preconditions that apply in every status.',
  on: {
    dispatch: rejectWhen('roundIsOpen', 'ROUND_OPEN'),
    report: [requireOwnRound, ...namesCurrentRound, requireApproved],
    ask: [
      requireOwnRound,
      ignoreWhen('repeatsQuestion'),
      requireCurrentRound,
      requireApproved,
      rejectWhen('isRoundNotInProgress', 'ROUND_TRANSITION'),
      rejectWhen('hasOpenQuestion', 'QUESTION_OPEN'),
    ],
    answer: [requireCurrentRound, rejectWhen('namesNoQuestion', 'NO_QUESTION'), ignoreWhen('isRedundantAnswer')],
    accept: requireUnapproved,
    reject: requireUnapproved,
    review: namesCurrentRound,
    cancel: namesCurrentRound,
    finish: [
      rejectWhen('finishNamesAnotherRound', 'ROUND_STALE'),
      rejectWhen('finishLeavesRoundOpen', 'ROUND_OPEN'),
      rejectWhen('finishNamesRejectedRound', 'ROUND_TRANSITION'),
    ],
    tell: [rejectWhen('plannerHasNothingToActOn', 'NOTHING_TO_TELL'), ignoreWhen('isNoticePending')],
    nudge: [
      rejectWhen('executorHasNoRound', 'NOTHING_TO_TELL'),
      rejectWhen('hasOpenQuestion', 'QUESTION_OPEN'),
      ignoreWhen('isNoticePending'),
    ],
  },
});

const status = roundSetup.createStateConfig({
  description: "The current round's status.",
  initial: 'none',
  on: {
    report: rejectWhen('isInvalidTransition', 'ROUND_TRANSITION'),
    review: rejectWhen('isInvalidTransition', 'ROUND_TRANSITION'),
    cancel: rejectWhen('isInvalidTransition', 'ROUND_TRANSITION'),
  },
  states: {
    none: {
      description: 'There is no round.',
      on: { dispatch: openRound },
    },
    open: {
      description: 'The round has no outcome yet.',
      initial: 'withExecutor',
      states: {
        withExecutor: {
          description: 'Only the Session that it was sent to can report. If that ends, the round is interrupted.',
          entry: advanceTo('SENT'),
          initial: 'sent',
          states: {
            awaitingApproval: {
              description: 'The instruction is stored, and has no delivery until the user accepts it.',
              entry: 'recordApprovalRequest',
              on: {
                accept: { target: 'sent', actions: 'acceptInstruction' },
                reject: '#round.status.ended.cancelled',
              },
            },
            sent: {
              description: 'The instruction is stored, and is on its way or has arrived.',
              entry: 'queueInstruction',
              on: { report: { guard: 'reportsWorking', target: 'working', actions: 'acknowledgeInstruction' } },
            },
            working: { description: 'The executor has said that it is at work.', entry: advanceTo('WORKING') },
          },
          on: {
            report: [
              { guard: 'reportsDone', target: 'done', actions: 'acknowledgeInstruction' },
              { guard: 'reportsFailure', target: '#round.status.ended.failed', actions: 'acknowledgeInstruction' },
            ],
            stabilize: { guard: 'executorIsGone', actions: ['interrupt', 'recordInterruption'] },
            // The preconditions accept a dispatch in this state only if the round is interrupted.
            dispatch: { target: '#round.status.ended.cancelled', actions: 'resendEvent' },
            'instruction.withdrawn': '#round.status.ended.cancelled',
          },
        },
        done: {
          description: "The executor says that it is done. That is only the executor's word.",
          entry: advanceTo('DONE'),
          on: {
            review: [
              { guard: 'beginsReview', target: 'reviewing' },
              { target: 'reviewing', actions: 'resendEvent' },
            ],
          },
        },
        reviewing: {
          description: 'The work is being reviewed.',
          entry: advanceTo('REVIEWING'),
          on: {
            review: [
              { guard: 'approves', target: '#round.status.ended.approved' },
              { guard: 'requestsChanges', target: '#round.status.ended.changesRequested' },
            ],
          },
        },
      },
      on: {
        cancel: 'ended.cancelled',
        restart: { target: 'ended.cancelled', actions: 'resendEvent' },
        // The preconditions accept it in this state only if it names the round, and the round is reported as done.
        finish: { actions: 'approveForFinish' },
      },
    },
    ended: {
      description: 'The round has its outcome, and the planner can dispatch the next.',
      initial: 'approved',
      states: {
        approved: { description: 'The work was approved.', entry: advanceTo('APPROVED') },
        changesRequested: { description: 'The work was sent back.', entry: advanceTo('CHANGES_REQUESTED') },
        failed: { description: 'The executor could not do it.', entry: advanceTo('FAILED') },
        cancelled: { description: 'The round was ended without a verdict.', entry: advanceTo('CANCELLED') },
      },
      on: {
        dispatch: openRound,
        restart: { target: 'none', actions: 'clearRound' },
      },
    },
  },
});

const abortCheck = ['stopCheck', 'setCheckOutcome', 'recordCheckOutcome'] as const;

const artifacts = roundSetup.createStateConfig({
  description: 'What the planner is given to judge the round by. It is woken once this is complete.',
  initial: 'complete',
  states: {
    inProgress: {
      description: 'The executor has the round.',
      on: {
        stabilize: [
          { guard: 'hasRoundLeftExecutor', target: 'capturing' },
          { guard: 'roundIsGone', target: 'complete' },
        ],
      },
    },
    capturing: {
      description: "The working tree is being captured, as the end of the round's diff.",
      entry: ['setSubscriber', 'captureEnd'],
      on: {
        'round.captured': [
          { guard: 'shouldRunCheck', target: 'checking', actions: 'setCheckTimeout' },
          { guard: 'isForCurrentRound', target: 'complete', actions: 'notifyPlanner' },
        ],
        dispatch: 'inProgress',
        restart: 'complete',
      },
      after: { captureTimeout: 'abortingCapture' },
    },
    abortingCapture: {
      description: "The capture of the round's end timed out and is being aborted. The check is not run.",
      entry: 'abortCapture',
      on: {
        'round.captured': [
          { guard: 'shouldRunCheck', target: 'complete', actions: ['setCheckOutcome', 'notifyPlanner'] },
          { guard: 'isForCurrentRound', target: 'complete', actions: 'notifyPlanner' },
        ],
        dispatch: 'inProgress',
        restart: 'complete',
      },
      after: { captureTimeout: { target: 'complete', actions: 'notifyPlanner' } },
    },
    checking: {
      description: "The Project's check runs.",
      entry: 'runCheck',
      on: {
        'round.checked': {
          guard: 'isForCurrentRound',
          target: 'complete',
          actions: ['setCheckOutcome', 'recordCheckOutcome', 'notifyPlanner'],
        },
        stabilize: { guard: 'taskHasClosed', target: 'complete', actions: abortCheck },
        dispatch: { target: 'inProgress', actions: abortCheck },
        restart: { target: 'complete', actions: abortCheck },
      },
      after: { checkTimeout: { target: 'complete', actions: [...abortCheck, 'notifyPlanner'] } },
    },
    complete: {
      description: 'There is nothing left to gather.',
      on: {
        dispatch: 'inProgress',
        tell: { actions: ['setSubscriber', 'notifyPlanner'] },
      },
    },
  },
});

const idleWatchdog = roundSetup.createStateConfig({
  description: 'Silence is never taken for an answer: an agent that stops short is flagged.',
  initial: 'inactive',
  on: {
    nudge: { actions: 'nudgeExecutor' },
    cancel: { guard: 'isExecutorOnRound', target: '.runningAfterCancel' },
    'instruction.withdrawn': { guard: 'isExecutorOnRound', target: '.runningAfterCancel' },
  },
  states: {
    inactive: {
      description: 'Nobody is overdue.',
      on: {
        stabilize: [
          { guard: 'isExecutorIdleWithoutReport', target: 'executorIdle' },
          { guard: 'isPlannerIdleWithoutVerdict', target: 'plannerIdle' },
        ],
      },
    },
    executorIdle: {
      description: 'The executor is idle, and has not reported.',
      initial: 'debouncing',
      states: {
        debouncing: { description: 'It may only be between two steps.', after: { idleTimeout: 'flagged' } },
        flagged: { description: 'It gets its reminder. After that, the user is asked to nudge it.' },
      },
      on: { stabilize: { guard: 'isExecutorActive', target: 'inactive' } },
    },
    plannerIdle: {
      description: 'The planner is idle, and the round has no verdict.',
      initial: 'debouncing',
      states: {
        debouncing: { description: 'It may only be between two steps.', after: { idleTimeout: 'flagged' } },
        flagged: { description: 'It gets its reminder. After that, the user is asked to tell it.' },
      },
      on: { stabilize: { guard: 'isPlannerActive', target: 'inactive' } },
    },
    runningAfterCancel: {
      description: 'The round was cancelled, and the executor has not stopped since.',
      on: { stabilize: { guard: 'hasExecutorStopped', target: 'inactive' } },
    },
  },
});

/** The Task's current round, and the Cooperation Revision. */
export const roundMachine = plannerCallSetup.createMachine(
  requireKnownEvents(plannerCallSetup, {
    id: 'round',
    description: "One instruction, the executor's reports on it, and the planner's verdict.",
    type: 'parallel',
    context: {
      revision: 0,
      count: 0,
      current: null,
      previous: null,
      interrupted: false,
      subscriberSessionId: null,
      checkSeconds: null,
      check: null,
      earlierCheck: null,
      captured: null,
      approveRounds: false,
      instruction: null,
      isInstructionEdited: false,
      question: null,
      questionCount: 0,
      userInputs: [],
      waitingCallId: null,
    },
    // `artifacts` precedes `status`, so that a check is stopped under its own round's id before the next round opens. It
    // also precedes `capture`, so that a round's end is captured before its captures are released.
    states: {
      preconditions,
      artifacts,
      status,
      question,
      approval,
      userInput,
      idleWatchdog,
      reminder,
      capture,
      plannerCall,
    },
  }),
);
