/** Whether the agents are working on the user's request, have stopped, or have finished it. */
import { assertEvent, assign, emit } from 'xstate';
import { emitTimelineEvent } from '../outputs.ts';
import { IDLE_TIMEOUT_MS } from '../round/setup.ts';
import { classifyActivity, hasPendingMessage, hasWork, isAnswerOwed, isTurnRunning } from '../selectors/activity.ts';
import { hasMatchingSlot, isOpen } from '../selectors/derived-state.ts';
import { listOpenSubtasks } from '../selectors/subtasks.ts';
import { fallbackSetup } from './fallback.ts';
import type { Arguments } from './setup.ts';

/** Longer than the round's idle timeout, whose reminder comes first. */
const STALL_TIMEOUT_MS = 20_000;

const getActivity = ({ event }: Arguments) => (isOpen(event.derived) ? classifyActivity(event.derived) : null);

const isPromptTaken = ({ event: { type, derived } }: Arguments) =>
  derived.hasTerminalPrompt && (type === 'session.turnStarted' || hasMatchingSlot(derived, isTurnRunning));

const hasRequest = (task: Arguments) =>
  isOpen(task.event.derived) &&
  (hasPendingMessage(task.event.derived) ||
    isAnswerOwed(task.event.derived) ||
    listOpenSubtasks(task.event.derived).length > 0 ||
    isPromptTaken(task));

export const progressSetup = fallbackSetup.extend({
  guards: {
    hasRequest,
    hasWork: (task) => isOpen(task.event.derived) && (hasWork(task.event.derived) || isPromptTaken(task)),
    isPromptTaken,
    isQuiet: (task) => getActivity(task) === 'quiet',
    isNotQuiet: (task) => getActivity(task) !== 'quiet',
    isUnreadable: (task) => getActivity(task) === 'unreadable',
    isReadable: (task) => getActivity(task) !== 'unreadable',
    areArtifactsComplete: ({ event }) => event.derived.round?.isCollectingArtifacts !== true,
    submitsPrompt: ({ context, event }) =>
      context.mode === 'default' &&
      event.type === 'session.input' &&
      event.key === 'submit' &&
      hasMatchingSlot(
        event.derived,
        ({ session, state, screen }) => session === event.session && state === 'READY' && screen !== 'dialog',
      ),
  },
  actions: {
    setResult: assign(({ event }) => {
      assertEvent(event, 'finish');
      return { result: { text: event.text, hasCheck: event.hasCheck } };
    }),
    recordResult: emit(({ context }) =>
      emitTimelineEvent({ type: 'finished', by: 'planner', text: context.result?.text }),
    ),
  },
  delays: {
    settleTimeout: ({ event: { derived } }) =>
      isAnswerOwed(derived) || listOpenSubtasks(derived).length > 0 ? STALL_TIMEOUT_MS : IDLE_TIMEOUT_MS,
    /** An agent with no pattern for a running turn shows an unknown screen during all of it. */
    unreadableTimeout: 15 * 60_000,
    /** A CLI shows a running turn within a second of a prompt. */
    promptTimeout: 3000,
  },
});

const startOnPrompt = { guard: 'isPromptTaken', target: 'running' } as const;

export const progress = progressSetup.createStateConfig({
  description: "Whether the agents are working on the user's request.",
  initial: 'unprompted',
  on: { finish: { target: '.finished', actions: ['setResult', 'recordResult'] } },
  states: {
    unprompted: {
      description: 'The Task was never asked anything.',
      on: { stabilize: { guard: 'hasRequest', target: 'running' }, 'session.turnStarted': startOnPrompt },
    },
    running: {
      description: 'The agents have a request.',
      initial: 'active',
      states: {
        active: {
          description: 'A turn, a delivery, a launch or a check is running, or a dialog or an error holds it up.',
          on: {
            stabilize: [
              { guard: 'isClosed', target: '#task.progress.stopped' },
              { guard: 'isQuiet', target: 'settling' },
              { guard: 'isUnreadable', target: 'unreadable' },
            ],
          },
        },
        settling: {
          description: 'Nothing is running, but an agent may only be between two steps.',
          on: { stabilize: { guard: 'isNotQuiet', target: 'active' } },
          after: { settleTimeout: '#task.progress.stopped' },
        },
        unreadable: {
          description: "The agent's screen does not show whether a turn is running.",
          on: { stabilize: { guard: 'isReadable', target: 'active' } },
          after: { unreadableTimeout: '#task.progress.stopped' },
        },
      },
    },
    stopped: {
      description: "Nothing will advance the Task. It is the user's turn, or an open round has stalled.",
      on: { stabilize: { guard: 'hasWork', target: 'running' }, 'session.turnStarted': startOnPrompt },
    },
    finished: {
      description: 'The planner called `finish`, and has had no request since.',
      initial: 'checking',
      on: {
        stabilize: { guard: 'hasRequest', target: 'running' },
        'session.turnStarted': startOnPrompt,
        finish: { actions: ['setResult', 'recordResult'] },
      },
      states: {
        checking: {
          description: "The result waits for the last round's check.",
          on: { stabilize: { guard: 'areArtifactsComplete', target: 'complete' } },
        },
        complete: { description: 'The result is final.' },
      },
    },
  },
});

export const terminalPrompt = progressSetup.createStateConfig({
  description: "Whether the user has just pressed Enter in an agent's terminal.",
  initial: 'none',
  states: {
    none: {
      description: 'No prompt is pending.',
      on: { 'session.input': { guard: 'submitsPrompt', target: 'pending' } },
    },
    pending: {
      description: 'It counts as a request once a turn runs. An empty line or a slash command starts none.',
      on: { stabilize: { guard: 'isPromptTaken', target: 'none' }, 'session.turnStarted': 'none' },
      after: { promptTimeout: 'none' },
    },
  },
});
