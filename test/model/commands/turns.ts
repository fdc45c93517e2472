/** The turns that a CLI reports, and the recovery from their errors. */
import { slotLabels } from './command.ts';
import { defineEffectResult, defineProcessCommand } from './processes.ts';

/** The model's time is fixed at 0, so a reset at 0 has passed. */
const turnErrors = {
  limit: { label: 'a usage limit', kind: 'usageLimit', resetsAt: 1000 },
  pastLimit: { label: 'a usage limit whose reset has passed', kind: 'usageLimit', resetsAt: 0 },
  selfLimit: { label: 'a usage limit that it waits out', kind: 'usageLimit', resetsAt: 1000, continuesByItself: true },
  server: { label: 'a server error', kind: 'server' },
  auth: { label: 'a sign-in error', kind: 'auth' },
};

const defineTurnCommand = (slot, description, type, fields = {}) =>
  defineProcessCommand(
    slot,
    `${slotLabels[slot]} ${description}`,
    ({ running, session }) => running && { type, session, ...fields },
  );

export const startTurn = (slot) => defineTurnCommand(slot, 'reports the start of a turn', 'session.turnStarted');
export const endTurn = (slot) =>
  defineTurnCommand(slot, 'reports the end of a turn', 'session.turnEnded', { text: 'last-message' });

export function failTurn(slot, name) {
  const { label, kind, resetsAt = null, continuesByItself = false } = turnErrors[name];
  const error = { kind, resetsAt, continuesByItself };
  return defineTurnCommand(slot, `ends a turn with ${label}`, 'session.turnEnded', { text: 'error', error });
}

export const selectFallback = (agent) =>
  defineEffectResult(`${agent ? 'a' : 'no'} fallback executor is found`, 'selectFallback', null, ({ session }) => ({
    type: 'fallback.selected',
    session,
    agent,
  }));
