/** Checks the preconditions of each action, without performing it. */
import type { PreflightResult, TaskEvent } from '../events.ts';
import { isDown, isLive, type DerivedState } from './derived-state.ts';
import type { ErrorCode } from '../error-catalog.ts';
import { checkPreconditions } from '../engine/step.ts';
import type { System } from '../engine/system.ts';
import { actionNames, type ActionName, type SimpleActionName } from '../user-actions.ts';

/** `repeat` is the guard by which the action would be ignored: it would succeed and change nothing. */
export type Permission = { allowed: true; repeat?: string } | { allowed: false; code: ErrorCode; guard: string };

/** A preflight result that rejects nothing: for a permission query, and for an action that resumes no Conversation. */
export const PREFLIGHT_OK: PreflightResult = { record: 'valid', taken: false, orphaned: false };

export function getPermission(system: System, event: TaskEvent, derived?: DerivedState): Permission {
  const preconditionResult = checkPreconditions(system, event, derived);
  if (!preconditionResult) return { allowed: true };
  return preconditionResult.refusal
    ? { allowed: false, code: preconditionResult.refusal, guard: preconditionResult.guard }
    : { allowed: true, repeat: preconditionResult.guard };
}

/** For a change to a round. A repeated verdict succeeds, but counts as not allowed, so that no client offers it. */
export function getPermissionToChange(system: System, event: TaskEvent, derived: DerivedState): Permission {
  const preconditionResult = checkPreconditions(system, event, derived);
  return preconditionResult
    ? { allowed: false, code: preconditionResult.refusal ?? 'ROUND_TRANSITION', guard: preconditionResult.guard }
    : { allowed: true };
}

export function selectPermissions(
  system: System,
  derived: DerivedState,
  hasWorktree: boolean,
): Record<ActionName, Permission> {
  const getEventPermission = (event: TaskEvent) => getPermission(system, event, derived);
  const roundFields = { round: derived.round?.id ?? '', text: '' };
  const getChangePermission = (event: TaskEvent) => getPermissionToChange(system, event, derived);

  const withInput: Record<Exclude<ActionName, SimpleActionName>, Permission> = {
    reopen: getEventPermission({ type: 'reopen', preflightResult: PREFLIGHT_OK }),
    delete: getEventPermission({ type: 'delete', hasWorktree }),
    say: getEventPermission({ type: 'say', text: '' }),
    replaceExecutor: getEventPermission({ type: 'replaceExecutor', agent: '' }),
    approve: getChangePermission({ type: 'review', verdict: 'approved', ...roundFields }),
    requestChanges: getChangePermission({ type: 'review', verdict: 'changes-requested', ...roundFields }),
    cancel: getChangePermission({ type: 'cancel', ...roundFields }),
    answer: getEventPermission({ type: 'answer', ...roundFields }),
    accept: getEventPermission({ type: 'accept', round: roundFields.round }),
    reject: getEventPermission({ type: 'reject', ...roundFields, hasNote: false }),
    setApproval: getEventPermission({ type: 'setApproval', enabled: true }),
  };
  const isSimple = (name: ActionName): name is SimpleActionName => !(name in withInput);

  // The page lists the actions in the order of these keys.
  return Object.fromEntries(
    actionNames.map((type) => [
      type,
      isSimple(type) ? getEventPermission({ type, preflightResult: PREFLIGHT_OK }) : withInput[type],
    ]),
  ) as Record<ActionName, Permission>;
}

/** How Reopen is offered: in one click, under its other label, through the UUID dialog, or not at all. */
export function selectRecovery(
  derived: DerivedState,
  reopen: Permission,
): 'reopen' | 'recoverExecutor' | 'askForConversation' | null {
  if (!reopen.allowed) return reopen.code === 'CONVERSATION_REQUIRED' ? 'askForConversation' : null;
  const { planner, executor } = derived.slots;
  if (isDown(planner)) return 'reopen';
  if (isDown(executor)) return isLive(planner) ? 'recoverExecutor' : 'reopen';
  return null;
}
