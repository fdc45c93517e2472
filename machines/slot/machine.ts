import { requireKnownEvents } from '../engine/known-events.ts';
import { slotSetup } from './actions.ts';

/** Supervises the Session of one slot: launch, startup, replacement and stop. */
export const slotMachine = slotSetup.createMachine(
  requireKnownEvents(slotSetup, {
    id: 'slot',
    description: 'Supervises the Session of one slot: launch, startup, replacement and stop.',
    context: ({ input }) => ({ ...input, generation: 0, session: null }),
    initial: 'closed',
    states: {
      closed: {
        description: 'No Session is requested, and none runs.',
        on: { 'slot.start': { target: 'launching', actions: ['setAgent', 'incrementGeneration'] } },
      },
      launching: {
        description: 'A Session has been asked for.',
        entry: ['setSessionId', 'createSession'],
        on: {
          stabilize: [
            { guard: 'processFailed', target: 'down.failed' },
            { guard: 'isProcessEnding', target: 'down.exited' },
            { guard: 'plainTerminalRuns', target: 'live.ready' },
            { guard: 'agentRunsWithoutRole', target: 'live', actions: 'queueRole' },
            { guard: 'agentRuns', target: 'live' },
          ],
          'slot.replace': { target: 'replacing', actions: ['setAgent', 'incrementGeneration'] },
          'slot.stop': 'stopping',
        },
      },
      live: {
        description: 'The Session of the current generation runs.',
        initial: 'startup',
        states: {
          startup: {
            description: 'Waiting for the role to be given and the prompt to be recognised.',
            initial: 'starting',
            states: {
              starting: {
                description: 'The program is coming up.',
                on: { stabilize: { guard: 'showsDialog', target: 'awaitingInput' } },
                after: { startupTimeout: 'overdue' },
              },
              awaitingInput: {
                description: 'A dialog waits for the user. Tandem never answers one.',
                on: { stabilize: { guard: 'dialogIsGone', target: 'starting' } },
              },
              overdue: {
                description: 'The deadline passed on a screen that is not recognised. It is still watched.',
                on: { stabilize: { guard: 'showsDialog', target: 'awaitingInput' } },
              },
            },
            on: {
              stabilize: [
                { guard: 'startupIsFinished', target: 'ready' },
                { guard: 'roleIsUncertain', target: 'roleUncertain' },
              ],
              markReady: [
                { guard: 'isRoleInputRequired', actions: ['recordMarkedReady', 'confirmRoleDelivery'] },
                { target: 'ready', actions: 'recordMarkedReady' },
              ],
            },
          },
          ready: {
            description: 'Startup is finished.',
            // A planner can draw its prompt before it detects that another program has locked the Conversation.
            on: { stabilize: { guard: 'conversationIsLocked', target: 'startup.awaitingInput' } },
          },
          roleUncertain: { description: 'The role may or may not have arrived. It is never typed again.' },
        },
        on: {
          stabilize: { guard: 'isProcessEnding', target: 'down.exited' },
          'slot.replace': { target: 'replacing', actions: ['setAgent', 'incrementGeneration'] },
          'slot.stop': 'stopping',
        },
      },
      down: {
        description: 'A Session is requested, and none is live.',
        initial: 'exited',
        states: {
          exited: { description: 'The Session ended by itself, or was lost with its Session Host.' },
          failed: { description: 'The launch failed.' },
        },
        on: {
          'slot.start': { target: 'replacing', actions: ['setAgent', 'incrementGeneration'] },
          'slot.replace': { target: 'replacing', actions: ['setAgent', 'incrementGeneration'] },
          'slot.stop': 'stopping',
        },
      },
      replacing: {
        description: 'The next Session waits until the previous one is gone.',
        entry: 'stopSession',
        on: {
          stabilize: { guard: 'processIsGone', target: 'launching' },
          'slot.replace': { actions: ['setAgent', 'incrementGeneration'] },
          'slot.stop': 'stopping',
        },
      },
      stopping: {
        description: 'The Task is closing, and waits for this Session to end.',
        entry: 'stopSession',
        on: {
          stabilize: { guard: 'processIsGone', target: 'closed' },
          'slot.start': { target: 'replacing', actions: ['setAgent', 'incrementGeneration'] },
        },
      },
    },
  }),
);
