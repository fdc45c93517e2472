import { describe, expect, test } from 'vitest';
import { selectBlockers } from '#machines/selectors/blockers';
import { selectLimit, selectPhase, selectResult, selectStopTime, selectWork } from '#machines/selectors/phase';
import { createChartTask, createReadyTask } from '../support/charts.ts';

const HOUR_MS = 3_600_000;

const listBlockers = (task) => selectBlockers(task.system, task.derived);
const getPhase = (task) => selectPhase(task.derived, listBlockers(task));
const getWork = (task) => selectWork(task.system, task.derived, listBlockers(task));
const countNotices = (task, name) => task.derived.deliveries.filter(({ notice }) => notice === name).length;
const finishTask = (task, fields = {}) =>
  task.send('finish', { caller: task.caller('planner'), text: 'summary', hasCheck: false, ...fields });
const pressKey = (task, slot, key = 'submit') => task.send('session.input', { session: task.session(slot), key });

/** Types the newest delivery, which starts a turn. */
function startTurn(task, slot) {
  task.submit();
  task.send('session.turnStarted', { session: task.session(slot) });
  task.show(slot, 'working');
}

function endTurn(task, slot, text, error) {
  const fields = error && { error: { resetsAt: null, continuesByItself: false, ...error } };
  task.send('session.turnEnded', { session: task.session(slot), text, ...fields });
  task.show(slot, 'idle');
}

/** A Task whose `slot` is in a turn: on the user's message, or on a round. */
function createWorkingTask(slot) {
  const task = createReadyTask();
  if (slot === 'planner') task.send('say', { text: 'request' });
  else task.dispatch();
  startTurn(task, slot);
  return task;
}

/** A Task whose round is DONE, and whose planner is in the turn that reviews it. */
function createReviewingTask(checkOutcome) {
  const task = createWorkingTask('executor');
  task.report('done');
  endTurn(task, 'executor', 'done');
  task.captureEnd(checkOutcome ? 60 : null);
  if (checkOutcome) task.send('round.checked', { round: 'round-1', outcome: checkOutcome });
  startTurn(task, 'planner');
  return task;
}

describe('the phase', () => {
  test('of a Task that was never asked anything is `waiting`, with no stop to notify of', () => {
    const task = createChartTask();
    expect([getPhase(task), getWork(task).on]).toEqual(['working', 'startup']);
    task.bringUp('planner', 'executor');
    task.show('planner', 'working');
    endTurn(task, 'planner', 'ready');
    pressKey(task, 'planner');
    task.pass(HOUR_MS);
    expect([getPhase(task), selectStopTime(task.system)]).toEqual(['waiting', null]);
  });

  test('is `working` from a message until the planner has stayed idle, also with no signals', () => {
    const task = createReadyTask();
    task.send('say', { text: 'request' });
    expect(getPhase(task)).toBe('working');
    task.submit();
    task.pass(2000);
    task.show('planner', 'working');
    task.pass(HOUR_MS);
    task.show('planner', 'idle');
    expect(getPhase(task)).toBe('working');
    task.pass(3000);
    expect([getPhase(task), selectStopTime(task.system)]).toEqual(['waiting', task.now]);
  });

  test('keeps its stop time through a replaced executor and a Reopen', () => {
    const task = createWorkingTask('planner');
    endTurn(task, 'planner', 'question');
    task.pass(3000);
    task.send('replaceExecutor', { agent: 'claude' });
    task.exit('executor');
    task.start('executor');
    task.show('executor', 'working');
    task.show('executor', 'idle');
    task.close();
    expect(getPhase(task)).toBe('closed');
    task.pass(HOUR_MS);
    task.reopen();
    task.bringUp('planner', 'executor');
    task.pass(HOUR_MS);
    expect([getPhase(task), selectStopTime(task.system)]).toEqual(['waiting', 3000]);
  });

  test('names who works, on what, and since when', () => {
    const task = createReadyTask();
    task.pass(1000);
    task.dispatch();
    startTurn(task, 'executor');
    task.pass(1000);
    expect(getWork(task)).toEqual({ slot: 'executor', on: 'round', since: 1000 });
    task.report('done');
    task.captureEnd(60);
    expect(getWork(task)).toEqual({ slot: null, on: 'check', since: 2000 });
    task.send('round.checked', { round: 'round-1', outcome: 'passed' });
    expect(getWork(task)).toMatchObject({ slot: 'planner', on: 'review' });
  });

  test.each([
    ['draft', 20_000],
    ['unknown', 15 * 60_000],
  ])(
    "is `blocked` if the executor's screen stays %s, even while the planner's tool call waits",
    (screen, timeoutMs) => {
      const task = createWorkingTask('executor');
      task.show('planner', 'working');
      task.show('executor', screen);
      task.pass(timeoutMs - 1);
      expect(getPhase(task)).toBe('working');
      task.pass(1);
      expect([getPhase(task), task.waits]).toEqual(['blocked', ['stalled']]);
      task.show('executor', 'working');
      expect(getPhase(task)).toBe('working');
    },
  );

  test('stays `working` while a message waits for a signalled turn behind an unknown screen', () => {
    const task = createWorkingTask('planner');
    task.show('planner', 'unknown', { duringTurn: true });
    task.send('say', { text: 'more' });
    task.pass(HOUR_MS);
    expect([getPhase(task), task.waits]).toEqual(['working', ['waitsForTurn']]);
  });

  test('is `blocked` while a pause holds up the instruction', () => {
    const task = createReadyTask();
    task.send('pause');
    expect(getPhase(task)).toBe('waiting');
    task.dispatch();
    expect(getPhase(task)).toBe('blocked');
  });
});

describe('finish', () => {
  test('is refused with a round open or a message unread, and approves the round that it names', () => {
    const task = createWorkingTask('executor');
    expect([finishTask(task), finishTask(task, { round: 'round-1' })]).toEqual(['ROUND_OPEN', 'ROUND_OPEN']);
    task.report('done');
    task.captureEnd();
    startTurn(task, 'planner');
    expect([finishTask(task), finishTask(task, { round: 'round-2' })]).toEqual(['ROUND_OPEN', 'ROUND_STALE']);
    task.send('say', { text: 'one more thing' });
    expect(finishTask(task, { round: 'round-1' })).toBe('USER_MESSAGE_UNREAD');
    task.send('withdraw', { delivery: task.lastDelivery().id });

    expect(finishTask(task, { round: 'round-1' })).toBeUndefined();
    expect([getPhase(task), task.derived.round.status]).toEqual(['finished', 'APPROVED']);
    expect(selectResult(task.system)).toEqual({ text: 'summary', check: null });
  });

  test('takes effect when a running check has ended', () => {
    const task = createWorkingTask('executor');
    task.report('done');
    task.captureEnd(60);
    finishTask(task, { round: 'round-1', hasCheck: true });
    expect([getPhase(task), selectResult(task.system)]).toEqual(['working', null]);
    task.send('round.checked', { round: 'round-1', outcome: 'failed' });
    expect([getPhase(task), selectResult(task.system).check]).toEqual(['finished', 'failed']);
  });

  test.each([
    ['failed', 'failed'],
    ['passed', 'notRun'],
  ])('after a check that %s and a later round that failed, gives the check as %s', (outcome, expected) => {
    const task = createReviewingTask(outcome);
    task.review('approved');
    task.dispatch();
    startTurn(task, 'executor');
    task.report('failed');
    task.captureEnd();
    expect(finishTask(task, { round: 'round-2' })).toBe('ROUND_TRANSITION');
    finishTask(task, { hasCheck: true });
    expect(selectResult(task.system).check).toBe(expected);
  });

  test('does not give a pass for a round that was undone', () => {
    const task = createReviewingTask('passed');
    finishTask(task, { round: 'round-1', hasCheck: true });
    expect(selectResult(task.system).check).toBe('passed');
    task.send('undo', { round: 'round-1', text: 'options' });
    task.send('git.succeeded', { request: 'options' });
    expect(selectResult(task.system).check).toBe('notRun');
  });

  test('gives a pass again after a Redo, and none after an Update that brought commits', () => {
    const task = createReviewingTask('passed');
    finishTask(task, { round: 'round-1', hasCheck: true });
    const runAction = (action, request = {}, result = {}) => {
      task.send(action, { ...request, text: action });
      task.send('git.succeeded', { ...result, request: action });
      return selectResult(task.system).check;
    };
    runAction('undo', { round: 'round-1' });
    expect(runAction('redo', { round: 'round-1' })).toBe('passed');
    expect(runAction('update')).toBe('passed');
    expect(runAction('update', {}, { isUpdated: true })).toBe('notRun');
  });

  test('lasts through a failed last turn and an empty line, and ends with the next prompt', () => {
    const task = createWorkingTask('planner');
    finishTask(task);
    endTurn(task, 'planner', 'error', { kind: 'server' });
    task.pass(HOUR_MS);
    pressKey(task, 'planner');
    task.pass(3000);
    expect([getPhase(task), countNotices(task, 'continue'), selectStopTime(task.system)]).toEqual(['finished', 0, 0]);

    pressKey(task, 'planner');
    expect(getPhase(task)).toBe('working');
    task.show('planner', 'working');
    expect([getPhase(task), selectResult(task.system)]).toEqual(['working', null]);
  });
});

describe.each(['planner', 'executor'])('a turn of the %s that ends with', (slot) => {
  test('a usage limit is continued once, after the reset', () => {
    const task = createWorkingTask(slot);
    endTurn(task, slot, 'limit', { kind: 'usageLimit', resetsAt: HOUR_MS });
    task.pass(HOUR_MS);
    expect([getPhase(task), selectLimit(task.derived)]).toEqual(['limited', { slot, resetsAt: HOUR_MS }]);
    expect(task.derived.deliveries).toHaveLength(1);

    task.pass(3000);
    expect(task.lastDelivery()).toMatchObject({ slot, notice: 'continue', state: 'typing' });
    expect([getPhase(task), selectLimit(task.derived)]).toEqual(['working', null]);
    startTurn(task, slot);
    endTurn(task, slot, 'still limited', { kind: 'usageLimit', resetsAt: HOUR_MS });
    task.pass(HOUR_MS);
    expect([getPhase(task), countNotices(task, 'continue')]).toEqual(['blocked', 1]);
  });

  test('a usage limit with no reset time is `blocked`, until the user retries', () => {
    const task = createWorkingTask(slot);
    endTurn(task, slot, 'limit', { kind: 'usageLimit' });
    task.pass(HOUR_MS);
    expect([getPhase(task), selectLimit(task.derived)]).toEqual(['blocked', { slot, resetsAt: null }]);
    task.send('retry');
    expect([getPhase(task), countNotices(task, 'continue')]).toEqual(['working', 1]);
    expect(task.send('retry')).toBe('NOTHING_TO_RETRY');
  });

  test.each([
    ['idle', {}, ['notContinued']],
    ['dialog', { dialog: 'limit' }, ['limit', 'notContinued']],
  ])('a usage limit that the CLI waits out gets no input, and is `blocked` if it stays %s', (kind, fields, codes) => {
    const task = createWorkingTask(slot);
    endTurn(task, slot, 'limit', { kind: 'usageLimit', resetsAt: HOUR_MS, continuesByItself: true });
    task.show(slot, 'dialog', { dialog: 'limit' });
    task.pass(HOUR_MS + 60_000);
    expect(getPhase(task)).toBe('limited');
    task.show(slot, kind, fields);
    task.pass(HOUR_MS);
    expect([getPhase(task), task.waits, task.derived.deliveries.length]).toEqual(['blocked', codes, 1]);
    task.send('retry');
    expect([getPhase(task), countNotices(task, 'continue')]).toEqual([kind === 'idle' ? 'working' : 'blocked', 1]);
  });

  test("a server error is continued three times with backoff, and then `blocked` with the CLI's text", () => {
    const task = createWorkingTask(slot);
    for (const [count, delayMs] of [5000, 15_000, 45_000].entries()) {
      endTurn(task, slot, 'overloaded', { kind: 'server' });
      task.pass(delayMs - 1);
      expect([getPhase(task), countNotices(task, 'continue')]).toEqual(['working', count]);
      task.pass(1);
      startTurn(task, slot);
    }
    endTurn(task, slot, 'overloaded', { kind: 'server' });
    task.pass(HOUR_MS);
    expect([getPhase(task), task.derived.deliveries.length]).toEqual(['blocked', 4]);
    expect(listBlockers(task)).toMatchObject([{ code: 'turnFailed', slot, detail: 'overloaded' }]);
  });

  test('a sign-in error is `blocked` at once, until a turn starts', () => {
    const task = createWorkingTask(slot);
    endTurn(task, slot, '401', { kind: 'auth' });
    expect([getPhase(task), task.waits]).toEqual(['blocked', ['signInFailed']]);
    task.send('session.turnStarted', { session: task.session(slot) });
    expect(getPhase(task)).toBe('working');
  });

  test('no answer gets one reminder, and is then `blocked` with its last message', () => {
    const task = slot === 'planner' ? createReviewingTask() : createWorkingTask(slot);
    const notice = slot === 'planner' ? 'verdictReminder' : 'nudge';
    endTurn(task, slot, 'first');
    task.pass(10_000);
    expect([getPhase(task), countNotices(task, notice)]).toEqual(['working', 1]);
    startTurn(task, slot);
    endTurn(task, slot, 'second');
    task.pass(HOUR_MS);
    expect([getPhase(task), countNotices(task, notice)]).toEqual(['blocked', 1]);
    expect(listBlockers(task)).toMatchObject([{ slot, detail: 'second' }]);
  });
});

test('an executor with a background command is reminded, and then `blocked` only after 15 minutes', () => {
  const task = createWorkingTask('executor');
  task.show('executor', 'idle', { hasBackgroundCommand: true });
  task.pass(10_000);
  startTurn(task, 'executor');
  task.show('executor', 'idle', { hasBackgroundCommand: true });
  task.pass(15 * 60_000 - 1);
  expect([getPhase(task), countNotices(task, 'nudge')]).toEqual(['working', 1]);
  task.pass(1);
  expect([getPhase(task), task.waits]).toEqual(['blocked', ['stalled']]);
});

test('an executor that the user interrupted gets no reminder', () => {
  const task = createWorkingTask('executor');
  pressKey(task, 'executor', 'interrupt');
  task.show('executor', 'idle');
  task.pass(10_000);
  expect([task.waits, countNotices(task, 'nudge')]).toEqual([['executorQuiet'], 0]);
});

test('a message to a limited planner waits for the reset, and replaces the continuation', () => {
  const task = createWorkingTask('planner');
  endTurn(task, 'planner', 'limit', { kind: 'usageLimit', resetsAt: HOUR_MS });
  task.send('say', { text: 'more' });
  expect([getPhase(task), task.lastDelivery().state]).toEqual(['limited', 'queued']);
  task.pass(2 * HOUR_MS);
  expect(task.lastDelivery()).toMatchObject({ text: 'more', state: 'typing' });
});

test('a fallback replaces a limited executor, and the Task stays `working` while the planner decides', () => {
  const task = createWorkingTask('executor');
  const session = task.session('executor');
  endTurn(task, 'executor', 'limit', { kind: 'usageLimit' });
  expect([getPhase(task), task.asked('selectFallback').length]).toEqual(['working', 1]);
  task.send('fallback.selected', { session, agent: 'claude' });
  task.exit('executor');
  expect(task.asked('launch').at(-1)).toMatchObject({ slot: 'executor', agent: 'claude' });

  task.captureEnd();
  expect(task.lastDelivery()).toMatchObject({ slot: 'planner', notice: 'interrupted' });
  startTurn(task, 'planner');
  expect(task.dispatch()).toBe('TASK_NOT_READY');
  endTurn(task, 'planner', 'waiting for the executor');
  expect([getPhase(task), selectLimit(task.derived)]).toEqual(['working', null]);
});
