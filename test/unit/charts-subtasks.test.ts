import { describe, expect, test } from 'vitest';
import { selectBlockers } from '#machines/selectors/blockers';
import { selectLimit, selectPhase, selectResult } from '#machines/selectors/phase';
import { createChartTree } from '../support/subtask-charts.ts';

const getPhase = ({ system, derived }) => selectPhase(derived, selectBlockers(system, derived));
const listNotices = ({ derived }) => derived.deliveries.filter(({ notice }) => notice === 'subtasks');
const listReportedKinds = (delivery) => delivery.outcomeIds.map((id) => id.split(':', 2).join(' '));

function createRunningTree(count, fields) {
  const tree = createChartTree();
  tree.delegate(count, fields);
  for (const [index, state] of tree.listStates().entries()) if (state === 'starting') tree.startChild(index + 1);
  return tree;
}

function startWaitingCall({ parent }) {
  parent.show('planner', 'working');
  parent.send('call.waiting', { callId: 'call', session: parent.session('planner') });
}

function confirmReturn({ parent }) {
  parent.send('delivery.returned', { delivery: parent.lastDelivery().id, callId: 'call', isReceived: true });
}

describe('delegation', () => {
  test('subtasks past parallelLimit queue, and start when another ends', () => {
    const tree = createRunningTree(3, { parallelLimit: 2 });
    expect(tree.listStates()).toEqual(['withChild', 'withChild', 'queued']);
    tree.cancel(1);
    expect(tree.listStates()).toEqual(['cancelled', 'withChild', 'starting']);
    expect(tree.getChild(1).derived).toMatchObject({ state: 'CLOSING', round: { status: 'CANCELLED' } });
  });

  test('more than 64 open subtasks are refused as a whole, and 16 start in one step', () => {
    const tree = createChartTree();
    expect(tree.delegate(65)).toBe('TOO_MANY_SUBTASKS');
    expect(tree.delegate(64, { parallelLimit: 16 })).toBeUndefined();
    expect(tree.parent.asked('createSubtask')).toHaveLength(16);
    expect(tree.delegate(1)).toBe('TOO_MANY_SUBTASKS');
    tree.cancel(64);
    expect(tree.delegate(1)).toBeUndefined();
  });

  test('a subtask that is cancelled while it starts gets no round, and its child closes', () => {
    const tree = createChartTree();
    tree.delegate(1);
    tree.cancel(1);
    tree.createChild(1);
    expect(tree.getChild(1).derived).toMatchObject({ state: 'CLOSING', round: null });
  });

  test('every message between Tasks can be repeated without effect', () => {
    const tree = createRunningTree(1);
    tree.report(1);
    tree.review(1, 'changes-requested', { next: 'next' });
    const [parent, child] = [tree.parent, tree.getChild(1)];
    const before = JSON.stringify([parent.system, child.system]);
    for (const { event } of parent.asked('sendToTask')) child.send(event.type, event);
    for (const { event } of child.asked('sendToTask')) parent.send(event.type, event);
    expect(JSON.stringify([parent.system, child.system])).toBe(before);
  });

  test('an unreadable child cancels its subtask, and does not keep the parent from closing', () => {
    const tree = createRunningTree(1);
    tree.parent.send('subtask.lost', { subtask: 'subtask-1' });
    tree.parent.close();
    expect([tree.listStates(), tree.parent.derived.state]).toEqual([['cancelled'], 'CLOSED']);
  });
});

describe('outcomes', () => {
  test('one notice brings every outcome that is ready when it is typed', () => {
    const tree = createRunningTree(3);
    tree.parent.show('planner', 'working');
    tree.report(1);
    tree.report(3, 'failed');
    tree.parent.show('planner', 'idle');
    expect(listNotices(tree.parent).map(listReportedKinds)).toEqual([
      ['subtask-1.round-1 done', 'subtask-3.round-1 failed'],
    ]);
  });

  test('a waiting call outlasts an integration, which comes with the next outcome', () => {
    const tree = createRunningTree(2);
    startWaitingCall(tree);
    tree.report(1);
    confirmReturn(tree);
    tree.review(1, 'approved');
    startWaitingCall(tree);
    tree.endIntegration();
    expect(tree.parent.derived.waitingCallId).toBe('call');
    tree.report(2);
    expect(listReportedKinds(tree.parent.lastDelivery())).toEqual([
      'subtask-1.round-1 integrated',
      'subtask-2.round-1 done',
    ]);
  });

  test('an outcome that a waiting call did not return is typed', () => {
    const tree = createRunningTree(1);
    startWaitingCall(tree);
    tree.report(1);
    const delivery = tree.parent.lastDelivery().id;
    tree.parent.send('delivery.returned', { delivery, callId: 'call', isReceived: false });
    tree.parent.show('planner', 'idle');
    expect(tree.parent.asked('type')).toMatchObject([{ delivery }]);
  });

  test('a call does not wait when every open subtask awaits the planner', () => {
    const tree = createRunningTree(2, { parallelLimit: 1 });
    tree.report(1);
    tree.parent.submit();
    tree.review(1, 'changes-requested');
    startWaitingCall(tree);
    expect([tree.parent.derived.waitingCallId, listNotices(tree.parent).length]).toEqual([null, 1]);
  });

  test('an idle planner is reminded once of an unreviewed subtask, and then the user is asked', () => {
    const tree = createRunningTree(1);
    const { parent } = tree;
    tree.report(1);
    parent.submit();
    parent.pass(10_000);
    parent.submit();
    expect(getPhase(parent)).toBe('working');
    parent.pass(10_000);
    expect([listNotices(parent).length, parent.waits, getPhase(parent)]).toEqual([2, ['subtaskUnreviewed'], 'blocked']);
  });

  test("the user's note on a child's round reaches the parent's planner, with the outcome", () => {
    const tree = createRunningTree(1);
    tree.report(1);
    tree.parent.submit();
    tree.actInChild(1, (child) =>
      child.review('changes-requested', { caller: undefined, text: 'note', hasNote: true }),
    );
    const delivery = tree.parent.lastDelivery();
    expect(delivery).toMatchObject({ kind: 'message', text: 'note', round: 'subtask-1.round-1' });
    expect(listReportedKinds(delivery)).toEqual(['subtask-1.round-1 needsInstruction']);
  });

  test('a next round replaces an executor that has ended', () => {
    const tree = createRunningTree(1);
    tree.actInChild(1, (child) => {
      child.exit('executor');
      child.captureEnd();
    });
    expect([tree.getSubtask(1).outcome.kind, tree.parent.waits]).toEqual(['interrupted', []]);
    expect(tree.review(1, 'approved')).toBe('ROUND_TRANSITION');
    tree.review(1, 'changes-requested', { next: 'next' });
    tree.actInChild(1, (child) => child.bringUp('executor'));
    expect(tree.getChild(1).derived.round).toMatchObject({ id: 'round-2', interrupted: false });
  });
});

describe('the merge queue', () => {
  test('integrates one at a time, in the order of approval', () => {
    const tree = createRunningTree(3);
    for (const number of [1, 2, 3]) tree.report(number);
    for (const number of [2, 3, 1]) tree.review(number, 'approved');
    const rounds = [];
    while (tree.parent.derived.gitAction) {
      rounds.push(tree.parent.derived.gitAction.round);
      expect(tree.finish()).toBe('SUBTASK_OPEN');
      tree.endIntegration();
    }
    expect(rounds).toEqual(['subtask-2.round-1', 'subtask-3.round-1', 'subtask-1.round-1']);
    expect(tree.finish()).toBeUndefined();
    expect(selectResult(tree.parent.system).check).toBe('passed');
  });

  test("waits for the verdict on the parent's own round", () => {
    const tree = createRunningTree(1);
    const { parent } = tree;
    parent.dispatch();
    parent.submit();
    tree.report(1);
    tree.review(1, 'approved');
    parent.report('done');
    parent.captureEnd();
    expect(tree.listStates()).toEqual(['approved']);
    parent.review('approved');
    expect(tree.listStates()).toEqual(['integrating']);
  });

  test('an approval with next does not integrate', () => {
    const tree = createRunningTree(1);
    tree.report(1);
    tree.review(1, 'approved', { next: 'next' });
    expect([tree.listStates(), tree.getChild(1).derived.round.id]).toEqual([['withChild'], 'round-2']);
  });

  test('the next round of a rejected subtask opens only after its worktree has the merged tree', () => {
    const tree = createRunningTree(1);
    tree.report(1);
    tree.review(1, 'approved');
    tree.endIntegration('INTEGRATION_CHECK_FAILED');
    expect(tree.review(1, 'changes-requested')).toBe('ROUND_TRANSITION');
    tree.review(1, 'changes-requested', { next: 'next' });
    expect(tree.getChild(1).derived.round.id).toBe('round-1');
    tree.actInParent('subtask.prepared', { subtask: 'subtask-1', text: 'next, with note' });
    expect(tree.getChild(1).lastDelivery()).toMatchObject({ round: 'round-2', text: 'next, with note' });
  });

  test("an integrated subtask's worktree is removed only after its executor has ended", () => {
    const tree = createRunningTree(1);
    tree.report(1);
    tree.review(1, 'approved');
    tree.endIntegration();
    expect(tree.parent.asked('removeSubtaskWorktree')).toEqual([]);
    tree.actInChild(1, (child) => child.exit('executor'));
    expect(tree.parent.asked('removeSubtaskWorktree')).toHaveLength(1);
  });

  test('an integration that Close stopped runs again after Reopen', () => {
    const tree = createRunningTree(1);
    tree.report(1);
    tree.review(1, 'approved');
    tree.parent.close();
    expect(tree.parent.asked('stopCheck')).toMatchObject([{ round: 'subtask-1.round-1' }]);
    tree.endIntegration('INTEGRATION_STOPPED');
    expect(tree.listStates()).toEqual(['approved']);
    tree.parent.reopen();
    expect(tree.listStates()).toEqual(['integrating']);
  });
});

describe('the tree', () => {
  test('Close waits for the children, and after Reopen the planner is told only by the user', () => {
    const tree = createRunningTree(1);
    const { parent } = tree;
    parent.close();
    tree.deliverMessages();
    expect(parent.derived.state).toBe('CLOSING');
    tree.actInChild(1, (child) => {
      child.exit('executor');
      child.captureEnd();
    });
    expect(parent.derived.state).toBe('CLOSED');
    expect(tree.getChild(1).reopen()).toBe('TASK_IS_SUBTASK');

    parent.reopen();
    parent.bringUp('planner', 'executor');
    tree.deliverMessages();
    expect(tree.getChild(1).derived.state).toBe('STARTING');
    expect([listNotices(parent), parent.waits]).toEqual([[], ['subtaskUnreviewed']]);
    parent.send('tell');
    expect(listNotices(parent).map(listReportedKinds)).toEqual([['subtask-1.round-1 interrupted']]);
  });

  test("Pause holds a child's instruction and the queued subtasks", () => {
    const tree = createChartTree();
    tree.delegate(2, { parallelLimit: 1 });
    tree.createChild(1);
    tree.actInParent('pause');
    tree.actInChild(1, (child) => child.bringUp('executor'));
    expect([tree.getChild(1).asked('captureStart'), getPhase(tree.parent)]).toEqual([[], 'blocked']);
    tree.cancel(1);
    expect(tree.listStates()).toEqual(['cancelled', 'queued']);
    tree.actInParent('unpause');
    expect(tree.listStates()).toEqual(['cancelled', 'starting']);
  });

  test("the children's rounds count toward the round limit, and the user's action in a child resets the count", () => {
    const tree = createChartTree();
    tree.roundLimit = 2;
    tree.delegate(2);
    for (const number of [1, 2]) tree.startChild(number);
    tree.actInChild(2, (child) => child.send('nudge'));
    expect(tree.parent.derived.unattendedRoundCount).toBe(0);
    for (let count = 0; count < 3; count++) {
      tree.actInChild(1, (child) => child.show('executor', 'idle'));
      tree.report(1);
      tree.review(1, 'changes-requested', { next: 'next' });
    }
    expect(tree.parent.waits).toContain('roundLimit');
    expect(tree.getChild(1).derived.paused).toBe(true);
    expect(tree.getChild(1).asked('captureStart').at(-1).round).toBe('round-3');
  });

  test('a subtask past the round limit stays queued, and pauses the Task once the others have ended', () => {
    const tree = createChartTree();
    tree.roundLimit = 1;
    tree.delegate(2);
    tree.startChild(1);
    expect([tree.listStates(), tree.parent.waits]).toEqual([['withChild', 'queued'], []]);
    tree.cancel(1);
    expect(tree.parent.waits).toEqual(['roundLimit']);
  });

  test("an instruction that awaits approval marks the parent, and rejecting a subtask's first one cancels it", () => {
    const tree = createChartTree();
    tree.parent.send('setApproval', { enabled: true });
    tree.delegate(1);
    tree.createChild(1);
    tree.actInChild(1, (child) => child.bringUp('executor'));
    expect([tree.parent.waits, getPhase(tree.parent)]).toEqual([['subtaskNeedsUser'], 'blocked']);
    tree.actInChild(1, (child) => child.send('reject', { round: 'round-1', text: 'note', hasNote: false }));
    expect(tree.listStates()).toEqual(['cancelled']);
  });

  test('the parent works while a child does, and is limited when every busy child is', () => {
    const tree = createRunningTree(1);
    const { parent } = tree;
    parent.pass(60_000);
    expect(getPhase(parent)).toBe('working');
    const error = { kind: 'usageLimit', resetsAt: 900_000, continuesByItself: false };
    tree.actInChild(1, (child) => {
      child.send('session.turnEnded', { session: child.session('executor'), error });
      child.send('fallback.selected', { session: child.session('executor') });
    });
    expect([getPhase(parent), selectLimit(parent.derived)]).toEqual([
      'limited',
      { slot: 'executor', resetsAt: 900_000 },
    ]);
  });

  test('a child that awaits its verdict does not stall', () => {
    const tree = createRunningTree(1);
    tree.report(1);
    const child = tree.getChild(1);
    child.show('executor', 'idle');
    child.pass(3_600_000);
    expect([child.waits, getPhase(child)]).toEqual([[], 'working']);
  });
});
