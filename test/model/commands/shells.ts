/** Shells and the run command. */
import { MAX_SHELLS } from '#machines/vocabulary';
import { listOwnedShells } from '../shell-model.ts';
import { defineCommand } from './command.ts';
import { defineUserAction } from './user.ts';

export const shellActions = {
  open: defineUserAction('opens a shell', 'openShell'),
  close: defineUserAction('closes the oldest shell', 'closeShell', (modelState) => ({
    session: listOwnedShells(modelState)[0]?.session ?? 't-shell-0',
  })),
  startRun: defineUserAction('starts the run command', 'startRun'),
  stopRun: defineUserAction('stops the run command', 'stopRun'),
};

/** Keeps the graph small. */
export const openOnlyShell = defineUserAction(
  'opens the only shell',
  'openShell',
  ({ shells }) => shells.every(({ kind }) => kind !== 'shell') && {},
);

export const openMaxShells = defineCommand('the user opens as many shells as a Task can have', () =>
  Array.from({ length: MAX_SHELLS }, () => ({ type: 'openShell' })),
);

const defineShellEvent = (description, process, fields) =>
  defineCommand(description, ({ shells }) => {
    const shell = shells.find((candidate) => candidate.process === process);
    return shell && { ...fields, session: shell.session };
  });

const started = { type: 'session.started', pid: 1, requiresRoleInput: false, startupSeconds: 30 };
export const launchShell = defineShellEvent('a shell is launched', 'launching', started);
export const stopShell = defineShellEvent('a shell is ended', 'stopping', {
  type: 'session.exited',
  code: null,
  signal: 'SIGHUP',
});

export const shellProcessCommands = [
  launchShell,
  stopShell,
  defineShellEvent("a shell can't be launched", 'launching', { type: 'session.failed', text: 'cause' }),
  defineShellEvent('a shell is lost with its Session Host', 'running', { type: 'session.lost' }),
  defineShellEvent('the user presses Enter in a shell', 'running', { type: 'session.input', key: 'submit' }),
  ...[0, 1].map((code) =>
    defineShellEvent(`a shell exits with ${code}`, 'running', { type: 'session.exited', code, signal: null }),
  ),
];
