/** Computes the expected states of a Task from its processes and the reference model, without the charts. */
import { isDown, isLive, findSlotProcess, listSlots, findActiveProcess } from './model-state.ts';
import { listShellProcesses } from './shell-model.ts';

export function getExpectedSlotState(modelState, slot) {
  const process = findActiveProcess(modelState, slot);
  if (modelState.lifecycle !== 'open') return findSlotProcess(modelState, slot) ? 'STOPPING' : 'CLOSED';
  if (isDown(modelState, slot)) return modelState.failed.includes(slot) ? 'FAILED' : 'EXITED';
  if (!isLive(modelState, slot)) return 'LAUNCHING';
  if (process.role === 'uncertain') return 'ROLE_UNCERTAIN';
  if (process.isStartupComplete) return 'READY';
  if (process.screen === 'dialog') return 'AWAITING_INPUT';
  return process.overdue ? 'OVERDUE' : 'STARTING';
}

const listExpectedSlotStates = (modelState) =>
  listSlots(modelState).map((slot) => getExpectedSlotState(modelState, slot));

/** The first matching condition determines the state. */
export function getExpectedTaskState(modelState) {
  if (modelState.lifecycle !== 'open' && modelState.processes.length + listShellProcesses(modelState).length > 0)
    return 'CLOSING';
  if (modelState.lifecycle !== 'open')
    return ['archived', 'deleted'].includes(modelState.lifecycle) ? 'ARCHIVED' : 'CLOSED';

  const down = listSlots(modelState).filter((slot) => isDown(modelState, slot));
  const states = listExpectedSlotStates(modelState);
  if (modelState.conflict || down.includes('planner') || down.length === 2) return 'FAILED';
  if (down.length === 1 || states.includes('ROLE_UNCERTAIN')) return 'PARTIAL';
  if (states.includes('AWAITING_INPUT')) return 'AWAITING_INPUT';
  if (states.includes('OVERDUE')) return 'PARTIAL';
  return states.every((state) => state === 'READY') ? 'READY' : 'STARTING';
}

export function getExpectedTaskStatus(modelState) {
  const states = listExpectedSlotStates(modelState);
  const hasSlotState = (...expected) => states.some((state) => expected.includes(state));
  if (modelState.lifecycle !== 'open') return 'CLOSED';
  if (hasSlotState('FAILED', 'ROLE_UNCERTAIN')) return 'ERROR';
  if (hasSlotState('AWAITING_INPUT')) return 'AWAITING_INPUT';
  if (hasSlotState('LAUNCHING', 'STARTING', 'OVERDUE')) return 'STARTING';
  return ['EXITED', 'DEGRADED', 'RUNNING'][listSlots(modelState).filter((slot) => isLive(modelState, slot)).length];
}
