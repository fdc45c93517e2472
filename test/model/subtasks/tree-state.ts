/** The state of a parent Task and its children: their actors, the outbox that they share, and a reference model. */
import { createSystem, step } from '#machines/engine/step';
import { isPending } from '#machines/selectors/derived-state';
import { selectDerivedState } from '#machines/selectors/task-state';
import { createReadyTask } from '../../support/charts.ts';

export const PARENT_ID = 't';

/** The server runs these, and responds with no event. */
const unansweredEffectTypes = new Set(['releaseCapture', 'stopCheck', 'skipCheck']);

const createTask = (system) => ({ system, derived: selectDerivedState(system) });

export const createTreeState = ({ parallelLimit, roundLimit }) => ({
  parallelLimit,
  roundLimit,
  tasks: { [PARENT_ID]: createTask(createReadyTask().system) },
  /** Items of `{ taskId, effect }`, oldest first. */
  outbox: [],
  /** By a subtask's name: `integrated` or `cancelled`, as the Timeline has recorded. */
  ends: {},
  /** By a subtask's name: its latest accepted review. */
  reviews: {},
});

export const getParent = (treeState) => treeState.tasks[PARENT_ID];
export const listMessages = ({ outbox }) => outbox.filter(({ effect }) => effect.type === 'sendToTask');

/** Adds the child of `subtask`, as the effect `createSubtask` does before its first event. */
function addChild(treeState, { childId: id, name }) {
  const parent = { id: PARENT_ID, name, planner: 'codex' };
  const system = createSystem({ id, mode: 'subtask', agents: ['antigravity'], parent }, 0);
  return { ...treeState, tasks: { ...treeState.tasks, [id]: createTask(system) } };
}

function updateEnds(ends, { timelineEntries }) {
  const updated = { ...ends };
  for (const { type, subtask, action, round } of timelineEntries) {
    if (type === 'subtaskCancelled') updated[subtask] ??= 'cancelled';
    if (type === 'gitAction' && action === 'integrate') updated[round.split('.')[0]] = 'integrated';
  }
  return updated;
}

/** `input` is an `event` for the Task `taskId`, with the outbox `job` that it completes or the `newChild` that it creates. */
export function applyTreeInput(treeState, input, charts) {
  const { taskId, event, job, newChild } = input;
  const before = newChild ? addChild(treeState, newChild) : treeState;
  const result = step(before.tasks[taskId].system, event, 0, charts);

  const outbox = before.outbox.filter((other) => other !== job);
  for (const effect of result.effects) {
    const isRepeated = outbox.some((other) => JSON.stringify(other) === JSON.stringify({ taskId, effect }));
    if (!unansweredEffectTypes.has(effect.type) && !isRepeated) outbox.push({ taskId, effect });
  }
  const isReview = event.type === 'reviewSubtask' && !result.ruling;
  const after = {
    ...before,
    tasks: { ...before.tasks, [taskId]: createTask(result.system) },
    outbox,
    ends: updateEnds(before.ends, result),
    reviews: isReview ? { ...before.reviews, [event.subtask]: event } : before.reviews,
  };
  return { ...result, ...input, before, after };
}

/** The charts compare these only for equality or order, so the key omits them. */
const omittedFields = new Set([
  'attemptCount',
  'caller',
  'delivery',
  'plannerGeneration',
  'queueIndex',
  'receivedAt',
  'receivedSequence',
  'request',
  'revision',
  'sentSequence',
  'sequence',
  'session',
]);

function getTaskKey({ system, derived }, roundLimit) {
  const { task, round } = system.actors;
  const outcomeIds = derived.subtasks.map(({ outcome }) => outcome?.id);
  const listCurrent = (ids) => ids && outcomeIds.map((id) => ids.includes(id));
  return [
    { ...task.value, progress: derived.progress === 'finished' },
    [round.value, derived.round?.id, round.context.questionCount, derived.approveRounds],
    roundLimit < Infinity && derived.unattendedRoundCount,
    [task.context.parentLink.directive, task.context.parentLink.instruction],
    listCurrent(task.context.remindedOutcomeIds),
    Object.values(derived.slots).map(({ state, screen }) => [state, screen]),
    derived.deliveries
      .filter((delivery) => isPending(delivery) || delivery.isOffered)
      .map(({ id, kind, notice, outcomeIds: ids }) => [
        system.actors[`delivery:${id}`].value,
        kind,
        notice,
        listCurrent(ids),
      ]),
  ];
}

function getSubtaskKey({ system, derived }, { name, outcome, child, sentSequence, queueIndex }) {
  const { value, context } = system.actors[`subtask:${name}`];
  const isApproved = ({ state }) => state === 'approved';
  return [
    value,
    { ...context, outcome: outcome && [outcome.kind, outcome.isRead] },
    outcome?.subscriberSessionId === derived.slots.planner.session,
    child?.directiveSequence === sentSequence,
    value.status === 'approved' && derived.subtasks.filter(isApproved).map((other) => other.queueIndex < queueIndex),
  ];
}

/** Two states have the same key when they differ only in counters and obsolete data. */
export function getTreeKey(treeState) {
  const parent = getParent(treeState);
  const sentSequences = new Map(parent.derived.subtasks.map(({ childId, sentSequence }) => [childId, sentSequence]));
  const jobs = treeState.outbox
    .map(({ taskId, effect }) => [
      taskId,
      effect,
      effect.event?.summary?.directiveSequence === sentSequences.get(taskId),
    ])
    .toSorted(([idA, a], [idB, b]) => (idA + a.type).localeCompare(idB + b.type));
  const parts = [
    Object.values(treeState.tasks).map((task) => getTaskKey(task, treeState.roundLimit)),
    parent.derived.subtasks.map((subtask) => getSubtaskKey(parent, subtask)),
    jobs,
  ];
  return JSON.stringify(parts, (key, value) =>
    omittedFields.has(key) || key === 'directiveSequence' ? undefined : value,
  );
}
