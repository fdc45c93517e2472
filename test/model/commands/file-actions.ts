/** The Git actions that write files in the Task's directory: Undo, Redo, Update and Resolve. */
import { defineToolCall } from './agents.ts';
import { getRoundFields } from './command.ts';
import { defineEffectResult } from './processes.ts';
import { defineUserAction } from './user.ts';

const request = { text: 'git-request' };
const getRequest = (modelState) => ({ ...getRoundFields(modelState), ...request });

export const fileActions = {
  undo: defineUserAction('undoes the round', 'undo', getRequest),
  redo: defineUserAction('redoes the round', 'redo', getRequest),
  update: defineUserAction('updates the worktree', 'update', request),
  resolve: defineUserAction('asks the pair to resolve conflicts', 'resolve', request),
};

export const undoRound = (callerName = 'planner') => defineToolCall(callerName, 'undoes the round', 'undo', getRequest);

export const leaveConflicts = defineEffectResult(
  'the update leaves conflicts',
  'runGitAction',
  null,
  ({ action, request }) => ({
    type: 'git.succeeded',
    request,
    ...(action === 'resolve' && { text: 'resolve-request', isForPlanner: true }),
  }),
);
