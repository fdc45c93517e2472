import type { ScreenKind } from '../vocabulary.ts';
import { requireKnownEvents } from '../engine/known-events.ts';
import { sessionSetup } from './actions.ts';

const onScreen = <Kind extends ScreenKind>(kind: Kind) =>
  ({ guard: { type: 'isScreenKind', params: kind }, target: `.${kind}`, actions: 'setClassification' }) as const;

/** One run of one program in one PTY. A Session is never reused. */
export const sessionMachine = sessionSetup.createMachine(
  requireKnownEvents(sessionSetup, {
    id: 'session',
    description: 'One run of one program in one terminal.',
    context: ({ input }) => ({
      ...input,
      pid: null,
      requiresRoleInput: false,
      startupSeconds: 0,
      hasOutput: false,
      reading: null,
      titlePrefix: null,
      dialogText: null,
      isRoleLost: false,
      interrupted: false,
      exit: null,
      failure: null,
    }),
    initial: 'launching',
    states: {
      launching: {
        description: 'The launch is committed, and the Session Host has not answered yet.',
        entry: 'launchProcess',
        on: {
          'session.started': { target: 'running', actions: 'setProcess' },
          'session.failed': { target: 'failed', actions: ['setFailure', 'recordFailure'] },
          'session.exited': { target: 'ended', actions: ['setExit', 'recordExit'] },
          'session.lost': { target: 'stopping', actions: 'recordExit' },
          'session.stop': 'stopping',
        },
        after: { launchTimeout: { target: 'stopping', actions: 'recordExit' } },
      },
      running: {
        description: 'The process is alive. The substate is what its screen means.',
        initial: 'unknown',
        states: {
          unknown: { description: 'No rule recognises the screen.' },
          loading: { description: 'A screen that passes by itself.' },
          idle: { description: 'An empty prompt.' },
          draft: { description: 'A prompt that holds text.' },
          working: { description: 'A turn is running.' },
          dialog: { description: "A dialog or a menu waits for the user's choice." },
        },
        on: {
          'session.screen': [
            onScreen('unknown'),
            onScreen('loading'),
            onScreen('idle'),
            onScreen('draft'),
            onScreen('working'),
            onScreen('dialog'),
          ],
          'session.output': { guard: 'isFirstOutput', actions: 'setHasOutput' },
          'session.input': [
            { guard: 'interruptsTurn', actions: 'setInterrupted' },
            { guard: 'promptsAgain', actions: ['clearInterrupted', 'notifyDeliveriesInPrompt'] },
            { guard: 'submitsDelivery', actions: 'notifyDeliveriesInPrompt' },
          ],
          'session.prompted': { guard: 'isInterrupted', actions: 'clearInterrupted' },
          'session.turnStarted': { guard: 'hasDeliveryInPrompt', actions: 'notifyDeliveriesInPrompt' },
          'session.toolCalled': { guard: 'hasDeliveryInPrompt', actions: 'notifyDeliveriesInPrompt' },
          'session.contextCleared': { guard: 'isExecutor', actions: 'setRoleLost' },
          'session.roleDelivered': { actions: 'clearRoleLost' },
          'session.exited': { target: 'ended', actions: ['setExit', 'recordExit'] },
          'session.lost': { target: 'stopping', actions: 'recordExit' },
          'session.stop': 'stopping',
        },
      },
      stopping: {
        description: 'The process and its descendants are being ended.',
        entry: 'stopProcess',
        on: { 'session.exited': { target: 'ended', actions: 'setExit' } },
        after: { stopTimeout: { target: 'stopping', reenter: true } },
      },
      ended: { description: 'The process and all its descendants are gone.' },
      failed: { description: 'The process could not be started.' },
    },
  }),
);
