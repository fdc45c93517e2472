/** What must hold for a tree of Tasks. Each compares the parent's actors with its real children, not with their summaries. */
import { blockerCatalog } from '#machines/blocker-catalog';
import { step } from '#machines/engine/step';
import { selectBlockers } from '#machines/selectors/blockers';
import { isActive, isOpen } from '#machines/selectors/derived-state';
import { findResultMismatch } from './expected-results.ts';
import { getParent, listMessages } from './tree-state.ts';

const openRoundStatuses = ['SENT', 'WORKING', 'DONE', 'REVIEWING'];

/** Each subtask with its real child, unless that is absent or unreadable. */
const listPairs = (treeState) =>
  getParent(treeState)
    .derived.subtasks.filter(({ link }) => link === 'present')
    .map((subtask) => ({
      subtask,
      child: treeState.tasks[subtask.childId].derived,
      end: treeState.ends[subtask.name],
    }));

const isQuiescent = (treeState) => listMessages(treeState).length === 0;
const getRoundNumber = (id = '0') => Number(/\d+$/.exec(id)[0]);

const stateInvariants = {
  'No more than parallelLimit subtasks have started and not ended': (treeState) =>
    getParent(treeState).derived.subtasks.filter(({ name, state }) => state !== 'queued' && !treeState.ends[name])
      .length <= treeState.parallelLimit,

  "A subtask's status agrees with the Timeline on whether and how it ended": (treeState) =>
    getParent(treeState).derived.subtasks.every(
      ({ name, state }) => treeState.ends[name] === (['integrated', 'cancelled'].includes(state) ? state : undefined),
    ),

  'A child opens no round that its parent has not requested': (treeState) =>
    listPairs(treeState).every(
      ({ subtask, child }) => getRoundNumber(child.round?.id) <= getRoundNumber(subtask.round),
    ),

  "A subtask is in the merge queue only while its child's latest round is approved": (treeState) =>
    listPairs(treeState).every(
      ({ subtask: { name, state, round }, child }) =>
        !['approved', 'integrating'].includes(state) ||
        (child.round.status === 'APPROVED' && round === `${name}.${child.round.id}`),
    ),

  "One subtask is integrated at a time, as the parent's only Git action": (treeState) => {
    const { subtasks, gitAction } = getParent(treeState).derived;
    const rounds = subtasks.filter(({ state }) => state === 'integrating').map(({ round }) => round);
    return rounds.join() === (gitAction?.action === 'integrate' ? gitAction.round : '');
  },

  "No text reaches the parent's executor during an integration": (treeState) => {
    const { gitAction, round } = getParent(treeState).derived;
    return gitAction?.action !== 'integrate' || round?.status !== 'SENT' || round.instruction.state === 'queued';
  },

  'A closed parent has no child with a process': (treeState) =>
    isActive(getParent(treeState).derived) || listPairs(treeState).every(({ child }) => !isActive(child)),

  "A worktree is removed only after its subtask's integration and the end of its processes": (treeState) =>
    listPairs(treeState).every(
      ({ subtask, child, end }) =>
        !treeState.outbox.some(
          ({ effect }) => effect.type === 'removeSubtaskWorktree' && effect.subtask === subtask.name,
        ) ||
        (end === 'integrated' && !isActive(child)),
    ),

  'A finished Task has no open subtask': (treeState) => {
    const { progress, subtasks } = getParent(treeState).derived;
    return progress !== 'finished' || subtasks.every(({ name }) => treeState.ends[name]);
  },

  'Once the messages have arrived, each child follows its parent, which knows its round': (treeState) => {
    const parent = getParent(treeState).derived;
    const isInSync = ({ subtask, child, end }) =>
      isOpen(child) === (isOpen(parent) && !end) &&
      child.archived === parent.archived &&
      child.paused === (parent.paused && !end) &&
      subtask.child.status === (child.round?.status ?? null);
    return !isQuiescent(treeState) || listPairs(treeState).every(isInSync);
  },

  'An open subtask never stalls without a blocker or a reminder': (treeState) => {
    const { system, derived } = getParent(treeState);
    if (treeState.outbox.length > 0 || !isOpen(derived) || derived.subtasks.every(({ name }) => treeState.ends[name]))
      return true;
    const isExecutorOnRound = ({ round }) =>
      round?.status === 'SENT' && !round.interrupted && !round.question && !round.awaitsApproval;
    return (
      derived.paused ||
      Object.values(treeState.tasks).some((task) => task.derived.state === 'STARTING') ||
      (derived.slots.planner.screen === 'working' && !derived.waitingCallId) ||
      openRoundStatuses.includes(derived.round?.status) ||
      listPairs(treeState).some(({ child }) => isExecutorOnRound(child)) ||
      system.timers.some(({ name }) => name.includes('subtaskReminderTimeout')) ||
      selectBlockers(system, derived).some(({ code }) => blockerCatalog[code].needsUser)
    );
  },
};

const listStarts = ({ effects }, type) => effects.filter((effect) => effect.type === type);

const stepInvariants = {
  'A child is created at most once': (treeStep) =>
    listStarts(treeStep, 'createSubtask').every(({ subtask }) => {
      const { childId } = getParent(treeStep.after).derived.subtasks.find(({ name }) => name === subtask);
      return !treeStep.after.tasks[childId];
    }),

  "No integration starts after its subtask has ended, or during the parent's own round": (treeStep) => {
    const { gitAction, round } = getParent(treeStep.after).derived;
    const isStarted = gitAction?.action === 'integrate' && gitAction !== getParent(treeStep.before).derived.gitAction;
    return (
      !isStarted || (!treeStep.before.ends[gitAction.round.split('.')[0]] && !openRoundStatuses.includes(round?.status))
    );
  },

  "No round of a child's opens while its worktree is being written": ({ after }) =>
    listPairs(after).every(
      ({ subtask, child }) => subtask.state !== 'preparing' || !openRoundStatuses.includes(child.round.status),
    ),

  'A message that arrives a second time is not applied again': ({ job, event, system }, charts) => {
    if (job?.effect.type !== 'sendToTask') return true;
    const repeated = step(system, event, 0, charts);
    return repeated.ruling !== undefined && repeated.reactions.length === 0;
  },

  'A notice about subtasks has an outcome or a note to report': ({ after, effects }) =>
    effects.every(({ type, delivery: id }) => {
      const delivery =
        ['type', 'returnToCall'].includes(type) && getParent(after).derived.deliveries.find((each) => each.id === id);
      return (
        delivery?.notice !== 'subtasks' ||
        delivery.state !== 'typing' ||
        delivery.text ||
        delivery.outcomeIds.length > 0
      );
    }),
};

const findViolated = (invariants, ...args) => Object.keys(invariants).find((name) => !invariants[name](...args));

export const findTreeViolation = (treeStep, charts) =>
  (treeStep.job ? undefined : findResultMismatch(treeStep.before, treeStep, treeStep.ruling)) ??
  findViolated(stepInvariants, treeStep, charts) ??
  (treeStep.newChild ? undefined : findViolated(stateInvariants, treeStep.after));
