/** What the planner, the executors, the user, the server and the clock can do to a tree of Tasks. */
import { PREFLIGHT_OK } from '#machines/selectors/permissions';
import { MAX_OPEN_SUBTASKS } from '#machines/vocabulary';
import { UUID } from '../../support/charts.ts';
import { getParent, listMessages, PARENT_ID } from './tree-state.ts';

/** A subtask gets a next round only up to this one, which bounds the model. */
const MAX_ROUND = 'round-2';

/** `listInputs` returns the command's inputs, or a falsy value if it is not enabled. */
const defineCommand = (description, listInputs) => ({
  description,
  listInputs: (treeState) => [listInputs(treeState) || []].flat(),
});

const findSubtask = (treeState, number) => getParent(treeState).derived.subtasks[number - 1];
const getLocalRound = ({ round }) => round.split('.')[1];

function getCaller({ derived }, slot) {
  const { session, generation } = derived.slots[slot];
  return { slot, session, generation, thread: slot === 'planner' ? UUID : undefined };
}

/** `createEvent` gets the parent and the whole state. */
const defineParentCommand = (description, createEvent) =>
  defineCommand(description, (treeState) => {
    const event = createEvent(getParent(treeState), treeState);
    return event && { taskId: PARENT_ID, event };
  });

const defineChildCommand = (number, description, createEvent) =>
  defineCommand(`in subtask ${number}, ${description}`, (treeState) => {
    const { childId: taskId, link } = findSubtask(treeState, number) ?? {};
    const event = link === 'present' && createEvent(treeState.tasks[taskId]);
    return event && { taskId, event };
  });

const definePlannerCall = (description, createEvent) =>
  defineParentCommand(`the planner ${description}`, (parent, treeState) => {
    const event = parent.derived.slots.planner.state === 'READY' && createEvent(treeState);
    const settings = { roundLimit: treeState.roundLimit, projectRequiresApproval: false };
    return event && { caller: getCaller(parent, 'planner'), text: 'text', ...settings, ...event };
  });

const defineSubtaskCall = (number, description, createEvent) =>
  definePlannerCall(`${description} subtask ${number}`, (treeState) => {
    const subtask = findSubtask(treeState, number);
    const event = subtask && createEvent(subtask);
    return event && { subtask: subtask.name, round: getLocalRound(subtask), ...event };
  });

// The planner.

export const delegate = (count) =>
  definePlannerCall(`delegates ${count}`, (treeState) => {
    const subtasks = Array.from({ length: count }, (_, index) => ({
      childId: `c${index + 1}`,
      title: 'title',
      text: 'instruction',
      agent: 'antigravity',
    }));
    const isEnabled = count > MAX_OPEN_SUBTASKS || !findSubtask(treeState, 1);
    return isEnabled && { type: 'delegate', subtasks, parallelLimit: treeState.parallelLimit };
  });

export const review = (number, verdict, fields = {}) =>
  defineSubtaskCall(number, `gives ${verdict} ${JSON.stringify(fields)} to`, (subtask) => {
    const isEnabled = !fields.next || getLocalRound(subtask) !== MAX_ROUND;
    return isEnabled && { type: 'reviewSubtask', verdict, ...fields };
  });
export const sendNextRound = (number) => review(number, 'changes-requested', { next: 'next' });
export const answer = (number, fields = {}) =>
  defineSubtaskCall(number, `answers ${JSON.stringify(fields)}`, () => ({ type: 'answerSubtask', ...fields }));
export const cancel = (number, fields = {}) =>
  defineSubtaskCall(number, `cancels ${JSON.stringify(fields)}`, () => ({ type: 'cancelSubtask', ...fields }));
export const finish = definePlannerCall('finishes', () => ({ type: 'finish', hasCheck: false }));
export const dispatch = definePlannerCall(
  'dispatches a round of its own',
  (treeState) => !getParent(treeState).derived.round && { type: 'dispatch' },
);
export const approveOwnRound = definePlannerCall('approves its own round', () => ({
  type: 'review',
  round: 'round-1',
  verdict: 'approved',
}));
export const waitInCall = defineParentCommand("the planner's call waits", ({ derived }) => {
  const { session, screen } = derived.slots.planner;
  return screen === 'working' && !derived.waitingCallId && { type: 'call.waiting', callId: 'call', session };
});

const createScreenEvent = (session, kind) => ({
  type: 'session.screen',
  session,
  reading: { kind, rule: 'model' },
  titlePrefix: null,
});
export const showPlannerScreen = (kind) =>
  defineParentCommand(`the planner is ${kind}`, ({ derived }) => {
    const { session, screen } = derived.slots.planner;
    return screen !== kind && !derived.waitingCallId && createScreenEvent(session, kind);
  });

// The executors.

const createExecutorEvent = (task, fields) =>
  task.derived.round?.instruction?.state === 'submitted' &&
  task.derived.round.status === 'SENT' && {
    caller: getCaller(task, 'executor'),
    round: task.derived.round.id,
    text: 'text',
    queued: false,
    ...fields,
  };
export const report = (number, status = 'done') =>
  defineChildCommand(number, `the executor reports ${status}`, (child) =>
    createExecutorEvent(child, { type: 'report', status }),
  );
export const ask = (number) =>
  defineChildCommand(number, 'the executor asks', (child) => {
    const { count, questionCount } = child.system.actors.round.context;
    return count === 1 && questionCount === 0 && createExecutorEvent(child, { type: 'ask', isRepeat: false });
  });
export const exitExecutor = (number) =>
  defineChildCommand(number, 'the executor exits', ({ derived: { slots } }) => {
    const { session, state } = slots.executor;
    return state === 'READY' && { type: 'session.exited', session, code: 1, signal: null };
  });
export const reportOwnRound = defineParentCommand("the parent's executor reports done", (parent) =>
  createExecutorEvent(parent, { type: 'report', status: 'done' }),
);

// The user.

const userFields = { preflightResult: PREFLIGHT_OK, text: 'text', token: '', hasWorktree: false, enabled: true };
export const actOnParent = (type) => defineParentCommand(`the user runs ${type}`, () => ({ type, ...userFields }));
export const actOnChild = (number, type, fields = {}) =>
  defineChildCommand(number, `the user runs ${type} ${JSON.stringify(fields)}`, ({ derived }) => ({
    type,
    ...userFields,
    round: derived.round?.id ?? 'round-0',
    ...fields,
  }));
export const cancelAsUser = (number) =>
  defineParentCommand(`the user cancels subtask ${number}`, (_, treeState) => {
    const subtask = findSubtask(treeState, number);
    return subtask && { type: 'cancelSubtask', subtask: subtask.name, round: getLocalRound(subtask), text: 'text' };
  });

// The server.

/** Completes the oldest job of `type` that `listEvents` returns events for. */
const defineEffectCommand = (description, type, listEvents) =>
  defineCommand(description, (treeState) => {
    for (const job of treeState.outbox.filter(({ effect }) => effect.type === type)) {
      const events = listEvents(job.effect, treeState, job.taskId);
      if (events) return [events].flat().map((event) => ({ taskId: job.taskId, event, job }));
    }
    return undefined;
  });

const defineMessageCommand = (description, isFromParent) =>
  defineCommand(description, (treeState) => {
    const job = listMessages(treeState).find(({ taskId }) => (taskId === PARENT_ID) === isFromParent);
    return job && { taskId: job.effect.taskId, event: job.effect.event, job };
  });
export const messageCommands = [
  defineMessageCommand("the parent's oldest message arrives", true),
  defineMessageCommand("the children's oldest message arrives", false),
];

export const loseChild = (number) =>
  defineParentCommand(`the record of subtask ${number} is unreadable`, (_, treeState) => {
    const { name, link } = findSubtask(treeState, number) ?? {};
    return link === 'present' && listMessages(treeState).length === 0 && { type: 'subtask.lost', subtask: name };
  });

export const createChild = defineCommand('a child is created', (treeState) => {
  const job = treeState.outbox.find(({ effect }) => effect.type === 'createSubtask');
  const newChild = job && getParent(treeState).derived.subtasks.find(({ name }) => name === job.effect.subtask);
  return (
    newChild && [
      { taskId: newChild.childId, event: { type: 'create', preflightResult: PREFLIGHT_OK }, newChild },
      { taskId: PARENT_ID, event: { type: 'subtask.created', subtask: newChild.name }, job },
    ]
  );
});

const createFailure = ({ subtask }) => ({ type: 'subtask.failed', subtask, code: 'INTERNAL' });
export const failCreation = defineEffectCommand("a child's creation fails", 'createSubtask', createFailure);
export const failPreparation = defineEffectCommand('writing the merged tree fails', 'prepareSubtask', createFailure);
export const prepareChild = defineEffectCommand('a worktree gets the merged tree', 'prepareSubtask', ({ subtask }) => ({
  type: 'subtask.prepared',
  subtask,
  text: 'next',
}));
export const removeWorktree = defineEffectCommand('a worktree is removed', 'removeSubtaskWorktree', ({ subtask }) => ({
  type: 'subtask.removed',
  subtask,
}));

export const completeGitAction = defineEffectCommand('a Git action succeeds', 'runGitAction', ({ request }) => ({
  type: 'git.succeeded',
  request,
}));
export const failIntegration = defineEffectCommand('an integration fails', 'runGitAction', ({ request }, treeState) => {
  const { actors } = getParent(treeState).system;
  const isStopping = Object.values(actors).some(({ since }) => 'status.integrating.stopping' in since);
  return { type: 'git.failed', request, code: isStopping ? 'INTEGRATION_STOPPED' : 'INTEGRATION_CHECK_FAILED' };
});

export const stopProcess = defineEffectCommand('a process ends', 'stop', ({ session }) => ({
  type: 'session.exited',
  session,
  code: 0,
  signal: null,
}));
export const returnToCall = (isReceived) =>
  defineEffectCommand(
    `the call ${isReceived ? 'returns' : 'loses'} its notice`,
    'returnToCall',
    ({ delivery, callId }) => ({ type: 'delivery.returned', delivery, callId, isReceived }),
  );

/** The effects that a Task of its own has too, which the other model varies. */
export const routineCommands = [
  defineEffectCommand('a process starts', 'launch', ({ session }) => [
    { type: 'session.started', session, pid: 1, requiresRoleInput: false, startupSeconds: 30 },
    createScreenEvent(session, 'idle'),
  ]),
  defineEffectCommand("a round's start is captured", 'captureStart', ({ delivery }) => ({
    type: 'delivery.captured',
    delivery,
  })),
  defineEffectCommand("a round's end is captured", 'captureEnd', ({ round }) => ({
    type: 'round.captured',
    round,
    checkSeconds: null,
  })),
  defineEffectCommand('a text is typed', 'type', ({ delivery }) => ({ type: 'delivery.submitted', delivery })),
];

// The clock.

export const fireTimer = (delayName) =>
  defineParentCommand(`the ${delayName} passes`, ({ system }) => {
    const timer = system.timers.find(({ name }) => name.includes(delayName));
    return timer && { type: 'deadline', actor: timer.actor, timer: timer.name };
  });

/** What only a parent can do to a subtask. */
export const parentOnlyActions = [
  'close',
  'archive',
  'unarchive',
  'pause',
  'unpause',
  'restart',
  'setApproval',
  'commit',
  'merge',
  'pullRequest',
  'update',
  'resolve',
  'delete',
];

/** Each is checked against the preconditions in every state, and is not applied. */
export const probes = [
  delegate(MAX_OPEN_SUBTASKS + 1),
  finish,
  ...['reviewing', 'approved', 'changes-requested'].map((verdict) => review(1, verdict)),
  sendNextRound(1),
  review(1, 'approved', { round: 'round-9' }),
  review(1, 'approved', { revision: 99 }),
  answer(1),
  answer(1, { round: 'round-9' }),
  cancel(1),
  cancel(1, { round: 'round-9' }),
  ...[...parentOnlyActions, 'reopen', 'removeWorktree'].map((type) => actOnChild(1, type)),
];
