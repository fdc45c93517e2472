import { assign, fromCallback, fromPromise, setup, type ErrorActorEvent } from 'xstate';
import { AppError } from '#protocol/errors';
import type { BlockerView, Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { storeTasks, useWorkspace } from '../api/workspace.ts';
import { isExecutorRemovedError, showSelectExecutorDialog } from '../task/executorDialogs.tsx';
import { showFailure } from '../ui/toasts.ts';

interface Context {
  task: string;
  /** False when only the executor is to start. */
  resumesPlanner: boolean;
  /** The value of the dialog's UUID field. */
  conversation: string;
  /** Why the planner was not resumed: the server rejected the request, or the planner failed to start. */
  reason: { error: unknown } | { blocker: BlockerView } | null;
}

type Event =
  | { type: 'reopen'; task: Task }
  | { type: 'edit'; conversation: string }
  | { type: 'resume' | 'startFresh' | 'dismiss' | 'plannerStarted' }
  | { type: 'plannerFailed'; blocker: BlockerView }
  | { type: 'navigated'; task: string | undefined };

const getEventError = ({ event }: { event: ErrorActorEvent }) => event.error;

/** The transition on an error of `operation` that says that the Task's executor is no longer in the settings. */
const onExecutorRemoved = (operation: 'workspaceTaskResume' | 'workspaceTaskRestart') =>
  ({
    guard: { type: 'isExecutorRemoved', params: getEventError },
    target: '#recovery.idle',
    actions: { type: 'selectExecutor', params: operation },
  }) as const;

/** Sends `plannerStarted` or `plannerFailed` when the planner's startup ends. */
const plannerStartup = fromCallback<Event, string>(({ input, sendBack }) => {
  function checkPlanner() {
    const task = useWorkspace.getState().tasks.get(input);
    const blocker = task?.concerns.find(({ code }) => code === 'plannerLaunchFailed' || code === 'plannerExited');
    if (blocker) sendBack({ type: 'plannerFailed', blocker });
    else if (task?.slots.planner?.state === 'READY' || task?.state === 'CLOSED') sendBack({ type: 'plannerStarted' });
  }
  checkPlanner();
  return useWorkspace.subscribe(checkPlanner);
});

/**
 * The Reopen flow and its dialog. Each request is invoked by a state, so its response is ignored after `dismiss` or
 * navigation to another Task.
 */
export const recoveryMachine = setup({
  types: { context: {} as Context, events: {} as Event },
  actors: {
    plannerStartup,
    resume: fromPromise<void, { id: string; conversation?: string }>(async ({ input }) =>
      storeTasks([await api('workspaceTaskResume', input)]),
    ),
    restart: fromPromise<void, string>(async ({ input }) =>
      storeTasks([await api('workspaceTaskRestart', { id: input })]),
    ),
  },
  guards: {
    // `CONVERSATION_CONFLICT` is excluded, since entering a UUID does not resolve it.
    isPlannerError: ({ context }, error: unknown) =>
      error instanceof AppError &&
      error.code !== 'CONVERSATION_CONFLICT' &&
      (error.code.startsWith('CONVERSATION_') || (context.resumesPlanner && error.code.startsWith('AGENT_'))),
    isExecutorRemoved: (_, error: unknown) => isExecutorRemovedError(error),
    needsConversation: (_, task: Task) => task.recovery === 'askForConversation',
    isOtherTask: ({ context }, task: string | undefined) => task !== context.task,
  },
  actions: {
    setTask: assign((_, task: Task) => ({
      task: task.id,
      resumesPlanner: task.recovery !== 'recoverExecutor',
      conversation: task.conversation.id ?? '',
      reason: null,
    })),
    setConversation: assign((_, conversation: string) => ({ conversation })),
    setReason: assign((_, reason: Context['reason']) => ({ reason })),
    clearReason: assign({ reason: null }),
    selectExecutor: (
      { context: { task: id, conversation } },
      operation: 'workspaceTaskResume' | 'workspaceTaskRestart',
    ) => {
      const task = useWorkspace.getState().tasks.get(id);
      const input = { id, ...(operation === 'workspaceTaskResume' && conversation && { conversation }) };
      if (task) showSelectExecutorDialog(task, (executor) => api(operation, { ...input, executor }));
    },
    showError: (_, error: unknown) => showFailure(error),
  },
}).createMachine({
  id: 'recovery',
  context: { task: '', resumesPlanner: false, conversation: '', reason: null },
  initial: 'idle',
  on: {
    reopen: [
      {
        guard: { type: 'needsConversation', params: ({ event }) => event.task },
        target: '.dialog',
        actions: { type: 'setTask', params: ({ event }) => event.task },
      },
      { target: '.reopening', actions: { type: 'setTask', params: ({ event }) => event.task } },
    ],
    dismiss: '.idle',
    navigated: { guard: { type: 'isOtherTask', params: ({ event }) => event.task }, target: '.idle' },
  },
  states: {
    idle: { description: 'No recovery is in progress.' },
    reopening: {
      description: 'Requests Reopen with the saved UUID.',
      invoke: {
        src: 'resume',
        input: ({ context }) => ({ id: context.task }),
        onDone: 'watching',
        onError: [
          onExecutorRemoved('workspaceTaskResume'),
          {
            guard: { type: 'isPlannerError', params: getEventError },
            target: 'dialog',
            actions: { type: 'setReason', params: ({ event }) => ({ error: event.error }) },
          },
          { target: 'idle', actions: { type: 'showError', params: getEventError } },
        ],
      },
    },
    watching: {
      description: 'The server has accepted. The planner may still fail to resume.',
      invoke: { src: 'plannerStartup', input: ({ context }) => context.task },
      on: {
        plannerStarted: 'idle',
        plannerFailed: {
          target: 'dialog',
          actions: { type: 'setReason', params: ({ event }) => ({ blocker: event.blocker }) },
        },
      },
    },
    dialog: {
      description: 'Asks for a UUID, or says why the saved one was not resumed.',
      initial: 'editing',
      states: {
        editing: {
          description: 'Waits for one of the two buttons.',
          on: {
            edit: { actions: { type: 'setConversation', params: ({ event }) => event.conversation } },
            resume: 'resuming',
            startFresh: 'restarting',
          },
        },
        resuming: {
          description: 'Requests Reopen with the UUID in the field.',
          entry: 'clearReason',
          invoke: {
            src: 'resume',
            input: ({ context }) => ({ id: context.task, conversation: context.conversation }),
            onDone: '#recovery.watching',
            onError: [
              onExecutorRemoved('workspaceTaskResume'),
              { target: 'editing', actions: { type: 'setReason', params: ({ event }) => ({ error: event.error }) } },
            ],
          },
        },
        restarting: {
          description: 'Requests Restart Pair.',
          entry: 'clearReason',
          invoke: {
            src: 'restart',
            input: ({ context }) => context.task,
            onDone: '#recovery.idle',
            onError: [
              onExecutorRemoved('workspaceTaskRestart'),
              { target: 'editing', actions: { type: 'setReason', params: ({ event }) => ({ error: event.error }) } },
            ],
          },
        },
      },
    },
  },
});
