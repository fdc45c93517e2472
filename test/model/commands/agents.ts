import { OTHER_UUID, UUID } from '../../support/charts.ts';
import { defineCommand, getRoundFields, getSession } from './command.ts';

const callers = {
  planner: { name: 'the planner', slot: 'planner' },
  executor: { name: 'the executor', slot: 'executor' },
  terminal1: { name: 'terminal 1', slot: 'terminal1' },
  earlierPlanner: { name: 'an earlier planner', slot: 'planner', age: 1 },
  earlierExecutor: { name: 'an earlier executor', slot: 'executor', age: 1 },
  subagent: { name: "the planner's subagent", slot: 'planner', thread: OTHER_UUID },
};

/** Any process that was ever launched can call, whether it should or not. */
export function defineToolCall(callerName, description, type, fields) {
  const { name, slot, age = 0, thread = slot === 'planner' ? UUID : undefined } = callers[callerName];
  return defineCommand(`${name} ${description}`, (modelState) => {
    const caller = { ...getSession(modelState, slot, age), thread };
    const isLaunched = caller.generation > 0 && (age > 0 || !modelState.pendingLaunchSlots.includes(slot));
    const provided = isLaunched && fields(modelState);
    return provided && { type, caller, ...provided };
  });
}

const targets = {
  current: ['', getRoundFields],
  previous: [' on the round before', ({ previousRound }) => previousRound && getRoundFields({ round: previousRound })],
  unknown: [' on a round that does not exist', () => getRoundFields({})],
  stale: [
    ' at a stale Revision',
    (modelState) => ({ ...getRoundFields(modelState), revision: modelState.revision - 1 }),
  ],
  queued: [' while the server is down', (modelState) => ({ ...getRoundFields(modelState), queued: true })],
};

function defineRoundToolCall(callerName, description, type, fields, target) {
  const [suffix, getTargetFields] = targets[target];
  return defineToolCall(
    callerName,
    description + suffix,
    type,
    (modelState) => getTargetFields(modelState) && { ...fields, ...getTargetFields(modelState) },
  );
}

export const requestStatus = (callerName) => defineToolCall(callerName, 'asks for the status', 'read', () => ({}));
export const dispatchRound = (callerName = 'planner') =>
  defineToolCall(callerName, 'dispatches', 'dispatch', ({ roundLimit }) => ({ text: 'instruction', roundLimit }));
export const reportStatus = (status, callerName = 'executor', target = 'current') =>
  defineRoundToolCall(callerName, `reports ${status}`, 'report', { status, queued: false }, target);
export const reviewRound = (verdict, callerName = 'planner', target = 'current') =>
  defineRoundToolCall(callerName, `reviews as ${verdict}`, 'review', { verdict }, target);
export const cancelRound = (callerName = 'planner', target = 'current') =>
  defineRoundToolCall(callerName, 'cancels', 'cancel', {}, target);

/** Without `target`, it names no round. */
export const finishTask = (callerName = 'planner', target) =>
  target
    ? defineRoundToolCall(callerName, 'approves and finishes', 'finish', { hasCheck: true }, target)
    : defineToolCall(callerName, 'finishes', 'finish', () => ({ text: 'summary', hasCheck: true }));

const subtaskFields = {
  subtask: 'subtask-1',
  round: 'round-1',
  text: 'text',
  roundLimit: 10,
  projectRequiresApproval: false,
};
const tooManySubtasks = Array.from({ length: 65 }, () => ({
  childId: 'c',
  title: 'title',
  text: 'text',
  agent: 'codex',
}));

/** This model's Task has no subtasks, so each of these is refused. `test/model/subtasks` has the accepted ones. */
export const listSubtaskCalls = (callerName) =>
  [
    ['delegates too many subtasks', 'delegate', { subtasks: tooManySubtasks, parallelLimit: 4 }],
    ['reviews an unknown subtask', 'reviewSubtask', { verdict: 'approved', next: 'next' }],
    ['cancels an unknown subtask', 'cancelSubtask', { hasNote: true }],
    ['answers an unknown subtask', 'answerSubtask', {}],
  ].map(([description, type, fields]) =>
    defineToolCall(callerName, description, type, () => ({ ...subtaskFields, ...fields })),
  );
