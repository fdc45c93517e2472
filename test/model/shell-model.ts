/** The reference model of a Task's shells and its run command, with its expected errors and invariants. */
import { isShellSessionId } from '#machines/selectors/derived-state';
import { MAX_SHELLS } from '#machines/vocabulary';

export const concernsShell = ({ session = '' }) => isShellSessionId(session);

export const listShellProcesses = ({ shells }) => shells.filter(({ process }) => process !== 'gone');
export const listOwnedShells = ({ shells }) => shells.filter(({ kind, isOwned }) => kind === 'shell' && isOwned);
const findRunProcess = (modelState) => listShellProcesses(modelState).find(({ kind }) => kind === 'run');
const isRunStarted = (modelState) => ['launching', 'running'].includes(findRunProcess(modelState)?.process);

function trackShell(shell, modelState, event, effects) {
  const isNamed = event.session === shell.session;
  let { process } = shell;
  if (isNamed && event.type === 'session.started' && process === 'launching') process = 'running';
  if (isNamed && ['session.exited', 'session.failed'].includes(event.type)) process = 'gone';
  if (effects.some(({ type, session }) => type === 'stop' && session === shell.session)) process = 'stopping';

  const isReleased =
    modelState.lifecycle !== 'open' ||
    (shell.kind === 'run' ? event.type === 'startRun' : isNamed && (event.type === 'closeShell' || event.code === 0));
  return { ...shell, process, isOwned: shell.isOwned && !isReleased };
}

/** `effects` are those that concern a shell. */
export function trackShells(modelState, event, effects) {
  const launched = effects
    .filter(({ type }) => type === 'launch')
    .map(({ session, shellKind }) => ({ session, kind: shellKind, process: 'launching', isOwned: true }));
  modelState.shells = modelState.shells
    .map((shell) => trackShell(shell, modelState, event, effects))
    .filter(({ process, isOwned }) => isOwned || process !== 'gone')
    .concat(launched);
}

export const shellErrors = [
  ['TOO_MANY_SHELLS', ['openShell'], (modelState) => listOwnedShells(modelState).length >= MAX_SHELLS],
  [
    'SHELL_NOT_FOUND',
    ['closeShell'],
    (modelState, event) => !listOwnedShells(modelState).some(({ session }) => session === event.session),
  ],
  ['RUN_STOPPING', ['startRun'], (modelState) => findRunProcess(modelState)?.process === 'stopping'],
  ['SETUP_RUNNING', ['startRun'], ({ isSetupPending }) => isSetupPending],
];

export const shellNoOpPredicates = { startRun: isRunStarted, stopRun: (modelState) => !isRunStarted(modelState) };

const joinSessionIds = (shells) => shells.map(({ session }) => session).join();

export const shellStateInvariants = {
  'A shell has an actor while it is listed or has a process, and no longer': ({ derived, shells, system }) =>
    joinSessionIds(derived.shells) === joinSessionIds(shells) &&
    system.actors.task.context.shells.join() === joinSessionIds(shells.filter(({ isOwned }) => isOwned)),
  'A shell that the Task no longer lists is being ended': ({ shells }) =>
    shells.every(({ isOwned, process }) => isOwned || process === 'stopping'),
  'The run command never has two processes': (modelState) =>
    listShellProcesses(modelState).filter(({ kind }) => kind === 'run').length <= 1,
};

const serializeWithoutShells = ({ derived }) => JSON.stringify({ ...derived, shells: undefined });

export const shellStepInvariants = {
  'A shell changes nothing else in an open Task': ({ event, before, after, effects, timelineEntries }) =>
    before.lifecycle !== 'open' ||
    !(concernsShell(event) || ['openShell', 'startRun', 'stopRun'].includes(event.type)) ||
    (serializeWithoutShells(before) === serializeWithoutShells(after) && effects.length + timelineEntries.length === 0),
  'A shell is launched only on request, and ended only on request, by Close, or when it is lost': (step) =>
    (step.shellEffects ?? []).every(({ type, shellKind }) =>
      type === 'launch'
        ? step.event.type === (shellKind === 'run' ? 'startRun' : 'openShell')
        : ['closeShell', 'stopRun', 'close', 'archive', 'handOver', 'session.lost'].includes(step.event.type),
    ),
};
