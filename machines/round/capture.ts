/** The capture region of the round chart: which round's captures the server holds, and when it releases them. */
import { roundSetup } from './actions.ts';

const release = { target: '#round.capture.released', actions: 'releaseCapture' } as const;

export const capture = roundSetup.createStateConfig({
  description: "The captures of the working tree that one round's diffs are computed from.",
  initial: 'released',
  on: {
    'capture.requested': { target: '.open', actions: 'captureStart' },
    'round.captured': { guard: 'checkIsSkipped', actions: 'skipCheck' },
  },
  states: {
    released: { description: 'No capture is held, and edits belong to no round.' },
    open: {
      description: "The round's start is captured or being captured, and edits belong to its diff.",
      on: {
        stabilize: [
          { guard: 'roundAwaitsVerdict', target: 'awaitingVerdict' },
          { guard: 'canExecutorStillWrite', target: 'afterCancellation' },
          { guard: 'capturedRoundLeftExecutor', ...release },
        ],
      },
    },
    awaitingVerdict: {
      description: 'Edits are collected as made after the report.',
      on: { stabilize: { guard: 'roundAwaitsNoVerdict', ...release } },
    },
    afterCancellation: {
      description: 'Edits are collected as made after the cancellation, until the executor stops.',
      initial: 'active',
      states: {
        active: {
          description: 'The executor may be writing.',
          on: { stabilize: { guard: 'isExecutorAtPrompt', target: 'idle' } },
        },
        idle: {
          description: 'The executor is idle, but may only be between two steps.',
          on: { stabilize: { guard: 'isExecutorNotAtPrompt', target: 'active' } },
          after: { releaseTimeout: release },
        },
      },
      on: {
        stabilize: { guard: 'areEditsNotExecutors', ...release },
        // What these write is not the executor's.
        update: release,
        resolve: release,
        undo: release,
        redo: release,
        'capture.requested': { target: 'open', actions: ['releaseCapture', 'captureStart'] },
      },
    },
  },
});
