/** The Sessions that the Task owns directly, without a slot: its shells, and its Project's run command. */
import { assign, enqueueActions } from 'xstate';
import { ignoreWhen, rejectWhen } from '../engine/preconditions.ts';
import { sendToActor } from '../outputs.ts';
import { formatSessionId, hasShellEnded, isOpen, type DerivedShell } from '../selectors/derived-state.ts';
import { MAX_SHELLS, type ShellKind } from '../vocabulary.ts';
import { taskSetup } from './actions.ts';
import { requireOpen } from './preconditions.ts';
import type { Arguments } from './setup.ts';

const listOwnedShells = ({ context, event }: Arguments, kind: ShellKind): DerivedShell[] =>
  event.derived.shells.filter((shell) => shell.kind === kind && context.shells.includes(shell.session));

const namesShell = (task: Arguments) =>
  listOwnedShells(task, 'shell').some(({ session }) => 'session' in task.event && session === task.event.session);

/** Also a run that the Task released on Close, and that has not ended yet. */
const findActiveRun = ({ event }: Arguments) =>
  event.derived.shells.find((shell) => shell.kind === 'run' && !hasShellEnded(shell));

const isRunStarted = (task: Arguments) => ['launching', 'running'].includes(findActiveRun(task)?.process ?? 'none');

const createStopMessage = (session: string) => sendToActor(`session:${session}`, { type: 'session.stop' });

export const shellSetup = taskSetup.extend({
  guards: {
    hasMaxShells: (task) => listOwnedShells(task, 'shell').length >= MAX_SHELLS,
    namesNoShell: (task) => !namesShell(task),
    isCleanShellExit: (task) => task.event.type === 'session.exited' && task.event.code === 0 && namesShell(task),
    isRunStarted,
    isRunNotStarted: (task) => !isRunStarted(task),
    isRunStopping: (task) => findActiveRun(task)?.process === 'stopping',
    ownsShellsAfterClose: ({ context, event }) => context.shells.length > 0 && !isOpen(event.derived),
  },
  actions: {
    /** A new run replaces the previous one, which has ended. */
    launchShell: enqueueActions(({ context, event, enqueue }, kind: ShellKind) => {
      const generation = context.shellCounts[kind] + 1;
      const session = formatSessionId(context.id, kind, generation);
      const [replaced] = kind === 'run' ? listOwnedShells({ context, event }, kind) : [];
      enqueue.assign({
        shellCounts: { ...context.shellCounts, [kind]: generation },
        shells: [...context.shells.filter((other) => other !== replaced?.session), session],
      });
      const intent = { session, slot: null, shellKind: kind, generation, agent: '', resume: null };
      enqueue.emit({ type: 'createSession', intent });
    }),
    stopNamedShell: enqueueActions(({ event, enqueue }) => {
      if ('session' in event) enqueue.emit(createStopMessage(event.session));
    }),
    releaseNamedShell: assign(({ context, event }) => ({
      shells: context.shells.filter((session) => !('session' in event) || session !== event.session),
    })),
    stopRun: enqueueActions(({ context, event, enqueue }) => {
      for (const { session } of listOwnedShells({ context, event }, 'run')) enqueue.emit(createStopMessage(session));
    }),
    stopAndReleaseShells: enqueueActions(({ context, enqueue }) => {
      for (const session of context.shells) enqueue.emit(createStopMessage(session));
      enqueue.assign({ shells: [] });
    }),
  },
});

export const shells = shellSetup.createStateConfig({
  description: "The user's shells and the run command. They have no slot, so only Close depends on them: it ends them.",
  on: {
    openShell: [
      ...requireOpen,
      rejectWhen('hasMaxShells', 'TOO_MANY_SHELLS'),
      { actions: { type: 'launchShell', params: 'shell' } },
    ],
    closeShell: [rejectWhen('namesNoShell', 'SHELL_NOT_FOUND'), { actions: ['stopNamedShell', 'releaseNamedShell'] }],
    startRun: [
      ...requireOpen,
      ignoreWhen('isRunStarted'),
      rejectWhen('isRunStopping', 'RUN_STOPPING'),
      rejectWhen('isSetupRunning', 'SETUP_RUNNING'),
      { actions: { type: 'launchShell', params: 'run' } },
    ],
    stopRun: [ignoreWhen('isRunNotStarted'), { actions: 'stopRun' }],
    // After any other exit the shell stays listed with its last screen, until the user closes it.
    'session.exited': { guard: 'isCleanShellExit', actions: 'releaseNamedShell' },
    stabilize: { guard: 'ownsShellsAfterClose', actions: 'stopAndReleaseShells' },
  },
});
