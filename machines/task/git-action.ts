/** The Git actions that the user or the planner requests, such as Commit and Merge, and the integration of a subtask. */
import { assertEvent, assign, emit, enqueueActions } from 'xstate';
import { rejectWhen } from '../engine/preconditions.ts';
import { getInitiator, gitActionTypes } from '../events.ts';
import { emitTimelineEvent, requestDelivery, requestEffect, sendToActor } from '../outputs.ts';
import { parseSubtaskRound } from '../subtask/names.ts';
import { undoSetup } from './undo.ts';
import type { TaskContext } from './setup.ts';

function requireGitAction({ gitAction }: TaskContext) {
  if (!gitAction) throw new Error('context.gitAction is null in the state gitAction.running.');
  return gitAction;
}

export const gitActionSetup = undoSetup.extend({
  guards: {
    isGitActionRunning: ({ context }) => context.gitAction !== null,
    isResultOfGitAction: ({ context, event }) => 'request' in event && event.request === context.gitAction?.request,
  },
  actions: {
    setGitAction: assign(({ event }) => {
      assertEvent(event, [...gitActionTypes, 'integrate']);
      const round = 'round' in event && typeof event.round === 'string' ? { round: event.round } : {};
      return { gitAction: { action: event.type, request: event.text, by: getInitiator(event), ...round } };
    }),
    recordTreeEdit: assign(({ context, event }) => {
      if (event.type !== 'git.succeeded') return {};
      const currentRound = event.derived.round?.id ?? '';
      if (event.isChecked) return { treeEdits: { round: currentRound, sources: [], isChecked: true } };
      const { round } = requireGitAction(context);
      if (round === undefined && !event.isUpdated) return {};
      const earlierEdits = context.treeEdits?.round === currentRound ? context.treeEdits : undefined;
      const sources = new Set(earlierEdits?.sources);
      // The Undo and the Redo of one round cancel out.
      if (round === undefined || !sources.delete(round)) sources.add(round ?? 'update');
      return { treeEdits: { ...earlierEdits, round: currentRound, sources: [...sources] } };
    }),
    clearGitAction: assign({ gitAction: null }),
    runGitAction: emit(({ context }) => {
      const { action, request } = requireGitAction(context);
      return requestEffect({ type: 'runGitAction', action, request });
    }),
    queuePlannerMessage: enqueueActions(({ event, enqueue }) => {
      if (event.type === 'git.succeeded' && event.isForPlanner)
        enqueue.emit(requestDelivery({ slot: 'planner', kind: 'message', text: event.text }));
    }),
    reportIntegration: enqueueActions(({ context, event, enqueue }) => {
      const { action, round } = requireGitAction(context);
      if (action !== 'integrate') return;
      const failure = event.type === 'git.failed' ? { code: event.code, text: event.text } : null;
      enqueue.emit(sendToActor(`subtask:${parseSubtaskRound(round)?.subtask}`, { type: 'integration.ended', failure }));
    }),
    recordGitAction: emit(({ context, event }) => {
      assertEvent(event, ['git.succeeded', 'git.failed']);
      const { action, by, round } = requireGitAction(context);
      const entry = { action, by, round, text: event.text };
      return emitTimelineEvent(
        event.type === 'git.failed'
          ? { type: 'gitActionFailed', ...entry, refusal: event.code }
          : { type: 'gitAction', ...entry },
      );
    }),
  },
});

const mapGitActions = <const Transition>(transition: Transition) =>
  Object.fromEntries(gitActionTypes.map((type) => [type, transition])) as Record<
    (typeof gitActionTypes)[number],
    Transition
  >;

const rejectWhileRunning = rejectWhen('isGitActionRunning', 'GIT_ACTION_RUNNING');
const startGitAction = { target: 'running', actions: 'setGitAction' } as const;
const endGitAction = {
  guard: 'isResultOfGitAction',
  target: 'idle',
  actions: ['recordGitAction', 'recordTreeEdit', 'queuePlannerMessage', 'reportIntegration', 'clearGitAction'],
} as const;

export const gitAction = gitActionSetup.createStateConfig({
  description: 'Whether a Git action, such as Commit or Merge, is running. A Task runs one at a time.',
  initial: 'idle',
  states: {
    idle: {
      description: 'No Git action is running.',
      on: { ...mapGitActions(startGitAction), integrate: startGitAction },
    },
    running: {
      description: 'Git runs the action, and instructions wait. After a crash it is completed, and never done twice.',
      entry: 'runGitAction',
      on: {
        ...mapGitActions(rejectWhileRunning),
        removeWorktree: rejectWhileRunning,
        delete: rejectWhileRunning,
        sendNow: rejectWhen('namesQueuedInstruction', 'GIT_ACTION_RUNNING'),
        'git.succeeded': endGitAction,
        'git.failed': endGitAction,
      },
      // Only the result releases the instructions, so an effect that never responds is requested again.
      after: { gitActionRetryTimeout: { target: 'running', reenter: true } },
    },
  },
});
