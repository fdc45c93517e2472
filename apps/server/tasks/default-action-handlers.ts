import type { TaskEvent } from '#machines/events';
import { simpleActions, type PreflightActionName, type SimpleActionName } from '#machines/user-actions';
import { getActionOperationId, type ActionOperationId } from '#protocol/action-routes';
import type { Task } from '#protocol/task';
import type { Handlers } from '../http/handlers.ts';

/** The actions whose event has no field but its type. */
type DefaultActionName = Exclude<SimpleActionName, PreflightActionName>;

/** Returns a handler that only submits the event, for each simple action that needs no preflight. */
export function createDefaultActionHandlers(submitEvent: (id: string, event: TaskEvent) => Promise<Task>) {
  const names = simpleActions.filter(([, action]) => !action.needsPreflight).map(([name]) => name as DefaultActionName);
  return Object.fromEntries(
    names.map((type) => [getActionOperationId(type), ({ id }: { id: string }) => submitEvent(id, { type })]),
  ) as Pick<Handlers, ActionOperationId<DefaultActionName>>;
}
