import { requireKnownEvents } from '../engine/known-events.ts';
import type { TimelineType } from '../vocabulary.ts';
import { preconditions } from './preconditions.ts';
import { taskSetup } from './actions.ts';
import { gitAction } from './git-action.ts';
import { fallback } from './fallback.ts';
import { delegation, subtaskNotice } from './delegation.ts';
import { parentDirectives, parentLinkSetup, parentUpdates } from './parent-link.ts';
import { plannerRole } from './planner-role.ts';
import { progress, terminalPrompt } from './progress.ts';
import { shells } from './shells.ts';
import { executorTurn, plannerTurn } from './turn.ts';
import { undoHistory } from './undo.ts';
import { provisional, workingDirectory } from './working-directory.ts';

const recordTimelineEvent = (type: TimelineType) => ({ type: 'recordTimelineEvent', params: type }) as const;

/** The transitions that restart terminals, from an open, closing or closed Task. */
const recoveries = {
  reopen: {
    target: '#task.lifecycle.open',
    actions: ['beginReopen', 'startMissingSlots', recordTimelineEvent('reopened')],
  },
  return: {
    target: '#task.lifecycle.open',
    actions: [
      'beginReopen',
      'replacePlanner',
      'startMissingSlots',
      { type: 'recordBothConversations', params: 'returned' },
    ],
  },
  restart: {
    target: '#task.lifecycle.open',
    actions: ['endReopen', 'replaceBothSlots', 'startMissingSlots', 'queueRequest', recordTimelineEvent('restarted')],
  },
} as const;

const recordHandOver = { type: 'recordBothConversations', params: 'handedOver' } as const;

const lifecycle = taskSetup.createStateConfig({
  description: "The Task's state.",
  initial: 'new',
  on: { rename: { actions: recordTimelineEvent('renamed') } },
  states: {
    new: {
      description: 'Not created yet. A rejected creation stores nothing.',
      on: {
        create: [
          {
            guard: 'hasWorkingDirectory',
            target: 'open',
            actions: ['setRequest', 'startMissingSlots', 'queueRequest', recordTimelineEvent('created')],
          },
          { target: 'provisional', actions: ['setRequest', recordTimelineEvent('created')] },
        ],
      },
    },
    provisional,
    open: {
      description: 'Its terminals should run. The substate is the first whose guard holds.',
      initial: 'starting',
      states: {
        starting: { description: 'A launch is pending, or a slot is still starting.' },
        awaitingInput: { description: "A slot's startup waits for the user." },
        ready: { description: 'Both slots are live, and have finished their startup.', entry: 'endReopen' },
        partial: {
          description: 'One half does not work.',
          initial: 'executorDown',
          states: {
            executorDown: { description: 'The executor is neither live nor launching.' },
            terminalDown: { description: 'One of the two Custom Terminals has ended.' },
            roleUncertain: { description: 'A role may or may not have arrived.' },
            overdue: { description: 'A slot passed its startup deadline unrecognised.' },
          },
        },
        failed: {
          description: 'No work can go on.',
          initial: 'plannerDown',
          states: {
            conflict: { description: 'The planner switched to another Conversation.' },
            plannerDown: { description: 'The planner is neither live nor launching.' },
            terminalsDown: { description: 'Both Custom Terminals have ended.' },
          },
        },
      },
      on: {
        stabilize: [
          { guard: 'conflictIsLatched', target: '.failed.conflict' },
          { guard: 'plannerIsDown', target: '.failed.plannerDown' },
          { guard: 'executorIsDown', target: '.partial.executorDown' },
          { guard: 'bothTerminalsAreDown', target: '.failed.terminalsDown' },
          { guard: 'oneTerminalIsDown', target: '.partial.terminalDown' },
          { guard: 'roleIsUncertain', target: '.partial.roleUncertain' },
          { guard: 'slotAwaitsInput', target: '.awaitingInput' },
          { guard: 'slotIsOverdue', target: '.partial.overdue' },
          { guard: 'slotIsStarting', target: '.starting' },
          { target: '.ready' },
        ],
        ...recoveries,
        // The server refreshes the screens. The chart only permits and logs the action.
        continue: {},
        restartEnded: { actions: ['startMissingSlots', recordTimelineEvent('terminalRestarted')] },
        replaceExecutor: { actions: 'replaceExecutor' },
        say: [
          { guard: 'awaitsPromptAfterInterrupt', actions: { type: 'queueMessage', params: 'now' } },
          { actions: { type: 'queueMessage', params: 'automatic' } },
        ],
        prompt: { actions: { type: 'queueMessage', params: 'userConfirmed' } },
        // The round already has this verdict, so only the user's note is new.
        repeated: { guard: 'repeatHasNote', actions: 'queueRepeatedNote' },
        close: { target: 'inactive', actions: recordTimelineEvent('closed') },
        handOver: { target: 'inactive', actions: recordHandOver },
        archive: { target: 'archiving', actions: recordTimelineEvent('archived') },
      },
    },
    inactive: {
      description: 'The user closed it. All its records are kept.',
      entry: 'stopSlots',
      initial: 'closing',
      states: {
        closing: {
          description: 'Waiting for its processes to end.',
          on: { stabilize: { guard: 'processesAreGone', target: 'closed' } },
        },
        closed: { description: 'None of its processes runs.' },
      },
      on: {
        ...recoveries,
        handOver: { actions: recordHandOver },
        archive: { target: 'archiving', actions: recordTimelineEvent('archived') },
      },
    },
    archiving: {
      description: 'The user archived it, and it waits for its processes to end.',
      entry: 'stopSlots',
      on: {
        stabilize: { guard: 'processesAreGone', target: 'archived' },
        unarchive: { target: 'inactive', actions: recordTimelineEvent('unarchived') },
      },
    },
    archived: {
      description: 'Closed and hidden. It keeps its records and its hold on its UUID.',
      on: {
        unarchive: { target: 'inactive.closed', actions: recordTimelineEvent('unarchived') },
        delete: 'deleted',
      },
    },
    deleted: { description: "Tandem's records of it are removed. Source files and the planner's records stay." },
  },
});

const pauseAtRoundLimit = { target: 'paused.byRoundLimit', actions: recordTimelineEvent('paused') } as const;
const countRound = [
  { guard: 'passesRoundLimit', ...pauseAtRoundLimit },
  { actions: 'incrementUnattendedRoundCount' },
] as const;

const deliveryQueue = taskSetup.createStateConfig({
  description: 'Whether deliveries go through.',
  initial: 'running',
  on: {
    deliver: { actions: 'createDelivery' },
    'delivery.consumed': { guard: 'consumesRequest', actions: 'clearRequest' },
    '*': { guard: 'isUserActivity', actions: 'resetUnattendedRoundCount' },
  },
  states: {
    running: {
      description: 'Deliveries are typed as soon as their terminal can take them.',
      on: {
        pause: { target: 'paused.byUser', actions: recordTimelineEvent('paused') },
        dispatch: countRound,
        answer: [
          { guard: 'passesRoundLimit', ...pauseAtRoundLimit },
          { guard: 'isPlannerCall', actions: 'incrementUnattendedRoundCount' },
        ],
        'subtask.instructed': countRound,
        stabilize: { guard: 'isSubtaskStartAtRoundLimit', ...pauseAtRoundLimit },
      },
    },
    paused: {
      description: 'Deliveries wait, unless the user sends one now.',
      initial: 'byUser',
      states: {
        byUser: { description: 'The user paused them.' },
        byRoundLimit: { description: 'The agents ran too many rounds in a row without the user.' },
      },
      on: { unpause: { target: 'running', actions: ['resetUnattendedRoundCount', recordTimelineEvent('unpaused')] } },
    },
  },
});

const readyNotification = taskSetup.createStateConfig({
  description: 'Whether the planner is to be notified when the Task is ready.',
  initial: 'none',
  on: {
    rejected: [
      { guard: 'wasDispatchRejectedAsEarly', target: '.pending', actions: 'setRejectedPlanner' },
      { guard: 'reportWasQueued', actions: 'recordRejectedReport' },
    ],
  },
  states: {
    none: { description: 'No planner waits for the Task to be ready.' },
    pending: {
      description: 'A dispatch was rejected, and the planner is told when the Task is ready and no note is unread.',
      on: {
        stabilize: [
          { guard: 'hasRejectedPlannerEnded', target: 'none', actions: 'clearRejectedPlanner' },
          { guard: 'isReadyNoticeQueued', target: 'none', actions: 'clearRejectedPlanner' },
          { guard: 'isReady', target: 'none', actions: ['clearRejectedPlanner', 'queueReadyNotice'] },
        ],
        'delivery.submitted': { guard: 'lastNoteNotifiesPlanner', target: 'none', actions: 'clearRejectedPlanner' },
      },
    },
  },
});

/** A durable piece of work in a Project, with two slots. Every action on it passes through this chart first. */
export const taskMachine = parentLinkSetup.createMachine(
  requireKnownEvents(parentLinkSetup, {
    id: 'task',
    description: 'A durable piece of work in a Project, with two slots.',
    type: 'parallel',
    context: ({ input }) => ({
      ...input,
      parent: input.parent ?? null,
      request: null,
      reopening: false,
      unattendedRoundCount: 0,
      rejectedPlannerSessionId: null,
      deliveryCount: 0,
      turns: { planner: { lastMessage: null, error: null }, executor: { lastMessage: null, error: null } },
      limitedAgents: [],
      fallbackRound: null,
      result: null,
      gitAction: null,
      undoneRounds: [],
      undoNotes: [],
      shells: [],
      shellCounts: { shell: 0, run: 0 },
      parallelLimit: 0,
      roundLimit: 0,
      remindedOutcomeIds: [],
      parentLink: {
        directive: null,
        receivedSequence: 0,
        roundNumber: 0,
        instruction: null,
        summary: null,
        sentSequence: 0,
        notes: [],
        hasUserActed: false,
      },
    }),
    states: {
      preconditions,
      lifecycle,
      deliveryQueue,
      readyNotification,
      workingDirectory,
      gitAction,
      undoHistory,
      plannerRole,
      plannerTurn,
      executorTurn,
      fallback,
      progress,
      terminalPrompt,
      shells,
      delegation,
      subtaskNotice,
      parentDirectives,
      parentUpdates,
    },
  }),
);
