/** The operations and CLI commands that are derived from the declarations of the simple actions. */
import { simpleActions } from '#machines/user-actions';
import { getActionOperationId, getActionSlug } from './action-routes.ts';

export const taskActions = simpleActions.map(([name, { summary, help }]) => {
  const operationId = getActionOperationId(name);
  return {
    operationId,
    summary,
    command: getActionSlug(operationId),
    help: help ?? summary.replace(/^./, (letter) => letter.toLowerCase()),
  };
});
