import { describe, expect, it } from 'vitest';
import { createChartTask, OTHER_UUID, createReadyTask } from '../support/charts.ts';

function createTaskWithRound() {
  const task = createReadyTask();
  task.dispatch();
  task.submit();
  return task;
}

const listStatuses = (task) =>
  task.timelineEntries.filter(({ type }) => type === 'round').map(({ revision, status }) => [revision, status]);
const listNotifications = (task) =>
  Object.values(task.system.actors).flatMap(({ context }) => (context.notice ? [context.notice] : []));

describe('a round', () => {
  it('raises the Revision once for each status, passing through REVIEWING', () => {
    const task = createTaskWithRound();
    task.report('working');
    task.report('done');
    task.review('approved');
    expect(listStatuses(task)).toEqual([
      [1, 'SENT'],
      [2, 'WORKING'],
      [3, 'DONE'],
      [4, 'REVIEWING'],
      [5, 'APPROVED'],
    ]);
    expect(task.timelineEntries.slice(-2).map(({ text }) => text)).toEqual([undefined, 'verdict']);
  });

  it('takes a repeat as a success that changes nothing, also after the next round has opened', () => {
    const task = createTaskWithRound();
    task.report('done');
    task.review('changes-requested');
    task.dispatch();
    const before = task.system;
    expect(task.report('done', { round: 'round-1', revision: 1 })).toBeUndefined();
    expect(task.system).toEqual(before);
    expect(task.report('failed', { round: 'round-1' })).toBe('ROUND_STALE');
  });

  it('refuses what is out of turn, stale, or from another thread', () => {
    const task = createTaskWithRound();
    expect(task.dispatch()).toBe('ROUND_OPEN');
    expect(task.review('approved')).toBe('ROUND_TRANSITION');
    expect(task.report('done', { revision: 0 })).toBe('REVISION_STALE');
    expect(task.report('done', { caller: task.caller('planner') })).toBe('CLAIMS_WRONG_SLOT');
    task.report('done');
    expect(task.review('approved', { caller: { ...task.caller('planner'), thread: OTHER_UUID } })).toBe(
      'CONVERSATION_MISMATCH',
    );
  });

  it('is interrupted with its executor, and the next dispatch cancels it', () => {
    const task = createTaskWithRound();
    task.exit('executor');
    task.captureEnd();
    task.reopen();
    task.bringUp('executor');
    expect(task.derived).toMatchObject({ revision: 1, round: { status: 'SENT', interrupted: true } });
    expect([task.report('done'), listNotifications(task)]).toEqual(['ROUND_NOT_YOURS', ['interrupted']]);
    task.dispatch();
    expect(listStatuses(task)).toEqual([
      [1, 'SENT'],
      [2, 'CANCELLED'],
      [3, 'SENT'],
    ]);
  });

  it('is cancelled when its waiting instruction is withdrawn, and the other way round', () => {
    const task = createReadyTask();
    task.show('executor', 'draft');
    task.dispatch();
    task.send('withdraw', { delivery: 'd1' });
    expect(task.derived.round.status).toBe('CANCELLED');
    task.dispatch();
    task.send('cancel', { caller: task.caller('planner'), round: 'round-2', text: 'why' });
    expect(task.derived.round.instruction.state).toBe('withdrawn');
  });
});

describe('the planner', () => {
  it('is woken once the check has ended, and not before', () => {
    const task = createTaskWithRound();
    task.report('done');
    task.captureEnd(60);
    expect(listNotifications(task)).toEqual([]);
    task.send('round.checked', { round: 'round-1', outcome: 'failed' });
    expect(listNotifications(task)).toEqual(['done']);
  });

  it('is told nothing by a Reopen, until the user asks for it', () => {
    const task = createTaskWithRound();
    task.close();
    task.reopen();
    task.bringUp('planner', 'executor');
    task.captureEnd();
    expect([listNotifications(task), task.waits]).toEqual([[], ['roundInterrupted']]);
    task.send('tell');
    expect(listNotifications(task)).toEqual(['interrupted']);
  });

  it('hears when a Task that refused its dispatch is ready', () => {
    const task = createChartTask();
    task.bringUp('planner');
    expect(task.dispatch()).toBe('TASK_NOT_READY');
    task.bringUp('executor');
    expect(listNotifications(task)).toEqual(['ready']);
  });

  it('never gets a notice that has gone stale', () => {
    const task = createTaskWithRound();
    task.show('planner', 'working');
    task.report('done');
    task.captureEnd();
    task.review('reviewing');
    expect(task.lastDelivery()).toMatchObject({ kind: 'notice', state: 'withdrawn' });
  });
});

describe('the user', () => {
  it('is asked when an executor goes idle without a report, also after its reminder', () => {
    const task = createTaskWithRound();
    expect(task.waits).toEqual([]);
    task.pass(10_000);
    task.submit();
    expect(task.waits).toEqual([]);
    task.pass(3000);
    expect(task.waits).toEqual(['executorQuiet']);
  });

  it('is asked after too many rounds alone, and a prompt starts the count again', () => {
    const task = createReadyTask();
    const runRound = () => {
      task.dispatch({ roundLimit: 2 });
      task.report('failed');
    };
    runRound();
    runRound();
    task.send('session.input', { session: task.session('planner'), key: 'submit' });
    runRound();
    runRound();
    expect(task.derived.paused).toBe(false);
    task.dispatch({ roundLimit: 2 });
    expect([task.waits, task.lastDelivery().state]).toEqual([['roundLimit'], 'queued']);
  });

  it('holds deliveries back by interrupting a turn, until the next prompt', () => {
    const task = createReadyTask();
    const pressKey = (key) => task.send('session.input', { session: task.session('planner'), key });
    task.show('planner', 'working');
    task.send('say', { text: 'hello' });
    pressKey('interrupt');
    task.show('planner', 'idle');
    expect(task.waits).toEqual(['waitsForPrompt']);
    pressKey('submit');
    expect(task.lastDelivery().state).toBe('typing');
  });
});
